/* The dispatch loops, and the control flow that inner loops meet: guards, branches, joins and the common barrier. */
#include "vm/exec/barrier.h"
#include "vm/exec/hot/hot.h"
#include "vm/exec/paths.h"
#include "vm/exec/step.h"

/* The running path has reached its join. Returns where it goes on, or NULL if it has to wait there. */
ALWAYS_INLINE const Insn *arrive(Exec *exec) {
    Path *path = exec->path;
    Join *join = path->join;
    join->arrived |= path->lanes;
    if (!lanes_equal(join->arrived, join->expected)) {
        path_remove(exec, exec->group, path);
        exec->outcome = OUTCOME_SWITCH;
        return NULL;
    }
    exec_set_lanes(exec, join->expected);
    exec_set_join(exec, join->parent);
    join_free(exec, join);
    return join->pc;
}

void LEVELED(run)(Exec *exec) {
    Cursor *cursor = &exec->cursor;
    for (const Insn *insn = exec->path->pc; insn; insn = exec->outcome ? NULL : arrive(exec))
        while (insn != cursor->stop)
            insn = insn->run(cursor, insn);
}

void LEVELED(run_counted)(Exec *exec) {
    for (const Insn *insn = exec->path->pc; insn; insn = exec->outcome ? NULL : arrive(exec))
        while (insn != exec->cursor.stop)
            insn = exec_step(exec, insn);
}

const Insn *LEVELED(op_guarded)(Cursor *cursor, const Insn *insn) {
    const Detail *detail = insn->detail;
    Lanes active = cursor->active, passing = guard_passes(cursor, detail);
    if (lanes_equal(passing, active))
        return detail->unguarded(cursor, insn);
    if (!lanes_any(passing))
        return insn + 1;
    uint64_t keep = cursor->keep;
    uint32_t rows = cursor->rows;
    cursor_activate(cursor, passing);
    cursor->keep |= detail->guard_keeps;
    const Insn *next = detail->unguarded(cursor, insn);
    cursor->active = active;
    cursor->rows = rows;
    cursor->keep = keep;
    return next;
}

/* Leaves the running path with some of its lanes. The others wait at `pc`. */
ALWAYS_INLINE void park_at_join(Exec *exec, const Insn *origin, const Insn *pc, Lanes going_on) {
    exec_push_join(exec, origin, pc);
    exec->path->join->arrived |= exec->path->lanes & ~going_on;
    exec_set_lanes(exec, going_on);
}

/* A guard on an instruction that may wait is a branch around it. */
const Insn *LEVELED(op_guarded_waiting)(Cursor *cursor, const Insn *insn) {
    Lanes passing = guard_passes(cursor, insn->detail);
    if (!lanes_any(passing))
        return insn + 1;
    if (!lanes_equal(passing, cursor->active))
        park_at_join(cursor_exec(cursor), insn, insn + 1, passing);
    return insn->detail->unguarded(cursor, insn);
}

/* A turn is charged for a loop's instructions as it goes round, and can end only there. */
ALWAYS_INLINE const Insn *go_to_target(Exec *exec, const Insn *insn) {
    const Insn *target = insn + insn->immediate;
    if (insn->immediate <= 0 && UNLIKELY((exec->budget += insn->immediate - 1) < 0))
        return exec_leave(exec, target, OUTCOME_TURN_OVER);
    return target;
}

const Insn *LEVELED(op_jump)(Cursor *cursor, const Insn *insn) {
    return go_to_target(cursor_exec(cursor), insn);
}

static bool is_at_frame_bottom(const Join *join) {
    return !join->pc;
}

/* Both sides have work to do. The side that falls through runs first, unless the seed says otherwise. */
static __attribute__((noinline)) const Insn *split(Exec *exec, const Insn *insn, const Insn *join, const Lanes *taken) {
    Path *path = exec->path;
    if (join)
        exec_push_join(exec, insn, join);
    Lanes falling = path->lanes & ~*taken;
    bool taken_first = exec_choose(exec, 2);
    const Insn *later = taken_first ? insn + 1 : insn + insn->immediate;
    path_add(exec, &path->next, taken_first ? falling : *taken, later, path->join);
    exec->others_keep |= later->detail->live | path->join->keep;
    exec->cursor.keep |= exec->others_keep;
    exec_set_lanes(exec, taken_first ? *taken : falling);
    return taken_first ? go_to_target(exec, insn) : insn + 1;
}

/* Lanes that go straight to the function's end may not take a join there with them from beneath an earlier join, which
 * the rest are still to reach. They leave at once. */
static __attribute__((noinline)) const Insn *split_off_leavers(Exec *exec, const Insn *insn, const Lanes *taken) {
    Path *path = exec->path;
    bool taken_leave = insn->join == insn->immediate;
    Lanes leaving = taken_leave ? *taken : path->lanes & ~*taken;
    path->lanes &= ~leaving;
    path->pc = taken_leave ? insn + 1 : insn + insn->immediate;
    path_add(exec, &exec->group->paths, leaving, insn + insn->join, path->join);
    return exec_switch(exec);
}

const Insn *LEVELED(op_branch)(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Lanes taken = (*cursor_predicate(cursor, insn->sources[0]) ^ (insn->is_inverted ? ALL_LANES : 0)) & cursor->active;
    if (!lanes_any(taken))
        return insn + 1;
    if (lanes_equal(taken, cursor->active))
        return go_to_target(exec, insn);

    const Insn *join = insn->join ? insn + insn->join : NULL;
    if (UNLIKELY(insn->joins_at_end) &&
        (insn->leaves_at_once || (join != cursor->stop && !is_at_frame_bottom(exec->path->join)))) {
        Lanes copy = taken;
        return split_off_leavers(exec, insn, &copy);
    }
    if (join == insn + insn->immediate) {
        park_at_join(exec, insn, join, cursor->active & ~taken);
        return insn + 1;
    }
    if (join == insn + 1) {
        park_at_join(exec, insn, join, taken);
        return go_to_target(exec, insn);
    }
    Lanes copy = taken;
    return split(exec, insn, join, &copy);
}

/* It tests its own guard. */
const Insn *LEVELED(op_exit)(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Lanes leaving = insn->detail->guard.class ? guard_passes(cursor, insn->detail) : cursor->active;
    if (!lanes_any(leaving))
        return insn + 1;
    Group *group = exec->group;
    exec->path->pc = insn + 1;
    if (lanes_equal(leaving, group->live) && !exec->path->join->parent && !exec->block->busy_barriers) {
        join_free(exec, exec->path->join);
        path_remove(exec, group, exec->path);
        group->live = (Lanes){0};
        exec->block->live_warps &= ~(cursor->rows >> 1 << group->first_warp);
        return exec_switch(exec);
    }
    Lanes copy = leaving;
    if (lanes_exit(exec, &copy) || exec->group->paths != exec->path || exec->path->next)
        return exec_switch(exec);
    cursor_activate(cursor, exec->path->lanes);
    return insn + 1;
}

/* `bar.sync` with a literal number and no count. If this path is all that is left of the block, it is already met. */
const Insn *LEVELED(op_block_barrier)(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    if (!lanes_equal(cursor->active, exec->group->live))
        return op_barrier(cursor, insn);
    uint32_t warps = cursor->rows >> 1 << exec->group->first_warp;
    if (warps == exec->block->live_warps && !exec->block->busy_barriers)
        return UNLIKELY(exec->events) ? barrier_pass_alone(exec, insn, warps) : insn + 1;
    return barrier_arrive_whole(exec, insn, warps);
}
