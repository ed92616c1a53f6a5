/* collective.h: the instructions that lanes of a warp execute together: shfl, vote, match, redux, elect and
 * bar.warp.sync.
 * - If all the live lanes that a mask names are active, the instruction runs at once. Otherwise the path waits, and its
 *   lanes meet those that wait with the same mask at the same kind of instruction, wherever that is.
 * - Every one has the same sources and destinations, some of them left out. With no mask, the members are the active
 *   lanes. */
#pragma once

#include "vm/exec/state.h"

enum { COLLECTIVE_MASK, COLLECTIVE_VALUE, COLLECTIVE_LANE, COLLECTIVE_CLAMP, COLLECTIVE_SOURCES };
enum { COLLECTIVE_RESULT, COLLECTIVE_TRUTH, COLLECTIVE_DESTS };

Handler op_collective;

/* Runs the collectives of exec->group whose members have all arrived or exited. */
void collectives_resolve(Exec *exec);
/* The lanes of a warp that wait at a matrix instruction or, with NULL, at any collective. `paths` gets each one's. */
uint32_t collective_waiters(const Group *group, unsigned warp, const Insn *at, Path *paths[WARP_SIZE]);
/* Sends on some waiting lanes of exec->group. */
void collective_release(Exec *exec, const Lanes *done);

/* The lane that `shfl` reads from, or -1 if that is out of range and the lane reads its own value. */
ALWAYS_INLINE int32_t shuffle_source(Mode mode, int32_t lane, uint32_t b, uint32_t c) {
    int32_t offset = (int32_t)(b % WARP_SIZE), segment = (int32_t)(c >> 8) % WARP_SIZE;
    int32_t first = lane & segment, bound = first | ((int32_t)(c % WARP_SIZE) & ~segment);
    int32_t source = mode == MODE_UP     ? lane - offset
                     : mode == MODE_DOWN ? lane + offset
                     : mode == MODE_BFLY ? lane ^ offset
                                         : first | (offset & ~segment);
    return (mode == MODE_UP ? source >= bound : source <= bound) ? source : -1;
}

/* What `vote` gives, from the members and those of them whose predicate is true. */
ALWAYS_INLINE uint32_t vote_result(Mods mods, uint32_t members, uint32_t ayes) {
    if (mods.mode == MODE_BALLOT)
        return ayes;
    return mods.mode == MODE_ANY ? ayes != 0 : ayes == members || (mods.mode != MODE_ALL && ayes == 0);
}

ALWAYS_INLINE uint32_t reduce_with(Combine combine, uint32_t bias, const uint32_t values[WARP_SIZE], uint32_t members) {
    uint32_t neutral = combine == COMBINE_MIN || combine == COMBINE_AND ? UINT32_MAX : 0, total = neutral;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t biased = values[lane] ^ bias, value = members & LANE_BIT[lane] ? biased : neutral;
        total = combine == COMBINE_ADD   ? total + value
                : combine == COMBINE_MIN ? (value < total ? value : total)
                : combine == COMBINE_MAX ? (value > total ? value : total)
                : combine == COMBINE_AND ? total & value
                : combine == COMBINE_OR  ? total | value
                                         : total ^ value;
    }
    return total ^ bias;
}

/* What `redux` gives. */
ALWAYS_INLINE uint32_t reduce_result(Mods mods, const uint32_t values[WARP_SIZE], uint32_t members) {
    uint32_t sign = type_is_signed(mods.types[0]) ? 1U << 31 : 0;
    switch (mods.combine) {
    case COMBINE_ADD: return reduce_with(COMBINE_ADD, 0, values, members);
    case COMBINE_MIN: return reduce_with(COMBINE_MIN, sign, values, members);
    case COMBINE_MAX: return reduce_with(COMBINE_MAX, sign, values, members);
    case COMBINE_AND: return reduce_with(COMBINE_AND, 0, values, members);
    case COMBINE_OR: return reduce_with(COMBINE_OR, 0, values, members);
    default: return reduce_with(COMBINE_XOR, 0, values, members);
    }
}
