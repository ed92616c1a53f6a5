/* Carries unset bits through the instructions that compute. */
#include "vm/check/state.h"
#include "vm/observe/footprint.h"

void taint_spoil(Taint *taint, uint32_t lanes, Unset blank) {
    if (!lanes)
        return;
    taint->unset |= lanes;
    taint->partial &= ~lanes;
    taint->blank = blank;
}

void taints_spoil(Taint *taints, Registers registers, uint32_t lanes, Unset blank) {
    for (uint32_t i = 0; i < registers.count; i++)
        taint_spoil(&taints[registers.items[i]], lanes, blank);
}

void taint_put(Inspector *inspector, Taint *taint, unsigned width, unsigned lane, uint64_t bits, Unset blank) {
    bits &= low_bits(width);
    taint->unset &= ~LANE_BIT[lane];
    taint_spoil(taint, bits ? LANE_BIT[lane] : 0, blank);
    if (!bits || bits == low_bits(width))
        return;
    if (!taint->bits)
        taint->bits = ARENA_NEW(&inspector->flight->arena, uint64_t, WARP_SIZE);
    taint->bits[lane] = bits;
    taint->partial |= LANE_BIT[lane];
}

uint64_t operand_unset(const Inspector *inspector, const Operand *operand, unsigned lane) {
    if (operand->kind != OPERAND_REGISTER)
        return 0;
    return taint_bits(&inspector->taints[operand->index], lane) & low_bits(type_bits(operand->type));
}

void operand_put(Inspector *inspector, const Operand *operand, unsigned lane, uint64_t bits, Unset blank) {
    if (operand->kind != OPERAND_REGISTER)
        return;
    unsigned width = type_bits(inspector->frame->code->function->registers.items[operand->index].type);
    taint_put(inspector, &inspector->taints[operand->index], width, lane, bits, blank);
}

Unset registers_blank(Inspector *inspector, Registers registers, uint32_t lanes) {
    for (const uint32_t *index = registers.items; index < registers.items + registers.count; index++) {
        const Taint *taint = &inspector->taints[*index];
        if (taint->unset & lanes)
            return taint->blank != NEVER_WRITTEN
                       ? taint->blank
                       : blank_here(inspector, BLANK_REGISTER, lowest_lane(taint->unset & lanes), *index);
    }
    return NEVER_WRITTEN;
}

static uint64_t source_value(const Inspector *inspector, const Operand *operand, unsigned lane) {
    return operand_value(inspector->frame, operand, lane) ^ operand->negated;
}

/* The bits of the result that change when each source's unset bits are tried as zeros and as ones. */
static uint64_t bitwise_unset(const Inspector *inspector, unsigned lane) {
    const Op *op = inspector->plan->op;
    const Operand *sources = op->operands + 1;
    uint64_t values[INSN_SOURCES] = {0}, unset[INSN_SOURCES] = {0}, first = 0, changed = 0;
    unsigned doubtful = 0;
    for (unsigned i = 0; i + 1 < op->operand_count; i++) {
        values[i] = source_value(inspector, &sources[i], lane);
        unset[i] = operand_unset(inspector, &sources[i], lane);
        doubtful |= (unsigned)(unset[i] != 0) << i;
    }
    for (unsigned ones = doubtful;; ones = (ones - 1) & doubtful) {
        uint64_t tried[INSN_SOURCES] = {0};
        for (unsigned i = 0; i + 1 < op->operand_count; i++)
            tried[i] = type_extend(sources[i].type, ones >> i & 1 ? values[i] | unset[i] : values[i] & ~unset[i]);
        uint64_t result = inspector->plan->lane(op->mnemonic->mods, tried);
        first = ones == doubtful ? result : first;
        changed |= result ^ first;
        if (!ones)
            return changed;
    }
}

static uint64_t sources_unset(const Inspector *inspector, unsigned lane) {
    const Op *op = inspector->plan->op;
    uint64_t bits = 0;
    for (const Operand *operand = op->operands; operand < op->operands + op->operand_count; operand++)
        for (uint32_t i = 0; !operand->is_written && i < element_count(operand); i++)
            bits |= operand_unset(inspector, element_at(operand, i), lane);
    return bits;
}

static bool is_set_zero(const Inspector *inspector, const Operand *operand, unsigned lane) {
    return !operand_unset(inspector, operand, lane) &&
           !(source_value(inspector, operand, lane) & low_bits(type_bits(operand->type)));
}

static uint64_t sum_unset(const Inspector *inspector, unsigned lane) {
    const Op *op = inspector->plan->op;
    Opcode opcode = op->mnemonic->form->opcode;
    uint64_t bits = sources_unset(inspector, lane);
    if ((opcode == OPCODE_MUL || opcode == OPCODE_MAD) &&
        (is_set_zero(inspector, &op->operands[1], lane) || is_set_zero(inspector, &op->operands[2], lane)))
        bits = opcode == OPCODE_MAD ? operand_unset(inspector, &op->operands[3], lane) : 0;
    return bits | -bits;
}

static uint64_t equality_unset(const Inspector *inspector, unsigned lane) {
    const Op *op = inspector->plan->op;
    const Operand *a = op->operands;
    while (a->is_written || a->kind == OPERAND_ABSENT || a->kind == OPERAND_SINK)
        a++;
    uint64_t differing = source_value(inspector, a, lane) ^ source_value(inspector, a + 1, lane);
    return differing & low_bits(type_bits(a->type)) & ~sources_unset(inspector, lane) ? 0 : UINT64_MAX;
}

static uint64_t result_unset(const Inspector *inspector, unsigned lane) {
    Mods mods = inspector->plan->op->mnemonic->mods;
    switch (inspector->plan->rule) {
    case RULE_BITWISE: return bitwise_unset(inspector, lane);
    case RULE_SUM: return sum_unset(inspector, lane);
    case RULE_EQUALITY: return equality_unset(inspector, lane);
    default: break;
    }
    uint64_t bits = sources_unset(inspector, lane);
    if (type_is_packed(mods.types[0]) && !mods.types[1] && inspector->plan->op->operands->type != TYPE_PRED)
        return (bits & UINT16_MAX ? UINT16_MAX : 0) | (bits >> 16 ? UINT32_MAX << 16 : 0);
    return bits ? UINT64_MAX : 0;
}

/* `mov` may pack or unpack, so it goes through a string of bits. */
static void move_lane(Inspector *inspector, unsigned lane, Unset blank) {
    enum { MOST_WORDS = 4 };
    const Op *op = inspector->plan->op;
    const Operand *to = &op->operands[0], *from = &op->operands[1];
    Mods mods = op->mnemonic->mods;
    unsigned total = type_bits(mods.types[0]) * mods_element_count(mods);
    unsigned from_width = total / element_count(from), to_width = total / element_count(to);
    uint64_t words[MOST_WORDS] = {0};
    for (unsigned i = 0, at = 0; i < element_count(from); i++, at += from_width) {
        const Operand *part = element_at(from, i);
        if (part->kind == OPERAND_REGISTER)
            words[at / 64] |= (taint_bits(&inspector->taints[part->index], lane) & low_bits(from_width)) << at % 64;
    }
    for (unsigned i = 0, at = 0; i < element_count(to); i++, at += to_width)
        operand_put(inspector, element_at(to, i), lane, words[at / 64] >> at % 64 & low_bits(to_width), blank);
}

/* Whether the instruction only moves bits about, as the copying of a struct may. */
static bool only_copies(const Inspector *inspector, uint32_t unset) {
    const Plan *plan = inspector->plan;
    const Operand *last = &plan->op->operands[plan->op->operand_count - 1];
    switch (plan->rule == RULE_BITWISE ? plan->op->mnemonic->form->opcode : OPCODE_NOT) {
    case OPCODE_SELP: return last->kind != OPERAND_REGISTER || !(inspector->taints[last->index].unset & unset);
    case OPCODE_XOR:
    case OPCODE_NOT: return plan->rule == RULE_MOVE;
    default: return true;
    }
}

void unset_compute(Inspector *inspector, uint32_t unset) {
    const Plan *plan = inspector->plan;
    Taint *taints = inspector->taints;
    Unset blank = registers_blank(inspector, plan->sources, unset);
    blank |= only_copies(inspector, unset) ? 0 : UNSET_COMPUTED;
    uint32_t partial = 0;
    for (uint32_t i = 0; i < plan->sources.count; i++)
        partial |= taints[plan->sources.items[i]].partial & taints[plan->sources.items[i]].unset;
    bool is_simple =
        plan->rule == RULE_COMPUTE || (plan->rule == RULE_MOVE && plan->op->operands[1].kind == OPERAND_REGISTER);
    uint32_t by_lane = is_simple ? unset & partial : unset;
    EACH_BIT (lane, by_lane) {
        if (plan->rule == RULE_MOVE) {
            move_lane(inspector, lane, blank);
            continue;
        }
        uint64_t bits = result_unset(inspector, lane);
        for (unsigned i = 0; i < plan->op->operand_count; i++)
            if (plan->op->operands[i].is_written)
                operand_put(inspector, &plan->op->operands[i], lane, bits, blank);
    }
    taints_spoil(taints, plan->dests, unset & ~by_lane, blank);
}
