#include "vm/lanes/lanes.h"

#include "vm/lanes/tables.h"
#include "vm/lanes/video.h"

#include <string.h>

static HotChoice hot_choice(const LaneForm *lanes, Mods mods) {
    const HotChoice *choices = HOT_CHOICES + lanes->first_hot;
    for (unsigned i = 0; i < lanes->hot_count; i++)
        if (memcmp(&choices[i].mods, &mods, sizeof mods) == 0)
            return choices[i];
    return (HotChoice){0};
}

static Signature first_signature(const Form *form, const LaneForm *lanes, Mods mods) {
    const FormOperand *operands = form_operands(form);
    Signature types = {.d = form_operand_type(&operands[0], mods)};
    unsigned count = 0;
    for (unsigned i = 1; i < form->operand_count && count < INSN_SOURCES; i++)
        if (!(operands[i].flags & TAKES_WRITTEN))
            types.sources[count++] = form_operand_type(&operands[i], mods);
    if (lanes->reads_carry || lanes->takes_selectors)
        types.sources[count] = lanes->reads_carry ? TYPE_PRED : TYPE_B32;
    return types;
}

static Signature second_signature(const LaneForm *lanes, Signature first) {
    if (lanes->second_reads_result)
        return (Signature){TYPE_PRED, {first.d, TYPE_PRED}};
    first.d = TYPE_PRED;
    return first;
}

LanePlan lane_plan(const Form *form, Mods mods, CpuLevel level) {
    const LaneForm *lanes = &LANE_FORMS[form->index];
    if (!lanes->first)
        return (LanePlan){0};
    HotChoice hot = hot_choice(lanes, mods);
    LanePlan plan = {
        .first = {first_signature(form, lanes, mods), lane_handler(level, hot.first), lane_function(lanes->first),
                  lanes->is_host_rounded && mods.round != ROUND_RN ? mods.round : ROUND_NONE},
        .reads_carry = lanes->reads_carry,
        .writes_carry = lanes->writes_carry,
        .takes_selectors = lanes->takes_selectors,
        .second_reads_result = lanes->second_reads_result,
    };
    if (lanes->second)
        plan.second = (LaneCode){second_signature(lanes, plan.first.types), lane_handler(level, hot.second),
                                 lane_function(lanes->second), ROUND_NONE};
    return plan;
}

static unsigned selected_bytes(const Operand *operand) {
    if (!operand->selector_kind)
        return SELECT_WORD;
    unsigned digit = (unsigned)(operand->selector[0] - '0');
    return operand->selector_kind == 'h' ? 3U << 2 * digit : 1U << digit;
}

static unsigned selected_mask(const Operand *operand, const char *by_default) {
    unsigned mask = 0;
    for (const char *digit = operand->selector_kind ? operand->selector : by_default; *digit; digit++)
        mask |= 1U << (*digit - '0');
    return mask;
}

static unsigned selected_elements(const Operand *operand, const char *by_default) {
    unsigned elements = 0;
    for (const char *digit = operand->selector_kind ? operand->selector : by_default; *digit; digit++)
        elements = elements << SELECTOR_BITS | (unsigned)(*digit - '0');
    return elements;
}

uint64_t lane_selectors(const Op *op) {
    const Operand *d = &op->operands[0], *a = &op->operands[1], *b = &op->operands[2];
    uint32_t takes = form_operands(op->mnemonic->form)[1].flags;
    Selectors selectors = {.word = 0};
    if (takes & TAKES_PART) {
        selectors.d = selected_bytes(d);
        selectors.a = selected_bytes(a);
        selectors.b = selected_bytes(b);
        selectors.negates_product = a->negated != b->negated;
        selectors.negates_c = takes & TAKES_MINUS && op->operands[3].negated;
    } else {
        const char *of_a = takes & TAKES_HALVES ? "10" : "3210", *of_b = takes & TAKES_HALVES ? "32" : "7654";
        selectors.d = selected_mask(d, of_a);
        selectors.a = selected_elements(a, of_a);
        selectors.b = selected_elements(b, of_b);
    }
    return selectors.word;
}
