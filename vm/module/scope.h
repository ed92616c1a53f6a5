/* scope.h: what each name means at the present place in the text.
 * - A name's symbols form a chain from the innermost scope outwards, so a look-up hashes nothing.
 * - A family, `%r<100>`, is one symbol. A member gets its own when it is first used, so a count costs nothing.
 * - An excused name is one whose declaration may have been lost to a mistake; it is not reported as undeclared. */
#pragma once

#include "vm/module/checker.h"

typedef enum __attribute__((packed)) SymbolKind {
    SYMBOL_REGISTER, /* `index` is its first part, or NO_INDEX until it is used */
    SYMBOL_FAMILY,   /* of `index` registers */
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_LABEL, /* `index` is the instruction */
    SYMBOL_BRANCH_TARGETS,
    SYMBOL_PROTOTYPE, /* a `.callprototype` or `.calltargets` */
} SymbolKind;

typedef enum __attribute__((packed)) Passing { PASSING_NONE, PASSING_INPUT, PASSING_RESULT } Passing;

typedef struct Binding Binding;

struct Symbol {
    Binding *binding;
    Symbol *shadowed, *next_in_scope;
    union {
        const Operand *targets;     /* `index` labels */
        const Prototype *prototype; /* NULL if it is faulty */
    };
    Span span;
    uint32_t index;
    uint16_t depth;
    SymbolKind kind;
    Passing passing;
    Type type;
    uint8_t vector; /* 0 for a scalar */
};

struct Binding {
    const Name *name;
    Symbol *symbol, *family;
    Binding *stem; /* `%r` for `%r12`, with 12 in `number` */
    Binding *base; /* `%tid` for `%tid.x`; itself for a name with no dot */
    struct Spelling *spellings;
    uint32_t number;
    uint32_t excused_in; /* the serial of the function's or the module's scope */
    /* As a stem: the lowest number that was declared on its own, and in which scope. */
    uint32_t lowest_number, lowest_in;
};

Binding *binding_create(Checker *checker, Name *name);

static inline Binding *binding_of(Checker *checker, Name *name) {
    return name->binding ? name->binding : binding_create(checker, name);
}
/* What follows the first dot; "" if there is none. */
static inline const char *binding_suffix(const Binding *binding) {
    return binding->name->text + binding->base->name->length + (binding->base != binding);
}

void scope_open(Checker *checker, uint32_t first_op, uint32_t end_op);
void scope_close(Checker *checker);

static inline NameScope *scope_innermost(Checker *checker) {
    return &checker->scopes.items[checker->scopes.count - 1];
}

/* Adds a symbol with the given kind, span, index and type. A second one in a scope is reported, and then replaces the
 * first. */
Symbol *scope_declare(Checker *checker, Name *name, Symbol symbol);
Symbol *scope_find_member(Checker *checker, Binding *binding);

/* NULL if the name is not declared. */
static inline Symbol *scope_find(Checker *checker, Binding *binding) {
    const Symbol *family = binding->stem ? binding->stem->family : NULL;
    if (family && (!binding->symbol || family->depth > binding->symbol->depth))
        return scope_find_member(checker, binding);
    return binding->symbol;
}

/* Reports a name that is not declared. `expected` is what it should be, such as "label". */
void scope_report_unknown(Checker *checker, const Node *use, const char *expected);
/* The symbol for a node's whole name, or else a report and NULL. */
Symbol *scope_resolve(Checker *checker, const Node *use, const char *expected);
void scope_excuse(Checker *checker, Name *name);
/* The name of one member of a family that is spelt out, or NULL once the module has too many such members. */
Name *scope_member_name(Checker *checker, const Name *stem, uint32_t number, Span span);

/* Such as "a label" or "a .f32 register". */
const char *symbol_describe(Checker *checker, const Symbol *symbol);
