/* Where a warp's lanes are: their paths, joins and calls. */
#include <string.h>

#include "tools/debug/engine/state.h"

static Waiting waiting_of_path(const Engine *engine, const ptxvm_path *path) {
    Waiting waiting = {path->lanes, path->state, path->instruction, path_is_held(path) ? path->instruction : NULL};
    if (waiting.holder && ptxvm_session_next(engine->session))
        waiting.resume = waiting.holder->listing->instructions[waiting.holder->index + 1];
    return waiting;
}

static void place_add_waiting(Place *place, Waiting waiting) {
    Waiting *at = place->waiting, *end = at + place->waiting_count;
    while (at < end && at->resume->line < waiting.resume->line)
        at++;
    if (at < end && at->resume->line == waiting.resume->line) {
        at->lanes |= waiting.lanes;
        return;
    }
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = waiting;
    place->waiting_count++;
}

/* The lanes that the launch is about to run, or has faulted in, or in a deadlock the first; else all. */
static LaneMask leading_lanes(const Engine *engine, ptxvm_warp warp) {
    const ptxvm_step *next = ptxvm_session_next(engine->session);
    if (next)
        return warp_equals(next->warp, warp) ? next->active : EVERY_LANE;
    const ptxvm_error *error = ptxvm_session_fault(engine->session);
    if (!error || !error->fault)
        return EVERY_LANE;
    Focus leader = engine_thread_focus(engine, error->fault->block, error->fault->thread);
    if (!warp_equals(leader.warp, warp) && error->fault->kind == PTXVM_FAULT_DEADLOCK)
        leader = (Focus){warp};
    return warp_equals(leader.warp, warp) ? lane_bit(leader.lane) : EVERY_LANE;
}

static LaneMask guarded_off_lanes(const Engine *engine, const Place *place) {
    const ptxvm_instruction *instruction = place->instruction;
    if (!instruction->guard)
        return 0;
    Scope scope = {place->warp, instruction, place->depth};
    LaneValues guard = engine_read_register(engine, scope, instruction->guard);
    LaneMask truth = values_truth(&guard);
    return place->active & guard.known & (instruction->guard_negated ? truth : ~truth);
}

Place engine_place(const Engine *engine, ptxvm_warp warp) {
    Place place = {warp, engine_block_id(engine, warp), .launched = engine_launched_lanes(engine, warp)};
    ptxvm_path paths[LANE_COUNT];
    size_t count = ptxvm_session_paths(engine->session, warp, paths), first = 0;
    if (count == 0)
        return place;
    LaneMask leading = leading_lanes(engine, warp);
    for (size_t i = count; i-- > 0;)
        first = paths[i].lanes & leading ? i : first;
    for (size_t i = 0; i < count; i++) {
        place.live |= paths[i].lanes;
        if (i != first)
            place_add_waiting(&place, waiting_of_path(engine, &paths[i]));
    }
    Waiting active = waiting_of_path(engine, &paths[first]);
    place.instruction = active.resume;
    place.holder = active.holder;
    place.active = active.lanes;
    place.depth = paths[first].depth;
    place.guarded_off = guarded_off_lanes(engine, &place);
    return place;
}

bool lanes_are_inside(const Engine *engine, Scope executed) {
    ptxvm_path paths[LANE_COUNT];
    size_t count = ptxvm_session_paths(engine->session, executed.warp, paths);
    for (const ptxvm_path *path = paths; path < paths + count; path++)
        if (path->lanes & executed.active &&
            (path->depth > executed.depth || (path_is_held(path) && path->instruction == executed.instruction)))
            return true;
    return false;
}

const ptxvm_warp *engine_warps(Task *task, const Engine *engine, size_t *count) {
    size_t block_count = ptxvm_session_blocks(engine->session, NULL, 0);
    uint64_t *blocks = task_alloc(task, block_count + 1, sizeof *blocks);
    ptxvm_session_blocks(engine->session, blocks, block_count);
    unsigned per_block = engine_warps_per_block(engine);
    *count = block_count * per_block;
    ptxvm_warp *warps = task_alloc(task, *count + 1, sizeof *warps);
    for (size_t i = 0; i < *count; i++)
        warps[i] = (ptxvm_warp){blocks[i / per_block], (uint32_t)(i % per_block)};
    return warps;
}

const ptxvm_join *engine_stack(Task *task, const Engine *engine, const Place *place, size_t *count) {
    unsigned lane = place->active ? lane_first(place->active) : 0;
    *count = ptxvm_session_stack(engine->session, place->warp, lane, NULL, 0);
    ptxvm_join *joins = task_alloc(task, *count + 1, sizeof *joins);
    ptxvm_session_stack(engine->session, place->warp, lane, joins, *count);
    return joins;
}

/* A warp that has exited keeps the kernel's registers in sight. */
static Scope scope_of_place(const Engine *engine, const Place *place) {
    const ptxvm_listing *kernel = ptxvm_session_listings(engine->session)[0];
    const ptxvm_instruction *last = kernel->instructions[kernel->instruction_count - 1];
    return (Scope){place->warp, place->instruction ? place->instruction : last, place->depth, place->active};
}

Scope engine_scope(const Engine *engine) {
    Place place = engine_place(engine, engine->focus.warp);
    return scope_of_place(engine, &place);
}

const Scope *engine_backtrace(Task *task, const Engine *engine, const Place *place, size_t *count) {
    size_t join_count = 0;
    const ptxvm_join *joins = engine_stack(task, engine, place, &join_count);
    Scope *calls = task_alloc(task, join_count + 1, sizeof *calls);
    calls[0] = scope_of_place(engine, place);
    *count = 1;
    for (const ptxvm_join *join = joins; join < joins + join_count; join++)
        if (join->is_call)
            calls[(*count)++] = (Scope){place->warp, join->origin, join->depth, join->expected};
    return calls;
}
