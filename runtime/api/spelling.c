/* A spelling's index is a number in mixed radix, with a digit for each slot of its form. */
#include "runtime/include/ptxvm_spelling.h"

#include "vm/isa/match.h"
#include "vm/lanes/lanes.h"

#include <string.h>

_Static_assert(sizeof((ptxvm_spelling){0}.operands) >= FORM_MAX_OPERANDS * sizeof(ptxvm_form_operand),
               "all operands fit");

/* The digit after the last choice leaves an optional slot empty. */
static size_t slot_radix(const FormSlot *slot) {
    return slot->choice_count + (slot->is_optional && !slot->is_tied);
}

size_t ptxvm_form_spelling_count(size_t form) {
    if (form >= FORM_COUNT || FORMS[form].action != ACTION_LANE)
        return 0;
    size_t count = 1;
    for (unsigned i = 0; i < FORMS[form].slot_count; i++)
        count *= slot_radix(&form_slots(&FORMS[form])[i]);
    return count;
}

static Match match_at(const Form *form, size_t index) {
    Match match = {0};
    for (unsigned i = 0; i < form->slot_count; i++) {
        const FormSlot *slot = &form_slots(form)[i];
        size_t digit = index % slot_radix(slot);
        index /= slot_radix(slot);
        if (digit < slot->choice_count && !(i > 0 && slot->is_tied && !match.chosen[i - 1]))
            match.chosen[i] = &slot_choices(slot)[digit];
    }
    return match;
}

static ptxvm_selector selector_of(uint32_t flags) {
    return flags & (TAKES_PART | TAKES_MERGE) ? PTXVM_SELECT_PART
           : flags & TAKES_HALVES             ? PTXVM_SELECT_HALVES
           : flags & TAKES_BYTES              ? PTXVM_SELECT_BYTES
           : flags & TAKES_HALFMASK           ? PTXVM_SELECT_HALF_MASK
           : flags & TAKES_BYTEMASK           ? PTXVM_SELECT_BYTE_MASK
                                              : PTXVM_SELECT_NOTHING;
}

static ptxvm_form_operand describe_operand(const FormOperand *operand, Mods mods) {
    Type type = form_operand_type(operand, mods);
    return (ptxvm_form_operand){.name = form_operand_name(operand),
                                .type = type_name(type),
                                .bits = type_bits(type),
                                .elements = TYPE_INFO[type].elements,
                                .selector = selector_of(operand->flags),
                                .is_float = type_is_float(type),
                                .is_written = operand->flags & TAKES_WRITTEN,
                                .is_optional = operand->flags & TAKES_OPTIONAL,
                                .is_joined = operand->flags & TAKES_JOINED,
                                .is_literal = operand->flags & TAKES_IMM,
                                .may_be_wider = operand->flags & TAKES_WIDER,
                                .may_be_inverted = operand->flags & TAKES_NOT,
                                .may_be_negated = operand->flags & TAKES_MINUS};
}

bool ptxvm_form_spell(size_t form_index, size_t index, ptxvm_spelling *spelling) {
    if (index >= ptxvm_form_spelling_count(form_index) || spelling->size < sizeof *spelling)
        return false;
    const Form *form = &FORMS[form_index];
    Match match = match_at(form, index);
    char *end = stpcpy(spelling->mnemonic, opcode_name(form->opcode));
    for (unsigned i = 0; i < form->slot_count; i++)
        if (match.chosen[i])
            end = stpcpy(stpcpy(end, "."), word_text(match.chosen[i]->word));

    Mods mods = match_mods(&match);
    LanePlan plan = lane_plan(form, mods, CPU_BASELINE);
    spelling->reads_carry = plan.reads_carry;
    spelling->writes_carry = plan.writes_carry;
    spelling->operand_count = form->operand_count;
    for (unsigned i = 0; i < form->operand_count; i++)
        spelling->operands[i] = describe_operand(&form_operands(form)[i], mods);
    return true;
}
