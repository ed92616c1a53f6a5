/* What is kept for each launch under way, each of its resident blocks, and each of their frames. */
#include "vm/check/state.h"

#include "vm/async/cluster.h"

Flight *flight_of(const Inspector *inspector, const Grid *grid) {
    Flight *flight = inspector->flights;
    while (flight && flight->grid != grid)
        flight = flight->next;
    return flight;
}

void flight_begin(Inspector *inspector, const Grid *grid) {
    if (!task_begin(inspector, &grid->moment, grid))
        return;
    Flight *flight = inspector_zeroed(inspector, 1, sizeof *flight);
    *flight = (Flight){inspector->flights, grid, inspector->task};
    inspector->flights = flight;
}

void flight_end(Inspector *inspector, Flight *flight) {
    Flight **link = &inspector->flights;
    while (*link != flight)
        link = &(*link)->next;
    *link = flight->next;
    view_clear(&inspector->tasks.items[flight->task].view);
    for (BlockState *block = flight->blocks; block; block = block->next) {
        order_clear(block);
        shadow_release(&block->shared);
    }
    wordmap_clear(&flight->block_table);
    wordmap_clear(&flight->frame_table);
    arena_release(&flight->arena);
    free(flight);
}

BlockState *block_state(Inspector *inspector, const Block *block) {
    Flight *flight = inspector->flight;
    BlockState *state = table_get(&flight->block_table, (uintptr_t)block);
    if (state)
        return state;
    const Grid *grid = flight->grid;
    state = arena_alloc(&flight->arena, 1, sizeof *state + block->group_count * sizeof(WarpState));
    state->next = flight->blocks;
    state->warp_count = block->group_count;
    flight->blocks = state;
    uint64_t base = SHARED_BASE + (grid->kernel->has_ranked_addresses ? (uint64_t)block->rank * RANK_STRIDE : 0);
    shadow_init(inspector, &state->shared, (Region){base, grid->shared_size, block->shared}, NEVER_WRITTEN);
    table_put(inspector, &flight->block_table, (uintptr_t)block, state);
    return state;
}

FrameState *frame_state(Inspector *inspector, const Frame *frame) {
    Flight *flight = inspector->flight;
    FrameState *state = table_get(&flight->frame_table, (uintptr_t)frame);
    if (state)
        return state;
    state = arena_alloc(&flight->arena, 1, sizeof *state + frame->code->function->registers.count * sizeof(Taint));
    state->planner = planner_for(inspector, flight->grid, frame->code);
    table_put(inspector, &flight->frame_table, (uintptr_t)frame, state);
    return state;
}

void block_begin(Inspector *inspector, const Block *block) {
    BlockState *state = block_state(inspector, block);
    state->shared.owner = state->serial = running_task(inspector)->first_block + (uint32_t)block->index;
    state->leader = block_state(inspector, cluster_block(block, 0));
    state->shared.has_ended = false;
    state->parting_write = (Deed){0};
    memset(state->barriers, 0, sizeof state->barriers);
    order_clear(state);
    shadow_reset(&state->shared);
    for (uint32_t i = 0; i < state->warp_count; i++) {
        WarpState *warp = &state->warps[i];
        const Frame *root = block->groups[i].root;
        Taint *taints = frame_state(inspector, root)->taints;
        for (uint32_t index = 0; index < root->code->function->registers.count; index++)
            taint_reset(&taints[index], inspector->checks_values);
        warp->local_count = warp->owes_join = 0;
        warp->last_write = (Deed){0};
        copies_forget(warp);
    }
}

/* The rest of its cluster comes after it at their next barrier. */
void block_end(Inspector *inspector) {
    BlockState *block = inspector->block;
    block->shared.has_ended = true;
    if (inspector->exec->block->cluster)
        view_add(inspector->forest, &block->leader->order.at_cluster, block_actor(block->serial, ACTOR_BLOCK),
                 TIME_ASYNC - 1);
}
