/* addresses.h: the addresses of a memory instruction for a whole group, as `base + value * scale` over one slot.
 * What this gives is the true address wherever it falls inside a region; where it does not, ask access.h. */
#pragma once

#include "vm/exec/access.h"

typedef struct Addresses {
    Slot *slot;
    uint64_t base;
    int64_t scale;
    bool is_wide;     /* the slot has 64-bit lanes, and the scale is 1 */
    bool is_unsigned; /* else whether its lanes are extended with zeros */
} Addresses;

/* Works out every active lane's address into the scratch slot. */
Slot *addresses_spell_out(Exec *exec, const Insn *insn);

ALWAYS_INLINE Addresses addresses_of(Exec *exec, const Insn *insn) {
    Slot *base = cursor_slot(&exec->cursor, insn->sources[ACCESS_BASE]);
    uint64_t offset = (uint64_t)(int64_t)insn->immediate;
    if (insn->addressing <= ADDRESS_32)
        return (Addresses){base, offset, 1, insn->addressing == ADDRESS_64};
    if (UNLIKELY(!slot_is_uniform(base)))
        return (Addresses){addresses_spell_out(exec, insn), 0, 1, true};
    Slot *index = cursor_slot(&exec->cursor, insn->sources[ACCESS_INDEX]);
    if (insn->addressing == ADDRESS_INDEX_WRAPPED)
        return (Addresses){index, type_extend(TYPE_S32, row_get(base->rows, CLASS_32, 0) + offset), insn->scale};
    return (Addresses){index, row_get(base->rows, CLASS_64, 0) + offset, insn->scale, false,
                       insn->addressing == ADDRESS_INDEX_U32};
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
