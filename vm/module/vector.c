/* vector.c: operands that have several elements. */
#include "vm/module/operand.h"
#include "vm/module/special.h"

/* The register that a node names, in whole or in part; or NULL. */
static Symbol *register_named(Checker *checker, const Node *node) {
    if (node->kind != NODE_NAME || node->sign)
        return NULL;
    Symbol *symbol = scope_find(checker, binding_of(checker, node->name)->base);
    return symbol && symbol->kind == SYMBOL_REGISTER ? symbol : NULL;
}

static Symbol *vector_register_named(Checker *checker, const Node *node) {
    Symbol *symbol = register_named(checker, node);
    return symbol && symbol->vector && symbol->binding == node->name->binding ? symbol : NULL;
}

/* The registers in a list must be of one size. Where their types differ, the list counts as plain bits; so do integer
 * registers that stand for floats. */
static bool check_alike(Checker *checker, const Node *braces, Type want, bool *is_mixed) {
    const Symbol *first = NULL;
    EACH_CHILD (element, braces) {
        const Symbol *symbol = register_named(checker, element);
        first = first ? first : symbol;
        if (symbol && type_bits(symbol->type) != type_bits(first->type)) {
            ERROR(checker, element->span, "the elements of a vector must be of one size, but %s is .%s and %s is .%s",
                  first->binding->name->text, type_name(first->type), element->name->text, type_name(symbol->type));
            return false;
        }
        *is_mixed |=
            symbol && (symbol->type != first->type || (type_is_float(want) && type_is_plain_integer(symbol->type)));
    }
    return true;
}

static Operand read_element(Checker *checker, const Node *node, Want want, bool is_mixed) {
    Type type = want.type;
    if (is_mixed && node->kind == NODE_NAME)
        want.type = type_of_bits(type_bits(type));
    else if (node->kind == NODE_DOUBLE && type == TYPE_B32)
        want.type = TYPE_F32;
    Operand operand = operand_read_scalar(checker, node, want);
    operand.type = type;
    return operand;
}

static Operand read_braces(Checker *checker, const Node *braces, Want want, uint32_t count) {
    bool is_mixed = false, is_all_sinks = true;
    if (!check_alike(checker, braces, want.type, &is_mixed))
        return FAULTY;
    want.flags = (want.flags | TAKES_SINK) & ~(uint32_t)TAKES_SYMBOL;
    Operand *items = ARENA_NEW(checker->arena, Operand, count), *item = items;
    EACH_CHILD (element, braces) {
        *item = read_element(checker, element, want, is_mixed);
        if (item->kind == OPERAND_ABSENT)
            return FAULTY;
        is_all_sinks &= item++->kind == OPERAND_SINK;
    }
    if (is_all_sinks)
        return operand_reject(checker, braces, "at least one register", NULL);
    return operand_vector(want.type, items, count);
}

static Operand read_special_vector(Checker *checker, const Node *node, Want want, SpecialName name) {
    if (!header_allows(checker, name.least, node->span, node->name->text))
        return FAULTY;
    Operand *items = ARENA_NEW(checker->arena, Operand, 4);
    for (unsigned i = 0; i < 4; i++)
        items[i] = (Operand){.kind = OPERAND_SPECIAL, .type = want.type, .index = name.special, .value = i};
    return operand_vector(want.type, items, 4);
}

Operand vector_read(Checker *checker, const Node *node, Want want, uint32_t count) {
    if (node->kind == NODE_BRACES && node_child_count(node) == count)
        return read_braces(checker, node, want, count);
    if (node->kind == NODE_SINK && want.flags & TAKES_SINK)
        return operand_read_scalar(checker, node, want);
    Symbol *whole = vector_register_named(checker, node);
    if (whole && whole->vector == count && register_suits(whole->type, want.type, want.flags & TAKES_WIDER))
        return operand_of_register(checker, whole, node->span, want.type);
    const char *found = whole ? symbol_describe(checker, whole) : NULL;
    if (node->kind == NODE_NAME && !scope_find(checker, binding_of(checker, node->name)->base)) {
        SpecialName name = special_find(node->name->text);
        if (name.is_vector && count == 4 && want.flags & TAKES_SPECIAL && register_suits(name.type, want.type, true))
            return read_special_vector(checker, node, want, name);
        if (name.special == SPECIAL_COUNT) {
            scope_report_unknown(checker, node, "register");
            return FAULTY;
        }
    }
    const char *expected = arena_format(checker->scratch, "a vector of %u .%s elements", count, type_name(want.type));
    return operand_reject(checker, node, expected, found);
}

Operand vector_read_packed(Checker *checker, const Node *node, Want want) {
    const Symbol *whole = vector_register_named(checker, node);
    if (!whole && node->kind != NODE_BRACES)
        return operand_read_scalar(checker, node, want);
    uint32_t count = whole ? whole->vector : node_child_count(node);
    if (count == 1)
        return operand_read_scalar(checker, node + 1, want);
    Type element = count == 2 || count == 4 ? type_of_bits(type_bits(want.type) / count) : TYPE_NONE;
    if (element == TYPE_NONE)
        return operand_reject(checker, node, want.type == TYPE_B16 ? "2 elements" : "2 or 4 elements", NULL);
    Operand operand = vector_read(checker, node, (Want){element, want.flags}, count);
    operand.type = want.type;
    return operand;
}

static Operand read_any_name(Checker *checker, const Node *node, uint32_t flags) {
    Symbol *whole = vector_register_named(checker, node);
    if (whole)
        return operand_of_register(checker, whole, node->span, whole->type);
    const Symbol *symbol = scope_find(checker, binding_of(checker, node->name)->base);
    Type type = symbol && symbol->kind == SYMBOL_REGISTER ? symbol->type : TYPE_B64;
    return operand_read_scalar(checker, node, (Want){type, flags | TAKES_MINUS | (flags ? 0 : TAKES_SYMBOL)});
}

Operand vector_read_any(Checker *checker, const Node *node, uint32_t flags) {
    static const Type literal_types[] = {
        [NODE_SIGNED] = TYPE_S64, [NODE_UNSIGNED] = TYPE_U64, [NODE_DOUBLE] = TYPE_F64, [NODE_SINGLE] = TYPE_F32};
    flags &= TAKES_WRITTEN;
    if (node_is_constant(node))
        return operand_read_scalar(checker, node, (Want){literal_types[node->kind], flags});
    if (node->kind == NODE_SINK)
        return operand_read_scalar(checker, node, (Want){TYPE_B32, flags | TAKES_SINK});
    if (node->name)
        return read_any_name(checker, node, flags);
    uint32_t count = node_child_count(node);
    if (node->kind == NODE_ADDRESS && count == 1)
        return address_read(checker, node, checker->op->mnemonic->mods.space);
    Operand *items = ARENA_NEW(checker->arena, Operand, count), *item = items;
    EACH_CHILD (element, node) {
        *item = vector_read_any(checker, element, flags);
        if (item++->kind == OPERAND_ABSENT)
            return FAULTY;
    }
    return operand_vector(TYPE_NONE, items, count);
}
