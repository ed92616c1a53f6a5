/* paths.h: splits and joins a group's paths, keeping the invariants of state.h. */
#pragma once

#include "vm/exec/rows.h"
#include "vm/exec/state.h"

ALWAYS_INLINE uint32_t group_rows(const Group *group) {
    return ((1U << group->warp_count) - 1) << 1;
}

/* A ready path, put into its group's list at `link`. */
ALWAYS_INLINE Path *path_add(Exec *exec, Path **link, Lanes lanes, const Insn *pc, Join *join) {
    Path *path = exec->free_paths;
    if (UNLIKELY(!path))
        path = store_alloc(exec->store, sizeof *path);
    else
        exec->free_paths = path->next;
    path->lanes = lanes;
    path->pc = pc;
    path->join = join;
    path->state = PATH_READY;
    path->polls = (PollWatch){0};
    path->next = *link;
    return *link = path;
}

ALWAYS_INLINE void path_remove(Exec *exec, Group *group, Path *path) {
    Path **link = &group->paths;
    while (*link != path)
        link = &(*link)->next;
    *link = path->next;
    path->next = exec->free_paths;
    exec->free_paths = path;
}

/* The path itself if those are all its lanes; else a new one, just after it and in the same state. */
ALWAYS_INLINE Path *path_split(Exec *exec, Path *path, Lanes lanes) {
    if (lanes_equal(lanes, path->lanes))
        return path;
    path->lanes &= ~lanes;
    Path *part = path_add(exec, &path->next, lanes, path->pc, path->join);
    part->state = path->state;
    part->barrier = path->barrier;
    return part;
}

ALWAYS_INLINE Join *join_new(Exec *exec, Lanes lanes, const Insn *origin, Join *parent, Frame *frame) {
    Join *join = exec->free_joins;
    if (UNLIKELY(!join))
        join = store_alloc(exec->store, sizeof *join);
    else
        exec->free_joins = join->parent;
    join->expected = lanes;
    join->arrived = (Lanes){0};
    join->pc = NULL;
    join->origin = origin;
    join->parent = parent;
    join->frame = frame;
    join->keep = 0;
    join->waited = 0;
    return join;
}

ALWAYS_INLINE void join_free(Exec *exec, Join *join) {
    join->parent = exec->free_joins;
    exec->free_joins = join;
}

/* Makes the cursor follow the running path to another join of the same frame. */
ALWAYS_INLINE void exec_set_join(Exec *exec, Join *join) {
    exec->path->join = join;
    exec->cursor.stop = join->pc;
    exec->cursor.keep = exec->others_keep | join->keep;
}

ALWAYS_INLINE void exec_set_lanes(Exec *exec, Lanes lanes) {
    exec->path->lanes = lanes;
    cursor_activate(&exec->cursor, lanes);
}

/* Has the running path's lanes meet at `pc`, unless they are due to already. */
ALWAYS_INLINE void exec_push_join(Exec *exec, const Insn *origin, const Insn *pc) {
    Join *parent = exec->path->join;
    if (parent->pc == pc)
        return;
    Join *join = join_new(exec, exec->path->lanes, origin, parent, parent->frame);
    join->pc = pc;
    join->keep = parent->keep | pc->detail->live;
    exec_set_join(exec, join);
}

/* Where a join's lanes go on: at the join, or after the call. */
static inline const Insn *join_resume(const Join *join) {
    return join->pc ? join->pc : join->origin + 1;
}

/* Points the cursor at a ready path of exec->group. */
void exec_enter(Exec *exec, Path *path);

/* Records that lanes, which are in no path now, have reached a join. If they were the last, all go on. */
void join_arrive(Exec *exec, Group *group, Join *join, const Lanes *lanes);
/* Stops the joins from `join` up to, but not including, `above` from expecting lanes that are in no path now. */
void joins_forget(Exec *exec, Group *group, Join *join, const Join *above, const Lanes *lanes);
/* Sends on some of the lanes that wait at a join, without those that have yet to arrive. */
void join_release(Exec *exec, Group *group, Join *join, const Lanes *lanes);
/* Makes one path of those that are ready at the same place under the same join. */
void paths_merge(Exec *exec, Group *group);
/* Lanes of the running path exit. True if the path is gone with them. */
bool lanes_exit(Exec *exec, const Lanes *lanes);
