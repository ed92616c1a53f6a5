/* Finds misused barriers and warp masks. */
#include "vm/check/finding.h"
#include "vm/exec/barrier.h"
#include "vm/exec/collective.h"

/* `bar` always is. */
static bool is_aligned(const Op *op) {
    return op->mnemonic->form->opcode == OPCODE_BAR || has(op->mnemonic->mods, FLAG_ALIGNED);
}

static void report_pair(Inspector *inspector, Party party, Party other, const char *what, const char *advice) {
    Notice notice;
    if (!finding_open(inspector, &notice, CHECK_BARRIER, party, other.site))
        return;
    fprintf(notice.text.stream, "%s\n", what);
    write_party(inspector, notice.text.stream, "reached", party);
    write_party(inspector, notice.text.stream, "and", other);
    fprintf(notice.text.stream, "  %s\n", advice);
    finding_close(inspector, &notice);
}

static const char EVERY_THREAD[] =
    "every thread of the block must reach the same __syncthreads(): take it out of the branch";

/* A thread that exits no longer counts, so a GPU lets this pass. One that went on working first has skipped it. */
static void check_skippers(Inspector *inspector, const Path *path, Party party) {
    const Deed *write = &inspector->block->parting_write;
    const Frame *frame = path->join->frame;
    const Op *barrier = path->pc->detail->op;
    if (!write->op || frame->depth || !inspector->sites.items[write->party.site].source_line)
        return;
    const Grid *grid = inspector->exec->grid;
    Planner *planner = frame_state(inspector, frame)->planner;
    const Function *function = frame->code->function;
    if (can_reach(inspector, function, plan_of(inspector, grid, planner, barrier), write->op) &&
        !can_reach(inspector, function, plan_of(inspector, grid, planner, write->op), barrier))
        report_pair(inspector, party, write->party, "some threads skip this barrier, and go on to what follows it",
                    EVERY_THREAD);
}

static void check_arrival(Inspector *inspector, BarrierUse *use, const Path *path) {
    const Op *op = path->pc->detail->op;
    unsigned lane = lowest_lane(path->lanes[0]);
    SlotRef count = path->pc->detail->sources[BARRIER_THREADS];
    uint32_t threads = count.class ? (uint32_t)register_get(path->join->frame->registers, count, lane) : 0;
    Party party = path_party(inspector, path, lane), first = use->first.party;
    if (!use->first.op) {
        *use = (BarrierUse){{op, party}, threads, path};
        return;
    }
    bool is_elsewhere = op != use->first.op || party.site != first.site;
    bool shares_warp = party.thread / WARP_SIZE == first.thread / WARP_SIZE && op->mnemonic->mods.mode != MODE_ARRIVE &&
                       use->first.op->mnemonic->mods.mode != MODE_ARRIVE;
    if (threads && use->threads && threads != use->threads)
        report_pair(inspector, party, first, "threads give one barrier different counts",
                    "all that take part in a barrier must give the same number of threads");
    else if (is_elsewhere && is_aligned(op) && is_aligned(use->first.op) &&
             (shares_warp || (!threads && !use->threads)))
        report_pair(inspector, party, first, "threads wait for each other at different barriers", EVERY_THREAD);
}

void barriers_arrive(Inspector *inspector, unsigned number) {
    for (const Path *path = inspector->exec->group->paths; path; path = path->next)
        if (path->state == PATH_AT_BARRIER && path->barrier == number)
            check_arrival(inspector, &inspector->block->barriers[number], path);
}

void barriers_open(Inspector *inspector, unsigned number) {
    BlockState *block = inspector->block;
    BarrierUse *use = &block->barriers[number];
    if (use->first.op && !use->threads && is_aligned(use->first.op)) {
        check_skippers(inspector, use->path, use->first.party);
        block->parting_write = (Deed){0};
        for (WarpState *warp = block->warps; warp < block->warps + block->warp_count; warp++)
            warp->last_write.op = NULL;
    }
    *use = (BarrierUse){0};
}

void barriers_exit(Inspector *inspector) {
    Deed write = inspector->warp->last_write;
    if (!write.op || !(write.lanes & inspector->lanes))
        return;
    write.party.thread += lowest_lane(write.lanes & inspector->lanes);
    inspector->block->parting_write = write;
}

static void report_mask(Inspector *inspector, Party party, uint32_t mask, uint32_t lanes, const char *what) {
    Notice notice;
    if (!finding_open(inspector, &notice, CHECK_BARRIER, party, 0))
        return;
    fprintf(notice.text.stream, "the mask 0x%08x %s\n", mask, what);
    write_party(inspector, notice.text.stream, "executed", party);
    fprintf(notice.text.stream,
            "  the lanes 0x%08x give this mask. Each lane must name itself, and all that it names must give the same "
            "mask\n",
            lanes);
    finding_close(inspector, &notice);
}

void barriers_meet(Inspector *inspector, const Event *event) {
    unsigned first = lowest_lane(event->lanes);
    const Path *path = event->paths ? event->paths[first] : NULL;
    SlotRef slot = (path ? path->pc : event->insn)->detail->sources[COLLECTIVE_MASK];
    if (!slot.class)
        return;
    uint32_t mask = (uint32_t)register_get((path ? path->join->frame : inspector->frame)->registers, slot, first);
    uint32_t unnamed = event->lanes & ~mask, absent = mask & inspector->exec->group->live[0] & ~event->lanes;
    if (!unnamed && !absent)
        return;
    unsigned lane = unnamed ? lowest_lane(unnamed) : first;
    report_mask(inspector, path ? path_party(inspector, event->paths[lane], lane) : running_party(inspector, lane),
                mask, event->lanes,
                unnamed ? "leaves out a lane that executes the instruction" : "names a lane that gives another mask");
}
