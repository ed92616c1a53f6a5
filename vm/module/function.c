/* function.c: the heads of kernels and functions: linkage and parameters. */
#include "vm/module/declaration.h"
#include "vm/module/operand.h"

#include <string.h>

enum { KERNEL_PARAMETER_BYTES = 32764, OLD_KERNEL_PARAMETER_BYTES = 4352, LARGE_PARAMETERS_VERSION = 81 };

static Declared read_parameter(Checker *checker, const Node *declaration, bool is_last) {
    const Node *declarator = NULL;
    Declared qualifiers = declaration_read_qualifiers(checker, declaration, &declarator);
    Declared declared = declaration_read_declarator(checker, qualifiers, declarator);
    const char *objection = NULL;
    if ((!declared.is_register && declared.space != SPACE_PARAM) || declared.linkage != LINKAGE_INTERNAL)
        objection = "must be plain .param or .reg";
    else if (declared.count)
        objection = "cannot have <N>";
    else if (declared.size == 0 && !is_last)
        objection = "needs a size";
    else if (declared.vector && !declared.is_register && declared.dimension_count == 0)
        objection = "cannot be a vector in .param; use an array";
    if (objection && !declared.is_faulty) {
        ERROR(checker, declared.span, "the parameter %.*s %s", NODE_TEXT(checker, declarator), objection);
        declared.is_faulty = true;
    }
    return declared;
}

static DeclaredList read_parameters(Checker *checker, const Node *list) {
    DeclaredList parameters = {ARENA_NEW(checker->scratch, Declared, node_child_count(list)), 0};
    EACH_CHILD (declaration, list) {
        bool is_last = node_after(declaration) == node_after(list);
        parameters.items[parameters.count++] = read_parameter(checker, declaration, is_last);
    }
    return parameters;
}

const Prototype *prototype_read(Checker *checker, const Node *results) {
    Prototype *prototype = ARENA_NEW(checker->scratch, Prototype, 1);
    prototype->results = read_parameters(checker, results);
    prototype->parameters = read_parameters(checker, node_after(node_after(results)));
    for (uint32_t i = 1; i < prototype->results.count; i++) {
        if (!prototype->results.items[i - 1].is_register || !prototype->results.items[i].is_register) {
            ERROR(checker, prototype->results.items[i].span, "a function with several results must have them in .reg");
            break;
        }
    }
    return prototype;
}

static bool lists_agree(DeclaredList a, DeclaredList b) {
    for (uint32_t i = 0; i < a.count && i < b.count; i++) {
        const Declared *x = &a.items[i], *y = &b.items[i];
        bool agree = x->is_register == y->is_register && x->size == y->size && x->vector == y->vector &&
                     (x->dimension_count > 0) == (y->dimension_count > 0) && register_suits(x->type, y->type, false);
        if (!agree && !x->is_faulty && !y->is_faulty)
            return false;
    }
    return a.count == b.count;
}

bool prototypes_agree(const Prototype *a, const Prototype *b) {
    return lists_agree(a->results, b->results) && lists_agree(a->parameters, b->parameters);
}

static void check_kernel_prototype(Checker *checker, const Function *kernel, const Prototype *prototype) {
    if (prototype->results.count > 0)
        ERROR(checker, prototype->results.items[0].span, "the kernel %s cannot return a value", kernel->name);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < prototype->parameters.count; i++) {
        const Declared *parameter = &prototype->parameters.items[i];
        if (parameter->is_faulty)
            continue;
        if (parameter->is_register || parameter->size == 0)
            ERROR(checker, parameter->span, "%.*s is a kernel's parameter, so it %s", NODE_TEXT(checker, parameter),
                  parameter->is_register ? "must be .param, not .reg" : "needs a size");
        bytes = (bytes + parameter->align - 1) / parameter->align * parameter->align + (uint32_t)parameter->size;
    }
    int limit =
        checker->level.version >= LARGE_PARAMETERS_VERSION ? KERNEL_PARAMETER_BYTES : OLD_KERNEL_PARAMETER_BYTES;
    if (bytes > (uint64_t)limit)
        ERROR(checker, kernel->span, "%s has %llu bytes of parameters, and the most in this .version is %d",
              kernel->name, (unsigned long long)bytes, limit);
}

static Parameters declare_parameters(Checker *checker, DeclaredList list, Passing passing) {
    Parameters operands = {ARENA_NEW(checker->arena, Operand, list.count), list.count, list.count};
    for (uint32_t i = 0; i < list.count; i++) {
        Declared declared = list.items[i];
        if (!declared.name) { /* `_` gets a name that no text can spell */
            const char *unique = arena_format(checker->scratch, "_ %d %u", passing, i);
            declared.name = names_intern(&checker->names, unique, strlen(unique));
        }
        if (declared.is_faulty) {
            scope_excuse(checker, declared.name);
            continue;
        }
        Symbol *symbol = variable_declare(checker, &declared);
        symbol->passing = passing;
        operands.items[i] = declared.is_register
                                ? operand_of_register(checker, symbol, declared.span, declared.type)
                                : (Operand){.kind = OPERAND_VARIABLE, .type = declared.type, .index = symbol->index};
    }
    return operands;
}

/* Returns the node after the qualifiers. */
static const Node *read_linkage(Checker *checker, const Node *node, Linkage *linkage) {
    for (; node->kind != NODE_LIST; node++) {
        bool is_first = *linkage == LINKAGE_INTERNAL;
        if (node->kind == NODE_ATTRIBUTE ||
            (node->name && linkage_find(node->name->text, linkage) && is_first && *linkage != LINKAGE_COMMON))
            continue;
        ERROR(checker, node->span, "%.*s cannot stand before a function; one of .visible, .extern and .weak can",
              NODE_TEXT(checker, node));
    }
    return node;
}

static bool repeats(Checker *checker, const Symbol *earlier, Function *head, const Prototype *prototype) {
    if (!earlier || earlier->kind != SYMBOL_FUNCTION)
        return false;
    const Function *first = &checker->module->functions.items[earlier->index];
    const FunctionInfo *info = &checker->function_info.items[earlier->index];
    if (head->linkage == LINKAGE_INTERNAL && first->linkage != LINKAGE_EXTERN)
        head->linkage = first->linkage;
    const char *objection = NULL;
    if (first->has_body || (head->has_body && info->alias_of != NO_INDEX))
        objection = "is already defined";
    else if (first->is_kernel != head->is_kernel || !prototypes_agree(info->prototype, prototype))
        objection = "was first declared with other parameters";
    else if (first->linkage != head->linkage)
        objection = "was first declared with another linkage";
    if (objection) {
        ERROR(checker, head->span, "%s %s", head->name, objection);
        NOTE(checker, first->span, "the first %s is here", head->name);
    }
    return true;
}

/* Returns NULL for a declaration that adds nothing to an earlier one. */
static Function *declare_function(Checker *checker, Name *name, Function *head, const Prototype *prototype) {
    Module *module = checker->module;
    const Symbol *symbol = binding_of(checker, name)->symbol;
    if (!repeats(checker, symbol, head, prototype)) {
        Symbol contents = {.kind = SYMBOL_FUNCTION, .span = head->span, .index = module->functions.count};
        symbol = scope_declare(checker, name, contents);
        VEC_PUSH(checker->arena, module->functions, *head);
        VEC_PUSH(checker->scratch, checker->function_info, (FunctionInfo){.alias_of = NO_INDEX});
    } else if (!head->has_body) {
        return NULL;
    }
    checker->function_info.items[symbol->index].prototype = prototype;
    module->functions.items[symbol->index] = *head;
    return &module->functions.items[symbol->index];
}

#define KEEP_LIST(checker, kept, growing)                                                                        \
    do {                                                                                                         \
        (kept).items = arena_copy((checker)->arena, (growing).items, (growing).count * sizeof *(growing).items); \
        (kept).count = (kept).capacity = (growing).count;                                                        \
        (growing).count = 0;                                                                                     \
    } while (0)

static void read_contents(Checker *checker, Function *function, const Prototype *prototype, const Node *body) {
    checker->function = function;
    function->is_debug = checker->is_debug;
    function->first_variable = checker->module->variables.count;
    scope_open(checker, 0, body ? (uint32_t)body->value : 0);
    function->results = declare_parameters(checker, prototype->results, PASSING_RESULT);
    function->parameters = declare_parameters(checker, prototype->parameters, PASSING_INPUT);
    if (body)
        body_read(checker, body);
    scope_close(checker);
    function->end_variable = checker->module->variables.count;
    KEEP_LIST(checker, function->registers, checker->registers);
    KEEP_LIST(checker, function->labels, checker->labels);
    checker->function = NULL;
}

void function_read(Checker *checker, const Node *node) {
    Function head = {.is_kernel = node->kind == NODE_KERNEL};
    const Node *results = read_linkage(checker, node + 1, &head.linkage), *declarator = node_after(results);
    if (!declarator->name) {
        ERROR(checker, declarator->span, "expected the function's name, found '_'");
        return;
    }
    head.name = arena_string(checker->arena, declarator->name->text, declarator->name->length);
    head.span = declarator->span;
    const Prototype *prototype = prototype_read(checker, results);
    if (head.is_kernel)
        check_kernel_prototype(checker, &head, prototype);
    const Node *body = directives_read(checker, &head, prototype, node_after(node_after(declarator)), node_after(node));
    head.has_body = body < node_after(node);
    if (head.has_body)
        head.closing_brace = (Span){span_end(body->span) - 1, 1};
    if (head.has_body && head.linkage == LINKAGE_EXTERN)
        ERROR(checker, head.span, "%s is .extern, so it cannot have a body", head.name);
    Function *function = declare_function(checker, declarator->name, &head, prototype);
    if (function)
        read_contents(checker, function, prototype, head.has_body ? body : NULL);
}
