/* Translates the instructions that touch memory or deal in its addresses. */
#include "vm/exec/access.h"
#include "vm/lower/translate.h"

/* Whether a load stays within a kernel parameter or a constant, and is aligned. */
static bool reads_constant(const Translator *translator, const Operand *address) {
    const Draft *draft = translator->draft;
    const Variable *variable = &draft->module->variables.items[address->index];
    uint64_t size = (uint64_t)type_size(element_type(translator->mods)) * element_count(translator->mods);
    bool is_kernel_parameter =
        variable->space == SPACE_PARAM && variable->function != NO_INDEX &&
        draft->variables[address->index - draft->function->first_variable].offset >= PARAM_BASE - LOCAL_BASE;
    return (variable->space == SPACE_CONST || is_kernel_parameter) && size <= variable->align &&
           address->value % size == 0 && region_holds(&(Region){0, variable->size}, address->value, size);
}

Address read_address(Translator *translator, const Operand *operand, Space *space) {
    Draft *draft = translator->draft;
    if (operand->kind == OPERAND_IMMEDIATE)
        return (Address){draft_constant(draft, CLASS_64, operand->value)};
    if (operand->kind == OPERAND_REGISTER) {
        Value base = operand->index + 1;
        if (type_bits(operand->type) == 16)
            base = add_integer(translator, INTEGER_WIDEN_U16, CLASS_64, base, NO_VALUE);
        return (Address){base, operand->value};
    }
    *space = draft->module->variables.items[operand->index].space;
    if (*space == SPACE_PARAM && variable_address(translator, operand->index).offset < PARAM_BASE - LOCAL_BASE)
        *space = SPACE_LOCAL;
    return element_address(translator, operand);
}

Value read_whole_address(Translator *translator, const Operand *operand, Space space) {
    Draft *draft = translator->draft;
    Space actual = space;
    Address address = read_address(translator, operand, &actual);
    uint64_t offset = address.offset + (space == SPACE_GENERIC ? space_tag(actual) : 0);
    Class class = value_class(draft, address.base);
    if (value_info(draft, address.base)->is_constant)
        return draft_constant(draft, class, value_info(draft, address.base)->constant + offset);
    return offset ? add_integer(translator, class == CLASS_64 ? INTEGER_ADD_64 : INTEGER_ADD_32, class, address.base,
                                draft_constant(draft, class, offset))
                  : address.base;
}

static Node access_node(Translator *translator, IrKind kind, const Operand *operand, uint32_t dest_count,
                        uint32_t value_count) {
    Draft *draft = translator->draft;
    Node node = node_new(draft, kind, dest_count, ACCESS_VALUES + value_count);
    node.meaning.mods = translator->mods;
    node.meaning.name = translator->op->mnemonic->text;
    node.space = translator->mods.space;
    Address address = read_address(translator, operand, &node.space);
    bool fits = value_class(draft, address.base) == CLASS_32 || address.offset == type_extend(TYPE_S32, address.offset);
    node.sources[ACCESS_BASE] = fits ? address.base
                                     : add_integer(translator, INTEGER_ADD_64, CLASS_64, address.base,
                                                   draft_constant(draft, CLASS_64, address.offset));
    node.immediate = fits ? (int32_t)address.offset : 0;
    if (kind != IR_ATOMIC)
        node.meaning.mods.types[0] = element_type(translator->mods);
    if (type_size(translator->mods.types[0]) * (translator->mods.vector ? translator->mods.vector : 1) > 16)
        translator->lacking = "ptxvm does not support accesses of over 16 bytes, which an H100 lacks";
    return node;
}

static void read_values(Translator *translator, const Operand *operand, Value *values) {
    uint32_t count = element_count(translator->mods);
    Parts parts = parts_of(operand, count);
    for (uint32_t i = 0; i < count && i < MAX_PARTS; i++)
        values[i] = read_as(translator, parts.items[i], element_type(translator->mods));
}

/* A register that is named twice gets the later element. */
static void find_dests(Translator *translator, const Operand *operand, Node *node) {
    Parts parts = parts_of(operand, node->dest_count);
    for (uint32_t i = 0; i < node->dest_count && i < MAX_PARTS; i++) {
        node->dests[i] = destination(translator, parts.items[i], element_type(translator->mods), false);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (node->dests[earlier] == node->dests[i])
                node->dests[earlier] = draft_temporary(translator->draft, type_class(element_type(translator->mods)));
    }
}

void translate_load(Translator *translator) {
    const Operand *d = &translator->op->operands[0], *address = &translator->op->operands[1];
    Value parameter = variable_value(translator->draft, address);
    if (parameter) {
        add_node(translator,
                 node_move(translator->draft, destination(translator, d, translator->mods.types[0], true), parameter));
        return;
    }
    Node node = access_node(translator, IR_LOAD, address, element_count(translator->mods), 0);
    node.is_constant_read =
        address->kind == OPERAND_VARIABLE && !address->is_indexed && reads_constant(translator, address);
    find_dests(translator, d, &node);
    add_node(translator, node);
}

void translate_store(Translator *translator) {
    const Operand *address = &translator->op->operands[0], *value = &translator->op->operands[1];
    Value parameter = variable_value(translator->draft, address);
    if (parameter) {
        add_node(translator,
                 node_move(translator->draft, parameter, read_as(translator, value, translator->mods.types[0])));
        return;
    }
    Node node = access_node(translator, IR_STORE, address, 0, element_count(translator->mods));
    read_values(translator, value, node.sources + ACCESS_VALUES);
    add_node(translator, node);
}

LaneCode float_combination(Draft *draft, Combine combine, Type type) {
    const char *opcode = combine == COMBINE_ADD ? "add" : combine == COMBINE_MIN ? "min" : "max";
    return node_spelled(draft, arena_format(draft->scratch, "%s.%s", opcode, type_name(type)), 2).meaning.lane;
}

void translate_atomic(Translator *translator) {
    Mods mods = translator->mods;
    bool has_dest = translator->op->mnemonic->form->action == ACTION_ATOM;
    const Operand *d = translator->op->operands, *operands = d + has_dest;
    uint32_t count = element_count(mods);
    Node node = access_node(translator, IR_ATOMIC, &operands[0], has_dest && d->kind != OPERAND_SINK ? count : 0,
                            mods.combine == COMBINE_CAS ? 2 * count : count);
    read_values(translator, &operands[1], node.sources + ACCESS_VALUES);
    if (mods.combine == COMBINE_CAS)
        read_values(translator, &operands[2], node.sources + ACCESS_VALUES + count);
    if (node.dest_count)
        find_dests(translator, d, &node);
    if (type_is_float(mods.types[0]))
        node.meaning.lane = float_combination(translator->draft, mods.combine, mods.types[0]);
    add_node(translator, node);
}

void translate_cvta(Translator *translator) {
    Draft *draft = translator->draft;
    const Operand *operands = translator->op->operands;
    Space space = translator->mods.space;
    uint64_t tag = has(translator->mods, FLAG_TO) ? -space_tag(space) : space_tag(space);
    Value from = read_as(translator, &operands[1], TYPE_U64),
          to = destination(translator, &operands[0], TYPE_U64, true);
    if (value_info(draft, from)->is_constant)
        add_node(translator,
                 node_move(draft, to, draft_constant(draft, CLASS_64, value_info(draft, from)->constant + tag)));
    else if (tag)
        add_node(translator,
                 node_integer(draft, INTEGER_ADD_64, to, from, draft_constant(draft, CLASS_64, tag), NO_VALUE));
    else
        add_node(translator, node_move(draft, to, from));
}

void translate_isspacep(Translator *translator) {
    Draft *draft = translator->draft;
    const Operand *operands = translator->op->operands;
    Space space = translator->mods.space;
    if (space == SPACE_SHARED && draft->kernel->has_ranked_addresses) {
        translate_is_own_shared(translator);
        return;
    }
    /* On an H100, a kernel's parameters lie within the global window. */
    uint32_t spaces =
        space == SPACE_GLOBAL ? 1U << SPACE_GLOBAL | 1U << SPACE_PARAM : 1U << generic_space(space_tag(space));
    Value address = read_as(translator, &operands[1], TYPE_U64);
    add_node(translator,
             node_integer(draft, INTEGER_IS_IN_SPACE, destination(translator, &operands[0], TYPE_PRED, true), address,
                          draft_constant(draft, CLASS_32, spaces), NO_VALUE));
}

/* `alloca`, `stacksave` and `stackrestore`. Each thread's stack pointer is a register like any other. */
void translate_stack(Translator *translator) {
    Draft *draft = translator->draft;
    const Operand *operands = translator->op->operands;
    Action action = translator->op->mnemonic->form->action;
    if (action == ACTION_STACKRESTORE) {
        add_node(translator, node_move(draft, translator->stack, read_as(translator, &operands[0], TYPE_U64)));
    } else if (action == ACTION_STACKSAVE) {
        add_node(translator,
                 node_move(draft, destination(translator, &operands[0], TYPE_U64, true), translator->stack));
    } else {
        Node node = node_new(draft, IR_ALLOCA, 2, 2);
        node.immediate = operands[2].kind == OPERAND_ABSENT || operands[2].value < 8 ? 8 : (int32_t)operands[2].value;
        node.sources[0] = translator->stack;
        node.sources[1] = read_as(translator, &operands[1], TYPE_U64);
        node.dests[0] = destination(translator, &operands[0], TYPE_U64, false);
        node.dests[1] = draft_temporary(draft, CLASS_64);
        add_node(translator, node);
        add_node(translator, node_move(draft, translator->stack, node.dests[1]));
    }
}
