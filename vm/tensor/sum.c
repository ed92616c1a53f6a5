/* The sums of a patch, with vectors along its rows. Scaled so that its last kept bit is 1, a term is cut off by
 * conversion to an integer. An element whose terms are out of a float's range, or whose sum is out of an integer's, is
 * left to exact.c. */
#include "vm/tensor/level.h"

enum { COLUMNS = VECTOR_BYTES / 4 < TILE_ROWS ? VECTOR_BYTES / 4 : TILE_ROWS }; /* in one vector */

typedef float Floats __attribute__((vector_size(4 * COLUMNS)));
typedef int32_t Ints __attribute__((vector_size(4 * COLUMNS)));
typedef uint32_t Words __attribute__((vector_size(4 * COLUMNS)));
typedef int16_t Codes __attribute__((vector_size(4 * COLUMNS)));

/* With the greatest sum of two codes in this range, no product that counts and no result is subnormal or infinite. */
enum { LEAST_TOP = 2 * CODE_ONE - 100, GREATEST_TOP = 2 * CODE_ONE + 120 };

/* Of each pair of 16-bit codes. */
ALWAYS_INLINE Words codes_max(Words a, Words b) {
#if defined(__AVX2__)
    return (Words)_mm256_max_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
    return (Words)_mm_max_epi16((__m128i)a, (__m128i)b);
#else
    Words is_first = (Words)((Codes)a > (Codes)b);
    return (a & is_first) | (b & ~is_first);
#endif
}

ALWAYS_INLINE Words vector_at(const void *rows, size_t row, size_t column) {
    return *(const Words *)((const uint32_t *)rows + row * TILE_ROWS + column);
}

ALWAYS_INLINE void vector_put(Patch *patch, size_t row, size_t column, Words words) {
    *(Words *)(patch->words + row * TILE_ROWS + column) = words;
}

ALWAYS_INLINE Words truncated(Floats values) {
    return (Words) __builtin_convertvector(values, Ints);
}

/* The sign bits say where `a + b` overflows. */
ALWAYS_INLINE Words overflow_of(Words a, Words b) {
    return ((a + b) ^ a) & ((a + b) ^ b);
}

/* The greatest sums of two codes: in each word, one for the even planes and one for the odd. */
ALWAYS_INLINE void find_tops(const Terms *a, const Terms *b, size_t column, Words tops[TILE_ROWS]) {
    for (size_t pair = 0; pair < (a->planes + 1) / 2; pair++) {
        for (size_t word = 0; word < TILE_WORDS; word++) {
            Words right = vector_at(b->codes[pair], word, column);
            UNROLL
            for (size_t row = 0; row < TILE_ROWS; row++)
                tops[row] = codes_max(tops[row], right + a->codes[pair][row * TILE_WORDS + word]);
        }
    }
}

/* `scales` is NULL for ones. A sum has at most 16 terms of 27 bits. */
ALWAYS_INLINE void add_products(const Terms *a, const Terms *b, size_t column, const Words *scales,
                                Words sums[TILE_ROWS]) {
    for (size_t term = 0; term < (size_t)a->planes * TILE_WORDS; term++) {
        const float *left = &a->values[term / TILE_WORDS][term % TILE_WORDS];
        Floats right = (Floats)vector_at(b->values, term, column);
        UNROLL
        for (size_t row = 0; row < TILE_ROWS; row++) {
            Floats products = right * left[row * TILE_WORDS];
            sums[row] += truncated(scales ? products * (Floats)scales[row] : products);
        }
    }
}

/* The power of two that scales each element's terms. Its sign is set where the terms are out of range. */
ALWAYS_INLINE Words find_scale(Words tops, Words c, uint32_t least_c_code, uint32_t term_bits) {
    Words magnitude = c & ~F32_SIGN, none = {0};
    Words c_code = codes_max((magnitude >> 23) + (CODE_NUMBER + CODE_ONE), none + least_c_code);
    Words top = codes_max(codes_max(tops & UINT16_MAX, tops >> CODE_BITS), c_code & ~(Words)(magnitude == 0));
    Words is_outside = ((top - LEAST_TOP) & ~(top - 2 * CODE_NUMBER)) | (GREATEST_TOP - top);
    return (2 * CODE_ONE + 127 + term_bits - codes_max(top, none + LEAST_TOP)) << 23 | (is_outside & F32_SIGN);
}

/* Rounded toward zero; or to odd, which keeps a later rounding to f16 honest. */
ALWAYS_INLINE Words floats_of_sums(Words sums, Words scales, bool to_odd) {
    Words negative = (Words)((Ints)sums >> 31), magnitude = (sums ^ negative) - negative;
    /* The conversion rounds to nearest, so the first bit that it drops is cleared. */
    Floats cut = __builtin_convertvector((Ints)(magnitude & ~(magnitude >> 24)), Floats);
    Words bits = (Words)(cut * (Floats)(2 * F32_ONE - scales)) | (sums & F32_SIGN);
    return to_odd ? bits | ((Words)(truncated(cut) != magnitude) & 1) : bits;
}

/* Sums some columns. The signs of `doubts`, and of what is returned, are set where the results are wrong. */
ALWAYS_INLINE Words sum_columns(Summing summing, const Terms *a, const Terms *b, size_t column, const Patch *patch,
                                Patch *results, Patch *doubts) {
    Words tops[TILE_ROWS] = {0}, sums[TILE_ROWS] = {0}, scales[TILE_ROWS], any = {0};
    find_tops(a, b, column, tops);
    UNROLL
    for (size_t row = 0; row < TILE_ROWS; row++)
        scales[row] = find_scale(tops[row], vector_at(patch, row, column),
                                 (uint32_t)(2 * CODE_ONE + summing.least_exponent), (uint32_t)summing.term_bits);
    add_products(a, b, column, scales, sums);
    UNROLL
    for (size_t row = 0; row < TILE_ROWS; row++) {
        Words c = truncated((Floats)vector_at(patch, row, column) * (Floats)scales[row]), total = sums[row] + c;
        Words doubt = scales[row] | overflow_of(sums[row], c) | (total & -total);
        vector_put(results, row, column, floats_of_sums(total, scales[row], summing.is_half) & summing.result_mask);
        vector_put(doubts, row, column, doubt);
        any |= doubt;
    }
    return any;
}

static void round_to_halves(Patch *patch) {
    for (unsigned i = 0; i < PATCH_SIZE; i++) {
        uint32_t half = f16_nearest(patch->floats[i]);
        patch->floats[i] = f16_value(half == HALF_SIGN ? 0 : half);
    }
}

void LEVELED(sum_floats)(const Summing *summing, const Terms *a, const Terms *b, const Patch *patch, Patch *results) {
    Patch doubts;
    Words any = {0};
    for (size_t column = 0; column < TILE_ROWS; column += COLUMNS)
        any |= sum_columns(*summing, a, b, column, patch, results, &doubts);
    if (summing->is_half)
        round_to_halves(results);
    uint32_t signs = 0;
    for (unsigned i = 0; i < COLUMNS; i++)
        signs |= any[i];
    for (unsigned i = 0; UNLIKELY(signs & F32_SIGN) && i < PATCH_SIZE; i++)
        if (doubts.words[i] & F32_SIGN)
            results->floats[i] = sum_exactly(summing, a, b, i / TILE_ROWS, i % TILE_ROWS, patch->floats[i]);
}

void LEVELED(sum_integers)(bool saturates, const Terms *a, const Terms *b, const Patch *patch, Patch *results) {
    for (size_t column = 0; column < TILE_ROWS; column += COLUMNS) {
        Words sums[TILE_ROWS] = {0};
        add_products(a, b, column, NULL, sums);
        UNROLL
        for (size_t row = 0; row < TILE_ROWS; row++) {
            Words c = vector_at(patch, row, column), limit = INT32_MAX + (c >> 31);
            Words is_limited = (Words)((Ints)overflow_of(c, sums[row]) >> 31) & (saturates ? UINT32_MAX : 0);
            vector_put(results, row, column, (limit & is_limited) | ((c + sums[row]) & ~is_limited));
        }
    }
}
