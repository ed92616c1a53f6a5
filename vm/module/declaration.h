/* declaration.h: what a declaration says, and the variables, registers and parameters that are made from it. */
#pragma once

#include "vm/module/scope.h"

typedef struct Declared {
    Name *name; /* NULL for `_` */
    Span span;
    Space space; /* SPACE_GENERIC for a register */
    Type type;
    Linkage linkage;
    uint8_t vector; /* 0 for a scalar */
    bool is_register, is_managed;
    bool is_faulty; /* and reported */
    uint32_t align, dimension_count;
    uint64_t size; /* 0 for an array of unknown size */
    /* Into the tree, and so only for the current item. */
    const Node *dimensions, *count, *initializer;
} Declared;

typedef struct DeclaredList {
    Declared *items;
    uint32_t count;
} DeclaredList;

struct Prototype {
    DeclaredList results, parameters;
};

static inline uint32_t declared_element_size(const Declared *declared) {
    return type_size(declared->type) * (declared->vector ? declared->vector : 1);
}

/* declaration.c */

/* Reads the qualifiers of a NODE_DECLARATION, and sets `declarators` to the node after them. */
Declared declaration_read_qualifiers(Checker *checker, const Node *declaration, const Node **declarators);
Declared declaration_read_declarator(Checker *checker, Declared qualifiers, const Node *declarator);
/* False if the word is no linkage. */
bool linkage_find(const char *word, Linkage *linkage);
/* As it would be declared: `.param .align 4 .b8[12]`. */
const char *declared_describe(Checker *checker, const Declared *declared);

/* variable.c */

/* A NODE_DECLARATION at module scope or in a body. */
void variables_read(Checker *checker, const Node *declaration);
Symbol *variable_declare(Checker *checker, const Declared *declared);

/* initializer.c */

/* Fills in the bytes and relocations, and the size if the declaration left that open. */
void initializer_read(Checker *checker, const Declared *declared, Variable *variable);

/* directive.c */

/* Reads a function's directives from `node` on, and returns the node after them. */
const Node *directives_read(Checker *checker, Function *function, const Prototype *prototype, const Node *node,
                            const Node *end);

/* function.c */

/* `results` is followed by a declarator and the parameters. */
const Prototype *prototype_read(Checker *checker, const Node *results);
bool prototypes_agree(const Prototype *a, const Prototype *b);

/* opaque.c */

/* Gives a texture, sampler or surface of global scope its size and its initial bytes. */
void opaque_define(Checker *checker, const Declared *declared, Variable *variable);
