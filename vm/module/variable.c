/* variable.c: declares variables and registers, where their state space allows it. */
#include "vm/module/declaration.h"

enum { CONSTANT_BYTES = 64 << 10, LARGEST_SHARED_VARIABLE = 227 << 10, LARGEST_PRIVATE_VARIABLE = 16 << 20 };
static const uint64_t LARGEST_GLOBAL_VARIABLE = (uint64_t)1 << 40;

static void check_size(Checker *checker, const Variable *variable) {
    uint64_t limit = variable->space == SPACE_GLOBAL   ? LARGEST_GLOBAL_VARIABLE
                     : variable->space == SPACE_SHARED ? LARGEST_SHARED_VARIABLE
                                                       : LARGEST_PRIVATE_VARIABLE;
    if (variable->size > limit) {
        ERROR(checker, variable->span, "%s is too large: it has %llu bytes, and a .%s variable at most %llu",
              variable->name, (unsigned long long)variable->size, space_name(variable->space),
              (unsigned long long)limit);
    } else if (variable->space == SPACE_CONST && variable->linkage != LINKAGE_EXTERN) {
        bool did_fit = checker->constant_bytes <= CONSTANT_BYTES;
        checker->constant_bytes += variable->size;
        if (did_fit && checker->constant_bytes > CONSTANT_BYTES)
            ERROR(checker, variable->span, "with %s the module has %llu bytes of .const, and the most is %d",
                  variable->name, (unsigned long long)checker->constant_bytes, CONSTANT_BYTES);
    }
}

static Variable make_variable(Checker *checker, const Declared *declared) {
    const NameScope *scope = scope_innermost(checker);
    Variable variable = {
        .name = arena_string(checker->arena, declared->name->text, declared->name->length),
        .span = declared->span,
        .space = declared->space,
        .type = declared->type,
        .linkage = declared->linkage,
        .is_array = declared->dimension_count > 0,
        .vector = declared->vector,
        .is_managed = declared->is_managed,
        .function = checker->function ? (uint32_t)(checker->function - checker->module->functions.items) : NO_INDEX,
        .first_op = scope->first_op,
        .end_op = scope->end_op,
        .align = declared->align,
        .size = declared->size,
    };
    if (type_kind(declared->type) == KIND_OPAQUE)
        opaque_define(checker, declared, &variable);
    else if (declared->initializer)
        initializer_read(checker, declared, &variable);
    check_size(checker, &variable);
    return variable;
}

/* An `.extern` declaration and another of the same name, at module scope, are one variable. */
static bool merge(Checker *checker, const Symbol *earlier, const Variable *variable) {
    if (!earlier || earlier->kind != SYMBOL_VARIABLE || checker->function)
        return false;
    Variable *first = &checker->module->variables.items[earlier->index];
    if (first->linkage != LINKAGE_EXTERN && variable->linkage != LINKAGE_EXTERN)
        return false;
    if (first->linkage == LINKAGE_INTERNAL || variable->linkage == LINKAGE_INTERNAL || first->type != variable->type ||
        first->space != variable->space || (first->size && variable->size && first->size != variable->size)) {
        ERROR(checker, variable->span, "this declaration of %s does not agree with the first", variable->name);
        NOTE(checker, first->span, "the first %s is here", variable->name);
    } else if (variable->linkage != LINKAGE_EXTERN) {
        *first = *variable;
    }
    return true;
}

Symbol *variable_declare(Checker *checker, const Declared *declared) {
    Symbol symbol = {.span = declared->span, .type = declared->type, .vector = declared->vector};
    Name *name = declared->name;
    if (declared->is_register) {
        symbol.kind = declared->count ? SYMBOL_FAMILY : SYMBOL_REGISTER;
        symbol.index = declared->count ? (uint32_t)declared->count->value : NO_INDEX;
        return scope_declare(checker, name, symbol);
    }
    Variable variable = make_variable(checker, declared);
    Symbol *earlier = binding_of(checker, name)->symbol;
    if (merge(checker, earlier, &variable))
        return earlier;
    symbol.kind = SYMBOL_VARIABLE;
    symbol.index = checker->module->variables.count;
    VEC_PUSH(checker->arena, checker->module->variables, variable);
    return scope_declare(checker, name, symbol);
}

/* Why the declaration cannot stand here, as the rest of a sentence that starts with its name; or NULL. */
static const char *objection_to(const Checker *checker, const Declared *declared) {
    bool is_static = declared->space == SPACE_GLOBAL || declared->space == SPACE_CONST;
    if (!declared->name)
        return "is not a name";
    if (!checker->function && !is_static && declared->space != SPACE_SHARED)
        return "must be declared inside a function, as every .reg, .local and .param is";
    if (checker->function && declared->linkage != LINKAGE_INTERNAL)
        return "must be declared outside any function to be .extern, .visible, .weak or .common";
    if (declared->linkage == LINKAGE_COMMON && declared->space != SPACE_GLOBAL)
        return "cannot be .common: only a .global variable can";
    if (declared->initializer && !is_static)
        return "cannot have an initial value: only .global and .const variables can";
    if (declared->initializer && (declared->linkage == LINKAGE_EXTERN || declared->count))
        return declared->count ? "cannot have both <N> and an initial value" : "is .extern, so it has no initial value";
    if (declared->size == 0 && !declared->initializer && declared->linkage != LINKAGE_EXTERN)
        return "needs a size, as it is not .extern and has no initial value";
    if (declared->count && declared->count->value > INT32_MAX)
        return "has too many members";
    return NULL;
}

static void declare_members(Checker *checker, Declared member) {
    const Name *stem = member.name;
    for (uint32_t number = 0; number < member.count->value; number++) {
        member.name = scope_member_name(checker, stem, number, member.span);
        if (!member.name)
            return;
        variable_declare(checker, &member);
    }
}

void variables_read(Checker *checker, const Node *declaration) {
    const Node *declarator = NULL;
    Declared qualifiers = declaration_read_qualifiers(checker, declaration, &declarator);
    for (; declarator < node_after(declaration); declarator = node_after(declarator)) {
        Declared declared = declaration_read_declarator(checker, qualifiers, declarator);
        const char *objection = declared.is_faulty ? NULL : objection_to(checker, &declared);
        if (objection)
            ERROR(checker, declared.span, "%.*s %s", NODE_TEXT(checker, declarator), objection);
        if (objection || declared.is_faulty) {
            if (declared.name)
                scope_excuse(checker, declared.name);
        } else if (declared.count && !declared.is_register) {
            declare_members(checker, declared);
        } else {
            variable_declare(checker, &declared);
        }
    }
}
