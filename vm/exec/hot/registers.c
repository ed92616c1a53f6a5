/* Handlers that move values between slots and look after their shapes. */
#include "vm/exec/hot/hot.h"

ALWAYS_INLINE void settle_any(Cursor *cursor, SlotRef ref) {
    if (ref.class == CLASS_32)
        slot_settle(cursor_slot(cursor, ref.offset), CLASS_32, cursor->all_rows);
    else if (ref.class == CLASS_64)
        slot_settle(cursor_slot(cursor, ref.offset), CLASS_64, cursor->all_rows);
}

ALWAYS_INLINE void merge(Cursor *cursor, uint32_t to, uint32_t from, Class class) {
    slot_settle(cursor_slot(cursor, from), class, cursor->all_rows);
    slot_merge(cursor_slot(cursor, to), cursor_slot(cursor, from), class, cursor->active, cursor->all_rows);
}

ALWAYS_INLINE void merge_predicate(Cursor *cursor, uint32_t to, Lanes value) {
    Lanes *out = cursor_predicate(cursor, to);
    *out = (value & cursor->active) | (*out & ~cursor->active);
}

/* Whether each warp that has an active lane has all of them, and the slot's other rows will be left alone. */
ALWAYS_INLINE bool writes_whole_rows(const Cursor *cursor, uint32_t shape, SlotRef dest) {
    return (shape & SHAPE_SPREAD) && lanes_empty_warps(~cursor->active) << 1 == cursor->rows &&
           (dest.class == CLASS_PRED ||
            (cursor_slot(cursor, dest.offset)->shape & (SHAPE_ANY | SHAPE_PENDING)) == SHAPE_ANY);
}

const Insn *LEVELED(map_with_care)(Cursor *cursor, const Insn *insn, Handler *handler) {
    const Detail *detail = insn->detail;
    uint32_t shape = 0;
    for (uint32_t i = 0; i < detail->source_count; i++) {
        SlotRef source = detail->sources[i];
        settle_any(cursor, source);
        uint32_t own = source.class == CLASS_PRED ? SHAPE_ANY : cursor_slot(cursor, source.offset)->shape;
        shape |= own & SHAPE_STEPPED ? 0 : own; /* a stepped source may give a result with no rows of its own */
    }
    if (!(cursor->keep & insn->writes))
        return handler(cursor, insn);

    SlotRef dest = detail->dests[0];
    Insn aside = *insn;
    aside.writes = 0;
    if (writes_whole_rows(cursor, shape, dest)) {
        handler(cursor, &aside);
        if (dest.class != CLASS_PRED)
            cursor_slot(cursor, dest.offset)->shape = SHAPE_ANY;
        return insn + 1;
    }
    aside.d = SCRATCH_SLOT;
    handler(cursor, &aside);
    if (dest.class == CLASS_32)
        merge(cursor, dest.offset, SCRATCH_SLOT, CLASS_32);
    else if (dest.class == CLASS_64)
        merge(cursor, dest.offset, SCRATCH_SLOT, CLASS_64);
    else
        merge_predicate(cursor, dest.offset, *cursor_predicate(cursor, SCRATCH_SLOT));
    return insn + 1;
}

ALWAYS_INLINE void copy_lanes(Slot *to, Slot *from, Class class, Lanes lanes, uint32_t rows_to_keep) {
    if (!rows_to_keep) {
        slot_copy(to, from, class, lanes_warps(lanes) << 1);
        return;
    }
    slot_settle(from, class, rows_to_keep);
    slot_merge(to, from, class, lanes, rows_to_keep);
}

void LEVELED(copy_lanes)(Slot *to, Slot *from, Class class, const Lanes *lanes, uint32_t rows_to_keep) {
    if (class == CLASS_32)
        copy_lanes(to, from, CLASS_32, *lanes, rows_to_keep);
    else
        copy_lanes(to, from, CLASS_64, *lanes, rows_to_keep);
}

ALWAYS_INLINE const Insn *move(Cursor *cursor, const Insn *insn, uint32_t from, Class class) {
    if (UNLIKELY(from == insn->d))
        return insn + 1;
    copy_lanes(cursor_slot(cursor, insn->d), cursor_slot(cursor, from), class, cursor->active,
               cursor->keep & insn->writes ? cursor->all_rows : 0);
    return insn + 1;
}

const Insn *LEVELED(op_move_32)(Cursor *cursor, const Insn *insn) {
    return move(cursor, insn, insn->sources[0], CLASS_32);
}

const Insn *LEVELED(op_move_64)(Cursor *cursor, const Insn *insn) {
    return move(cursor, insn, insn->sources[0], CLASS_64);
}

/* Any function of two predicates; its truth table is in Insn.immediate. */
const Insn *LEVELED(op_logic)(Cursor *cursor, const Insn *insn) {
    Lanes a = *cursor_predicate(cursor, insn->sources[0]), b = *cursor_predicate(cursor, insn->sources[1]);
    uint32_t table = (uint32_t)insn->immediate;
    Lanes if_clear = (b & -(table >> 1 & 1)) | (~b & -(table & 1));
    Lanes if_set = (b & -(table >> 3 & 1)) | (~b & -(table >> 2 & 1));
    merge_predicate(cursor, insn->d, (a & if_set) | (~a & if_clear));
    return insn + 1;
}

/* `selp` is a move when the active lanes agree, and that keeps the value's shape. */
const Insn *LEVELED(op_select)(Cursor *cursor, const Insn *insn) {
    Lanes chosen = *cursor_predicate(cursor, insn->sources[2]) & cursor->active;
    if (lanes_any(chosen) && !lanes_equal(chosen, cursor->active))
        return insn->detail->inner(cursor, insn);
    uint32_t from = insn->sources[lanes_any(chosen) ? 0 : 1];
    return insn->detail->dests[0].class == CLASS_32 ? move(cursor, insn, from, CLASS_32)
                                                    : move(cursor, insn, from, CLASS_64);
}

/* Gives the slot in sources[0] the most telling shape that is true of all its lanes. */
const Insn *LEVELED(op_compact)(Cursor *cursor, const Insn *insn) {
    Slot *slot = cursor_slot(cursor, insn->sources[0]);
    if (insn->detail->sources[0].class == CLASS_32)
        slot_compact(slot, CLASS_32, cursor->all_rows);
    else
        slot_compact(slot, CLASS_64, cursor->all_rows);
    return insn + 1;
}
