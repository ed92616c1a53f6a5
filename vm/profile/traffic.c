#include "vm/profile/traffic.h"

#include <sys/param.h>

enum { SECTOR_SHIFT = 5, SECTOR_BYTES = 1 << SECTOR_SHIFT, BANK_COUNT = 32, BANK_BYTES = 4, WAVEFRONT_BYTES = 128 };

/* Keeps the first of each value. Most accesses rise with the lane, and need no search. */
static unsigned keep_distinct(uint64_t values[WARP_SIZE], unsigned count) {
    enum { PLACE_BITS = 7 };
    unsigned kept = 0, next = 0;
    for (; next < count && (!kept || values[next] >= values[kept - 1]); next++)
        if (!kept || values[next] != values[kept - 1])
            values[kept++] = values[next];
    if (next == count)
        return kept;
    memmove(values + kept, values + next, (count - next) * sizeof *values);
    count -= next - kept;
    uint8_t holders[1 << PLACE_BITS] = {0}; /* 1 + an index into what is kept */
    kept = 0;
    for (next = 0; next < count; next++) {
        uint64_t place = values[next] * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PLACE_BITS);
        while (holders[place] && values[holders[place] - 1] != values[next])
            place = (place + 1) % sizeof holders;
        if (!holders[place]) {
            values[kept++] = values[next];
            holders[place] = (uint8_t)kept;
        }
    }
    return kept;
}

unsigned traffic_addresses(const WarpAccess *access, uint64_t addresses[WARP_SIZE]) {
    unsigned count = 0;
    EACH_BIT (lane, access->lanes)
        addresses[count++] = access->addresses[lane];
    return keep_distinct(addresses, count);
}

/* Each lane's bytes are aligned, so they lie in one sector. */
static void add_sectors(Counts *counts, const WarpAccess *access) {
    uint64_t addresses[WARP_SIZE];
    unsigned count = traffic_addresses(access, addresses);
    counts->ideal_sectors += howmany((uint64_t)count * access->size, SECTOR_BYTES);
    for (unsigned i = 0; i < count; i++)
        addresses[i] >>= SECTOR_SHIFT;
    counts->sectors += keep_distinct(addresses, count);
}

/* The most words that some lanes want from one bank. Aligned vectors meet in all their banks or in none. */
static unsigned deepest_bank(const WarpAccess *access, uint32_t lanes) {
    uint64_t words[WARP_SIZE];
    uint32_t banks = 0;
    unsigned count = 0, deepest = 0;
    EACH_BIT (lane, lanes) {
        words[count] = access->addresses[lane] / BANK_BYTES;
        banks |= LANE_BIT[words[count++] % BANK_COUNT];
    }
    if ((unsigned)__builtin_popcount(banks) == count)
        return 1;
    uint8_t depths[BANK_COUNT] = {0};
    count = keep_distinct(words, count);
    for (unsigned i = 0; i < count; i++)
        if (++depths[words[i] % BANK_COUNT] > deepest)
            deepest++;
    return deepest;
}

static bool pairs_agree(const WarpAccess *access, unsigned distance) {
    EACH_BIT (lane, access->lanes)
        if (access->lanes & LANE_BIT[lane ^ distance] && access->addresses[lane] != access->addresses[lane ^ distance])
            return false;
    return true;
}

/* Lanes are served 128 bytes' worth at a time; or twice as many, where they read in pairs. */
static void add_wavefronts(Counts *counts, const WarpAccess *access) {
    unsigned width = access->size > BANK_BYTES ? WAVEFRONT_BYTES / access->size : WARP_SIZE;
    if (width < WARP_SIZE && access->effects == EFFECT_LOAD && (pairs_agree(access, 1) || pairs_agree(access, 2)))
        width *= 2;
    for (unsigned first = 0; first < WARP_SIZE; first += width) {
        uint32_t lanes = access->lanes & UINT32_MAX >> (WARP_SIZE - width) << first;
        unsigned depth = lanes ? deepest_bank(access, lanes) : 0;
        counts->wavefronts += depth;
        counts->bank_conflicts += depth ? depth - 1 : 0;
    }
}

void traffic_add_by_lane(Counts *counts, const WarpAccess *access) {
    if (access->size > SECTOR_BYTES)
        traffic_add_in_bulk(counts, access);
    else if (access->space == SPACE_GLOBAL)
        add_sectors(counts, access);
    else if (access->space == SPACE_SHARED)
        add_wavefronts(counts, access);
}

void traffic_add_in_bulk(Counts *counts, const WarpAccess *access) {
    uint64_t bytes = (uint64_t)__builtin_popcount(access->lanes) * access->size;
    if (access->space == SPACE_SHARED) {
        counts->wavefronts += howmany(bytes, WAVEFRONT_BYTES);
    } else if (access->space == SPACE_GLOBAL) {
        counts->sectors += howmany(bytes, SECTOR_BYTES);
        counts->ideal_sectors += howmany(bytes, SECTOR_BYTES);
    }
}
