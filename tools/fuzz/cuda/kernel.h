/* kernel.h: one test: a kernel as a tree, with its launch and its inputs.
 * - A node takes children of any type: the printer and the evaluator both convert them to what kernel_wants says.
 *   So any expression may stand for any other, and whether the result is well defined is for the evaluator to say.
 * - Nodes never change once made, and trees share them.
 * - Every function has its own copy of each local, and those numbered 0 and 1 are a callee's parameters. A callee also
 *   gets the struct of all the fields. It names no buffer and no kernel parameter, and does not cooperate. */
#pragma once

#include "tools/fuzz/cuda/cooperation.h"
#include "tools/fuzz/cuda/operator.h"

#define THREADS_MAX 64
#define VARIABLES_MAX 40
#define LENGTH_MAX 5
#define CALL_PARAMETERS 2
#define TALLY_CELLS 4

typedef enum Storage {
    STORAGE_LOCAL,
    STORAGE_COUNTER, /* a local that only loops write */
    STORAGE_FIELD,
    STORAGE_TABLE, /* a read-only array of the module */
    STORAGE_PARAMETER,
    /* The buffers have an element for each thread. */
    STORAGE_INPUT,  /* read-only */
    STORAGE_OUTPUT, /* a thread touches only its own element */
    STORAGE_CELLS   /* only one atomic statement touches it */
} Storage;

typedef struct Variable {
    Storage storage;
    Scalar type;
    unsigned length;      /* of an array that is no buffer; 0 for a scalar */
    unsigned width;       /* of a bit-field; otherwise 0 */
    bool is_qualified;    /* volatile; but __restrict__ for an input, and __constant__ for a table */
    const Datum *initial; /* THREADS_MAX of them, of which the first `length` or 1 count unless it is a buffer */
} Variable;

/* The children are in brackets, and `?` marks one that may be absent. */
typedef enum Shape {
    NODE_CONSTANT,
    NODE_INDEX,   /* the one of thread_indices that `detail` says */
    NODE_READ,    /* [index?]; a buffer with no index gives the thread's own element */
    NODE_OPERATE, /* [operands] */
    NODE_CALL,    /* [argument, argument, body, result]; the struct goes by value; `detail` is a CallStyle */
    /* Statements. */
    NODE_BLOCK,  /* [statements] */
    NODE_ASSIGN, /* [value, index?] */
    NODE_IF,     /* [condition, then, else] */
    NODE_LOOP,   /* [bound, body]; `variable` counts from 0; tests at the end if `detail` */
    NODE_SWITCH, /* [selector, cases from 0, default]; bit N of `detail` makes child N fall through */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_PROCEDURE, /* [argument, argument, body]; the caller gets the changed struct; `detail` is a CallStyle */
    /* These use `primitive` at `type`, if any, and leave their result in the local `variable`. */
    NODE_EXCHANGE, /* [value, source thread]; through shared memory */
    NODE_TALLY,    /* [value, cell]; atomics on shared memory, between barriers */
    NODE_SHUFFLE,  /* [value, lane]; `detail` is the width */
    NODE_GATHER,   /* [value, whether the lane takes part?] */
    NODE_ATOMIC,   /* [value, compared]; on the thread's own element of the cells `detail` */
    NODE_SCATTER   /* [value, cell]; an atomic with no result, on any element of the cells `variable` */
} Shape;

typedef enum CallStyle { CALL_NOINLINE = 1, CALL_BY_REFERENCE = 2 } CallStyle;

typedef struct Node {
    Shape shape;
    Scalar type;
    unsigned variable, detail;
    const Operator *op;
    const Primitive *primitive;
    Datum constant;
    const struct Node **children;
    unsigned child_count;
} Node;

typedef struct Kernel {
    const Node *body;
    unsigned blocks, columns, rows; /* the grid, and a block's x and y */
    bool packs_parameters;          /* into one struct */
    Variable variables[VARIABLES_MAX];
    unsigned variable_count;
} Kernel;

/* Bit N is variable N. */
typedef uint64_t VariableSet;

#define THREAD_INDEX_COUNT 5
extern const char *const thread_indices[THREAD_INDEX_COUNT];

static inline unsigned kernel_block_size(const Kernel *kernel) {
    return kernel->columns * kernel->rows;
}

static inline unsigned kernel_thread_count(const Kernel *kernel) {
    return kernel->blocks * kernel_block_size(kernel);
}

static inline Threads threads_first(unsigned count) {
    return count ? ~(Threads)0 >> (THREADS_MAX - count) : 0;
}

static inline bool variable_is_buffer(const Variable *variable) {
    return variable->storage >= STORAGE_INPUT;
}

static inline bool node_is_expression(const Node *node) {
    return node->shape < NODE_BLOCK;
}

/* There must be room. Returns its number. */
unsigned kernel_add(Kernel *kernel, Variable variable);
/* The type of an expression's value. */
Scalar kernel_gives(const Kernel *kernel, const Node *node);
/* The type to which a node converts that child; SCALAR_NONE for a statement. */
Scalar kernel_wants(const Kernel *kernel, const Node *node, unsigned child);
/* Those of `set` that are stored in that way. */
VariableSet kernel_select(const Kernel *kernel, VariableSet set, Storage storage);

/* A copy of `node` with a copy of the children. */
const Node *node_make(Task *task, Node node, const Node *const *children, unsigned count);
#define NODE_WITH(task, node, ...) \
    node_make((task), (node), (const Node *[]){__VA_ARGS__}, COUNT_OF(((const Node *[]){__VA_ARGS__})))
const Node *node_leaf(Task *task, Node node);
const Node *node_constant(Task *task, Datum datum);
/* The tree with `replacement` wherever `target` was. */
const Node *node_replace(Task *task, const Node *tree, const Node *target, const Node *replacement);
size_t node_size(const Node *tree);
/* The node of that position, with parents before their children; `position` is below the size. */
const Node *node_at(const Node *tree, size_t position);
/* The variables that it names, in callees too. */
VariableSet node_variables(const Node *tree);
