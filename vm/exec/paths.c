#include "vm/exec/paths.h"

#include "vm/exec/barrier.h"
#include "vm/exec/collective.h"

/* The slots of `frame` that a path's lanes, and those at its joins, still want. */
static uint64_t path_keep(const Path *path, const Frame *frame) {
    const Join *join = path->join;
    uint64_t keep = path->pc->detail->live;
    while (join->frame->depth > frame->depth) {
        const Join *bottom = join->frame->bottom;
        keep = bottom->origin->detail->live | bottom->origin[1].detail->live;
        join = bottom->parent;
    }
    return join->frame == frame ? keep | join->keep : 0;
}

void exec_enter(Exec *exec, Path *path) {
    const Frame *frame = path->join->frame;
    exec->path = path;
    exec->others_keep = exec->grid->machine->settings.is_plain ? UINT64_MAX : 0;
    for (const Path *other = exec->group->paths; other && exec->others_keep != UINT64_MAX; other = other->next)
        if (other != path)
            exec->others_keep |= path_keep(other, frame);
    exec_set_join(exec, path->join);
    cursor_activate(&exec->cursor, path->lanes);
    exec->cursor.all_rows = group_rows(exec->group);
    exec->cursor.registers = frame->registers;
}

/* Ends a join that expects nobody else. */
static void join_finish(Exec *exec, Group *group, Join *join) {
    if (lanes_any(join->arrived)) {
        PollWatch polls = exec->path->polls; /* a loop may poll inside a call, or on one side of a branch */
        Path *path = path_add(exec, &group->paths, join->arrived, join_resume(join), join->parent);
        path->polls = polls;
        if (UNLIKELY(exec_has_yielded(exec)) && !exec->grid->machine->settings.is_lockstep)
            path->state = PATH_SPINNING;
    }
    if (!join->pc && join->parent) {
        Frame *frame = join->frame;
        frame->next_free = exec->free_frames[frame->routine];
        exec->free_frames[frame->routine] = frame;
    }
    join_free(exec, join);
}

void join_arrive(Exec *exec, Group *group, Join *join, const Lanes *lanes) {
    join->arrived |= *lanes;
    if (lanes_equal(join->arrived, join->expected))
        join_finish(exec, group, join);
}

void joins_forget(Exec *exec, Group *group, Join *join, const Join *above, const Lanes *lanes) {
    while (join != above) {
        Join *parent = join->parent;
        join->expected &= ~*lanes;
        if (lanes_equal(join->arrived, join->expected))
            join_finish(exec, group, join);
        join = parent;
    }
}

void join_release(Exec *exec, Group *group, Join *join, const Lanes *lanes) {
    Lanes leaving = *lanes;
    join->expected &= ~leaving;
    join->arrived &= ~leaving;
    join->waited = 0;
    path_add(exec, &group->paths, leaving, join_resume(join), join->parent);
}

void paths_merge(Exec *exec, Group *group) {
    for (Path *path = group->paths; path; path = path->next) {
        if (path->state > PATH_SPINNING)
            continue;
        for (Path *other = path->next, *next = NULL; other; other = next) {
            next = other->next;
            if (other->state == path->state && other->pc == path->pc && other->join == path->join) {
                path->lanes |= other->lanes;
                path_remove(exec, group, other);
            }
        }
    }
}

bool lanes_exit(Exec *exec, const Lanes *lanes) {
    Group *group = exec->group;
    Path *path = exec->path;
    Lanes leaving = *lanes;
    Join *join = path->join;
    path->lanes &= ~leaving;
    bool is_gone = !lanes_any(path->lanes);
    if (is_gone)
        path_remove(exec, group, path);
    joins_forget(exec, group, join, NULL, &leaving);
    group->live &= ~leaving;
    uint32_t emptied = lanes_warps(leaving) & lanes_empty_warps(group->live);
    exec->block->live_warps &= ~(emptied << group->first_warp);
    if (exec->block->busy_barriers)
        barriers_recheck(exec);
    if (group->paths)
        collectives_resolve(exec);
    return is_gone;
}
