/* tree.h: the syntax tree, and the parser that makes it.
 * - A tree is an array in which each node is followed by its descendants.
 * - The parser hands over one module-level item at a time and then reuses the memory, so a large text never has a
 *   large tree. Names outlive the trees.
 * - It knows no opcode, type or state space: those are names. Constant expressions are already folded. */
#pragma once

#include "grammar/names.h"
#include "grammar/support/diag.h"

/* Beside each kind are the fields that it uses, then its children. */
typedef enum __attribute__((packed)) NodeKind {
    NODE_SIGNED,   /* value */
    NODE_UNSIGNED, /* value */
    NODE_DOUBLE,   /* value: the bits */
    NODE_SINGLE,   /* value: the bits of a `0f` literal */
    NODE_STRING,   /* the span has the quotes */
    NODE_NAME,     /* name */
    NODE_SINK,
    NODE_OFFSET,  /* `name+value` */
    NODE_ELEMENT, /* `name[...]`; a constant, a name or an offset */
    NODE_ADDRESS, /* `[...]`; operands */
    NODE_BRACES,  /* `{...}`; operands or initialisers */
    NODE_LIST,    /* `(...)`; operands or declarations */

    NODE_APPLY, /* `name(...)+value` in an initialiser; a name or an offset */
    NODE_MASK,  /* `value(...)` in an initialiser; what is masked */
    NODE_FIELD, /* `name = ...` in an initialiser; a name or a constant */

    NODE_QUALIFIER,   /* name: `.global`, `.u32`, `.maxntid`; integers, if it stands after a function's parameters */
    NODE_ALIGN,       /* value */
    NODE_ATTRIBUTE,   /* name */
    NODE_DECLARATOR,  /* name, or NULL for `_`; a count or dimensions, then any initialiser */
    NODE_COUNT,       /* `<value>` */
    NODE_DIMENSION,   /* `[value]`, 0 for `[]` */
    NODE_DECLARATION, /* qualifiers, alignments and attributes, then declarators */

    NODE_GUARD,          /* name */
    NODE_INSTRUCTION,    /* name, and value: the offset of that name; any guard, then operands */
    NODE_LABEL,          /* name, and value: how many of the function's instructions come before */
    NODE_BLOCK,          /* value: how many of the function's instructions come before its end; statements */
    NODE_BRANCH_TARGETS, /* name; declarators */
    NODE_CALL_TARGETS,   /* name; names */
    NODE_PROTOTYPE,      /* name; results, a declarator, parameters, qualifiers */
    NODE_LOC,            /* three integers, and three more if inlined */

    NODE_KERNEL,       /* as a function */
    NODE_FUNCTION,     /* qualifiers and attributes, results, a declarator, parameters, qualifiers, any block */
    NODE_VERSION,      /* the span is the number's */
    NODE_TARGET,       /* names */
    NODE_ADDRESS_SIZE, /* value */
    NODE_FILE,         /* value; a string */
    NODE_ALIAS,        /* two names */
    NODE_BROKEN,       /* a statement with a syntax error, which has been reported; the names in it */
} NodeKind;

typedef struct Node {
    NodeKind kind;
    char sign;      /* '!' or '-' before a name, else 0 */
    bool is_joined; /* follows `|` */
    uint32_t descendants;
    Span span;
    Name *name;
    uint64_t value;
} Node;

/* The next sibling, or the end of the parent's children. */
static inline const Node *node_after(const Node *node) {
    return node + 1 + node->descendants;
}
static inline bool node_is_integer(const Node *node) {
    return node->kind == NODE_SIGNED || node->kind == NODE_UNSIGNED;
}
static inline bool node_is_constant(const Node *node) {
    return node->kind <= NODE_SINGLE;
}

#define EACH_CHILD(child, parent) \
    for (const Node *child = (parent) + 1; child < node_after(parent); child = node_after(child))

static inline uint32_t node_child_count(const Node *node) {
    uint32_t count = 0;
    EACH_CHILD (child, node)
        count++;
    return count;
}

typedef void ItemReader(void *context, const Node *item);

/* Calls `reader` for each item from `start` on, and stops early once `diags` is full. Works in the arena of `names`.
 * Returns whether it reached the end of the text. */
bool ptx_parse(const Source *source, uint32_t start, Names *names, Diags *diags, ItemReader *reader, void *context);
