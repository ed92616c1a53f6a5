/* Checks that an access stays within the object that its pointer was derived from. */
#include "vm/check/finding.h"

#include <inttypes.h>

static const char *verb_of(const WarpAccess *access) {
    return access->effects & EFFECT_ATOMIC ? "atomic" : access->effects & EFFECT_STORE ? "write" : "read";
}

static uint64_t plain_address(const WarpAccess *access, unsigned lane) {
    uint64_t address = access->addresses[lane];
    return access->space == SPACE_SHARED && address <= INT32_MAX ? address % RANK_STRIDE : address;
}

static void write_position(FILE *out, Space space, uint64_t address, uint32_t size, Region bounds) {
    int64_t offset = space == SPACE_SHARED ? (int32_t)(address - bounds.base) : (int64_t)(address - bounds.base);
    if (offset < 0)
        fprintf(out, "begins %" PRIu64 " bytes before", -(uint64_t)offset);
    else
        fprintf(out, "ends %" PRIu64 " bytes past", (uint64_t)offset + size - bounds.size);
}

static void report(Inspector *inspector, const WarpAccess *access, unsigned lane, Region bounds) {
    Notice notice;
    Party party = running_party(inspector, lane);
    if (!finding_open(inspector, &notice, CHECK_BOUNDS, party, 0))
        return;
    FILE *out = notice.text.stream;
    uint64_t address = plain_address(access, lane);
    Object meant, hit;
    object_at(inspector, access->space, bounds.base, &meant);
    object_at(inspector, access->space, address, &hit);
    fprintf(out, "a %u-byte %s in %s memory ", access->size, verb_of(access), space_name(access->space));
    write_position(out, access->space, address, access->size, bounds);
    fprintf(out, " %s, which has %" PRIu64 " bytes\n", meant.title, bounds.size);
    write_party(inspector, out, "made", party);
    if (region_holds(&hit.region, address, 1) && hit.region.base != meant.region.base)
        fprintf(out, "  it lands in %s, so a GPU would let it pass\n", hit.title);
    if (access->space == SPACE_SHARED && bounds.base == inspector->exec->grid->kernel->dynamic_shared_address)
        fputs("  the launch gives the size of dynamic shared memory, in bytes\n", out);
    finding_locate(inspector, &notice.finding, access->space, address, &meant);
    finding_close(inspector, &notice);
}

void bounds_report_stray(Inspector *inspector, const WarpAccess *access, unsigned lane) {
    Allocation nearest;
    if (inspector->machine->settings.is_lenient && !(access->effects & EFFECT_STORE) &&
        memory_nearest(&inspector->machine->memory, access->addresses[lane], &nearest) && !nearest.freed_at)
        report(inspector, access, lane, nearest.region);
}

/* A pointer that came as a number into the middle of one allocation may be meant for another, as `buffer - first` is.
 * So it is believed only at an allocation's start, or once this instruction has used that allocation. */
static bool find_allocation(Inspector *inspector, uint64_t anchor, Region *bounds) {
    const Plan *plan = inspector->plan;
    bool is_used = plan->epoch == inspector->epoch && plan->shadow && region_holds(&plan->shadow->region, anchor, 1);
    const Shadow *shadow = is_used ? plan->shadow : shadow_find(inspector, anchor);
    if (!shadow || shadow->is_borrowed || (!is_used && anchor != shadow->region.base))
        return false;
    *bounds = shadow->region;
    return true;
}

/* False if the anchor says nothing about accesses in that space. */
static bool find_bounds(Inspector *inspector, uint64_t anchor, Space space, Region *bounds) {
    if (anchor <= ANCHOR_MIXED || generic_space(anchor) != space)
        return false;
    if (space == SPACE_GLOBAL)
        return find_allocation(inspector, anchor, bounds);
    uint64_t size = (anchor & low_bits(TAG_SHIFT)) >> ANCHOR_SIZE_SHIFT;
    *bounds = (Region){anchor & low_bits(ANCHOR_SIZE_SHIFT), size ? size : inspector->exec->grid->dynamic_shared_size};
    return true;
}

static bool all_are_within(const WarpAccess *access, Region bounds) {
    uint64_t last = bounds.size - access->size, signs = last;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        signs |= (access->addresses[lane] - bounds.base) | (last - (access->addresses[lane] - bounds.base));
    return !(signs >> 63);
}

/* A global address that no allocation holds is left to fault, which says more. */
static uint32_t check_lanes(Inspector *inspector, const WarpAccess *access, uint32_t lanes, uint64_t anchor) {
    Region bounds;
    if (!find_bounds(inspector, anchor, access->space, &bounds) ||
        (lanes == ALL_LANES && all_are_within(access, bounds)))
        return 0;
    uint32_t outside = 0;
    EACH_BIT (lane, lanes)
        if (!region_holds(&bounds, plain_address(access, lane), access->size) &&
            (access->space != SPACE_GLOBAL || shadow_find(inspector, access->addresses[lane])))
            outside |= LANE_BIT[lane];
    if (outside)
        report(inspector, access, lowest_lane(outside), bounds);
    return outside;
}

uint32_t bounds_check(Inspector *inspector, const WarpAccess *access) {
    const Operand *address = inspector->plan->op->operands;
    while (!address->is_address)
        address++;
    Anchors anchors = operand_anchors(inspector, address);
    uint32_t lanes = access->lanes & anchors.lanes, outside = 0;
    if (lanes && !anchors.vary)
        outside = check_lanes(inspector, access, lanes, anchors.one);
    else
        EACH_BIT (lane, lanes)
            outside |= check_lanes(inspector, access, LANE_BIT[lane], anchors.each[lane]);
    return access->lanes & ~outside;
}
