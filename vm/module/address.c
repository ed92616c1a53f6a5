/* address.c: addresses, and the state spaces that they must lie in. */
#include "vm/module/operand.h"

/* Forms that are not implemented may name two spaces, or mean one that they do not name, so they go unchecked. */
static bool checks_spaces(const Checker *checker) {
    return checker->op->mnemonic->form->is_implemented;
}

static bool space_reaches(Space named, Space actual) {
    if (named == SPACE_GENERIC)
        return actual != SPACE_CONST && actual != SPACE_PARAM;
    return named == actual || (named == SPACE_SHARED_CLUSTER && actual == SPACE_SHARED);
}

static bool check_space(Checker *checker, const Node *name, const Variable *variable, Space space) {
    const Mnemonic *mnemonic = checker->op->mnemonic;
    if (!checks_spaces(checker))
        return true;
    if (type_kind(variable->type) == KIND_OPAQUE)
        ERROR(checker, name->span, "%s is a .%s, which %s cannot reach", variable->name, type_name(variable->type),
              mnemonic->text);
    else if (!space_reaches(space, variable->space))
        ERROR(checker, name->span, "%s is in .%s, so %s cannot reach it", variable->name, space_name(variable->space),
              mnemonic->text);
    else
        return true;
    return false;
}

static bool check_parameter_access(Checker *checker, const Node *name, const Symbol *symbol) {
    const Form *form = checker->op->mnemonic->form;
    const char *text = name->name->text;
    if (form->action == ACTION_STORE && symbol->passing == PASSING_INPUT)
        ERROR(checker, name->span, "%s is an input parameter, which cannot be written", text);
    else if (form->action == ACTION_LOAD && symbol->passing == PASSING_RESULT)
        ERROR(checker, name->span, "%s is the function's result, which cannot be read", text);
    else if (symbol->passing == PASSING_NONE && checker->op->guard != NO_INDEX)
        ERROR(checker, name->span, "%s belongs to a call, so an access to it cannot have a guard", text);
    else
        return true;
    return false;
}

static Operand read_register_base(Checker *checker, const Node *node, const Symbol *symbol, Space space) {
    unsigned bits = type_bits(symbol->type);
    bool needs_64_bits = checks_spaces(checker) && (space == SPACE_GLOBAL || space == SPACE_GENERIC);
    Type type = bits == 64 || needs_64_bits ? TYPE_U64 : bits == 16 ? TYPE_U16 : TYPE_U32;
    Node name = {.kind = NODE_NAME, .span = {node->span.offset, node->name->length}, .name = node->name};
    Operand operand = operand_read_scalar(checker, &name, (Want){type, 0});
    operand.value = node->value;
    return operand;
}

static bool read_register_index(Checker *checker, const Node *index, Operand *operand) {
    const Symbol *symbol = index->name && !index->sign ? scope_resolve(checker, index, "register") : NULL;
    if (!symbol || symbol->kind != SYMBOL_REGISTER || (int64_t)index->value != (int32_t)index->value) {
        if (symbol || !index->name || index->sign)
            operand_reject(checker, index, "an integer index", NULL);
        return false;
    }
    Operand reg = read_register_base(checker, index, symbol, SPACE_LOCAL);
    operand->is_indexed = true;
    operand->element.reg = reg.index;
    operand->element.offset = (int32_t)index->value;
    return reg.kind == OPERAND_REGISTER;
}

/* Gives an operand what an offset or an element adds to its variable. */
static bool read_offset(Checker *checker, const Node *node, Operand *operand) {
    const Variable *variable = &checker->module->variables.items[operand->index];
    operand->value = node->value;
    if (node->kind != NODE_ELEMENT)
        return true;
    const Node *index = node + 1;
    if (!variable->is_array) {
        ERROR(checker, node->span, "%s is not an array", node->name->text);
        return false;
    }
    if (!node_is_integer(index))
        return read_register_index(checker, index, operand);
    operand->value = index->value * variable_element_size(variable);
    return true;
}

static Operand read_variable_base(Checker *checker, const Node *node, const Symbol *symbol, Space space) {
    const Variable *variable = &checker->module->variables.items[symbol->index];
    Operand operand = {.kind = OPERAND_VARIABLE, .type = TYPE_U64, .index = symbol->index};
    bool is_sound = check_space(checker, node, variable, space) &&
                    (variable->space != SPACE_PARAM || check_parameter_access(checker, node, symbol)) &&
                    read_offset(checker, node, &operand);
    return is_sound ? operand : FAULTY;
}

static Operand read_base(Checker *checker, const Node *node, Space space) {
    if (node_is_constant(node)) {
        if (!node_is_integer(node) || space != SPACE_LOCAL)
            return operand_reject(checker, node, "a register or a variable as the address", NULL);
        return (Operand){.kind = OPERAND_IMMEDIATE, .type = TYPE_U64, .value = node->value};
    }
    const Binding *binding = binding_of(checker, node->name);
    const Symbol *symbol = scope_find(checker, binding->base);
    if (!symbol) {
        scope_report_unknown(checker, node, node->name->text[0] == '%' ? "register" : "name");
        return FAULTY;
    }
    if (symbol->kind == SYMBOL_REGISTER && node->kind != NODE_ELEMENT)
        return read_register_base(checker, node, symbol, space);
    if (symbol->kind == SYMBOL_VARIABLE && binding->base == binding)
        return read_variable_base(checker, node, symbol, space);
    if (node->kind == NODE_ELEMENT)
        return operand_reject(checker, node, "an address such as [base+4]", NULL);
    return operand_reject(checker, node, "a register or a variable as the address", symbol_describe(checker, symbol));
}

Operand address_read_base(Checker *checker, const Node *node, Space space) {
    Operand operand = read_base(checker, node, space);
    operand.is_address = true;
    return operand;
}

Operand address_read(Checker *checker, const Node *node, Space space) {
    bool is_bracketed = node->kind == NODE_ADDRESS && node->descendants == 1;
    if (!is_bracketed && node->kind != NODE_ELEMENT)
        return operand_reject(checker, node, "an address in brackets, such as [base+4],", NULL);
    return address_read_base(checker, is_bracketed ? node + 1 : node, space);
}

Operand address_take(Checker *checker, const Node *node, const Symbol *symbol, Type type) {
    bool is_cvta = checker->op->mnemonic->form->action == ACTION_CVTA;
    if (symbol->kind == SYMBOL_FUNCTION) {
        if (is_cvta || node->kind != NODE_NAME || type_bits(type) < 32 || type_bits(type) > 64)
            return operand_reject(checker, node, "a register or a constant", "a function's address");
        return (Operand){.kind = OPERAND_FUNCTION, .type = type, .index = function_use(checker, symbol, node->span)};
    }
    const Variable *variable = &checker->module->variables.items[symbol->index];
    Operand operand = {.kind = OPERAND_VARIABLE, .type = type, .index = symbol->index};
    if (type_bits(type) > 64 || (variable->space == SPACE_GLOBAL && type_bits(type) < 64))
        return operand_reject(checker, node, "a value of its own size", "a 64-bit address");
    if (variable->space == SPACE_PARAM && symbol->passing == PASSING_NONE) {
        ERROR(checker, node->span, "%s belongs to a call, so its address cannot be taken", variable->name);
        return FAULTY;
    }
    if (is_cvta && !check_space(checker, node, variable, checker->op->mnemonic->mods.space))
        return FAULTY;
    return read_offset(checker, node, &operand) ? operand : FAULTY;
}
