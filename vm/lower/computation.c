/* Translates the instructions that only compute: those with a lane function, and `mov`. */
#include "vm/lower/translate.h"

/* The INTEGER_OP that does what an instruction does, or INTEGER_NONE. */
static IntegerOp integer_op(Opcode opcode, Mods mods) {
    Type type = mods.types[0], from = mods.types[1];
    if (mods.flags || type_is_float(type) || type_is_float(from) || type_is_packed(type) || type_bits(type) < 32)
        return INTEGER_NONE;
    bool is_wide = type_bits(type) == 64;
    switch (opcode) {
    case OPCODE_ADD: return is_wide ? INTEGER_ADD_64 : INTEGER_ADD_32;
    case OPCODE_SUB: return is_wide ? INTEGER_SUB_64 : INTEGER_SUB_32;
    case OPCODE_SHL: return is_wide ? INTEGER_SHL_64 : INTEGER_SHL_32;
    case OPCODE_SHR:
        if (type_is_signed(type))
            return is_wide ? INTEGER_SHR_S64 : INTEGER_SHR_S32;
        return is_wide ? INTEGER_SHR_U64 : INTEGER_SHR_U32;
    case OPCODE_MAD:
    case OPCODE_MUL:
        if (mods.mode == MODE_WIDE)
            return type_is_signed(type) ? INTEGER_MUL_WIDE_S32 : INTEGER_MUL_WIDE_U32;
        if (mods.mode != MODE_LO)
            return INTEGER_NONE;
        return opcode == OPCODE_MUL ? (is_wide ? INTEGER_MUL_64 : INTEGER_MUL_32)
               : is_wide            ? INTEGER_MAD_64
                                    : INTEGER_MAD_32;
    case OPCODE_CVT:
        if (is_wide && type_bits(from) == 32)
            return type_is_signed(from) ? INTEGER_WIDEN_S32 : INTEGER_WIDEN_U32;
        return !is_wide && type_bits(from) == 64 ? INTEGER_NARROW : INTEGER_NONE;
    default: return INTEGER_NONE;
    }
}

static Node lane_node(Translator *translator, LaneCode code, const Value *sources) {
    uint32_t count = 0;
    while (count < INSN_SOURCES && code.types.sources[count] != TYPE_NONE)
        count++;
    Node node = node_new(translator->draft, IR_COMPUTE, 1, count);
    memcpy(node.sources, sources, count * sizeof *sources);
    node.meaning = (Meaning){IR_COMPUTE, translator->mods, translator->op->mnemonic->text, code};
    node.opcode = translator->op->mnemonic->form->opcode;
    return node;
}

/* In the fast lowering, linear arithmetic gets the handlers that know about steps. */
static Node fast_node(Translator *translator, Node node) {
    Draft *draft = translator->draft;
    IntegerOp op = integer_op(node.opcode, translator->mods);
    Value a = node.sources[0], b = node.source_count > 1 ? node.sources[1] : NO_VALUE,
          c = node.source_count > 2 ? node.sources[2] : NO_VALUE;
    if (op == INTEGER_NONE)
        return node;
    if (translator->mods.mode == MODE_WIDE && c)
        return node_integer(draft, INTEGER_ADD_64, node.dests[0], add_integer(translator, op, CLASS_64, a, b), c,
                            NO_VALUE);
    return node_integer(draft, op, node.dests[0], a, b, c);
}

/* A function of predicates alone is its truth table, and works on whole masks. */
static void translate_logic(Translator *translator, LaneCode code) {
    const Op *op = translator->op;
    Node node = node_new(translator->draft, IR_LOGIC, 1, 2);
    Operand a = op->operands[1], b = op->operands[op->operand_count - 1];
    for (unsigned row = 0; row < 4; row++)
        node.immediate |= (int32_t)(code.lane(translator->mods, (const uint64_t[INSN_SOURCES]){(row >> 1) ^ a.negated,
                                                                                               (row & 1) ^ b.negated}) &
                                    1)
                          << row;
    a.negated = b.negated = false;
    node.sources[0] = read_operand(translator, &a);
    node.sources[1] = read_operand(translator, &b);
    node.dests[0] = destination(translator, &op->operands[0], TYPE_PRED, true);
    node.meaning.name = op->mnemonic->text;
    add_node(translator, node);
}

static Value carry_flag(Translator *translator) {
    if (!translator->carry)
        translator->carry = draft_value(translator->draft, CLASS_PRED);
    return translator->carry;
}

void translate_computation(Translator *translator) {
    Draft *draft = translator->draft;
    const Op *op = translator->op;
    const Form *form = op->mnemonic->form;
    LanePlan plan = lane_plan(form, translator->mods, draft->settings->level);
    if (translator->mods.types[0] == TYPE_PRED) {
        translate_logic(translator, plan.first);
        return;
    }
    Value sources[FORM_MAX_OPERANDS] = {0};
    const Operand *other = NULL;
    uint32_t count = 0;
    for (unsigned i = 1; i < op->operand_count; i++) {
        if (!(form_operands(form)[i].flags & TAKES_WRITTEN))
            sources[count++] =
                read_as(translator, &op->operands[i], form_operand_type(&form_operands(form)[i], translator->mods));
        else if (op->operands[i].kind == OPERAND_REGISTER)
            other = &op->operands[i];
    }
    if (plan.reads_carry || plan.takes_selectors)
        sources[count] =
            plan.reads_carry ? carry_flag(translator) : draft_constant(draft, CLASS_32, lane_selectors(op));

    bool has_second = other || plan.writes_carry;
    Node first = lane_node(translator, plan.first, sources);
    first.dests[0] = destination(translator, &op->operands[0], plan.first.types.d, !has_second);
    add_node(translator, draft->settings->is_plain ? first : fast_node(translator, first));
    if (has_second) {
        Node second = lane_node(translator, plan.second,
                                plan.second_reads_result ? (Value[INSN_SOURCES]){first.dests[0], sources[INSN_SOURCES]}
                                                         : sources);
        second.dests[0] = other ? destination(translator, other, TYPE_PRED, true) : carry_flag(translator);
        add_node(translator, second);
    }
}

/* `mov` between vectors, in elements of `type`. */
static void move_parts(Translator *translator, const Parts *to, const Value *from, Type type) {
    for (uint32_t i = 0; i < to->count; i++)
        add_node(translator,
                 node_move(translator->draft, destination(translator, to->items[i], type, to->count == 1), from[i]));
}

static Type bits_type(unsigned bits) {
    return bits == 8 ? TYPE_B8 : bits == 16 ? TYPE_B16 : bits == 32 ? TYPE_B32 : TYPE_B64;
}

void translate_move(Translator *translator) {
    Draft *draft = translator->draft;
    Mods mods = translator->mods;
    Parts to = parts_of(&translator->op->operands[0], 1),
          from = parts_of(&translator->op->operands[1], mods.vector                  ? mods.vector
                                                        : mods.types[0] == TYPE_B128 ? 2
                                                                                     : 1);
    unsigned total = type_bits(mods.types[0]) * mods_element_count(mods), bits = total / from.count,
             wanted = total / to.count;
    Value values[MAX_PARTS] = {0}, pieces[MAX_PARTS] = {0};
    for (uint32_t i = 0; i < from.count; i++)
        values[i] = read_as(translator, from.items[i], bits == 1 ? TYPE_PRED : bits_type(bits));
    for (; bits < wanted; bits *= 2) {
        IntegerOp pack = bits == 8 ? INTEGER_PACK_8 : bits == 16 ? INTEGER_PACK_16 : INTEGER_PACK_32;
        for (size_t i = 0; i < total / bits / 2; i++)
            values[i] =
                add_integer(translator, pack, bits == 32 ? CLASS_64 : CLASS_32, values[2 * i], values[2 * i + 1]);
    }
    for (uint32_t i = 0; i < to.count; i++) {
        unsigned first_bit = i * wanted % bits;
        Value whole = values[i * wanted / bits];
        pieces[i] = bits == wanted || (bits <= 32 && !first_bit) ? whole
                    : !first_bit ? add_integer(translator, INTEGER_NARROW, CLASS_32, whole, NO_VALUE)
                                 : add_integer(translator, bits == 64 ? INTEGER_PART_OF_64 : INTEGER_PART_OF_32,
                                               CLASS_32, whole, draft_constant(draft, CLASS_32, first_bit));
    }
    move_parts(translator, &to, pieces, wanted == 1 ? TYPE_PRED : bits_type(wanted));
}
