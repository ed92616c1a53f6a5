/* composer.h: the state in which a kernel is made, and the making of its expressions and statements. */
#pragma once

#include "tools/fuzz/cuda/compose.h"

typedef struct Composer {
    Task *task;
    Rng *rng;
    Recipe recipe;
    ScalarSet types;
    Kernel *kernel;
    VariableSet readable, writable;
    bool makes_inputs;        /* each leaf is a new input of the very type that is wanted */
    unsigned constant_chance; /* that a leaf is a constant, in percent */
    unsigned statements_left;
    /* Where we are. */
    unsigned loop_depth, call_depth;
    bool is_divergent; /* so that threads cannot cooperate */
} Composer;

bool composer_allows(const Composer *composer, const Operator *op);
/* Adds a variable with random initial values. */
unsigned composer_declare(Composer *composer, Variable variable);
/* `set` is not empty. */
unsigned variable_draw(Rng *rng, VariableSet set);

/* `type` is only a wish: the parent converts what it gets. */
const Node *expression_compose(Composer *composer, Scalar type, unsigned depth);
const Node *operation_compose(Composer *composer, const Operator *op, Scalar type, unsigned depth);
/* NULL if the one that it tried does not exist at that type. */
const Node *idiom_compose(Composer *composer, Scalar type, unsigned depth);
/* From 0 up to, but without, `bound`. */
const Node *bounded_compose(Composer *composer, unsigned bound, unsigned depth);
/* An element of a variable: a NODE_READ, or with a `value` a NODE_ASSIGN. */
const Node *access_compose(Composer *composer, unsigned number, const Node *value);

/* A NODE_CALL or a NODE_PROCEDURE. */
const Node *call_compose(Composer *composer, Shape shape, Scalar type);
/* A statement that uses the primitive, or NULL if that is not allowed here. */
const Node *cooperation_compose(Composer *composer, const Primitive *primitive);
/* Of at most that many statements, and fewer once the composer has none left. */
const Node *block_compose(Composer *composer, unsigned length);
