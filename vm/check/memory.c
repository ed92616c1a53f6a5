/* Hands each access to the checks that apply to it, one shadow at a time. */
#include "vm/check/finding.h"

#include "vm/async/cluster.h"

/* NULL where there is none, as in the shared memory that is reserved. */
static BlockState *owner_at(Inspector *inspector, uint64_t address) {
    const Block *block = inspector->exec->block;
    if (!inspector->exec->grid->kernel->has_ranked_addresses)
        return inspector->block;
    uint64_t rank = address >> RANK_SHIFT;
    return rank < cluster_block_count(block) ? block_state(inspector, cluster_block(block, rank)) : NULL;
}

Shadow *shadow_at(Inspector *inspector, Space space, uint64_t address) {
    if (space == SPACE_SHARED) {
        BlockState *owner = owner_at(inspector, address);
        return owner && region_holds(&owner->shared.region, address, 1) ? &owner->shared : NULL;
    }
    Plan *plan = inspector->plan;
    if (plan->epoch != inspector->epoch || !plan->shadow || !region_holds(&plan->shadow->region, address, 1)) {
        plan->shadow = shadow_find(inspector, address);
        plan->epoch = inspector->epoch;
    }
    return plan->shadow;
}

static void report_ended_owner(Inspector *inspector, const WarpAccess *access, unsigned lane) {
    Notice notice;
    Party party = running_party(inspector, lane);
    if (!finding_open(inspector, &notice, CHECK_FREED, party, 0))
        return;
    fprintf(notice.text.stream, "the shared memory of the block of rank %u is used after that block has ended\n",
            (unsigned)(access->addresses[lane] >> RANK_SHIFT));
    write_party(inspector, notice.text.stream, "used", party);
    fputs("  put cluster.sync() (barrier.cluster) at the kernel's end\n", notice.text.stream);
    finding_close(inspector, &notice);
}

/* Finds which of some lanes lie in the shadow, and how. */
static void survey(Sweep *sweep, uint32_t lanes) {
    const WarpAccess *access = sweep->access;
    const Region *region = &sweep->shadow->region;
    uint64_t first = access->addresses[lowest_lane(lanes)], size = access->size, off_run = 0, off_first = 0;
    for (unsigned lane = 0; lanes == ALL_LANES && lane < WARP_SIZE; lane++) {
        off_run |= access->addresses[lane] - first - lane * size;
        off_first |= access->addresses[lane] - first;
    }
    sweep->is_run = lanes == ALL_LANES && !off_run && region_holds(region, first, WARP_SIZE * size);
    sweep->is_uniform = lanes == ALL_LANES && !off_first && region_holds(region, first, size);
    sweep->lanes = lanes;
    EACH_BIT (lane, sweep->is_run || sweep->is_uniform ? 0 : lanes)
        sweep->lanes &= region_holds(region, access->addresses[lane], size) ? ALL_LANES : ~LANE_BIT[lane];
}

static void sweep_shadows(Inspector *inspector, const WarpAccess *access, uint32_t lanes, uint32_t time) {
    while (lanes) {
        unsigned first = lowest_lane(lanes);
        Sweep sweep = {inspector, shadow_at(inspector, access->space, access->addresses[first]), access, .time = time};
        if (sweep.shadow)
            survey(&sweep, lanes);
        lanes &= ~sweep.lanes & ~LANE_BIT[first];
        if (!(sweep.lanes & LANE_BIT[first]) && access->space == SPACE_GLOBAL)
            bounds_report_stray(inspector, access, first);
        if (!sweep.lanes)
            continue;
        if (UNLIKELY(sweep.shadow->has_ended))
            report_ended_owner(inspector, access, first);
        if (inspector->checks_races)
            races_check(&sweep);
        if (inspector->checks_values)
            contents_access(&sweep);
    }
}

void memory_deliver(Inspector *inspector, uint32_t time) {
    sweep_shadows(inspector, &inspector->delivery, inspector->delivery.lanes, time);
    inspector->delivery.lanes = 0;
}

void memory_access(Inspector *inspector, const WarpAccess *access) {
    const Plan *plan = inspector->plan;
    bool is_transfer = plan->rule == RULE_TRANSFER;
    uint32_t lanes = is_transfer && inspector->checks_bounds ? bounds_check(inspector, access) : access->lanes;
    if (is_transfer && access->effects & EFFECT_LOAD)
        load_begin(inspector, access->lanes);
    if (access->space == SPACE_LOCAL)
        local_access(inspector, access, lanes);
    if (access->space != SPACE_GLOBAL && access->space != SPACE_SHARED)
        return;
    if (plan->names_mbarrier && access->effects & EFFECT_STORE && inspector->checks_races) {
        inspector->delivery = *access; /* until its mbarrier is told */
        return;
    }
    if (access->effects & EFFECT_STORE && inspector->checks_barriers)
        inspector->warp->last_write =
            (Deed){inspector->frame->depth ? NULL : plan->op, running_party(inspector, 0), lanes};
    bool is_copy = plan->queues && inspector->checks_races;
    sweep_shadows(inspector, access, lanes,
                  is_copy ? copies_begin(inspector, access, lanes) : inspector->block->order.clock);
    if (plan->is_strong && inspector->checks_races && lanes)
        flags_access(inspector, access, lanes);
}
