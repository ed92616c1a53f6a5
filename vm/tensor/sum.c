/* The sums of a patch, a row to a vector. Scaled so that its last kept bit is 1, a term is cut off by conversion to an
 * integer. An element whose terms are out of a float's range, or whose sum is out of an integer's, goes to exact.c. */
#include "vm/tensor/level.h"

typedef float Floats __attribute__((vector_size(4 * TILE_ROWS)));
typedef int32_t Ints __attribute__((vector_size(4 * TILE_ROWS)));
typedef uint32_t Words __attribute__((vector_size(4 * TILE_ROWS)));

/* Between these exponents, no product that counts and no result is subnormal or infinite. */
enum { LEAST_EXPONENT = -100, GREATEST_EXPONENT = 120 };

typedef union Sums {
    Words rows[TILE_ROWS];
    uint32_t words[PATCH_SIZE];
} Sums;

ALWAYS_INLINE Words codes_max(Words a, Words b) {
#if defined(__AVX2__)
    return (Words)_mm256_max_epi16((__m256i)a, (__m256i)b);
#else
    union {
        Words whole;
        int16_t codes[2 * TILE_ROWS];
    } left = {a}, right = {b};
    for (unsigned i = 0; i < 2 * TILE_ROWS; i++)
        left.codes[i] = left.codes[i] > right.codes[i] ? left.codes[i] : right.codes[i];
    return left.whole;
#endif
}

/* The greatest sums of two codes: one for the even planes and one for the odd, in each word. */
ALWAYS_INLINE void find_tops(const Terms *a, const Terms *b, Sums *tops) {
    Words rows[TILE_ROWS] = {0};
    for (unsigned pair = 0; pair < (a->planes + 1) / 2; pair++) {
        for (size_t word = 0; word < TILE_WORDS; word++) {
            Words right = ((const Words *)b->codes[pair])[word];
            UNROLL
            for (size_t row = 0; row < TILE_ROWS; row++)
                rows[row] = codes_max(rows[row], right + a->codes[pair][row * TILE_WORDS + word]);
        }
    }
    UNROLL
    for (unsigned row = 0; row < TILE_ROWS; row++)
        tops->rows[row] = rows[row];
}

/* `scales` is NULL for ones. No sum has more than 16 terms of 27 bits. */
ALWAYS_INLINE void add_products(const Terms *a, const Terms *b, const Patch *scales, Sums *sums) {
    Words rows[TILE_ROWS] = {0};
    for (unsigned plane = 0; plane < a->planes; plane++) {
        _Pragma("GCC unroll 1") for (size_t word = 0; word < TILE_WORDS; word++) {
            Floats right = ((const Floats *)b->values[plane])[word];
            UNROLL
            for (size_t row = 0; row < TILE_ROWS; row++) {
                Floats products = right * a->values[plane][row * TILE_WORDS + word];
                if (scales)
                    products *= ((const Floats *)scales->floats)[row];
                rows[row] += (Words) __builtin_convertvector(products, Ints);
            }
        }
    }
    UNROLL
    for (unsigned row = 0; row < TILE_ROWS; row++)
        sums->rows[row] = rows[row];
}

/* The sign bit says whether `a + b` overflows. */
ALWAYS_INLINE uint32_t overflow_of(uint32_t a, uint32_t b) {
    return ((a + b) ^ a) & ((a + b) ^ b);
}

/* Sets the power of two that scales each element's terms, and its C so scaled. A scale is negative if it is no use. */
ALWAYS_INLINE void find_scales(const Summing *summing, const Sums *tops, const Patch *patch, Patch *scales,
                               Sums *starts) {
    const int least_exponent = summing->least_exponent, term_bits = summing->term_bits;
    VECTORISE
    for (unsigned i = 0; i < PATCH_SIZE; i++) {
        int32_t even = (int32_t)(tops->words[i] & UINT16_MAX), odd = (int32_t)(tops->words[i] >> CODE_BITS);
        int32_t top = exponent_code(patch->words[i], least_exponent) + CODE_ONE;
        top = top > even ? top : even;
        top = top > odd ? top : odd;
        int32_t exponent = top < 2 * CODE_NUMBER ? 0 : top - 2 * CODE_ONE;
        bool is_usual = exponent >= LEAST_EXPONENT && exponent <= GREATEST_EXPONENT;
        uint32_t scale = (uint32_t)(127 + term_bits - exponent) << 23;
        scales->words[i] = is_usual ? scale : F32_SIGN | F32_ONE;
        starts->words[i] = (uint32_t)(int32_t)(f32_value(is_usual ? patch->words[i] : 0) * scales->floats[i]);
    }
}

/* Rounded toward zero; or to odd, which keeps a later rounding to f16 honest. */
ALWAYS_INLINE uint32_t float_of_sum(uint32_t sum, uint32_t scale, bool to_odd) {
    uint32_t magnitude = (sum & F32_SIGN ? -sum : sum) & ~F32_SIGN;
    /* The conversion rounds to nearest, so the first bit that it drops is cleared. */
    float cut = (float)(int32_t)(magnitude & ~(magnitude >> 24));
    uint32_t sticky = to_odd && (uint32_t)(int32_t)cut != magnitude;
    return f32_bits(cut * f32_value(2 * F32_ONE - scale)) | sticky | (sum & F32_SIGN);
}

/* Writes the results, and sets the sign of the scale where they are wrong. True if it is set in any. */
ALWAYS_INLINE bool finish(const Sums *sums, const Sums *starts, uint32_t mask, bool is_half, Patch *scales,
                          Patch *results) {
    uint32_t any = 0;
    VECTORISE
    for (unsigned i = 0; i < PATCH_SIZE; i++) {
        uint32_t sum = sums->words[i] + starts->words[i], bits = float_of_sum(sum, scales->words[i], is_half);
        if (is_half) {
            uint32_t half = f16_nearest(f32_value(bits));
            bits = f32_bits(f16_value(half == HALF_SIGN ? 0 : half));
        }
        results->words[i] = bits & mask;
        scales->words[i] |= overflow_of(sums->words[i], starts->words[i]) | (sum & -sum);
        any |= scales->words[i];
    }
    return any & F32_SIGN;
}

void LEVELED(sum_floats)(const Summing *summing, const Terms *a, const Terms *b, Patch *patch) {
    Sums tops, starts, sums;
    Patch scales, results;
    find_tops(a, b, &tops);
    find_scales(summing, &tops, patch, &scales, &starts);
    add_products(a, b, &scales, &sums);
    bool has_unusual = summing->is_half ? finish(&sums, &starts, UINT32_MAX, true, &scales, &results)
                                        : finish(&sums, &starts, summing->result_mask, false, &scales, &results);
    for (unsigned i = 0; UNLIKELY(has_unusual) && i < PATCH_SIZE; i++)
        if (scales.words[i] & F32_SIGN)
            results.floats[i] = sum_exactly(summing, a, b, i / TILE_ROWS, i % TILE_ROWS, patch->floats[i]);
    vectors_copy(patch, &results, sizeof results);
}

void LEVELED(sum_integers)(bool saturates, const Terms *a, const Terms *b, Patch *patch) {
    Sums sums;
    add_products(a, b, NULL, &sums);
    const uint32_t watched = saturates ? F32_SIGN : 0;
    for (unsigned i = 0; i < PATCH_SIZE; i++) {
        uint32_t c = patch->words[i], limit = INT32_MAX + (c >> 31);
        patch->words[i] = overflow_of(c, sums.words[i]) & watched ? limit : c + sums.words[i];
    }
}
