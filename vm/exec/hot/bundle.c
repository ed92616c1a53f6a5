/* A bundle is up to MAX_BUNDLE adjacent 4-byte global loads that differ only in their offsets and destinations, as an
 * unrolled loop or a struct's fields give. Where each lane goes its own way, one pass over the lanes serves them all.
 */
#include "vm/exec/hot/transfer.h"

enum { FAR_APART = 256 }; /* lanes this far apart evict each other's cache lines from one load to the next */

ALWAYS_INLINE bool load_all(Cursor *cursor, const Insn *insn, Addresses addresses, bool is_wide, const Bounds *bounds,
                            int32_t lowest, size_t count) {
    const LaneList *list = &cursor_exec(cursor)->listed;
    const void *column = slot_own_row(addresses.slot, is_wide ? CLASS_64 : CLASS_32, 0);
    const Bounds own = *bounds;
    void *dests[MAX_BUNDLE];
    const char *hosts[MAX_BUNDLE];
    for (size_t i = 0; i < count; i++) {
        Slot *dest = cursor_slot(cursor, insn[i].d);
        dest->shape = SHAPE_ANY;
        dests[i] = slot_own_row(dest, CLASS_32, 0);
        hosts[i] = own.host + (insn[i].immediate - lowest);
    }
    addresses.base += (uint64_t)((int64_t)lowest - insn->immediate) - own.base;
    for (const uint8_t *lane = list->numbers, *end = lane + list->count; lane < end; lane++) {
        size_t place = *lane;
        uint64_t offset = address_in_row(&addresses, is_wide, column, place);
        if (UNLIKELY(!bounds_allow(&own, offset, sizeof(uint32_t))))
            return false;
        UNROLL
        for (size_t i = 0; i < count; i++)
            row_set(dests[i], CLASS_32, place, *(const uint32_t *)(hosts[i] + offset));
    }
    return true;
}

ALWAYS_INLINE bool load_some(Cursor *cursor, const Insn *insn, const Addresses *addresses, const Bounds *bounds,
                             int32_t lowest, size_t count) {
    return addresses->is_wide ? load_all(cursor, insn, *addresses, true, bounds, lowest, count)
                              : load_all(cursor, insn, *addresses, false, bounds, lowest, count);
}

/* A guess, from the first two lanes where every lane is active. */
ALWAYS_INLINE bool is_scattered(const Cursor *cursor, const Addresses *addresses) {
    const Slot *slot = addresses->slot;
    if (shape_is_regular(slot->shape))
        return (slot->shape & SHAPE_SPREAD) &&
               row_distance(slot->rows, addresses->is_wide, 1) * addresses->scale >= FAR_APART;
    unsigned warp = (unsigned)__builtin_ctz(cursor->rows) - 1;
    uint64_t apart = (uint64_t)(row_distance(addresses_row(addresses, warp), addresses->is_wide, 1) * addresses->scale);
    return cursor->active[warp] != ALL_LANES || apart > sizeof(uint32_t);
}

/* The first load of a bundle, with the bundle's length where a store has its value. If it does not do them all, each
 * does its own. */
const Insn *LEVELED(op_load_bundle)(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Addresses addresses = addresses_as(exec, insn, insn->addressing);
    if (has_varied_base(exec, insn, insn->addressing) || !is_scattered(cursor, &addresses))
        return insn->detail->inner(cursor, insn);
    const size_t count = insn->sources[ACCESS_VALUES];
    int32_t lowest = insn->immediate, highest = insn->immediate;
    uint64_t writes = 0;
    for (const Insn *load = insn; load < insn + count; load++) {
        lowest = load->immediate < lowest ? load->immediate : lowest;
        highest = load->immediate > highest ? load->immediate : highest;
        writes |= load->writes;
    }
    Region region = *cached_region(exec, insn);
    if ((cursor->keep & writes) || region.size <= (uint32_t)(highest - lowest))
        return insn->detail->inner(cursor, insn);
    region.size -= (uint32_t)(highest - lowest);
    Bounds bounds = bounds_of(region, sizeof(uint32_t));
    addresses_settle(&addresses, cursor->all_rows);
    list_lanes(exec, cursor->active);
    bool is_done = count == 2   ? load_some(cursor, insn, &addresses, &bounds, lowest, 2)
                   : count == 3 ? load_some(cursor, insn, &addresses, &bounds, lowest, 3)
                                : load_some(cursor, insn, &addresses, &bounds, lowest, MAX_BUNDLE);
    return is_done ? insn + count : insn->detail->inner(cursor, insn);
}
