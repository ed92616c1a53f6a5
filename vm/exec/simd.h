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
