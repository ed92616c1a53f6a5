/* uses.c: what functions and variables name, and which of those names nothing defines. */
#include "vm/module/join.h"

static void visit_operands(const Operand *operands, uint32_t count, Span place, UseVisitor *visit, void *context) {
    for (uint32_t i = 0; i < count; i++) {
        Operand *operand = (Operand *)&operands[i];
        if (operand->kind == OPERAND_FUNCTION || operand->kind == OPERAND_VARIABLE)
            visit(context, operand->kind == OPERAND_FUNCTION, &operand->index, place);
        else if (operand->kind == OPERAND_VECTOR)
            visit_operands(operand->items, operand->count, place, visit, context);
    }
}

void function_visit_uses(const Function *function, UseVisitor *visit, void *context) {
    VEC_EACH (op, function->ops)
        visit_operands(op->operands, op->operand_count, op->span, visit, context);
}

void variable_visit_uses(const Variable *variable, UseVisitor *visit, void *context) {
    VEC_EACH (relocation, variable->relocations)
        visit(context, relocation->is_function, &relocation->target, variable->span);
}

typedef struct Search {
    const Module *module;
    Diags *diags;
    NameTest *is_provided;
    bool *is_seen[2]; /* of variables, and of functions */
    VEC(uint32_t) due[2];
} Search;

static void follow_use(void *context, bool is_function, uint32_t *index, Span place) {
    Search *search = context;
    if (search->is_seen[is_function][*index])
        return;
    search->is_seen[is_function][*index] = true;
    VEC_PUSH(search->diags->arena, search->due[is_function], *index);
    if (is_function) {
        const Function *function = &search->module->functions.items[*index];
        if (!function->has_body && !search->is_provided(function->name))
            diags_add(search->diags, SEVERITY_ERROR, place, "undefined reference to the function %s", function->name);
        return;
    }
    const Variable *variable = &search->module->variables.items[*index];
    if (variable->linkage == LINKAGE_EXTERN && variable->space != SPACE_SHARED)
        diags_add(search->diags, SEVERITY_ERROR, place, "undefined reference to the variable %s", variable->name);
}

void module_find_undefined(const Module *module, NameTest *is_provided, Diags *diags) {
    Search search = {module,
                     diags,
                     is_provided,
                     {ARENA_NEW(diags->arena, bool, module->variables.count),
                      ARENA_NEW(diags->arena, bool, module->functions.count)}};
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (module->functions.items[i].is_kernel && module->functions.items[i].has_body)
            follow_use(&search, true, &i, (Span){0});
    while (search.due[false].count || search.due[true].count) {
        bool is_function = search.due[true].count > 0;
        uint32_t index = search.due[is_function].items[--search.due[is_function].count];
        if (is_function)
            function_visit_uses(&module->functions.items[index], follow_use, &search);
        else
            variable_visit_uses(&module->variables.items[index], follow_use, &search);
    }
    diags_finish(diags);
}
