/* checker.h: the state shared by the steps that turn syntax trees into a Module. Private to vm/module.
 * - A step that finds a mistake reports it and leaves something harmless in its place, so checking goes on.
 * - One mistake gives one message: names that it may have left undeclared are excused (see scope.h). */
#pragma once

#include "grammar/tree.h"
#include "vm/module/module.h"

typedef struct Symbol Symbol;
typedef struct Prototype Prototype;

typedef struct NameScope {
    Symbol *symbols;
    const Node *end;           /* of its block */
    uint32_t first_op, end_op; /* in its function */
    uint32_t serial;
} NameScope;

typedef struct FunctionInfo {
    const Prototype *prototype;
    uint32_t alias_of; /* or NO_INDEX */
    Span first_use;    /* empty until it has one */
} FunctionInfo;

typedef struct Checker {
    Module *module;
    Arena *arena;   /* the module's */
    Arena *scratch; /* released when checking ends */
    Names names;

    enum { EXPECT_VERSION, EXPECT_TARGET, EXPECT_ADDRESS_SIZE, PAST_HEADER } stage;
    Gate level; /* what the header declares; the highest possible where it is faulty */
    char target_suffix;
    bool is_debug;
    const char *target_name;

    VEC(NameScope) scopes; /* the module's comes first */
    Symbol *free_symbols;
    uint32_t scope_serial;
    VEC(FunctionInfo) function_info; /* parallel to module->functions */
    uint32_t first_function;         /* of this unit */
    bool has_aliases;
    uint64_t constant_bytes, expanded_names;
    Names numbers; /* file numbers and source positions that were seen, by their bytes */
    VEC(uint8_t) initial_bytes;

    /* The function being checked. Its lists grow here, and are copied at their final size. */
    Function *function;
    VEC(Register) registers;
    VEC(struct Label) labels;
    uint32_t loc;

    /* The instruction being checked. */
    Op *op;
} Checker;

#define ERROR(checker, span, ...) diags_add(&(checker)->module->diags, SEVERITY_ERROR, (span), __VA_ARGS__)
#define WARNING(checker, span, ...) diags_add(&(checker)->module->diags, SEVERITY_WARNING, (span), __VA_ARGS__)
#define NOTE(checker, span, ...) diags_add(&(checker)->module->diags, SEVERITY_NOTE, (span), __VA_ARGS__)
/* The arguments for a "%.*s" that prints a node. */
#define NODE_TEXT(checker, node) SPAN_TEXT(&(checker)->module->source, (node)->span)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* header.c */

/* Takes every module-level item. Returns whether it was a part of the header. */
bool header_read(Checker *checker, const Node *item);
void header_finish(Checker *checker, const Unit *unit);
/* Reports, and returns false, if `feature` is newer than the module's version or target. */
bool header_allows(Checker *checker, Gate least, Span span, const char *feature);

/* lines.c */

void lines_read_file(Checker *checker, const Node *file);
void lines_read_loc(Checker *checker, const Node *loc);

/* function.c, linking.c and body.c */

void function_read(Checker *checker, const Node *node);
void function_read_alias(Checker *checker, const Node *alias);
/* The function's index, for a call or an address. */
uint32_t function_use(Checker *checker, const Symbol *function, Span use);
void functions_finish(Checker *checker);
/* Checks a body in the innermost scope, which has the parameters. */
void body_read(Checker *checker, const Node *block);

/* instruction.c */

void instruction_read(Checker *checker, const Node *node, Op *op);
/* Makes the instruction being checked one that is not implemented, because of `what`. */
void instruction_lacks_support(Checker *checker, Span span, const char *what);
