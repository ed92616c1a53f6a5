/* Carries anchors through the instructions that compute addresses. */
#include "vm/check/state.h"
#include "vm/observe/footprint.h"

static void spread(Inspector *inspector, Anchors *anchors) {
    if (!anchors->each)
        anchors->each = ARENA_NEW(&inspector->flight->arena, uint64_t, WARP_SIZE);
    for (unsigned lane = 0; !anchors->vary && lane < WARP_SIZE; lane++)
        anchors->each[lane] = anchors->one;
    anchors->vary = true;
}

void anchors_put(Inspector *inspector, Anchors *anchors, uint32_t lanes, uint64_t anchor) {
    anchors->lanes &= ~lanes;
    if (!anchor || !lanes)
        return;
    if (!anchors->lanes) {
        anchors->vary = false;
        anchors->one = anchor;
    } else if (anchors->vary || anchors->one != anchor) {
        spread(inspector, anchors);
        EACH_BIT (lane, lanes)
            anchors->each[lane] = anchor;
    }
    anchors->lanes |= lanes;
}

void anchors_copy(Inspector *inspector, Anchors *to, const Anchors *from, uint32_t lanes) {
    Anchors source = *from;
    uint32_t having = lanes & source.lanes;
    to->lanes &= ~lanes;
    if (!source.vary || !having) {
        anchors_put(inspector, to, having, source.one);
        return;
    }
    spread(inspector, to);
    EACH_BIT (lane, having)
        to->each[lane] = source.each[lane];
    to->lanes |= having;
}

static uint64_t anchor_of_value(uint64_t value) {
    return value >> 32 && !(value >> TAG_SHIFT) ? value : ANCHOR_NONE;
}

/* Gives loaded values their anchors, before anything is made from them. */
static void settle(Inspector *inspector, uint32_t index) {
    Anchors *anchors = &inspector->taints[index].anchors;
    uint32_t lanes = anchors->vary ? anchors->lanes & row_lanes_equal(anchors->each, CLASS_64, ANCHOR_ITSELF)
                     : anchors->one == ANCHOR_ITSELF ? anchors->lanes
                                                     : 0;
    const char *registers = inspector->frame->registers;
    SlotRef slot = inspector->frame->code->registers[index];
    anchors->lanes &= ~lanes;
    if (lanes && slot_is_uniform((const Slot *)(registers + slot.offset)))
        anchors_put(inspector, anchors, lanes, anchor_of_value(register_get(registers, slot, 0)));
    else
        EACH_BIT (lane, lanes)
            anchors_put(inspector, anchors, LANE_BIT[lane], anchor_of_value(register_get(registers, slot, lane)));
}

/* Of the variable that the running instruction names. */
static uint64_t named_anchor(const Inspector *inspector) {
    return inspector->plan->anchor + (inspector->plan->anchor_is_local ? inspector->frame->local_base : 0);
}

Anchors operand_anchors(Inspector *inspector, const Operand *operand) {
    if (operand->kind == OPERAND_VARIABLE && inspector->plan->anchor)
        return (Anchors){ALL_LANES, .one = named_anchor(inspector)};
    if (operand->kind != OPERAND_REGISTER)
        return (Anchors){0};
    const Anchors *anchors = &inspector->taints[operand->index].anchors;
    if (anchors->lanes && (anchors->vary || anchors->one == ANCHOR_ITSELF))
        settle(inspector, operand->index);
    return *anchors;
}

static uint64_t derive(Derivation derivation, uint64_t a, uint64_t b, uint64_t c) {
    switch (derivation) {
    case DERIVE_NARROW: return a >> TAG_SHIFT ? a : ANCHOR_NONE;
    case DERIVE_SUM: return a && b ? ANCHOR_MIXED : a | b;
    case DERIVE_DIFFERENCE: return b ? ANCHOR_MIXED : a;
    case DERIVE_PRODUCT_SUM: return a || b ? ANCHOR_MIXED : c;
    case DERIVE_NEGATION: return a ? ANCHOR_MIXED : ANCHOR_NONE;
    default: return a;
    }
}

static void choose(Inspector *inspector, Anchors *result, const Anchors *a, const Anchors *b) {
    const Operand *choice = &inspector->plan->op->operands[3];
    uint64_t chosen[WARP_SIZE];
    EACH_BIT (lane, inspector->lanes)
        chosen[lane] = anchor_of(operand_value(inspector->frame, choice, lane) != choice->negated ? a : b, lane);
    result->lanes &= ~inspector->lanes;
    EACH_BIT (lane, inspector->lanes)
        anchors_put(inspector, result, LANE_BIT[lane], chosen[lane]);
}

static bool is_alike(const Anchors *anchors, uint32_t lanes) {
    return !(anchors->lanes & lanes) || (!anchors->vary && !(lanes & ~anchors->lanes));
}

void pointers_compute(Inspector *inspector) {
    const Plan *plan = inspector->plan;
    const Operand *operands = plan->op->operands;
    Derivation derivation = plan->derivation;
    uint32_t lanes = inspector->lanes;
    Anchors *result = &inspector->taints[operands[0].index].anchors;
    if (derivation == DERIVE_NAMED) {
        anchors_put(inspector, result, lanes, named_anchor(inspector));
        return;
    }
    bool takes_two = derivation >= DERIVE_SUM && derivation != DERIVE_NEGATION;
    Anchors a = operand_anchors(inspector, &operands[1]);
    Anchors b = takes_two ? operand_anchors(inspector, &operands[2]) : (Anchors){0};
    Anchors c = derivation == DERIVE_PRODUCT_SUM ? operand_anchors(inspector, &operands[3]) : (Anchors){0};
    if (derivation == DERIVE_CHOICE) {
        choose(inspector, result, &a, &b);
    } else if (is_alike(&a, lanes) && is_alike(&b, lanes) && is_alike(&c, lanes)) {
        unsigned lane = lowest_lane(lanes);
        anchors_put(inspector, result, lanes,
                    derive(derivation, anchor_of(&a, lane), anchor_of(&b, lane), anchor_of(&c, lane)));
    } else {
        uint64_t each[WARP_SIZE];
        Anchors made = {.vary = true, .each = each};
        EACH_BIT (lane, lanes) {
            each[lane] = derive(derivation, anchor_of(&a, lane), anchor_of(&b, lane), anchor_of(&c, lane));
            made.lanes |= each[lane] ? LANE_BIT[lane] : 0;
        }
        anchors_copy(inspector, result, &made, lanes);
    }
}
