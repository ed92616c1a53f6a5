/* linking.c: settles which function each name stands for, once the whole module has been read. */
#include "vm/module/declaration.h"
#include "vm/module/join.h"

uint32_t function_use(Checker *checker, const Symbol *function, Span use) {
    FunctionInfo *info = &checker->function_info.items[function->index];
    if (info->first_use.length == 0)
        info->first_use = use;
    return function->index;
}

static const Symbol *resolve_device_function(Checker *checker, const Node *name) {
    const Symbol *symbol = scope_resolve(checker, name, "function");
    if (symbol && (symbol->kind != SYMBOL_FUNCTION || checker->module->functions.items[symbol->index].is_kernel)) {
        ERROR(checker, name->span, ".alias joins two .func names, but %s is %s", name->name->text,
              symbol_describe(checker, symbol));
        return NULL;
    }
    return symbol;
}

void function_read_alias(Checker *checker, const Node *alias) {
    const Symbol *name = resolve_device_function(checker, alias + 1);
    const Symbol *meaning = resolve_device_function(checker, alias + 2);
    if (!name || !meaning || !header_allows(checker, (Gate){63, 30}, alias->span, ".alias"))
        return;
    FunctionInfo *info = &checker->function_info.items[name->index];
    if (checker->module->functions.items[name->index].has_body || info->alias_of != NO_INDEX)
        ERROR(checker, alias[1].span, "%s is already defined, so it cannot be an alias", alias[1].name->text);
    else if (!prototypes_agree(info->prototype, checker->function_info.items[meaning->index].prototype))
        ERROR(checker, alias[1].span, "%s and %s have different parameters", alias[1].name->text, alias[2].name->text);
    info->alias_of = meaning->index;
    checker->has_aliases = true;
}

static void follow_alias(void *context, bool is_function, uint32_t *index, Span place) {
    (void)place;
    const Checker *checker = context;
    if (is_function && checker->function_info.items[*index].alias_of != NO_INDEX)
        *index = checker->function_info.items[*index].alias_of;
}

/* An alias may be used before its `.alias`, so uses are redirected at the end. */
static void redirect_aliases(Checker *checker) {
    VEC_EACH (variable, checker->module->variables)
        variable_visit_uses(variable, follow_alias, checker);
    VEC_EACH (function, checker->module->functions)
        function_visit_uses(function, follow_alias, checker);
}

void functions_finish(Checker *checker) {
    Function *functions = checker->module->functions.items;
    bool is_sound = checker->module->diags.error_count == 0; /* else a body may have been lost to a mistake */
    for (uint32_t i = checker->first_function; i < checker->module->functions.count && is_sound; i++) {
        const FunctionInfo *info = &checker->function_info.items[i];
        Function *function = &functions[i];
        if (function->has_body)
            continue;
        if (info->alias_of != NO_INDEX && !functions[info->alias_of].has_body)
            ERROR(checker, function->span, "%s is an alias of %s, which has no body in this module", function->name,
                  functions[info->alias_of].name);
        else if (info->alias_of == NO_INDEX && function->linkage == LINKAGE_INTERNAL && info->first_use.length > 0)
            ERROR(checker, info->first_use, "%s has no body, and is not declared .extern", function->name);
        function->linkage = LINKAGE_EXTERN;
    }
    if (checker->has_aliases)
        redirect_aliases(checker);
}
