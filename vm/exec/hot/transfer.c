/* The part of `ld` and `st` that is the same for every element: warps that are no part of one sweep. */
#include "vm/exec/hot/transfer.h"

/* Returns the rows that are left. */
static uint32_t sweep_each_warp(Exec *exec, const Insn *insn, const Addresses *addresses, const Mover *mover,
                                const Data *data, uint32_t rows) {
    Sweep sweep = sweep_of(addresses);
    uint32_t passed = 0;
    EACH_WARP (warp, rows) {
        uintptr_t host = sweep.host;
        bool is_sound = sweep_check(&sweep, exec, insn, addresses, mover->element, (int64_t)warp, (int64_t)warp);
        if (is_sound && (!passed || host == sweep.host))
            passed |= 2U << warp;
        else
            sweep.host = host;
    }
    if (passed)
        mover->sweep(&sweep, addresses, data, passed);
    return rows & ~passed;
}

/* Tries a warp's own addresses as a sweep, if they look as if it would move whole vectors. */
static bool sweep_own_row(Exec *exec, const Insn *insn, const Addresses *addresses, const Mover *mover,
                          const Data *data, size_t warp) {
    const void *row = addresses_row(addresses, warp);
    int64_t span = row_distance(row, addresses->is_wide, RUN_LANES - 1) * addresses->scale;
    if (span != (RUN_LANES - 1) * (int64_t)element_bytes(mover->element) && (span || mover->element.is_store))
        return false;
    RowPattern pattern;
    LEVELED(find_pattern)(&pattern, row, addresses->is_wide);
    Sweep sweep = {row, &pattern};
    if (!sweep_check(&sweep, exec, insn, addresses, mover->element, 0, 0))
        return false;
    mover->sweep(&sweep, addresses, data, 2U << warp);
    return true;
}

static Bounds likely_bounds(Exec *exec, const Insn *insn, const Addresses *addresses, Element element, size_t warp,
                            uint32_t mask) {
    uint64_t address =
        address_in_row(addresses, addresses->is_wide, addresses_row(addresses, warp), (unsigned)__builtin_ctz(mask));
    return bounds_of(likely_region(exec, insn, address, element.is_store), element_bytes(element));
}

const Insn *LEVELED(transfer_warps)(Exec *exec, const Insn *insn, const Addresses *addresses, const Mover *mover,
                                    uint32_t rows, uint32_t whole) {
    const Cursor *cursor = &exec->cursor;
    Element element = mover->element;
    Data data = data_of(cursor, insn, element);
    bool is_regular = shape_is_regular(addresses->slot->shape);
    if (is_regular && (rows & whole))
        rows = (rows & ~whole) | sweep_each_warp(exec, insn, addresses, mover, &data, rows & whole);
    if ((addresses->slot->shape & SHAPE_PENDING) && addresses->is_wide)
        slot_write_out(addresses->slot, CLASS_64, rows);
    else if (addresses->slot->shape & SHAPE_PENDING)
        slot_write_out(addresses->slot, CLASS_32, rows);
    Bounds bounds = {0};
    EACH_WARP (warp, rows) {
        uint32_t mask = cursor->active[warp];
        if (!is_regular && mask == ALL_LANES && sweep_own_row(exec, insn, addresses, mover, &data, warp))
            continue;
        if (!bounds.count)
            bounds = likely_bounds(exec, insn, addresses, element, warp, mask);
        while (UNLIKELY(mask = mover->lanes(addresses, &bounds, &data, warp, mask))) {
            if (!(element.is_store ? store_lane : load_lane)(exec, insn,
                                                             warp * WARP_SIZE + (unsigned)__builtin_ctz(mask)))
                return cursor->stop;
            bounds = likely_bounds(exec, insn, addresses, element, warp, mask);
            mask &= mask - 1;
        }
    }
    return insn + 1;
}
