/* simd.h: the few operations that plain C cannot ask of a vector unit. Each has a portable form, and all forms give
 * the same bits. The compiler's flags choose between them, once for each CPU level. */
#pragma once

#include "vm/exec/slot.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h> /* a tenth of the other to parse */
#endif

/* Stands before a loop over the lanes of rows that either coincide or do not overlap. */
#ifdef __clang__
#define VECTORISE _Pragma("clang loop vectorize(assume_safety)")
#else
#define VECTORISE _Pragma("GCC ivdep")
#endif

#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
#define ALL_BITS \
    FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)
static const _Alignas(64) uint32_t LANE_BIT[WARP_SIZE] = {ALL_BITS};
static const _Alignas(64) uint64_t WIDE_LANE_BIT[WARP_SIZE] = {ALL_BITS};
#undef ALL_BITS
#undef FOUR_BITS

/* The sign bits of a row, as a mask. */
ALWAYS_INLINE uint32_t row_signs(const int32_t row[WARP_SIZE]) {
    uint32_t mask = 0;
#if defined(__AVX512DQ__)
    for (unsigned i = 0; i < WARP_SIZE; i += 16)
        mask |= (uint32_t)_mm512_movepi32_mask(_mm512_loadu_si512(row + i)) << i;
#elif defined(__AVX2__)
    for (unsigned i = 0; i < WARP_SIZE; i += 8)
        mask |= (uint32_t)_mm256_movemask_ps(_mm256_loadu_ps((const float *)row + i)) << i;
#elif defined(__SSE2__)
    for (unsigned i = 0; i < WARP_SIZE; i += 4)
        mask |= (uint32_t)_mm_movemask_ps(_mm_loadu_ps((const float *)row + i)) << i;
#else
    for (unsigned i = 0; i < WARP_SIZE; i++)
        mask |= row[i] < 0 ? LANE_BIT[i] : 0;
#endif
    return mask;
}

/* The same for a row of 8-byte lanes. */
ALWAYS_INLINE uint32_t wide_row_signs(const int64_t row[WARP_SIZE]) {
    uint32_t mask = 0;
#if defined(__AVX512DQ__)
    for (unsigned i = 0; i < WARP_SIZE; i += 8)
        mask |= (uint32_t)_mm512_movepi64_mask(_mm512_loadu_si512(row + i)) << i;
#elif defined(__AVX2__)
    for (unsigned i = 0; i < WARP_SIZE; i += 4)
        mask |= (uint32_t)_mm256_movemask_pd(_mm256_loadu_pd((const double *)row + i)) << i;
#else
    for (unsigned i = 0; i < WARP_SIZE; i++)
        mask |= row[i] < 0 ? LANE_BIT[i] : 0;
#endif
    return mask;
}

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

#define UNROLL _Pragma("GCC unroll 16")

/* The widest vector, at any alignment. */
typedef uint32_t Vector __attribute__((vector_size(VECTOR_BYTES), aligned(1)));

/* Left to itself, a compiler may copy in narrower pieces or call memcpy. */
ALWAYS_INLINE void vectors_copy(void *to, const void *from, size_t bytes) {
    if (bytes < VECTOR_BYTES)
        __builtin_memcpy(to, from, bytes);
    UNROLL
    for (size_t i = 0; i < bytes / VECTOR_BYTES; i++)
        ((Vector *)to)[i] = ((const Vector *)from)[i];
}

/* Fills a multiple of 32 bytes with lanes of 4 or 8. */
ALWAYS_INLINE void vectors_fill(void *to, size_t bytes, uint64_t value, size_t lane_bytes) {
    typedef uint64_t Wide __attribute__((vector_size(VECTOR_BYTES), aligned(1)));
    Vector filled = lane_bytes == sizeof(uint32_t) ? (Vector){0} + (uint32_t)value : (Vector)((Wide){0} + value);
    if (bytes < VECTOR_BYTES)
        __builtin_memcpy(to, &filled, bytes);
    UNROLL
    for (size_t i = 0; i < bytes / VECTOR_BYTES; i++)
        ((Vector *)to)[i] = filled;
}

/* Copies those of 32 lanes, each of 4 or 8 bytes, that have a bit in the mask. It may rewrite the others. */
ALWAYS_INLINE void vectors_blend(void *to, const void *from, size_t lane_bytes, uint32_t mask) {
    const size_t per_vector = VECTOR_BYTES / lane_bytes;
    UNROLL
    for (size_t i = 0; i < WARP_SIZE / per_vector; i++) {
        Vector *out = (Vector *)to + i, in = ((const Vector *)from)[i];
#ifdef __AVX512F__
        if (lane_bytes == sizeof(uint32_t))
            *out = (Vector)_mm512_mask_mov_epi32((__m512i)*out, (__mmask16)(mask >> i * per_vector), (__m512i)in);
        else
            *out = (Vector)_mm512_mask_mov_epi64((__m512i)*out, (__mmask8)(mask >> i * per_vector), (__m512i)in);
#else
        Vector bits;
        for (size_t word = 0; word < VECTOR_BYTES / 4; word++)
            bits[word] = 1U << (i * per_vector + word * 4 / lane_bytes);
        Vector chosen = (Vector)((bits & mask) == bits);
        *out = (in & chosen) | (*out & ~chosen);
#endif
    }
}

/* out[i] = values[from[i]], for rows that do not overlap and lanes below 32. */
ALWAYS_INLINE void row_permute(uint32_t *out, const uint32_t *values, const uint32_t *from) {
#if defined(__AVX512F__)
    __m512i low = _mm512_loadu_si512(values), high = _mm512_loadu_si512(values + 16);
    for (unsigned i = 0; i < WARP_SIZE; i += 16)
        _mm512_storeu_si512(out + i, _mm512_permutex2var_epi32(low, _mm512_loadu_si512(from + i), high));
#elif defined(__AVX2__)
    const __m256 *quarters = (const __m256 *)values;
    for (unsigned i = 0; i < WARP_SIZE; i += 8) {
        __m256i index = _mm256_loadu_si256((const __m256i *)(from + i));
        __m256 odd = (__m256)_mm256_slli_epi32(index, 28), upper = (__m256)_mm256_slli_epi32(index, 27);
        __m256 low = _mm256_blendv_ps(_mm256_permutevar8x32_ps(quarters[0], index),
                                      _mm256_permutevar8x32_ps(quarters[1], index), odd);
        __m256 high = _mm256_blendv_ps(_mm256_permutevar8x32_ps(quarters[2], index),
                                       _mm256_permutevar8x32_ps(quarters[3], index), odd);
        _mm256_storeu_ps((float *)out + i, _mm256_blendv_ps(low, high, upper));
    }
#else
    for (unsigned i = 0; i < WARP_SIZE; i++)
        out[i] = values[from[i]];
#endif
}

/* Extends eight elements of 1 or 2 bytes to lanes of 4. */
ALWAYS_INLINE void run_widen(uint32_t *to, const void *from, size_t size, bool is_signed) {
#ifdef __AVX2__
    __m128i narrow = size == 1 ? _mm_loadl_epi64(from) : _mm_loadu_si128(from);
    __m256i wide = size == 1 ? (is_signed ? _mm256_cvtepi8_epi32(narrow) : _mm256_cvtepu8_epi32(narrow))
                             : (is_signed ? _mm256_cvtepi16_epi32(narrow) : _mm256_cvtepu16_epi32(narrow));
    _mm256_storeu_si256((__m256i *)to, wide);
#else
    for (unsigned i = 0; i < 8; i++)
        to[i] = size == 1 ? (uint32_t)type_extend(is_signed ? TYPE_S8 : TYPE_U8, ((const uint8_t *)from)[i])
                          : (uint32_t)type_extend(is_signed ? TYPE_S16 : TYPE_U16, ((const uint16_t *)from)[i]);
#endif
}
