/* build.h: makes programs, from one operation to dozens. Each function returns NULL if its draws led nowhere. */
#pragma once

#include "tools/fuzz/llvm/menu.h"
#include "tools/fuzz/llvm/program.h"

enum { PALETTE_SIZE = 3 };

#define NO_NODE UINT32_MAX

typedef struct Builder {
    Task *task;
    Rng *rng;
    const Menu *menu;
    IrType palette[PALETTE_SIZE]; /* the scalars of this case's large programs */
    uint64_t mix;                 /* chooses the half of the operations that they use */
    Program *program;             /* under way */
} Builder;

Builder builder_open(Task *task, Rng *rng, const Menu *menu);
void builder_start(Builder *builder);
/* These return the new node, or NO_NODE. A leaf's values are drawn by its first user. */
unsigned builder_add_leaf(Builder *builder, IrType type, Source source);
/* An operand that is NO_NODE gets a new leaf, which is a constant with that chance. */
unsigned builder_add_operation(Builder *builder, Pick pick, const unsigned *operands, unsigned constant_percent);
/* Makes an output of each operation that nothing uses. */
const Program *builder_finish(Builder *builder);

/* The sweep's entry of that number, alone. */
const Program *build_single(Builder *builder, uint64_t number);
/* Operations that each take the result of the one before. */
const Program *build_chain(Builder *builder, unsigned length);
/* Operations that take any earlier results. */
const Program *build_graph(Builder *builder, unsigned length);
/* One of the idioms that peephole optimisers look for, or a near miss of it. */
const Program *build_idiom(Builder *builder);
