/* addresses.h: the addresses of a memory instruction for a whole group, as `base + value * scale` over one slot.
 * What this gives is the true address wherever it falls inside a region; where it does not, ask access.h. */
#pragma once

#include "vm/exec/access.h"
#include "vm/exec/level.h"

typedef struct Addresses {
    Slot *slot;
    uint64_t base;
    int64_t scale;
    bool is_wide;     /* the slot has 64-bit lanes, and the scale is 1 */
    bool is_unsigned; /* else whether its lanes are extended with zeros */
} Addresses;

/* For an indexed instruction, the base must be uniform. `addressing` is the instruction's own, given apart so that a
 * caller can make it a constant. */
ALWAYS_INLINE Addresses addresses_as(const Exec *exec, const Insn *insn, Addressing addressing) {
    Slot *base = cursor_slot(&exec->cursor, insn->sources[ACCESS_BASE]);
    uint64_t offset = (uint64_t)(int64_t)insn->immediate;
    if (addressing <= ADDRESS_32)
        return (Addresses){base, offset, 1, addressing == ADDRESS_64};
    Slot *index = cursor_slot(&exec->cursor, insn->sources[ACCESS_INDEX]);
    if (addressing == ADDRESS_INDEX_WRAPPED)
        return (Addresses){index, type_extend(TYPE_S32, row_get(base->rows, CLASS_32, 0) + offset), insn->scale};
    return (Addresses){index, row_get(base->rows, CLASS_64, 0) + offset, insn->scale, false,
                       addressing == ADDRESS_INDEX_U32};
}

ALWAYS_INLINE bool has_varied_base(const Exec *exec, const Insn *insn, Addressing addressing) {
    return addressing > ADDRESS_32 && !slot_is_uniform(cursor_slot(&exec->cursor, insn->sources[ACCESS_BASE]));
}

/* A base that turns out not to be uniform is added to its index in the scratch slot. */
ALWAYS_INLINE Addresses addresses_of(Exec *exec, const Insn *insn) {
    if (UNLIKELY(has_varied_base(exec, insn, insn->addressing)))
        return (Addresses){exec->level->spell_out(&exec->cursor, insn), 0, 1, true};
    return addresses_as(exec, insn, insn->addressing);
}

/* `is_wide` is the addresses' own, given apart so that a caller can make it a constant. */
ALWAYS_INLINE uint64_t address_in_row(const Addresses *addresses, bool is_wide, const void *row, size_t lane) {
    if (is_wide)
        return addresses->base + row_get(row, CLASS_64, lane);
    uint64_t value =
        type_extend(TYPE_S32, row_get(row, CLASS_32, lane)) & (addresses->is_unsigned ? UINT32_MAX : UINT64_MAX);
    return addresses->base + value * (uint64_t)addresses->scale;
}

ALWAYS_INLINE void addresses_settle(const Addresses *addresses, uint32_t all_rows) {
    if (addresses->is_wide)
        slot_settle(addresses->slot, CLASS_64, all_rows);
    else
        slot_settle(addresses->slot, CLASS_32, all_rows);
}

ALWAYS_INLINE const void *addresses_row(const Addresses *addresses, size_t warp) {
    return slot_warp_row(addresses->slot, addresses->is_wide ? CLASS_64 : CLASS_32, warp);
}

/* A region, made ready to check one size of access with a single comparison. */
typedef struct Bounds {
    uint64_t base, count;
    char *host;
} Bounds;

ALWAYS_INLINE Bounds bounds_of(Region region, size_t size) {
    return (Bounds){region.base, region.base & (size - 1) ? 0 : region.size >> __builtin_ctzll(size), region.host};
}

/* The rotation sends a misaligned offset's low bits to the top, where they make it too large. */
ALWAYS_INLINE bool bounds_allow(const Bounds *bounds, uint64_t offset, size_t size) {
    unsigned shift = (unsigned)__builtin_ctzll(size);
    return (offset >> shift | offset << (-shift & 63)) < bounds->count;
}

/* The lanes of a slot that is settled, as one array over the group: lane i is at `i & wrap`. */
typedef struct Column {
    void *values;
    size_t wrap;
} Column;

ALWAYS_INLINE Column slot_column(const Slot *slot, Class class) {
    return (Column){slot_warp_row(slot, class, 0), slot->shape & SHAPE_SPREAD ? GROUP_LANES - 1 : WARP_SIZE - 1};
}

/* A list repeats its last lane after its end, so that a loop may take this many at a time. */
enum { LIST_STRIDE = 4 };

/* Loops ask for the same set again and again, so the last list is kept. */
ALWAYS_INLINE const LaneList *list_lanes(Exec *exec, Lanes lanes) {
    /* For each four bits, the places of those that are set, a byte each. */
    static const uint32_t PLACES[16] = {0,    0,      0x01,   0x0100,   0x02,   0x0200,   0x0201,   0x020100,
                                        0x03, 0x0300, 0x0301, 0x030100, 0x0302, 0x030200, 0x030201, 0x03020100};
    LaneList *list = &exec->listed;
    if (lanes_equal(lanes, list->lanes))
        return list;
    list->lanes = lanes;
    size_t count = 0;
    EACH_BIT (warp, lanes_warps(lanes)) {
        uint32_t mask = list->lanes[warp], first = (uint32_t)warp * WARP_SIZE * 0x01010101;
        UNROLL
        for (unsigned at = 0; at < WARP_SIZE; at += 4) {
            uint32_t bits = mask >> at & 15, numbers = PLACES[bits] + first + at * 0x01010101;
            memcpy(list->numbers + count, &numbers, sizeof numbers);
            count += UINT64_C(0x4332322132212110) >> 4 * bits & 7;
        }
    }
    list->count = (uint32_t)count;
    memset(list->numbers + count, count ? list->numbers[count - 1] : 0, LIST_STRIDE);
    return list;
}
