/* Turns tiles into Terms. */
#include "vm/tensor/level.h"

enum { TF32_DROPPED_BITS = 13 };

ALWAYS_INLINE float e4m3_value(uint32_t bits) {
    float value = f16_value((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
    return (bits & 0x7f) == 0x7f ? f32_value(F32_NAN) : value;
}

/* Of a word's element at `shift`. */
ALWAYS_INLINE float element_value(Type type, uint32_t word, unsigned shift) {
    unsigned unused = 32 - type_bits(type);
    switch (type) {
    case TYPE_F16: return f16_value(word >> shift);
    case TYPE_BF16: return bf16_value(word >> shift);
    case TYPE_TF32: return f32_value(word >> TF32_DROPPED_BITS << TF32_DROPPED_BITS);
    case TYPE_E5M2: return f16_value(word >> shift << 8);
    case TYPE_E4M3: return e4m3_value(word >> shift);
    case TYPE_S8:
    case TYPE_S4: return (float)((int32_t)(word << (unused - shift)) >> unused);
    default: return (float)(int32_t)(word << (unused - shift) >> unused);
    }
}

ALWAYS_INLINE void decode_values(Terms *terms, Type type, const void *const *tiles, unsigned depth) {
    const unsigned per_word = 32 / type_bits(type);
    terms->planes = depth * per_word;
    for (unsigned k = 0; k < depth; k++) {
        const uint32_t *words = tiles[k];
        for (unsigned element = 0; element < per_word; element++) {
            float *values = terms->values[k * per_word + element];
            VECTORISE
            for (unsigned i = 0; i < WARP_SIZE; i++)
                values[i] = element_value(type, words[i], element * type_bits(type));
        }
    }
}

ALWAYS_INLINE void decode_floats(Terms *terms, Type type, bool is_widened, const void *const *tiles, unsigned depth) {
    const int least_exponent = type_least_exponent(is_widened ? TYPE_F16 : type);
    decode_values(terms, type, tiles, depth);
    if (terms->planes % 2)
        memset(terms->values[terms->planes], 0, sizeof *terms->values);
    for (size_t pair = 0; pair < (terms->planes + 1) / 2; pair++) {
        const float *even = terms->values[2 * pair], *odd = terms->values[2 * pair + 1];
        VECTORISE
        for (unsigned i = 0; i < WARP_SIZE; i++)
            terms->codes[pair][i] = (uint32_t)(exponent_code(f32_bits(even[i]), least_exponent) |
                                               exponent_code(f32_bits(odd[i]), least_exponent) << CODE_BITS);
    }
}

typedef int16_t Halves __attribute__((vector_size(VECTOR_BYTES)));

/* exponent_code for a tile of 16-bit elements, which lie just as their codes will. A true comparison is -1. */
ALWAYS_INLINE void decode_half_codes(Halves *codes, Format format, const Halves *halves) {
    const int16_t offset = (int16_t)(CODE_ONE - format_bias(format)), beyond = (int16_t)format_beyond(format);
    UNROLL
    for (size_t i = 0; i < ROW_BYTES / VECTOR_BYTES; i++) {
        Halves magnitude = halves[i] & INT16_MAX, field = magnitude >> format.fraction_bits, is_zero = magnitude == 0;
        Halves code = (field - (field == 0) + offset) | ((magnitude >= beyond) & CODE_SPECIAL);
        codes[i] = (code & ~is_zero) | (is_zero & CODE_ZERO);
    }
}

static void decode_f16_values(Terms *terms, const void *const *tiles, unsigned depth) {
#ifdef __F16C__
    const __m256i parting =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    terms->planes = 2 * depth;
    for (size_t k = 0; k < depth; k++) {
        const __m256i *words = tiles[k];
        for (size_t i = 0; i < WARP_SIZE / 8; i++) {
            __m256i parted = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(words[i], parting), _MM_SHUFFLE(3, 1, 2, 0));
            _mm256_store_ps(terms->values[2 * k] + 8 * i, _mm256_cvtph_ps(_mm256_castsi256_si128(parted)));
            _mm256_store_ps(terms->values[2 * k + 1] + 8 * i, _mm256_cvtph_ps(_mm256_extracti128_si256(parted, 1)));
        }
    }
#else
    decode_values(terms, TYPE_F16, tiles, depth);
#endif
}

ALWAYS_INLINE void decode_halves(Terms *terms, Type type, const void *const *tiles, unsigned depth) {
    if (type == TYPE_F16)
        decode_f16_values(terms, tiles, depth);
    else
        decode_values(terms, type, tiles, depth);
    for (unsigned k = 0; k < depth; k++)
        decode_half_codes((Halves *)terms->codes[k], type_format(type), tiles[k]);
}

void LEVELED(terms_decode)(Terms *terms, Type type, bool is_widened, const void *const *tiles, unsigned depth) {
    switch (type) {
    case TYPE_F16: decode_halves(terms, TYPE_F16, tiles, depth); break;
    case TYPE_BF16: decode_halves(terms, TYPE_BF16, tiles, depth); break;
    case TYPE_TF32: decode_floats(terms, TYPE_TF32, false, tiles, depth); break;
    case TYPE_E4M3: decode_floats(terms, TYPE_E4M3, is_widened, tiles, depth); break;
    case TYPE_E5M2: decode_floats(terms, TYPE_E5M2, is_widened, tiles, depth); break;
    case TYPE_S8: decode_values(terms, TYPE_S8, tiles, depth); break;
    case TYPE_U8: decode_values(terms, TYPE_U8, tiles, depth); break;
    case TYPE_S4: decode_values(terms, TYPE_S4, tiles, depth); break;
    default: decode_values(terms, TYPE_U4, tiles, depth);
    }
}

void LEVELED(terms_keep)(Terms *terms, Type type, const Tile *present, unsigned depth) {
    const unsigned bits = type_bits(type), per_word = 32 / bits;
    for (unsigned plane = 0; plane < depth * per_word; plane++) {
        const uint32_t *words = present[plane / per_word].words, bit = 1U << plane % per_word * bits;
        const uint32_t other_code = plane % 2 ? UINT16_MAX : ~(uint32_t)UINT16_MAX;
        VECTORISE
        for (unsigned i = 0; i < WARP_SIZE; i++) {
            uint32_t kept = words[i] & bit ? UINT32_MAX : 0;
            terms->values[plane][i] = f32_value(f32_bits(terms->values[plane][i]) & kept);
            terms->codes[plane / 2][i] &= kept | other_code;
        }
    }
}
