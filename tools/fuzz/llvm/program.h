/* program.h: a test in LLVM IR, as a list of nodes with the value that each has in each thread.
 * - A node's operands come before it, and every node leads to an output.
 * - Every operation is defined in every lane. Lanes whose inputs break that are given another lane's inputs. */
#pragma once

#include "tools/fuzz/llvm/op.h"

enum { LANES = 32, MOST_NODES = 96 };

typedef enum Source {
    SOURCE_BUFFER,    /* each thread loads its own */
    SOURCE_PARAMETER, /* the kernel takes it by value */
    SOURCE_CONSTANT,
    SOURCE_OPERATION
} Source;

typedef struct Node {
    Source source;
    IrType type;
    Pick pick;
    unsigned operands[MOST_OPERANDS];
    bool is_output;
    IrValue *values; /* by lane; NULL until its first user draws them */
} Node;

/* How the kernel reaches its buffers. */
enum { STYLE_GLOBAL_POINTERS = 1, STYLE_READ_ONLY = 2, STYLE_UNALIGNED = 4, STYLE_SIGN_EXTENDS = 8, STYLE_ALL = 15 };

typedef struct Program {
    Node nodes[MOST_NODES];
    unsigned count, lanes, style;
} Program;

static inline unsigned node_operand_count(const Node *node) {
    return node->source == SOURCE_OPERATION ? op_operand_count(node->pick.op) : 0;
}

/* Whether the kernel can take that type by value. */
bool type_suits_parameter(IrType type);
/* With values of its own. */
Program *program_copy(Task *task, const Program *program);
void program_keep_lane(Program *program, unsigned lane);

/* Computes an operation's values, drawing those of its operands that have none. Fails, and changes no earlier values,
 * if it is defined in fewer than `least` lanes. */
bool node_settle(Task *task, Rng *rng, Program *program, unsigned index, unsigned least);
/* Drops the nodes that lead to no output, checks the types, and settles the rest in order. */
bool program_settle(Task *task, Rng *rng, Program *program);
/* Words for its operations, their types and flags, and what else makes it more than the plainest kernel. */
const char *program_traits(Task *task, const Program *program);
