/* Collectives whose mask is uniform and whose members are all active. Any other goes the general way. */
#include "vm/exec/collective.h"
#include "vm/exec/hot/hot.h"

ALWAYS_INLINE bool is_converged(Cursor *cursor, const Insn *insn) {
    if (insn->detail->sources[COLLECTIVE_MASK].class == CLASS_NONE)
        return true;
    const Slot *mask = cursor_slot(cursor, insn->sources[COLLECTIVE_MASK]);
    if (!slot_is_uniform(mask))
        return false;
    Lanes named = cursor_exec(cursor)->group->live & (uint32_t)row_get(slot_row(mask, CLASS_32, 0), CLASS_32, 0);
    return lanes_equal(named & lanes_of_warps(cursor->rows >> 1), cursor->active);
}

/* Where a handler writes a 32-bit result for whole warps. */
ALWAYS_INLINE Slot *result_slot(Cursor *cursor, const Insn *insn) {
    return cursor_slot(cursor, cursor->keep & insn->writes ? SCRATCH_SLOT : insn->d);
}

ALWAYS_INLINE const Insn *commit_result(Cursor *cursor, const Insn *insn, Slot *result) {
    result->shape = SHAPE_ANY;
    if (cursor->keep & insn->writes)
        slot_merge(cursor_slot(cursor, insn->d), result, CLASS_32, cursor->active, cursor->all_rows);
    return insn + 1;
}

ALWAYS_INLINE void commit_truth(Cursor *cursor, SlotRef dest, Lanes truth) {
    Lanes *out = cursor_predicate(cursor, dest.offset);
    *out = (truth & cursor->active) | (*out & ~cursor->active);
}

static const Insn *op_warp_barrier(Cursor *cursor, const Insn *insn) {
    return is_converged(cursor, insn) ? insn + 1 : op_collective(cursor, insn);
}

static const Insn *op_vote(Cursor *cursor, const Insn *insn) {
    if (!is_converged(cursor, insn))
        return op_collective(cursor, insn);
    Mods mods = insn->detail->meaning.mods;
    Lanes ayes = *cursor_predicate(cursor, insn->sources[COLLECTIVE_VALUE]) & cursor->active;
    if (mods.mode == MODE_BALLOT) {
        Slot *result = result_slot(cursor, insn);
        EACH_WARP (warp, cursor->rows)
            row_fill(slot_own_row(result, CLASS_32, warp), CLASS_32, ayes[warp]);
        return commit_result(cursor, insn, result);
    }
    Lanes truth = {0};
    EACH_WARP (warp, cursor->rows)
        truth[warp] = -vote_result(mods, cursor->active[warp], ayes[warp]);
    commit_truth(cursor, insn->detail->dests[COLLECTIVE_RESULT], truth);
    return insn + 1;
}

/* Fills in the lane that each lane reads, and returns those whose source is in range. */
ALWAYS_INLINE uint32_t plan_shuffle(Mode mode, const uint32_t *b, const uint32_t *c, uint32_t from[WARP_SIZE]) {
    _Alignas(64) int32_t sources[WARP_SIZE];
    VECTORISE
    for (int32_t lane = 0; lane < WARP_SIZE; lane++) {
        sources[lane] = shuffle_source(mode, lane, b[lane], c[lane]);
        from[lane] = (uint32_t)(sources[lane] < 0 ? lane : sources[lane]);
    }
    return ~row_signs(sources);
}

ALWAYS_INLINE const Insn *shuffle(Cursor *cursor, const Insn *insn, Mode mode) {
    if (!is_converged(cursor, insn))
        return op_collective(cursor, insn);
    Slot *a = cursor_slot(cursor, insn->sources[COLLECTIVE_VALUE]),
         *b = cursor_slot(cursor, insn->sources[COLLECTIVE_LANE]);
    Slot *c = cursor_slot(cursor, insn->sources[COLLECTIVE_CLAMP]), *result = result_slot(cursor, insn);
    slot_settle(a, CLASS_32, cursor->all_rows);
    slot_settle(b, CLASS_32, cursor->all_rows);
    slot_settle(c, CLASS_32, cursor->all_rows);
    _Alignas(64) uint32_t from[WARP_SIZE], present[WARP_SIZE];
    uint32_t in_range = plan_shuffle(mode, slot_row(b, CLASS_32, 0), slot_row(c, CLASS_32, 0), from);
    Lanes truth = {0};
    EACH_WARP (warp, cursor->rows) {
        if ((b->shape | c->shape) & SHAPE_SPREAD)
            in_range = plan_shuffle(mode, slot_warp_row(b, CLASS_32, warp), slot_warp_row(c, CLASS_32, warp), from);
        const uint32_t *values = slot_warp_row(a, CLASS_32, warp);
        if (cursor->active[warp] != ALL_LANES) {
            row_fill(present, CLASS_32, 0);
            row_blend(present, values, CLASS_32, cursor->active[warp]);
            values = present;
        }
        row_permute(slot_own_row(result, CLASS_32, warp), values, from);
        truth[warp] = in_range;
    }
    if (insn->detail->dests[COLLECTIVE_TRUTH].class)
        commit_truth(cursor, insn->detail->dests[COLLECTIVE_TRUTH], truth);
    return commit_result(cursor, insn, result);
}

static const Insn *op_shuffle_up(Cursor *cursor, const Insn *insn) {
    return shuffle(cursor, insn, MODE_UP);
}
static const Insn *op_shuffle_down(Cursor *cursor, const Insn *insn) {
    return shuffle(cursor, insn, MODE_DOWN);
}
static const Insn *op_shuffle_butterfly(Cursor *cursor, const Insn *insn) {
    return shuffle(cursor, insn, MODE_BFLY);
}
static const Insn *op_shuffle_index(Cursor *cursor, const Insn *insn) {
    return shuffle(cursor, insn, MODE_IDX);
}

static const Insn *op_reduce(Cursor *cursor, const Insn *insn) {
    if (!is_converged(cursor, insn))
        return op_collective(cursor, insn);
    Slot *a = cursor_slot(cursor, insn->sources[COLLECTIVE_VALUE]), *result = result_slot(cursor, insn);
    slot_settle(a, CLASS_32, cursor->all_rows);
    EACH_WARP (warp, cursor->rows) {
        uint32_t total =
            reduce_result(insn->detail->meaning.mods, slot_warp_row(a, CLASS_32, warp), cursor->active[warp]);
        row_fill(slot_own_row(result, CLASS_32, warp), CLASS_32, total);
    }
    return commit_result(cursor, insn, result);
}

Handler *LEVELED(collective_handler)(Action action, Mods mods) {
    switch (action) {
    case ACTION_WARP_BARRIER: return op_warp_barrier;
    case ACTION_VOTE: return op_vote;
    case ACTION_REDUX: return op_reduce;
    case ACTION_SHUFFLE:
        return mods.mode == MODE_UP     ? op_shuffle_up
               : mods.mode == MODE_DOWN ? op_shuffle_down
               : mods.mode == MODE_BFLY ? op_shuffle_butterfly
                                        : op_shuffle_index;
    default: return op_collective;
    }
}
