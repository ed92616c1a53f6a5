/* Finds how a row of addresses or indices is laid out. */
#include "vm/exec/hot/transfer.h"

static const _Alignas(64) uint32_t LANE_NUMBER[WARP_SIZE] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                             11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                             22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

ALWAYS_INLINE bool is_straight(const void *row, Class class, int32_t stride) {
    uint64_t first = row_get(row, class, 0), wide = 0;
    uint32_t narrow = 0;
    for (unsigned i = 0; i < WARP_SIZE; i++) {
        int32_t distance = (int32_t)(LANE_NUMBER[i] * (uint32_t)stride);
        wide |= row_get(row, class, i) - first - (uint64_t)(int64_t)distance;
        narrow |= (uint32_t)row_get(row, class, i) - (uint32_t)first - (uint32_t)distance;
    }
    return class == CLASS_64 ? !wide : !narrow;
}

ALWAYS_INLINE void find_pattern(RowPattern *pattern, const void *row, Class class) {
    uint64_t first = row_get(row, class, 0), beyond_32_bits = 0;
    int32_t stride = (int32_t)row_distance(row, class == CLASS_64, 1);
    int64_t span = (int64_t)stride * (WARP_SIZE - 1);
    if (span == row_distance(row, class == CLASS_64, WARP_SIZE - 1) && is_straight(row, class, stride)) {
        *pattern =
            (RowPattern){stride, span < 0 ? (int32_t)span : 0, span < 0 ? 0 : (int32_t)span, (uint32_t)stride, true};
        return;
    }
    _Alignas(64) int32_t distances[WARP_SIZE];
    int32_t lowest = 0, highest = 0;
    uint32_t bits = 0, uneven = 0;
    for (unsigned i = 0; i < WARP_SIZE; i++) {
        uint64_t distance = row_get(row, class, i) - first;
        beyond_32_bits |= class == CLASS_64 ? (distance + (1U << 31)) >> 32 : 0;
        distances[i] = (int32_t)distance;
        lowest = distances[i] < lowest ? distances[i] : lowest;
        highest = distances[i] > highest ? distances[i] : highest;
        bits |= (uint32_t)distance;
    }
    for (unsigned run = 0; run < WARP_SIZE; run += RUN_LANES)
        for (unsigned i = 0; i < RUN_LANES; i++)
            uneven |= (uint32_t)distances[run + i] - (uint32_t)distances[run] - LANE_NUMBER[i] * (uint32_t)stride;
    /* With distances under 2^30, no run can have wrapped. */
    bool is_even = !uneven && lowest > INT32_MIN / 2 && highest < INT32_MAX / 2;
    *pattern = (RowPattern){is_even ? stride : PATTERN_IRREGULAR, lowest, highest, bits, false, beyond_32_bits != 0};
}

void LEVELED(find_pattern)(RowPattern *pattern, const void *row, bool is_wide) {
    if (is_wide)
        find_pattern(pattern, row, CLASS_64);
    else
        find_pattern(pattern, row, CLASS_32);
}
