/* Carries unset values through the instructions that lanes execute together. */
#include "vm/check/state.h"
#include "vm/exec/collective.h"
#include "vm/observe/footprint.h"

/* A lane's own instruction, which may be in another call than its neighbours'. */
typedef struct Seat {
    const Frame *frame;
    Taint *taints;
    Plan *plan;
    const Operand *sources;
} Seat;

static Seat seat_at(Inspector *inspector, const Path *path) {
    Seat seat = {inspector->frame, inspector->taints, inspector->plan};
    if (path) {
        FrameState *state = frame_state(inspector, path->join->frame);
        seat = (Seat){path->join->frame, state->taints,
                      plan_of(inspector, inspector->exec->grid, state->planner, path->pc->detail->op)};
    }
    const Op *op = seat.plan->op;
    for (seat.sources = op->operands;
         form_operands(op->mnemonic->form)[seat.sources - op->operands].flags & TAKES_WRITTEN;)
        seat.sources++;
    return seat;
}

/* Makes the seat's instruction the running one. */
static void sit(Inspector *inspector, Seat seat) {
    inspector->site = inspector->plan == seat.plan && inspector->frame == seat.frame ? inspector->site : 0;
    inspector->frame = seat.frame;
    inspector->taints = seat.taints;
    inspector->plan = seat.plan;
}

/* What each lane brings. */
typedef struct Offers {
    uint32_t unset;
    uint64_t bits[WARP_SIZE];
    Unset blanks[WARP_SIZE];
} Offers;

static void take_offer(Inspector *inspector, Seat seat, unsigned lane, Offers *offers) {
    offers->bits[lane] = operand_unset(inspector, seat.sources, lane);
    if (!offers->bits[lane])
        return;
    offers->unset |= LANE_BIT[lane];
    offers->blanks[lane] = registers_blank(inspector, (Registers){&seat.sources->index, 1}, LANE_BIT[lane]);
}

static void shuffle(Inspector *inspector, Seat seat, unsigned lane, uint32_t lanes, const Offers *offers) {
    const Op *op = seat.plan->op;
    int32_t source = shuffle_source(op->mnemonic->mods.mode, (int32_t)lane,
                                    (uint32_t)operand_value(seat.frame, &seat.sources[1], lane),
                                    (uint32_t)operand_value(seat.frame, &seat.sources[2], lane));
    unsigned from = source < 0 ? lane : (unsigned)source;
    if (operand_unset(inspector, &seat.sources[1], lane) % WARP_SIZE) {
        Unset blank = registers_blank(inspector, (Registers){&seat.sources[1].index, 1}, LANE_BIT[lane]);
        operand_put(inspector, op->operands, lane, UINT64_MAX, blank | UNSET_COMPUTED);
    } else if (!(lanes & LANE_BIT[from])) {
        operand_put(inspector, op->operands, lane, UINT64_MAX, blank_here(inspector, BLANK_SHUFFLE, lane, from));
    } else {
        operand_put(inspector, op->operands, lane, offers->bits[from], offers->blanks[from]);
    }
}

static void take_result(Inspector *inspector, Seat seat, unsigned lane, uint32_t lanes, const Offers *offers) {
    const Op *op = seat.plan->op;
    bool is_shuffle = op->mnemonic->form->action == ACTION_SHUFFLE;
    for (uint32_t i = 0; i < seat.plan->dests.count; i++) {
        Taint *taint = &seat.taints[seat.plan->dests.items[i]];
        taint->anchors.lanes &= ~LANE_BIT[lane];
        taint->unset &= is_shuffle && !i ? ALL_LANES : ~LANE_BIT[lane];
    }
    if (is_shuffle)
        shuffle(inspector, seat, lane, lanes, offers);
    else if (offers->unset)
        operand_put(inspector, op->operands, lane, op->mnemonic->mods.mode == MODE_BALLOT ? offers->unset : UINT64_MAX,
                    offers->blanks[lowest_lane(offers->unset)] | UNSET_COMPUTED);
}

void values_meet(Inspector *inspector, const Event *event) {
    const Plan *plan = inspector->plan;
    uint32_t lanes = event->lanes;
    bool may_read_absent = lanes != ALL_LANES && event->insn->detail->meaning.collective == ACTION_SHUFFLE;
    if (!event->paths && (!inspector->checks_values ||
                          (!may_read_absent && !(taints_unset(inspector->taints, plan->sources) & lanes)))) {
        taints_clear(inspector->taints, plan->dests, lanes);
        return;
    }
    Seat own = {inspector->frame, inspector->taints, inspector->plan}, seats[WARP_SIZE];
    Offers offers = {0};
    EACH_BIT (lane, lanes)
        seats[lane] = seat_at(inspector, event->paths ? event->paths[lane] : NULL);
    EACH_BIT (lane, lanes) {
        sit(inspector, seats[lane]);
        take_offer(inspector, seats[lane], lane, &offers);
    }
    EACH_BIT (lane, lanes) {
        sit(inspector, seats[lane]);
        take_result(inspector, seats[lane], lane, lanes, &offers);
    }
    sit(inspector, own);
}

/* Tiles are often padded with whatever was there, so only a fragment with no value at all counts as unset. */
void values_of_matrix(Inspector *inspector) {
    const Plan *plan = inspector->plan;
    const Op *op = plan->op;
    Unset blank = 0;
    for (unsigned i = 1; op->mnemonic->form->action != ACTION_WGMMA && i < op->operand_count; i++) {
        const Operand *fragment = &op->operands[i];
        uint32_t unset = fragment->kind == OPERAND_VECTOR ? ALL_LANES : 0;
        for (uint32_t part = 0; unset && part < fragment->count; part++)
            unset &= fragment->items[part].kind == OPERAND_REGISTER
                         ? inspector->taints[fragment->items[part].index].unset
                         : 0;
        if (unset == ALL_LANES)
            blank = registers_blank(inspector, (Registers){&fragment->items->index, 1}, unset) | UNSET_COMPUTED;
    }
    taints_clear(inspector->taints, plan->dests, inspector->lanes);
    taints_spoil(inspector->taints, plan->dests, blank ? inspector->lanes : 0, blank);
    inspector->carried = blank;
    inspector->unset_reads = blank ? inspector->lanes : 0;
}
