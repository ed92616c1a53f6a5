/* simd.h: the few operations that plain C cannot ask of a vector unit. Each has a portable form, and all forms give
 * the same bits. The compiler's flags choose between them, once for each CPU level. */
#pragma once

#include "vm/exec/slot.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* Stands before a loop over the lanes of rows that either coincide or do not overlap. */
#ifdef __clang__
#define VECTORISE _Pragma("clang loop vectorize(assume_safety)")
#else
#define VECTORISE _Pragma("GCC ivdep")
#endif

static const _Alignas(64) uint32_t LANE_BIT[WARP_SIZE] = {
    1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,  1U << 8,  1U << 9,  1U << 10,
    1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15, 1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21,
    1U << 22, 1U << 23, 1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};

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
