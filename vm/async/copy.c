/* Copies of a run of bytes: `cp.async`, the bulk copies and reductions, `st.async` and `red.async`. */
#include "vm/async/async.h"

#include "vm/exec/addresses.h"
#include "vm/exec/fault.h"

enum { BULK_GRAIN = 16 };

/* How many bytes of its source a `cp.async` reads. ASYNC_AMOUNT is that number, or a predicate that means none. */
static uint32_t source_size(Issue issue, uint32_t size) {
    switch (issue.insn->detail->sources[ASYNC_AMOUNT].class) {
    case CLASS_NONE: return size;
    case CLASS_PRED: return issue_read(issue, ASYNC_AMOUNT) ? 0 : size;
    default: return (uint32_t)issue_read(issue, ASYNC_AMOUNT);
    }
}

static bool copy_lane(Issue issue) {
    uint32_t size = async_op(issue.insn)->size, present = source_size(issue, size);
    if (present > size)
        return ISSUE_FAULT(issue, FAULT_BAD_OPERAND, "a source size of %u bytes, in a copy of only %u", present, size);
    char *to = issue_shared(issue, SPACE_SHARED, issue_read(issue, ASYNC_TO), size, size);
    if (!to)
        return false;
    memset(to + present, 0, size - present);
    return !present || access_read_run(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, issue_read(issue, ASYNC_FROM),
                                       to, present, size);
}

/* The lanes of a warp that read exactly `present` bytes, which is either `size` or 0. */
static uint32_t lanes_reading(const Cursor *cursor, SlotRef amount, size_t warp, uint32_t present) {
    if (amount.class == CLASS_32)
        return row_lanes_equal(slot_warp_row(cursor_slot(cursor, amount.offset), CLASS_32, warp), CLASS_32, present);
    uint32_t ignoring = amount.class == CLASS_PRED ? (*cursor_predicate(cursor, amount.offset))[warp] : 0;
    return present ? ~ignoring : ignoring;
}

/* Lanes that copy all their bytes from the buffer that the instruction last read take a short way. */
ALWAYS_INLINE const Insn *copy_lanes(Cursor *cursor, const Insn *insn, Class to_class, uint32_t size) {
    Exec *exec = cursor_exec(cursor);
    SlotRef amount = insn->detail->sources[ASYNC_AMOUNT];
    Slot *to_slot = cursor_slot(cursor, insn->sources[ASYNC_TO]),
         *from_slot = cursor_slot(cursor, insn->sources[ASYNC_FROM]);
    slot_settle(to_slot, to_class, cursor->all_rows);
    slot_settle(from_slot, CLASS_64, cursor->all_rows);
    if (amount.class == CLASS_32)
        slot_settle(cursor_slot(cursor, amount.offset), CLASS_32, cursor->all_rows);
    const Bounds shared = bounds_of(exec->windows[SPACE_SHARED], size);
    Bounds global = bounds_of(*cached_region(exec, insn), size);
    EACH_WARP (warp, cursor->rows) {
        const void *tos = slot_warp_row(to_slot, to_class, warp), *froms = slot_warp_row(from_slot, CLASS_64, warp);
        uint32_t whole = lanes_reading(cursor, amount, warp, size);
        uint32_t empty = whole == ALL_LANES ? 0 : lanes_reading(cursor, amount, warp, 0);
        EACH_BIT (lane, cursor->active[warp]) {
            uint64_t to = row_get(tos, to_class, lane) - shared.base,
                     from = row_get(froms, CLASS_64, lane) - global.base;
            bool fits = bounds_allow(&shared, to, size);
            if (!UNLIKELY(!fits || !(whole >> lane & 1) || !bounds_allow(&global, from, size)))
                memcpy(shared.host + to, global.host + from, size);
            else if (fits && empty >> lane & 1)
                memset(shared.host + to, 0, size);
            else if (copy_lane((Issue){exec, insn, warp * WARP_SIZE + lane}))
                global = bounds_of(*cached_region(exec, insn), size);
            else
                return cursor->stop;
        }
    }
    return insn + 1;
}

ALWAYS_INLINE const Insn *copy_sized(Cursor *cursor, const Insn *insn, uint32_t size) {
    return insn->detail->sources[ASYNC_TO].class == CLASS_32 ? copy_lanes(cursor, insn, CLASS_32, size)
                                                             : copy_lanes(cursor, insn, CLASS_64, size);
}

const Insn *op_copy(Cursor *cursor, const Insn *insn) {
    if (UNLIKELY(cursor_exec(cursor)->gathering))
        return issue_each(cursor, insn, copy_lane);
    switch (async_op(insn)->size) {
    case 4: return copy_sized(cursor, insn, 4);
    case 8: return copy_sized(cursor, insn, 8);
    default: return copy_sized(cursor, insn, 16);
    }
}

/* Under `.ignore_oob`. What the ignored bytes hold afterwards is left open. */
static bool read_trimmed(Issue issue, uint64_t address, char *to, uint32_t size) {
    uint32_t left = (uint32_t)issue_read(issue, ASYNC_VALUES), right = (uint32_t)issue_read(issue, ASYNC_VALUES + 1);
    if (left >= BULK_GRAIN || right >= BULK_GRAIN)
        return ISSUE_FAULT(issue, FAULT_BAD_OPERAND, ".ignore_oob of %u and %u bytes, where %d is the most", left,
                           right, BULK_GRAIN - 1);
    if (address % BULK_GRAIN)
        return access_read_run(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, address, to, size, BULK_GRAIN);
    memset(to, UNWRITTEN_BYTE, size);
    return left + right >= size || access_read_run(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, address + left,
                                                   to + left, size - left - right, 1);
}

static bool write_bulk(Issue issue, char *to, __attribute__((unused)) const void *context) {
    Space space = async_op(issue.insn)->from;
    uint64_t address = issue_read(issue, ASYNC_FROM);
    uint32_t size = (uint32_t)issue_read(issue, ASYNC_AMOUNT);
    if (issue.insn->detail->source_count > ASYNC_VALUES)
        return read_trimmed(issue, address, to, size);
    if (space == SPACE_GLOBAL)
        return access_read_run(issue.exec, issue.insn, issue.lane, space, address, to, size, BULK_GRAIN);
    const char *from = issue_shared_source(issue, address, size, BULK_GRAIN);
    if (from)
        issue_apply(issue, issue_mods(issue), to, from, size);
    return from != NULL;
}

static bool copy_bulk(Issue issue) {
    uint32_t size = (uint32_t)issue_read(issue, ASYNC_AMOUNT);
    if (size % BULK_GRAIN)
        return ISSUE_FAULT(issue, FAULT_BAD_OPERAND, "a bulk copy of %u bytes, which is not a multiple of %d", size,
                           BULK_GRAIN);
    if (!size)
        return true;
    if (insn_has_source(issue.insn, ASYNC_BARRIER))
        return issue_deliver(issue, (Delivery){size, size, BULK_GRAIN, write_bulk});
    Target target = access_resolve_run(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, issue_read(issue, ASYNC_TO),
                                       size, BULK_GRAIN, ACCESS_STORE);
    return !target.faulted && write_bulk(issue, target.host, NULL);
}

const Insn *op_bulk_copy(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, copy_bulk);
}

static bool write_values(Issue issue, char *to, __attribute__((unused)) const void *context) {
    Type type = issue_mods(issue).types[0];
    for (uint32_t i = ASYNC_VALUES; i < issue.insn->detail->source_count; i++, to += type_size(type)) {
        uint64_t value = issue_read(issue, i);
        issue_apply(issue, issue_mods(issue), to, (const char *)&value, type_size(type));
    }
    return true;
}

static bool store_values(Issue issue) {
    uint32_t size = type_size(issue_mods(issue).types[0]) * (issue.insn->detail->source_count - ASYNC_VALUES);
    return issue_deliver(issue, (Delivery){size, size, size, write_values});
}

const Insn *op_store_async(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, store_values);
}
