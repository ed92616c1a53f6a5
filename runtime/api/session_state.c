/* Who is where in a session: blocks, paths, reconvergence stacks and barriers. */
#include "runtime/api/session.h"
#include "vm/exec/fault.h"
#include "vm/exec/paths.h"
#include "vm/exec/peek.h"
#include "vm/sched/block.h"
#include "vm/sched/report.h"

_Static_assert((int)PTXVM_PATH_AT_COLLECTIVE == (int)PATH_AT_COLLECTIVE, "path states have the VM's numbers");

const Group *session_group(const ptxvm_session *session, ptxvm_warp warp) {
    const Block *block = worker_find_block(&session->timeline.worker, warp.block);
    return block && warp.index < block->group_count ? &block->groups[warp.index] : NULL;
}

ptxvm_block_state ptxvm_session_block_state(const ptxvm_session *session, uint64_t block) {
    const Worker *worker = &session->timeline.worker;
    if (!worker_has_started(worker, block))
        return PTXVM_BLOCK_UNSTARTED;
    return worker_find_block(worker, block) ? PTXVM_BLOCK_RESIDENT : PTXVM_BLOCK_DONE;
}

size_t ptxvm_session_blocks(const ptxvm_session *session, uint64_t *blocks, size_t capacity) {
    size_t count = 0;
    for (const Block *block = session->timeline.worker.resident; block; block = block->next, count++) {
        size_t at = count < capacity ? count : capacity;
        for (; at && blocks[at - 1] > block->index; at--)
            if (at < capacity)
                blocks[at] = blocks[at - 1];
        if (at < capacity)
            blocks[at] = block->index;
    }
    return count;
}

static const ptxvm_instruction *instruction_at(const ptxvm_session *session, const Frame *frame, const Insn *insn) {
    return listing_instruction(frame_listing(session, frame), insn_op(frame->code, insn));
}

static ptxvm_join describe_join(const ptxvm_session *session, const Join *join) {
    const Frame *frame = join->pc ? join->frame : join->parent->frame;
    const ptxvm_instruction *origin = instruction_at(session, frame, join->origin);
    const ptxvm_instruction *instruction = instruction_at(session, frame, join_resume(join));
    return (ptxvm_join){.is_call = !join->pc,
                        .expected = join->expected[0],
                        .arrived = join->arrived[0],
                        .origin = origin,
                        .instruction =
                            instruction == origin && origin->flow != PTXVM_FLOW_BRANCH ? origin + 1 : instruction,
                        .depth = frame->depth};
}

static ptxvm_path describe_path(const ptxvm_session *session, const Path *path) {
    const Frame *frame = path->join->frame;
    if (path->state == PATH_READY && path->pc == path->join->pc)
        return (ptxvm_path){path->lanes[0], PTXVM_PATH_AT_JOIN, describe_join(session, path->join).instruction,
                            frame->depth};
    ptxvm_path_state state = path->state > PATH_AT_COLLECTIVE ? PTXVM_PATH_SPINNING : (ptxvm_path_state)path->state;
    return (ptxvm_path){path->lanes[0], state, instruction_at(session, frame, path->pc), frame->depth,
                        path->state == PATH_AT_BARRIER ? path->barrier : 0};
}

/* The running path comes first, then those that are ready, and then the rest. */
static unsigned path_rank(const ptxvm_session *session, const Path *path) {
    if (path == session->timeline.worker.exec.path && (session->is_at_step || session->fault))
        return 0;
    return path->state != PATH_READY ? 2 : path->pc == path->join->pc ? 3 : 1;
}

size_t ptxvm_session_paths(const ptxvm_session *session, ptxvm_warp warp, ptxvm_path paths[PTXVM_WARP_SIZE]) {
    const Grid *grid = session_grid(session);
    const Group *group = session_group(session, warp);
    if (!group) {
        paths[0] = (ptxvm_path){warp_lanes(grid, warp.index), PTXVM_PATH_READY, session->root->instructions};
        return paths[0].lanes && warp.block < grid->block_count &&
               !worker_has_started(&session->timeline.worker, warp.block);
    }
    size_t count = 0;
    for (unsigned rank = 0; rank <= 3; rank++)
        for (const Path *path = group->paths; path; path = path->next)
            if (path_rank(session, path) == rank)
                paths[count++] = describe_path(session, path);
    uint32_t shown = 0;
    for (const Path *path = group->paths; path; path = path->next) {
        for (const Join *join = path->join; join; join = join->parent) {
            if (join->arrived[0] & ~shown) {
                ptxvm_join entry = describe_join(session, join);
                paths[count++] = (ptxvm_path){entry.arrived, PTXVM_PATH_AT_JOIN, entry.instruction, entry.depth};
            }
            shown |= join->arrived[0];
        }
    }
    return count;
}

size_t ptxvm_session_stack(const ptxvm_session *session, ptxvm_warp warp, uint32_t lane, ptxvm_join *joins,
                           size_t capacity) {
    const Group *group = session_group(session, warp);
    size_t count = 0;
    for (const Join *join = group && lane < WARP_SIZE ? lane_join(group, lane) : NULL; join && join->parent;
         join = join->parent, count++)
        if (count < capacity)
            joins[count] = describe_join(session, join);
    return count;
}

size_t ptxvm_session_barriers(const ptxvm_session *session, uint64_t block,
                              ptxvm_barrier barriers[PTXVM_BARRIER_COUNT]) {
    const Block *resident = worker_find_block(&session->timeline.worker, block);
    size_t count = 0;
    EACH_BIT (number, resident ? resident->busy_barriers : 0) {
        const Barrier *barrier = &resident->barriers[number];
        barriers[count++] = (ptxvm_barrier){(uint32_t)number, barrier->expected, barrier->arrived_warps,
                                            barrier->waiting_warps, resident->live_warps & ~barrier->arrived_warps};
    }
    return count;
}

char *ptxvm_session_describe_block(const ptxvm_session *session, uint64_t block) {
    const Block *resident = worker_find_block(&session->timeline.worker, block);
    Text text;
    if (!resident || !text_open(&text))
        return NULL;
    write_warps(text.stream, session_grid(session), resident, session->timeline.launch.spins.is_hung);
    return text_close(&text);
}
