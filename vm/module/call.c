/* call.c: checks a call against the prototype of what it calls. */
#include "vm/module/declaration.h"
#include "vm/module/operand.h"

/* The parts of `call (results), callee, (arguments), prototype`; NULL where left out. */
typedef struct Call {
    const Node *results, *callee, *arguments, *prototype;
} Call;

static bool split_call(Checker *checker, const Node *node, const Node *end, Call *call) {
    if (node->kind == NODE_LIST && node_after(node) < end) {
        call->results = node;
        node = node_after(node);
    }
    if (node->kind != NODE_NAME || node->sign) {
        operand_reject(checker, node, "a function or a register", NULL);
        return false;
    }
    call->callee = node++;
    /* The grammar takes `(1)` for a constant. */
    if (node < end && (node->kind == NODE_LIST ||
                       (node_is_constant(node) && checker->module->source.text[node->span.offset] == '('))) {
        call->arguments = node;
        node = node_after(node);
    }
    if (node < end && node->kind == NODE_NAME && !node->is_joined)
        call->prototype = node++;
    if (node < end)
        operand_reject(checker, node, "its results and arguments in parentheses", NULL);
    return node == end;
}

/* An array of functions stands for the prototype of its first. */
static const Prototype *prototype_of_table(const Checker *checker, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_VARIABLE)
        return NULL;
    VEC_EACH (relocation, checker->module->variables.items[symbol->index].relocations) {
        if (relocation->is_function)
            return checker->function_info.items[relocation->target].prototype;
    }
    return NULL;
}

static const Prototype *read_indirect_callee(Checker *checker, const Call *call, const Symbol *pointer,
                                             Operand *callee) {
    if (!call->prototype) {
        ERROR(checker, call->callee->span, "a call through the register %s needs a .callprototype or .calltargets",
              call->callee->name->text);
        return NULL;
    }
    *callee =
        operand_read_scalar(checker, call->callee, (Want){type_bits(pointer->type) == 32 ? TYPE_U32 : TYPE_U64, 0});
    const Symbol *symbol = scope_resolve(checker, call->prototype, "prototype");
    if (!symbol || symbol->kind == SYMBOL_PROTOTYPE)
        return symbol ? symbol->prototype : NULL;
    const Prototype *prototype = prototype_of_table(checker, symbol);
    if (!prototype)
        operand_reject(checker, call->prototype, "a .callprototype, a .calltargets or an array of functions",
                       symbol_describe(checker, symbol));
    return prototype;
}

static const Prototype *read_callee(Checker *checker, const Call *call, Operand *callee) {
    const Symbol *symbol = scope_resolve(checker, call->callee, "function");
    if (!symbol)
        return NULL;
    if (symbol->kind == SYMBOL_REGISTER)
        return read_indirect_callee(checker, call, symbol, callee);
    if (symbol->kind != SYMBOL_FUNCTION || checker->module->functions.items[symbol->index].is_kernel) {
        operand_reject(checker, call->callee, "a .func", symbol_describe(checker, symbol));
        return NULL;
    }
    if (call->prototype) {
        ERROR(checker, call->prototype->span, "unexpected %s in a direct call of %s; arguments go in parentheses",
              call->prototype->name->text, call->callee->name->text);
        return NULL;
    }
    uint32_t index = function_use(checker, symbol, call->callee->span);
    *callee = (Operand){.kind = OPERAND_FUNCTION, .type = TYPE_U64, .index = index};
    return checker->function_info.items[index].prototype;
}

static Operand reject_actual(Checker *checker, const Call *call, const Node *node, const Declared *formal,
                             const char *found) {
    ERROR(checker, node->span, "%.*s is %s, but %s has %s in its place", NODE_TEXT(checker, node), found,
          call->callee->name->text, declared_describe(checker, formal));
    NOTE(checker, formal->span, "%.*s is declared here", NODE_TEXT(checker, formal));
    return FAULTY;
}

static Operand read_variable(Checker *checker, const Call *call, const Node *node, const Symbol *symbol,
                             const Declared *formal) {
    const Variable *variable = &checker->module->variables.items[symbol->index];
    if (variable->space != SPACE_PARAM || symbol->passing != PASSING_NONE)
        return operand_reject(checker, node, "a register, or a .param declared for the call,",
                              symbol->passing ? "one of the caller's own parameters"
                                              : symbol_describe(checker, symbol));
    bool is_alike = variable->is_array == (formal->dimension_count > 0) &&
                    (variable->is_array || register_suits(variable->type, formal->type, false)) &&
                    (variable->size == formal->size || formal->size == 0) &&
                    (!variable->is_array || variable->align == formal->align || formal->size == 0);
    if (is_alike)
        return (Operand){.kind = OPERAND_VARIABLE, .type = formal->type, .index = symbol->index};
    Declared actual = {.space = SPACE_PARAM,
                       .type = variable->type,
                       .align = variable->align,
                       .dimension_count = variable->is_array,
                       .size = variable->size};
    return reject_actual(checker, call, node, formal, declared_describe(checker, &actual));
}

static Operand read_actual(Checker *checker, const Call *call, const Node *node, const Declared *formal,
                           uint32_t flags) {
    const Symbol *symbol = node->kind == NODE_NAME ? scope_find(checker, binding_of(checker, node->name)) : NULL;
    if (symbol && symbol->kind == SYMBOL_VARIABLE && !node->sign)
        return read_variable(checker, call, node, symbol, formal);
    if (symbol && symbol->kind == SYMBOL_REGISTER &&
        (formal->dimension_count > 0 || !register_suits(symbol->type, formal->type, false)))
        return reject_actual(checker, call, node, formal, symbol_describe(checker, symbol));
    if (formal->dimension_count > 0 && node->kind != NODE_NAME && node->kind != NODE_SINK)
        return reject_actual(checker, call, node, formal, "no .param array");
    if (node->kind == NODE_OFFSET || node->kind == NODE_ELEMENT)
        return operand_reject(checker, node, "a register, a .param or a constant", NULL);
    Want want = {formal->type, flags};
    if (node->kind == NODE_DOUBLE && want.type == TYPE_B32)
        want.type = TYPE_F32;
    return formal->vector ? vector_read(checker, node, want, formal->vector) : operand_read_scalar(checker, node, want);
}

static Operand read_actuals(Checker *checker, const Call *call, const Node *list, DeclaredList formals,
                            uint32_t flags) {
    uint32_t count = !list ? 0 : list->kind == NODE_LIST ? node_child_count(list) : 1;
    bool omits_open_array = count + 1 == formals.count && formals.items[count].size == 0 && !flags;
    if (count != formals.count && !omits_open_array) {
        ERROR(checker, (list ? list : call->callee)->span, "%s has %u %s%s, but this call has %u",
              call->callee->name->text, formals.count, flags ? "result" : "parameter", plural(formals.count), count);
        return FAULTY;
    }
    Operand *items = ARENA_NEW(checker->arena, Operand, count);
    const Node *node = list && list->kind == NODE_LIST ? list + 1 : list;
    for (uint32_t i = 0; i < count; i++, node = node_after(node)) {
        if (!formals.items[i].is_faulty)
            items[i] = read_actual(checker, call, node, &formals.items[i], flags);
    }
    return operand_vector(TYPE_NONE, items, count);
}

void call_read(Checker *checker, const Node *first, const Node *end, Operand operands[3]) {
    Call call = {0};
    const Prototype *prototype =
        split_call(checker, first, end, &call) ? read_callee(checker, &call, &operands[1]) : NULL;
    if (!prototype)
        return;
    operands[0] = read_actuals(checker, &call, call.results, prototype->results, TAKES_WRITTEN | TAKES_SINK);
    operands[2] = read_actuals(checker, &call, call.arguments, prototype->parameters, 0);
}
