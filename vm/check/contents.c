/* Follows unset values through global and shared memory.
 * A store to global memory is an output, unless it is a copy from there, or a struct's padding. */
#include "vm/check/state.h"

#include <sys/param.h>

bool contents_may_be_unset(Inspector *inspector, Shadow *shadow, uint64_t address, uint64_t size) {
    for (uint64_t at = address & -(uint64_t)LINE_BYTES; shadow->tracks_values && at < address + size; at += LINE_BYTES)
        if (shadow_line(inspector, shadow, at)->state)
            return true;
    return false;
}

Unset contents_state(Inspector *inspector, Shadow *shadow, uint64_t address) {
    return line_state(shadow_line(inspector, shadow, address), address % LINE_BYTES);
}

void contents_set(Inspector *inspector, Shadow *shadow, uint64_t address, uint64_t size, Unset state) {
    for (uint64_t end = address + size, count = 0; shadow->tracks_values && address < end; address += count) {
        Line *line = shadow_line(inspector, shadow, address);
        count = MIN(end - address, LINE_BYTES - address % LINE_BYTES);
        if (line->state || state)
            line_set_states(inspector, line, address % LINE_BYTES, (unsigned)count, state);
    }
}

/* What a read finds: for one of up to 32 bytes, which of them have no value. */
typedef struct Gaps {
    uint32_t bytes;
    bool has_set;
    Unset blank;
} Gaps;

static Gaps find_gaps(const Sweep *sweep, unsigned lane) {
    uint64_t address = sweep->access->addresses[lane], first = 0;
    uint32_t size = sweep->access->size;
    if (!contents_may_be_unset(sweep->inspector, sweep->shadow, address, size))
        return (Gaps){.has_set = true};
    Gaps gaps = {0};
    for (uint32_t i = size; i-- > 0;) {
        Unset state = contents_state(sweep->inspector, sweep->shadow, address + i);
        gaps.has_set |= !state;
        gaps.bytes |= state && i < WARP_SIZE ? LANE_BIT[i] : 0;
        gaps.blank = state ? state : gaps.blank;
        first = state ? address + i : first;
    }
    if ((gaps.blank & UNSET_BLANK_MASK) == NEVER_WRITTEN)
        gaps.blank = (gaps.blank & ~UNSET_BLANK_MASK) |
                     blank_here(sweep->inspector, sweep->access->space == SPACE_SHARED ? BLANK_SHARED : BLANK_GLOBAL,
                                lane, first);
    return gaps;
}

/* By an instruction that is no `ld` or `atom`. What it makes has no value only if nothing that a lane reads has. */
static void read_indirectly(Inspector *inspector, unsigned lane, Gaps gaps) {
    uint32_t lanes = inspector->plan->rule == RULE_MATRIX ? inspector->lanes : LANE_BIT[lane];
    if (gaps.has_set && inspector->unset_reads & lanes)
        taints_clear(inspector->taints, inspector->plan->dests, lanes);
    inspector->set_reads |= gaps.has_set ? lanes : 0;
    inspector->unset_reads = (inspector->unset_reads | lanes) & ~inspector->set_reads;
    if (!(inspector->unset_reads & lanes) || inspector->plan->rule == RULE_CALL)
        return;
    inspector->carried = gaps.blank;
    taints_spoil(inspector->taints, inspector->plan->dests, lanes, gaps.blank);
}

static void read_lane(const Sweep *sweep, unsigned lane) {
    Inspector *inspector = sweep->inspector;
    const Plan *plan = inspector->plan;
    Gaps gaps = find_gaps(sweep, lane);
    if (plan->rule != RULE_TRANSFER)
        read_indirectly(inspector, lane, gaps);
    else if (gaps.bytes && sweep->access->effects & EFFECT_ATOMIC && plan->op->mnemonic->mods.combine != COMBINE_EXCH)
        blank_report(inspector, gaps.blank, lane, "is changed by an atomic");
    else if (gaps.bytes)
        load_unset(inspector, lane, sweep->access->size, gaps.bytes, gaps.blank);
}

static void read_lanes(const Sweep *sweep) {
    const WarpAccess *access = sweep->access;
    Inspector *inspector = sweep->inspector;
    uint64_t span = (uint64_t)access->size * (sweep->is_run ? WARP_SIZE : 1);
    if (!sweep->shadow->tracks_values ||
        ((sweep->is_run || sweep->is_uniform) &&
         !contents_may_be_unset(inspector, sweep->shadow, access->addresses[0], span))) {
        if (inspector->plan->rule != RULE_TRANSFER)
            EACH_BIT (lane, sweep->lanes)
                read_indirectly(inspector, lane, (Gaps){.has_set = true});
        return;
    }
    bool is_transfer = inspector->plan->rule == RULE_TRANSFER;
    EACH_BIT (lane, sweep->lanes)
        if (!is_transfer || shadow_line(inspector, sweep->shadow, access->addresses[lane])->state)
            read_lane(sweep, lane);
}

/* The state that a lane's unset bytes leave in memory. */
static Unset state_of_written(const Sweep *sweep, unsigned lane, Unset blank, bool is_padding) {
    Inspector *inspector = sweep->inspector;
    if (sweep->access->space == SPACE_SHARED)
        return blank | (is_padding ? UNSET_PADDING : 0);
    if (!(blank & UNSET_COMPUTED) && (is_padding || blank & UNSET_PADDING))
        return blank | UNSET_PADDING;
    BlankKind kind = blank_kind(inspector, blank);
    if (!(blank & UNSET_COMPUTED) && (kind == BLANK_GLOBAL || kind == BLANK_RESULT))
        return blank_here(inspector, BLANK_RESULT, lane, sweep->access->addresses[lane]);
    blank_report(inspector, blank, lane, "is written to global memory");
    return 0;
}

static void store_lane_unset(const Sweep *sweep, unsigned lane) {
    Inspector *inspector = sweep->inspector;
    uint32_t size = sweep->access->size, bytes = store_unset(inspector, lane, size);
    if (!bytes)
        return;
    bool is_padding = bytes != (uint32_t)low_bits(size) || inspector->plan->is_aggregate;
    Unset state =
        state_of_written(sweep, lane, registers_blank(inspector, inspector->plan->sources, LANE_BIT[lane]), is_padding);
    EACH_BIT (byte, bytes)
        contents_set(inspector, sweep->shadow, sweep->access->addresses[lane] + byte, 1, state);
}

static void write_lanes(const Sweep *sweep) {
    const WarpAccess *access = sweep->access;
    Inspector *inspector = sweep->inspector;
    const Plan *plan = inspector->plan;
    if (sweep->is_run)
        contents_set(inspector, sweep->shadow, access->addresses[0], (uint64_t)WARP_SIZE * access->size, 0);
    EACH_BIT (lane, sweep->is_run ? 0 : sweep->lanes)
        contents_set(inspector, sweep->shadow, access->addresses[lane], access->size, 0);
    if (plan->op->mnemonic->form->action == ACTION_STORE)
        EACH_BIT (lane, taints_unset(inspector->taints, plan->sources) & sweep->lanes)
            store_lane_unset(sweep, lane);
    else if (plan->rule != RULE_TRANSFER)
        EACH_BIT (lane, inspector->unset_reads & sweep->lanes)
            contents_set(inspector, sweep->shadow, access->addresses[lane], access->size,
                         state_of_written(sweep, lane, inspector->carried, false));
}

void contents_access(const Sweep *sweep) {
    bool is_transfer = sweep->inspector->plan->rule == RULE_TRANSFER;
    if (sweep->access->effects & EFFECT_LOAD && (is_transfer || !(sweep->access->effects & EFFECT_STORE)))
        read_lanes(sweep);
    if (sweep->access->effects & EFFECT_STORE)
        write_lanes(sweep);
}
