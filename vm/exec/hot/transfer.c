#include "vm/exec/hot/transfer.h"

enum { CACHE_LINE = 64 };

/* Where an instruction's addresses may lie. */
typedef enum Reach { REACH_WINDOW, REACH_GLOBAL, REACH_ANY } Reach;

ALWAYS_INLINE Region region_in(Exec *exec, const Insn *insn, Reach reach, uint64_t address, bool is_store) {
    return reach == REACH_WINDOW   ? exec->windows[insn->space]
           : reach == REACH_GLOBAL ? *cached_region(exec, insn)
                                   : likely_region(exec, insn, address, is_store);
}

typedef struct Sweep {
    uintptr_t host;
    int64_t step; /* in bytes */
    Layout layout;
} Sweep;

/* Checks all the lanes of the warps from the first of some rows to the last. The slot is regular and has its pattern.
 */
ALWAYS_INLINE bool plan_sweep(Sweep *sweep, Exec *exec, const Insn *insn, const Addresses *addresses, Reach reach,
                              bool is_store, uint32_t rows) {
    const Slot *slot = addresses->slot;
    const RowPattern *pattern = &slot->pattern;
    const int64_t scale = addresses->scale, size = insn->size;
    int64_t step = 0, low = pattern->lowest, high = pattern->highest;
    if (slot->shape & SHAPE_STEPPED) {
        step = (int32_t)slot->step;
        if (UNLIKELY(addresses->is_wide && step != (int64_t)slot->step))
            return false;
        int64_t to_first = step * (__builtin_ctz(rows) - 1), to_last = step * (30 - __builtin_clz(rows));
        low += to_first < to_last ? to_first : to_last;
        high += to_first < to_last ? to_last : to_first;
    }
    int64_t first =
        addresses->is_wide ? (int64_t)row_get(slot->rows, CLASS_64, 0) : (int32_t)row_get(slot->rows, CLASS_32, 0);
    if (UNLIKELY(addresses->is_wide
                     ? pattern->is_wild
                     : first + low < (addresses->is_unsigned ? 0 : INT32_MIN) || first + high > INT32_MAX))
        return false;
    uint64_t origin = addresses->base + (uint64_t)first * (uint64_t)scale, lowest = origin + (uint64_t)(low * scale);
    Region region = region_in(exec, insn, reach, lowest, is_store);
    int64_t stride = pattern->stride * scale;
    sweep->host = (uintptr_t)region.host + (origin - region.base);
    sweep->step = step * scale;
    sweep->layout = stride == size ? (pattern->is_straight ? LAYOUT_DENSE : LAYOUT_DENSE_RUNS)
                    : stride       ? LAYOUT_SCATTERED
                                   : LAYOUT_SAME_RUNS;
    if (UNLIKELY(sweep->layout != LAYOUT_DENSE && ((int64_t)pattern->highest - pattern->lowest) * scale > INT32_MAX))
        return false;
    return region_holds(&region, lowest, (uint64_t)((high - low) * scale + size)) &&
           !((origin | (pattern->bits | (uint64_t)step) * (uint64_t)scale) & (uint64_t)(size - 1));
}

/* A sweep over global memory usually moves on, from one block or iteration to the next, by as much as it last did. */
ALWAYS_INLINE void prefetch_next(Exec *exec, const Insn *insn, const Sweep *sweep, uint32_t rows) {
    uintptr_t *last = &exec->last_sweeps[cached_region(exec, insn) - exec->regions], next = 2 * sweep->host - *last;
    *last = sweep->host;
    if (sweep->layout != LAYOUT_DENSE || next == sweep->host)
        return;
    EACH_WARP (warp, rows)
        for (size_t line = 0; line < (size_t)insn->size * WARP_SIZE; line += CACHE_LINE)
            __builtin_prefetch((const void *)(next + warp * (uintptr_t)sweep->step + line), 0, 2);
}

/* Gives some warps their own rows in a slot, and leaves its shape as it is. */
ALWAYS_INLINE void write_out_if(bool is_needed, Slot *slot, Class class, uint32_t rows) {
    if (is_needed && class == CLASS_64)
        slot_write_out(slot, CLASS_64, rows);
    else if (is_needed)
        slot_write_out(slot, CLASS_32, rows);
}

ALWAYS_INLINE void settle_rows(Slot *slot, Class class, uint32_t rows) {
    write_out_if(slot->shape & SHAPE_PENDING, slot, class, rows);
}

ALWAYS_INLINE const Insn *move_list(Exec *exec, const Insn *insn, Addresses addresses, bool is_store, uint32_t rows) {
    const LaneList *list = list_lanes(exec, exec->cursor.active & lanes_of_warps(rows >> 1));
    Class class = addresses.is_wide ? CLASS_64 : CLASS_32;
    if (!(addresses.slot->shape & SHAPE_SPREAD)) { /* it may be a constant, which has no room for more rows */
        Slot *spread = cursor_slot(&exec->cursor, SCRATCH_SLOT);
        slot_copy(spread, addresses.slot, class, rows);
        write_out_if(true, spread, class, rows);
        addresses.slot = spread;
    }
    for (size_t next = 0; next < list->count; next++) {
        uint64_t address =
            address_in_row(&addresses, addresses.is_wide, slot_own_row(addresses.slot, class, 0), list->numbers[next]);
        Bounds bounds = bounds_of(likely_region(exec, insn, address, is_store), insn->size);
        next = insn->mover->listed(&exec->cursor, insn, &addresses, &bounds, list, next);
        if (UNLIKELY(next < list->count) && !(is_store ? store_lane : load_lane)(exec, insn, list->numbers[next]))
            return exec->cursor.stop;
    }
    return insn + 1;
}

ALWAYS_INLINE bool is_local(const Exec *exec, const Insn *insn, const Addresses *addresses) {
    if (insn->space != SPACE_GENERIC)
        return false;
    if (shape_is_regular(addresses->slot->shape))
        return generic_space(address_in_row(addresses, addresses->is_wide, addresses->slot->rows, 0)) == SPACE_LOCAL;
    return generic_space(access_address(exec, insn, lanes_first(exec->cursor.active))) == SPACE_LOCAL;
}

/* Takes all three ways in turn. */
ALWAYS_INLINE const Insn *transfer_any(Cursor *cursor, const Insn *insn, bool is_store) {
    Exec *exec = cursor_exec(cursor);
    const Detail *detail = insn->detail;
    Addresses addresses = addresses_of(exec, insn);
    if (is_local(exec, insn, &addresses))
        return (is_store ? LEVELED(op_store_local) : LEVELED(op_load_local))(cursor, insn);
    uint32_t rows = cursor->rows, whole = lanes_empty_warps(~cursor->active) << 1;
    for (uint32_t i = 0; !is_store && i < detail->dest_count; i++) {
        Slot *dest = cursor_slot(cursor, detail->dests[i].offset);
        bool has_own_rows = (dest->shape & (SHAPE_SPREAD | SHAPE_PENDING)) == SHAPE_SPREAD;
        write_out_if((cursor->keep & insn->writes) && !has_own_rows, dest, detail->dests[i].class,
                     cursor->all_rows & ~whole);
        dest->shape = SHAPE_ANY;
    }
    bool is_regular = shape_is_regular(addresses.slot->shape);
    if (is_regular && whole) {
        Sweep sweep;
        if (!(addresses.slot->shape & SHAPE_PATTERNED))
            LEVELED(find_pattern)(addresses.slot, addresses.is_wide);
        if (plan_sweep(&sweep, exec, insn, &addresses, REACH_ANY, is_store, whole)) {
            insn->mover->sweeps[sweep.layout](cursor, insn, sweep.host, sweep.step, addresses.slot, whole);
            if (!(rows &= ~whole))
                return insn + 1;
        }
    }
    settle_rows(addresses.slot, addresses.is_wide ? CLASS_64 : CLASS_32, rows);
    for (uint32_t i = ACCESS_VALUES; is_store && i < detail->source_count; i++)
        settle_rows(cursor_slot(cursor, detail->sources[i].offset), detail->sources[i].class, rows);
    /* A list is quicker unless most lanes are active. Then a load may fill the inactive ones too. */
    Gather gather;
    bool is_exact = is_store || (cursor->keep & insn->writes);
    bool is_dense = whole == cursor->rows ||
                    4 * lanes_count(cursor->active) > 3 * WARP_SIZE * (unsigned)__builtin_popcount(cursor->rows);
    gather.rows = !is_dense ? 0 : is_exact ? rows & whole : rows;
    if (gather.rows && LEVELED(plan_gather)(&gather, exec, insn, &addresses, is_store)) {
        insn->mover->gather(cursor, insn, &gather);
        rows &= ~gather.rows;
    }
    return rows ? move_list(exec, insn, addresses, is_store, rows) : insn + 1;
}

static __attribute__((noinline)) const Insn *op_load_any(Cursor *cursor, const Insn *insn) {
    return transfer_any(cursor, insn, false);
}

static __attribute__((noinline)) const Insn *op_store_any(Cursor *cursor, const Insn *insn) {
    return transfer_any(cursor, insn, true);
}

static __attribute__((noinline)) const Insn *find_pattern_and_retry(Cursor *cursor, const Insn *insn, Slot *slot) {
    LEVELED(find_pattern)(slot, insn->addressing == ADDRESS_64);
    return insn->detail->inner(cursor, insn);
}

/* A loop that few lanes are left in loads through the list that it has already. */
ALWAYS_INLINE const Insn *load_listed(Cursor *cursor, const Insn *insn, Addressing addressing, Reach reach) {
    Exec *exec = cursor_exec(cursor);
    if (reach == REACH_ANY || insn->detail->dest_count > 1 || !lanes_equal(cursor->active, exec->listed.lanes))
        return op_load_any(cursor, insn);
    Addresses addresses = addresses_as(exec, insn, addressing);
    Bounds bounds = bounds_of(region_in(exec, insn, reach, 0, false), insn->size);
    cursor_slot(cursor, insn->d)->shape = SHAPE_ANY;
    size_t moved = insn->mover->listed(cursor, insn, &addresses, &bounds, &exec->listed, 0);
    return moved == exec->listed.count ? insn + 1 : op_load_any(cursor, insn);
}

/* The usual course: one sweep does it all. Every call in here is a tail call. */
ALWAYS_INLINE const Insn *transfer(Cursor *cursor, const Insn *insn, Addressing addressing, Reach reach, bool is_store,
                                   Handler *if_irregular) {
    Exec *exec = cursor_exec(cursor);
    Handler *otherwise = is_store ? op_store_any : op_load_any;
    Addresses addresses = addresses_as(exec, insn, addressing);
    uint32_t shape = addresses.slot->shape, rows = cursor->rows;
    if (has_varied_base(exec, insn, addressing) ||
        (is_store ? lanes_empty_warps(~cursor->active) << 1 != rows : (cursor->keep & insn->writes) != 0))
        return otherwise(cursor, insn);
    if (!shape_is_regular(shape))
        return if_irregular(cursor, insn);
    if (!is_store && !(shape & SHAPE_ANY)) {
        uint64_t address = address_in_row(&addresses, addresses.is_wide, addresses.slot->rows, 0);
        Region region = region_in(exec, insn, reach, address, false);
        if (UNLIKELY(!region_holds(&region, address, insn->size) || address & (insn->size - 1U)))
            return otherwise(cursor, insn);
        return insn->mover->load_uniform(cursor, insn, region.host + (address - region.base));
    }
    if (!(shape & SHAPE_PATTERNED))
        return find_pattern_and_retry(cursor, insn, addresses.slot);
    Sweep sweep;
    if (UNLIKELY(!plan_sweep(&sweep, exec, insn, &addresses, reach, is_store, rows)))
        return otherwise(cursor, insn);
    if (reach == REACH_GLOBAL)
        prefetch_next(exec, insn, &sweep, rows);
    return insn->mover->sweeps[sweep.layout](cursor, insn, sweep.host, sweep.step, addresses.slot,
                                             is_store || (shape & SHAPE_SPREAD) ? rows : 1);
}

/* X(addressing, reach) */
/* clang-format off */
#define TRANSFERS(X) \
    X(64, WINDOW) X(32, WINDOW) X(INDEX_S32, WINDOW) X(INDEX_U32, WINDOW) X(INDEX_WRAPPED, WINDOW) \
    X(64, GLOBAL) X(INDEX_S32, GLOBAL) X(INDEX_U32, GLOBAL) X(64, ANY) X(INDEX_S32, ANY) X(INDEX_U32, ANY)
/* clang-format on */

#define X(addressing, reach)                                                                                          \
    static __attribute__((noinline)) const Insn *op_listed_##addressing##_##reach(Cursor *cursor, const Insn *insn) { \
        return load_listed(cursor, insn, ADDRESS_##addressing, REACH_##reach);                                        \
    }                                                                                                                 \
    static const Insn *op_load_##addressing##_##reach(Cursor *cursor, const Insn *insn) {                             \
        return transfer(cursor, insn, ADDRESS_##addressing, REACH_##reach, false, op_listed_##addressing##_##reach);  \
    }                                                                                                                 \
    static const Insn *op_store_##addressing##_##reach(Cursor *cursor, const Insn *insn) {                            \
        return transfer(cursor, insn, ADDRESS_##addressing, REACH_##reach, true, op_store_any);                       \
    }
TRANSFERS(X)
#undef X

Handler *LEVELED(transfer_handler)(Addressing addressing, Space space, bool is_store) {
    Reach reach = space == SPACE_GLOBAL                                          ? REACH_GLOBAL
                  : space == SPACE_GENERIC || (is_store && space == SPACE_PARAM) ? REACH_ANY
                                                                                 : REACH_WINDOW;
#define X(its_addressing, its_reach)                                          \
    if (addressing == ADDRESS_##its_addressing && reach == REACH_##its_reach) \
        return is_store ? op_store_##its_addressing##_##its_reach : op_load_##its_addressing##_##its_reach;
    TRANSFERS(X)
#undef X
    return is_store ? op_store_any : op_load_any;
}
