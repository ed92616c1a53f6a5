/* What the checkers do at each event within a turn. */
#include "vm/check/finding.h"

static void enter_frame(Inspector *inspector, const Frame *frame) {
    FrameState *state = frame_state(inspector, frame);
    inspector->frame = frame;
    inspector->planner = state->planner;
    inspector->taints = state->taints;
    inspector->warp = &inspector->block->warps[inspector->exec->group->first_warp];
}

static void doubt_guard(Inspector *inspector, uint32_t unset) {
    const Plan *plan = inspector->plan;
    Registers guard = {&plan->guard, 1};
    if (plan->rule < RULE_FIRST_SPECIAL)
        taints_spoil(inspector->taints, plan->dests, unset, registers_blank(inspector, guard, unset) | UNSET_COMPUTED);
    else
        registers_use(inspector, guard, unset,
                      plan->rule == RULE_TRANSFER ? "decides whether memory is used" : "decides a branch");
}

ALWAYS_INLINE void compute(Inspector *inspector, const Plan *plan, uint32_t lanes) {
    Taint *taints = inspector->taints;
    uint32_t unset = 0, anchored = plan->derivation == DERIVE_NAMED ? lanes : 0;
    for (uint32_t i = 0; i < plan->sources.count; i++) {
        unset |= taints[plan->sources.items[i]].unset;
        anchored |= taints[plan->sources.items[i]].anchors.lanes;
    }
    bool derives = anchored & lanes && plan->derivation && inspector->checks_bounds;
    if (derives)
        pointers_compute(inspector);
    if (UNLIKELY(unset &= lanes))
        unset_compute(inspector, unset);
    for (uint32_t i = 0; i < plan->dests.count; i++) {
        taints[plan->dests.items[i]].unset &= ~lanes | unset;
        taints[plan->dests.items[i]].anchors.lanes &= derives ? ALL_LANES : ~lanes;
    }
}

static int64_t groups_allowed(const Op *op) {
    return op->operand_count ? (int64_t)op->operands->value : -1;
}

static __attribute__((noinline)) void act(Inspector *inspector, const Plan *plan, uint32_t lanes) {
    inspector->set_reads = inspector->unset_reads = 0;
    if (UNLIKELY(taints_unset(inspector->taints, plan->bases) & lanes))
        registers_use(inspector, plan->bases, lanes, "is an address");
    switch (plan->rule) {
    case RULE_TRANSFER:
        if (plan->op->mnemonic->mods.combine)
            registers_use(inspector, plan->sources, lanes, "goes into an atomic");
        break;
    case RULE_USE:
        registers_use(inspector, plan->sources, lanes, "is an operand that steers the instruction");
        taints_clear(inspector->taints, plan->dests, lanes);
        break;
    case RULE_MATRIX:
        values_of_matrix(inspector);
        order_join_lanes(inspector, lanes);
        inspector->warp->owes_join = lanes;
        break;
    case RULE_CALL: call_begin(inspector); break;
    case RULE_RETURN: call_return(inspector); break;
    case RULE_EXIT: barriers_exit(inspector); break;
    case RULE_COMMIT: copies_commit(inspector); break;
    case RULE_WAIT: copies_complete(inspector, lanes, groups_allowed(plan->op)); break;
    case RULE_CLUSTER_ARRIVE: order_publish(inspector, lanes, &inspector->block->leader->order.at_cluster); break;
    default: break;
    }
}

ALWAYS_INLINE void step(Inspector *inspector, const Event *event) {
    const Exec *exec = event->exec;
    const Frame *frame = exec_frame(exec);
    if (UNLIKELY(frame != inspector->frame))
        enter_frame(inspector, frame);
    Plan *plan = inspector->plan = plan_of(inspector, exec->grid, inspector->planner, event->insn->detail->op);
    uint32_t lanes = inspector->lanes = event->lanes;
    inspector->site = 0;
    if (UNLIKELY(inspector->warp->owes_join)) {
        order_join_lanes(inspector, inspector->warp->owes_join);
        inspector->warp->owes_join = 0;
    }
    uint32_t doubtful = plan->guard == NO_INDEX ? 0 : inspector->taints[plan->guard].unset & exec->cursor.active[0];
    if (lanes && plan->rule < RULE_FIRST_SPECIAL)
        compute(inspector, plan, lanes);
    if (UNLIKELY(doubtful))
        doubt_guard(inspector, doubtful);
    if (lanes && plan->rule >= RULE_FIRST_SPECIAL)
        act(inspector, plan, lanes);
}

static void arrive(Inspector *inspector, unsigned number) {
    if (number >= BARRIER_COUNT)
        return;
    if (inspector->checks_barriers)
        barriers_arrive(inspector, number);
    for (const Path *path = inspector->exec->group->paths; path && inspector->checks_races; path = path->next)
        if (path->state == PATH_AT_BARRIER && path->barrier == number &&
            path->pc->detail->meaning.mods.mode == MODE_ARRIVE)
            order_publish(inspector, ALL_LANES, &inspector->block->order.at_barriers[number]);
}

static void open_barrier(Inspector *inspector, unsigned number) {
    View **early = number < BARRIER_COUNT ? &inspector->block->order.at_barriers[number] : &(View *){NULL};
    if (number < BARRIER_COUNT)
        barriers_open(inspector, number);
    order_join_warps(inspector, inspector->exec->block->barriers[number].waiting_warps, *early);
    view_clear(early);
}

static void meet(Inspector *inspector, const Event *event) {
    if (inspector->checks_barriers)
        barriers_meet(inspector, event);
    values_meet(inspector, event);
    if (inspector->checks_races)
        order_join_lanes(inspector, event->lanes);
}

static void note_malloc(Inspector *inspector, const Event *event) {
    Shadow *shadow = shadow_find(inspector, event->address);
    if (shadow)
        shadow->maker = races_stamp(inspector, 0, lowest_lane(event->lanes));
}

static __attribute__((noinline)) void follow(Inspector *inspector, const Event *event) {
    inspector->warp = &inspector->block->warps[event->exec->group->first_warp];
    switch (event->kind) {
    case EVENT_CALL: call_enter(inspector, event->callee, event->lanes); break;
    case EVENT_COLLECTIVE: meet(inspector, event); break;
    case EVENT_FENCE:
        if (inspector->checks_races && event->lanes)
            flags_fence(inspector, event->lanes);
        break;
    case EVENT_BARRIER_ARRIVE: arrive(inspector, event->barrier); break;
    case EVENT_BARRIER_OPEN: open_barrier(inspector, event->barrier); break;
    case EVENT_CLUSTER_PASS: order_learn(inspector, event->lanes, inspector->block->leader->order.past_cluster); break;
    case EVENT_MBARRIER:
        if (inspector->checks_races)
            mbarrier_notice(inspector, event);
        break;
    case EVENT_MALLOC: note_malloc(inspector, event); break;
    case EVENT_FAULT: fault_report(inspector); break;
    case EVENT_BLOCK_END: block_end(inspector); break;
    default: break;
    }
}

void steps_notify(Subscriber *subscriber, const Event *event) {
    Inspector *inspector = ((Attachment *)subscriber)->inspector;
    if (UNLIKELY(!inspector->block))
        return;
    if (event->kind == EVENT_INSTRUCTION) {
        step(inspector, event);
    } else if (event->kind == EVENT_ACCESS) {
        shadows_catch_up(inspector);
        memory_access(inspector, event->access);
    } else {
        follow(inspector, event);
    }
}
