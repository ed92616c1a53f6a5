#include "vm/sched/block.h"

#include "vm/async/cluster.h"
#include "vm/exec/handlers.h"
#include "vm/exec/level.h"
#include "vm/exec/paths.h"
#include "vm/observe/events.h"

/* How long lanes wait at a join for others that keep running and poll nothing, in PTX instructions. The others may be
 * spinning on a plain load; but they are more likely at work, and a GPU would wait. */
enum { PATIENCE = 1 << 22, YIELD_COST = 16 };

static void start_group(Exec *exec, Group *group, const Insn *pc) {
    group->live = group->launched;
    group->cluster_arrived = group->cluster_passing = (Lanes){0};
    group->local_filled = 0;
    group->paths = NULL;
    group->root->bottom = join_new(exec, group->live, NULL, NULL, group->root);
    path_add(exec, &group->paths, group->live, pc, group->root->bottom);
}

/* Runs the instructions before the entry, for all lanes of the group's warps. None of them can fault or wait. */
static void set_up_group(Exec *exec, Group *group) {
    const Code *code = group->root->code;
    exec->group = group;
    exec->cursor = (Cursor){.registers = group->root->registers, .all_rows = group_rows(group)};
    cursor_activate(&exec->cursor, lanes_of_warps(group_rows(group) >> 1));
    for (const Insn *insn = code->insns; insn != code->entry;)
        insn = insn->run(&exec->cursor, insn);
}

Block *block_new(Exec *exec, const Code *code, Cluster *cluster, uint32_t rank) {
    const Grid *grid = exec->grid;
    uint32_t warps = (grid->block_threads + WARP_SIZE - 1) / WARP_SIZE, most = machine_group_warps(grid->machine);
    Block *block = store_alloc(exec->store, sizeof *block);
    block->rank = rank;
    block->cluster = cluster;
    block->group_count = (warps + most - 1) / most;
    block->groups = store_alloc(exec->store, block->group_count * sizeof(Group));
    size_t reserved = grid->kernel->has_reserved_shared ? SHARED_BASE : 0;
    block->shared = (char *)store_alloc(exec->store, reserved + grid->shared_size + 1) + reserved;
    exec->block = block;
    for (uint32_t i = 0, first = 0; i < block->group_count; i++) {
        Group *group = &block->groups[i];
        uint32_t count = (warps - first) / (block->group_count - i);
        *group = (Group){.block = block,
                         .first_warp = first,
                         .warp_count = count,
                         .root = frame_new(exec, code),
                         .local_pitch = count * ROW_BYTES + (count > 1 ? SLOT_HEADER_BYTES : 0)};
        for (uint32_t warp = 0; warp < count; warp++)
            group->launched[warp] = warp_lanes(grid, first + warp);
        set_up_group(exec, group);
        first += count;
    }
    return block;
}

void block_start(Exec *exec, Block *block, uint64_t index) {
    const Grid *grid = exec->grid;
    block->index = index;
    block->id = block_id(grid, index);
    block->live_warps = ALL_LANES >> (WARP_SIZE - (grid->block_threads + WARP_SIZE - 1) / WARP_SIZE);
    block->busy_barriers = 0;
    block->current_group = exec_choose(exec, block->group_count);
    block->saw_change = block->is_stuck = false;
    memset(block->shared, UNWRITTEN_BYTE, grid->shared_size);
    if (grid->kernel->has_reserved_shared)
        memset(block->shared - SHARED_BASE, 0, RESERVED_SHARED_IN_USE);
    for (Group *group = block->groups; group < block->groups + block->group_count; group++) {
        frame_start(group->root, 0);
        start_group(exec, group, group->root->code->entry);
    }
    EVENT_EMIT(exec, EVENT_BLOCK_BEGIN, .block = block);
}

static bool is_lockstep(const Exec *exec) {
    return exec->grid->machine->settings.is_lockstep;
}

static Path *pick_in_group(Exec *exec, Group *group) {
    Path *path = group->paths;
    if (path && path->next && !is_lockstep(exec)) {
        paths_merge(exec, group);
        while (path && path->state != PATH_READY)
            path = path->next;
    }
    return path && path->state == PATH_READY ? path : NULL;
}

/* Points the exec at the next path to run, if there is one. */
static bool pick(Exec *exec, Block *block) {
    if (UNLIKELY(exec->favourite) && exec->favourite->block == block && pick_in_group(exec, exec->favourite))
        block->current_group = (uint32_t)(exec->favourite - block->groups);
    for (uint32_t tried = 0; tried < block->group_count; tried++) {
        Group *group = &block->groups[block->current_group];
        Path *path = pick_in_group(exec, group);
        if (path) {
            exec->group = group;
            exec_enter(exec, path);
            return true;
        }
        block->current_group = block->current_group + 1 == block->group_count ? 0 : block->current_group + 1;
    }
    return false;
}

/* Sends on the lanes at each path's innermost join that has any; or only those whose whole warp is there. */
static bool release_in_group(Exec *exec, Group *group, bool whole_warps_only) {
    bool released = false;
    for (Path *path = group->paths; path; path = path->next) {
        for (Join *join = path->join; join; join = join->parent) {
            Lanes leaving = join->arrived;
            if (whole_warps_only)
                leaving &= lanes_of_warps(lanes_empty_warps(join->expected & ~join->arrived));
            if (lanes_any(leaving)) {
                join_release(exec, group, join, &leaving);
                released = true;
                break;
            }
        }
    }
    return released;
}

/* Warps that only share a group with the ones that are stuck go first, since that splits no warp. */
static bool release_joins(Exec *exec, Block *block) {
    bool released = false;
    for (unsigned pass = 0; pass < 2 && !released && !is_lockstep(exec); pass++)
        for (Group *group = block->groups; group < block->groups + block->group_count; group++)
            released |= release_in_group(exec, group, pass == 0);
    return released;
}

bool block_wake_spinners(Block *block) {
    bool found = false;
    for (Group *group = block->groups; group < block->groups + block->group_count; group++) {
        for (Path *path = group->paths; path; path = path->next) {
            found |= path->state == PATH_SPINNING;
            path->state = path->state == PATH_SPINNING ? PATH_READY : path->state;
        }
    }
    return found;
}

/* No path is ready. */
static BlockState get_unstuck(Exec *exec, Block *block) {
    bool has_spinners = block_wake_spinners(block), saw_change = block->saw_change;
    block->saw_change = false;
    if (cluster_barrier_open(exec) || (has_spinners && saw_change) || release_joins(exec, block))
        return BLOCK_RUNNING;
    block->is_stuck = true;
    return has_spinners ? BLOCK_SPINNING : BLOCK_DEADLOCKED;
}

static void move_to_back(Group *group, Path *path) {
    Path **link = &group->paths;
    while (*link != path)
        link = &(*link)->next;
    *link = path->next;
    while (*link)
        link = &(*link)->next;
    *link = path;
    path->next = NULL;
}

static void end_turn(Exec *exec, Block *block, uint32_t turn) {
    Group *group = exec->group;
    block->current_group = (block->current_group + 1 + exec_choose(exec, block->group_count)) % block->group_count;
    if (is_lockstep(exec))
        return;
    move_to_back(group, exec->path);
    for (Join *join = exec->path->join; join; join = join->parent) {
        Lanes waiting = join->arrived;
        if (lanes_any(waiting) && (join->waited += turn) >= PATIENCE)
            join_release(exec, group, join, &waiting);
    }
}

static BlockState run_turn(Exec *exec, Block *block, uint32_t turn, void (*run)(Exec *)) {
    exec->windows[SPACE_SHARED].host = exec->windows[SPACE_SHARED_CLUSTER].host = block->shared;
    if (block->cluster && exec->grid->kernel->has_ranked_addresses)
        exec->windows[SPACE_SHARED].base = exec->windows[SPACE_SHARED_CLUSTER].base =
            SHARED_BASE + (uint64_t)block->rank * RANK_STRIDE;
    while (block->live_warps) {
        if (exec->outcome != OUTCOME_PAUSED && !pick(exec, block)) {
            BlockState state = get_unstuck(exec, block);
            if (state != BLOCK_RUNNING || exec->budget <= 0)
                return state;
            continue;
        }
        exec->outcome = OUTCOME_NONE;
        run(exec);
        if (exec->outcome > OUTCOME_TURN_OVER)
            return BLOCK_STOPPED;
        if (exec_has_yielded(exec)) {
            exec->budget += YIELD_DEBT - YIELD_COST;
            if (exec->outcome == OUTCOME_TURN_OVER)
                exec->path->state = PATH_SPINNING;
        }
        if (exec->budget <= 0 && block->live_warps) {
            if (exec->outcome == OUTCOME_TURN_OVER || pick(exec, block))
                end_turn(exec, block, turn);
            return BLOCK_RUNNING;
        }
    }
    return BLOCK_DONE;
}

BlockState block_run(Exec *exec, Block *block, uint32_t turn, void (*run)(Exec *)) {
    exec->block = block;
    EVENT_EMIT(exec, EVENT_TURN_BEGIN, .block = block);
    BlockState state = run_turn(exec, block, turn, run);
    if (state == BLOCK_DONE)
        EVENT_EMIT(exec, EVENT_BLOCK_END, .block = block);
    if (state == BLOCK_STOPPED && exec->outcome == OUTCOME_FAULT)
        EVENT_EMIT(exec, EVENT_FAULT, .insn = exec->path->pc);
    EVENT_EMIT(exec, EVENT_TURN_END, .block = block);
    return state;
}
