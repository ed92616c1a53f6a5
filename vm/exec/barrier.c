#include "vm/exec/barrier.h"

#include "vm/exec/fault.h"
#include "vm/exec/paths.h"
#include "vm/observe/events.h"

static bool waits_at(const Path *path, unsigned number) {
    return path->state == PATH_AT_BARRIER && path->barrier == number;
}

static void give_result(Group *group, const Path *path, const Barrier *barrier) {
    const Detail *detail = path->pc->detail;
    char *registers = path->join->frame->registers;
    Combine combine = detail->meaning.mods.combine;
    if (combine != COMBINE_POPC) {
        bool result = combine == COMBINE_AND ? barrier->ayes == barrier->votes : barrier->ayes != 0;
        Lanes *out = (Lanes *)(registers + path->pc->d);
        *out = result ? *out | path->lanes : *out & ~path->lanes;
        return;
    }
    Slot *count = (Slot *)(registers + SCRATCH_SLOT);
    slot_set_uniform(count, CLASS_32, barrier->ayes);
    slot_merge((Slot *)(registers + path->pc->d), count, CLASS_32, path->lanes, group_rows(group));
}

/* Sends on the lanes of some of a group's warps that wait at a barrier. */
static void release(Exec *exec, Group *group, unsigned number, uint32_t warps) {
    Lanes chosen = lanes_of_warps(warps);
    for (Path *path = group->paths; path; path = path->next) {
        if (!waits_at(path, number) || !lanes_any(path->lanes & chosen))
            continue;
        Path *part = path_split(exec, path, path->lanes & chosen);
        if (part->pc->detail->dest_count)
            give_result(group, part, &exec->block->barriers[number]);
        part->state = PATH_READY;
        part->pc++;
    }
}

static uint32_t group_part(const Group *group, uint32_t block_warps) {
    return block_warps >> group->first_warp & ((1U << group->warp_count) - 1);
}

static void open_if_full(Exec *exec, unsigned number) {
    Block *block = exec->block;
    Barrier *barrier = &block->barriers[number];
    bool is_full = barrier->expected ? barrier->arrivals * WARP_SIZE >= barrier->expected
                                     : !(block->live_warps & ~barrier->arrived_warps);
    if (!is_full || !barrier->arrivals)
        return;
    EVENT_EMIT(exec, EVENT_BARRIER_OPEN, .barrier = number);
    for (Group *group = block->groups; group < block->groups + block->group_count; group++) {
        uint32_t warps = group_part(group, barrier->waiting_warps);
        if (warps)
            release(exec, group, number, warps);
    }
    *barrier = (Barrier){0};
}

/* Counts the votes of some warps' lanes, and returns one of the paths that they are in. */
static const Path *count_votes(const Group *group, Barrier *barrier, unsigned number, uint32_t warps) {
    const Path *found = NULL;
    for (const Path *path = group->paths; path; path = path->next) {
        uint32_t present = waits_at(path, number) ? lanes_warps(path->lanes) & warps : 0;
        found = present ? path : found;
        if (!present || !path->pc->detail->dest_count)
            continue;
        const Lanes *votes = (const Lanes *)(path->join->frame->registers + path->pc->sources[BARRIER_VOTE]);
        EACH_BIT (warp, present) {
            barrier->votes += (uint32_t)__builtin_popcount(path->lanes[warp]);
            barrier->ayes += (uint32_t)__builtin_popcount(path->lanes[warp] & (*votes)[warp]);
        }
    }
    return found;
}

/* The thread count that a path's instruction gives for one of some warps, or 0 if it gives none. */
static uint32_t thread_count(const Path *path, uint32_t warps) {
    SlotRef count = path->pc->detail->sources[BARRIER_THREADS];
    if (count.class == CLASS_NONE)
        return 0;
    return (uint32_t)register_get(path->join->frame->registers, count,
                                  lanes_first(path->lanes & lanes_of_warps(warps)));
}

static void arrive(Exec *exec, unsigned number, uint32_t warps) {
    Group *group = exec->group;
    Barrier *barrier = &exec->block->barriers[number];
    const Path *path = count_votes(group, barrier, number, warps);
    EVENT_EMIT(exec, EVENT_BARRIER_ARRIVE, .lanes = group->live[0], .barrier = number);
    barrier->expected = thread_count(path, warps);
    barrier->arrivals += (uint32_t)__builtin_popcount(warps);
    barrier->arrived_warps |= warps << group->first_warp;
    if (path->pc->detail->meaning.mods.mode == MODE_ARRIVE)
        release(exec, group, number, warps);
    else
        barrier->waiting_warps |= warps << group->first_warp;
    open_if_full(exec, number);
}

/* Has each of the group's warps arrive whose lanes have all reached a barrier. */
static void gather(Exec *exec, unsigned number) {
    Group *group = exec->group;
    Lanes present = {0};
    bool all_are_plain = true;
    for (const Path *path = group->paths; path; path = path->next) {
        if (waits_at(path, number)) {
            present |= path->lanes;
            all_are_plain &= path->pc->detail->sources[BARRIER_THREADS].class == CLASS_NONE;
        }
    }
    uint32_t warps = lanes_warps(present) & ~group_part(group, exec->block->barriers[number].waiting_warps);
    if (!exec->grid->machine->settings.is_lockstep)
        warps &= lanes_empty_warps(group->live & ~present);
    if (warps && all_are_plain)
        arrive(exec, number, warps);
    else /* with a count, the barrier may open between one warp and the next */
        EACH_BIT (warp, warps)
            arrive(exec, number, 1U << warp);
}

static bool is_waited_at(const Block *block, unsigned number) {
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++)
        for (const Path *path = group->paths; path; path = path->next)
            if (waits_at(path, number))
                return true;
    return false;
}

static void settle(Exec *exec, unsigned number) {
    Block *block = exec->block;
    open_if_full(exec, number);
    if (!block->barriers[number].arrivals && !is_waited_at(block, number))
        block->busy_barriers &= ~(1U << number);
}

static void advance(Exec *exec, unsigned number) {
    gather(exec, number);
    settle(exec, number);
}

static void mark_busy(Block *block, uint32_t barriers) {
    EACH_BIT (number, barriers & ~block->busy_barriers)
        block->barriers[number] = (Barrier){0};
    block->busy_barriers |= barriers;
}

const Insn *barrier_arrive_whole(Exec *exec, const Insn *insn, uint32_t warps) {
    unsigned number = (unsigned)insn->immediate;
    Barrier *barrier = &exec->block->barriers[number];
    mark_busy(exec->block, 1U << number);
    exec->path->state = PATH_AT_BARRIER;
    exec->path->barrier = number;
    exec->path->pc = insn;
    EVENT_EMIT(exec, EVENT_BARRIER_ARRIVE, .lanes = exec->group->live[0], .barrier = number);
    barrier->expected = 0;
    barrier->arrivals += (uint32_t)__builtin_popcount(warps);
    barrier->arrived_warps |= warps;
    barrier->waiting_warps |= warps;
    settle(exec, number);
    return exec_switch(exec);
}

const Insn *barrier_pass_alone(Exec *exec, const Insn *insn, uint32_t warps) {
    unsigned number = (unsigned)insn->immediate;
    Path *path = exec->path;
    exec->block->barriers[number] = (Barrier){0};
    path->state = PATH_AT_BARRIER;
    path->barrier = number;
    path->pc = insn;
    EVENT_EMIT(exec, EVENT_BARRIER_ARRIVE, .lanes = exec->group->live[0], .barrier = number);
    exec->block->barriers[number] = (Barrier){warps, warps, 1};
    EVENT_EMIT(exec, EVENT_BARRIER_OPEN, .barrier = number);
    path->state = PATH_READY;
    return insn + 1;
}

void barriers_recheck(Exec *exec) {
    EACH_BIT (number, exec->block->busy_barriers)
        advance(exec, number);
}

/* False after a fault. */
static bool check_operands(Exec *exec, const Insn *insn) {
    const Cursor *cursor = &exec->cursor;
    SlotRef number = insn->detail->sources[BARRIER_NUMBER], count = insn->detail->sources[BARRIER_THREADS];
    for (Lanes rest = cursor->active; lanes_any(rest);) {
        unsigned lane = lanes_first(rest);
        uint64_t value = 0, threads = 0;
        Lanes alike = register_alike(cursor->registers, number, rest, &value);
        if (count.class != CLASS_NONE)
            alike = register_alike(cursor->registers, count, alike, &threads);
        rest &= ~alike;
        if (value >= BARRIER_COUNT)
            exec_fault(exec, insn, lane, FAULT_BAD_OPERAND, "there is no barrier %u: they are numbered 0 to 15",
                       (unsigned)value);
        else if (threads % WARP_SIZE)
            exec_fault(exec, insn, lane, FAULT_BAD_OPERAND, "a barrier's thread count must be a multiple of 32, not %u",
                       (unsigned)threads);
        else
            continue;
        return false;
    }
    return true;
}

/* Has some lanes of the running path wait. True if they were the last. */
static bool park(Exec *exec, const Lanes *lanes, unsigned number, uint32_t *reached) {
    Path *part = path_split(exec, exec->path, *lanes);
    part->state = PATH_AT_BARRIER;
    part->barrier = number;
    *reached |= 1U << number;
    return part == exec->path;
}

static const Insn *advance_all(Exec *exec, uint32_t reached) {
    mark_busy(exec->block, reached);
    EACH_BIT (number, reached)
        advance(exec, number);
    return exec_switch(exec);
}

const Insn *op_barrier(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    if (!check_operands(exec, insn))
        return cursor->stop;
    exec->path->pc = insn;
    uint32_t reached = 0;
    for (bool is_done = false; !is_done;) {
        uint64_t number = 0;
        Lanes alike =
            register_alike(cursor->registers, insn->detail->sources[BARRIER_NUMBER], exec->path->lanes, &number);
        is_done = park(exec, &alike, (unsigned)number, &reached);
    }
    return advance_all(exec, reached);
}

const Insn *op_warpgroup_barrier(Cursor *cursor, const Insn *insn) {
    enum { WARPS = WARPGROUP_THREADS / WARP_SIZE, EVERY_FIRST_WARP = 0x11111111, ONE_WARPGROUP = 0xf };
    Exec *exec = cursor_exec(cursor);
    const Group *group = exec->group;
    uint32_t whole = lanes_empty_warps(~cursor->active) << group->first_warp;
    if (cursor->rows >> 1 << group->first_warp == whole && whole == (whole & EVERY_FIRST_WARP) * ONE_WARPGROUP)
        return insn + 1;
    exec->path->pc = insn;
    uint32_t reached = 0;
    for (bool is_done = false; !is_done;) {
        unsigned warpgroup = (group->first_warp + lanes_first(exec->path->lanes) / WARP_SIZE) / WARPS;
        Lanes members =
            exec->path->lanes & lanes_of_warps(group_part(group, (uint32_t)ONE_WARPGROUP << WARPS * warpgroup));
        is_done = park(exec, &members, BARRIER_COUNT + warpgroup, &reached);
    }
    return advance_all(exec, reached);
}
