#include "vm/lower/translate.h"

#include <string.h>

void add_node(Translator *translator, Node node) {
    node.guard = translator->guard;
    node.guard_negated = node.guard && translator->op->guard_negated;
    node.op = translator->op;
    VEC_PUSH(translator->draft->scratch, translator->draft->nodes, node);
}

Value add_helper(Translator *translator, Node node) {
    node.op = translator->op;
    VEC_PUSH(translator->draft->scratch, translator->draft->nodes, node);
    return node.dests[0];
}

Value add_integer(Translator *translator, IntegerOp op, Class class, Value a, Value b) {
    Draft *draft = translator->draft;
    return add_helper(translator, node_integer(draft, op, draft_temporary(draft, class), a, b, NO_VALUE));
}

static uint64_t shared_address(const Kernel *kernel, uint32_t index) {
    uint32_t low = 0, high = kernel->shared.count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (kernel->shared.items[middle].variable < index)
            low = middle + 1;
        else
            high = middle;
    }
    return kernel->shared.items[low].address;
}

Address variable_address(Translator *translator, uint32_t index) {
    Draft *draft = translator->draft;
    const Variable *variable = &draft->module->variables.items[index];
    if (variable->space == SPACE_SHARED && draft->kernel->has_ranked_addresses)
        return (Address){own_rank_offset(translator), shared_address(draft->kernel, index)};
    if (variable->space == SPACE_SHARED)
        return (Address){draft_constant(draft, CLASS_64, SHARED_BASE),
                         shared_address(draft->kernel, index) - SHARED_BASE};
    if (variable->space == SPACE_LOCAL || variable->space == SPACE_PARAM) {
        if (variable->function == NO_INDEX) {
            translator->lacking = "ptxvm does not support .local or .param variables at module scope";
            return (Address){draft_constant(draft, CLASS_64, 0)};
        }
        uint32_t offset = draft->variables[index - draft->function->first_variable].offset;
        return (Address){
            offset < PARAM_BASE - LOCAL_BASE ? draft->frame_base : draft_constant(draft, CLASS_64, LOCAL_BASE), offset};
    }
    uint64_t address = draft->kernel->program->addresses[index];
    if (!address)
        translator->lacking = arena_format(draft->arena, "`%s` is declared, but nothing defines it", variable->name);
    return (Address){draft_constant(draft, CLASS_64, address)};
}

static Value read_index(Translator *translator, uint32_t reg) {
    Type type = translator->draft->function->registers.items[reg].type;
    if (type_bits(type) == 64)
        return reg + 1;
    return add_integer(translator, type_bits(type) == 16 ? INTEGER_WIDEN_S16 : INTEGER_WIDEN_S32, CLASS_64, reg + 1,
                       NO_VALUE);
}

Address element_address(Translator *translator, const Operand *operand) {
    Draft *draft = translator->draft;
    Address address = variable_address(translator, operand->index);
    if (!operand->is_indexed)
        return (Address){address.base, address.offset + operand->value};
    uint64_t size = variable_element_size(&draft->module->variables.items[operand->index]);
    Value distance = add_integer(translator, INTEGER_MUL_64, CLASS_64, read_index(translator, operand->element.reg),
                                 draft_constant(draft, CLASS_64, size));
    if (value_class(draft, address.base) == CLASS_32)
        address.base = add_integer(translator, INTEGER_WIDEN_U32, CLASS_64, address.base, NO_VALUE);
    return (Address){add_integer(translator, INTEGER_ADD_64, CLASS_64, address.base, distance),
                     address.offset + (uint64_t)operand->element.offset * size};
}

Value variable_value(const Draft *draft, const Operand *operand) {
    const Function *function = draft->function;
    bool is_own = operand->kind == OPERAND_VARIABLE && operand->index >= function->first_variable &&
                  operand->index < function->end_variable;
    return is_own ? draft->variables[operand->index - function->first_variable].value : NO_VALUE;
}

static Value read_address_of(Translator *translator, const Operand *operand) {
    Draft *draft = translator->draft;
    Address address = element_address(translator, operand);
    const ValueInfo *base = value_info(draft, address.base);
    uint64_t offset = address.offset;
    if (base->is_constant && address.base != draft->frame_base)
        return draft_constant(draft, CLASS_64, base->constant + offset);
    return add_integer(translator, INTEGER_ADD_64, CLASS_64, address.base, draft_constant(draft, CLASS_64, offset));
}

static Value read_special(Translator *translator, const Operand *operand) {
    static const struct {
        char name[32];
        Type type;
        uint8_t elements;
    } INFO[SPECIAL_COUNT] = {
#define X(constant, spelling, type, elements, ...) {spelling, TYPE_##type, elements},
        SPECIALS(X)
#undef X
    };
    Draft *draft = translator->draft;
    if (operand->index >= SPECIAL_PERCTAMEMORYOFFSET)
        translator->lacking = "ptxvm does not support the memory that .minperctamemory gives a block";
    Node node = node_new(draft, IR_SPECIAL, 1, 0);
    node.meaning.special.which = (Special)operand->index;
    node.meaning.special.element = (uint8_t)operand->value;
    node.meaning.name = INFO[operand->index].elements == 4
                            ? arena_format(draft->arena, "%s.%c", INFO[operand->index].name, "xyzw"[operand->value])
                            : INFO[operand->index].name;
    bool is_predicate = INFO[operand->index].type == TYPE_PRED;
    node.dests[0] = draft_temporary(draft, is_predicate ? CLASS_32 : type_class(INFO[operand->index].type));
    Value value = add_helper(translator, node);
    if (!is_predicate)
        return value;
    return add_helper(translator, node_binary(draft, "setp.ne.u32", draft_temporary(draft, CLASS_PRED), value,
                                              draft_constant(draft, CLASS_32, 0)));
}

static Value read_register(Translator *translator, const Operand *operand) {
    Draft *draft = translator->draft;
    Value reg = operand->index + 1;
    if (!operand->value || operand->is_address || operand->selector_kind)
        return reg;
    Class class = value_class(draft, reg);
    return add_integer(translator, class == CLASS_64 ? INTEGER_ADD_64 : INTEGER_ADD_32, class, reg,
                       draft_constant(draft, class, operand->value));
}

static Value read_in_own_class(Translator *translator, const Operand *operand, Class wanted) {
    Draft *draft = translator->draft;
    switch (operand->kind) {
    case OPERAND_REGISTER: return read_register(translator, operand);
    case OPERAND_IMMEDIATE: return draft_constant(draft, wanted, operand->value);
    case OPERAND_SPECIAL: return read_special(translator, operand);
    case OPERAND_VARIABLE: return read_address_of(translator, operand);
    case OPERAND_FUNCTION:
        return draft_constant(draft, CLASS_64, function_address(draft->kernel->program, operand->index));
    case OPERAND_SINK: return draft_constant(draft, wanted, UNWRITTEN_BITS);
    default: return NO_VALUE;
    }
}

Value read_as(Translator *translator, const Operand *operand, Type type) {
    Draft *draft = translator->draft;
    Class wanted = type_class(type);
    Value value = read_in_own_class(translator, operand, wanted);
    if (value && wanted == CLASS_PRED && operand->negated) {
        Node negation = node_move(draft, draft_temporary(draft, CLASS_PRED), value);
        negation.immediate ^= TRUTH_ALWAYS;
        return add_helper(translator, negation);
    }
    if (!value || value_class(draft, value) == wanted)
        return value;
    if (value_info(draft, value)->is_constant)
        return draft_constant(draft, wanted, value_info(draft, value)->constant);
    return add_integer(translator, wanted == CLASS_64 ? INTEGER_WIDEN_U32 : INTEGER_NARROW, wanted, value, NO_VALUE);
}

Value read_operand(Translator *translator, const Operand *operand) {
    return read_as(translator, operand, operand->type);
}

const Operand *operand_named(const Op *op, const char *name) {
    for (unsigned i = 0; i < op->operand_count; i++)
        if (strcmp(form_operand_name(&form_operands(op->mnemonic->form)[i]), name) == 0)
            return op->operands[i].kind == OPERAND_ABSENT ? NULL : &op->operands[i];
    return NULL;
}

static bool names_register(const Operand *operand, uint32_t index) {
    for (uint32_t i = 0; operand->kind == OPERAND_VECTOR && i < operand->count; i++)
        if (names_register(&operand->items[i], index))
            return true;
    return operand->is_indexed ? operand->element.reg == index
                               : operand->kind == OPERAND_REGISTER && operand->index == index;
}

bool op_names_register(const Op *op, uint32_t index, bool as_written) {
    const Form *form = op->mnemonic->form;
    for (unsigned i = 0; i < op->operand_count; i++) {
        bool is_written = form->action == ACTION_CALL ? i == 0 : (form_operands(form)[i].flags & TAKES_WRITTEN) != 0;
        if (is_written == as_written && names_register(&op->operands[i], index))
            return true;
    }
    return false;
}

Value destination(Translator *translator, const Operand *operand, Type type, bool may_be_read) {
    Draft *draft = translator->draft;
    if (operand->kind != OPERAND_REGISTER)
        return draft_temporary(draft, type_class(type));
    Value reg = operand->index + 1;
    if (value_class(draft, reg) == type_class(type) &&
        (may_be_read || !op_names_register(translator->op, operand->index, false)))
        return reg;
    Value temporary = draft_temporary(draft, type_class(type));
    VEC_PUSH(draft->scratch, translator->commits, (Commit){reg, temporary, type});
    return temporary;
}

static IntegerOp widening_of(Type type) {
    bool is_signed = type_is_signed(type);
    switch (type_bits(type)) {
    case 8: return is_signed ? INTEGER_WIDEN_S8 : INTEGER_WIDEN_U8;
    case 16: return is_signed ? INTEGER_WIDEN_S16 : INTEGER_WIDEN_U16;
    default: return is_signed ? INTEGER_WIDEN_S32 : INTEGER_WIDEN_U32;
    }
}

void commit_destinations(Translator *translator) {
    Draft *draft = translator->draft;
    VEC_EACH (commit, translator->commits) {
        Class class = value_class(draft, commit->to);
        IntegerOp resize = class == CLASS_64 ? widening_of(commit->type) : INTEGER_NARROW;
        add_node(translator, class == value_class(draft, commit->from)
                                 ? node_move(draft, commit->to, commit->from)
                                 : node_integer(draft, resize, commit->to, commit->from, NO_VALUE, NO_VALUE));
    }
    translator->commits.count = 0;
}

static void add_parts(Parts *parts, const Operand *operand) {
    if (operand->kind == OPERAND_VECTOR)
        for (uint32_t i = 0; i < operand->count; i++)
            add_parts(parts, &operand->items[i]);
    else if (parts->count < MAX_PARTS)
        parts->items[parts->count++] = operand;
}

Parts parts_of(const Operand *operand, uint32_t count) {
    Parts parts = {0};
    do
        add_parts(&parts, operand);
    while (parts.count < count && parts.count < MAX_PARTS);
    return parts;
}
