/* statements.h: the kinds of statement that programs are made of.
 * Each writes one piece and returns true; or, where the place does not allow it, writes nothing and returns false. */
#pragma once

#include "tools/fuzz/ptx/builder.h"

typedef bool Statement(Builder *builder);

/* compute.c and arithmetic.c */
Statement statement_compute, statement_linear, statement_move, statement_seed;
/* memory.c */
Statement statement_load, statement_store, statement_atomic, statement_phase;
/* control.c */
Statement statement_branch, statement_loop, statement_switch, statement_graph, statement_detour, statement_jump;
/* collective.c */
Statement statement_shuffle, statement_vote, statement_barrier;
/* matrix.c */
Statement statement_matrix_product, statement_matrix_move, statement_async_copy;
/* function.c */
Statement statement_call;

void statements_write(Builder *builder, unsigned count);
/* A few statements, in a scope of their own. */
void block_write(Builder *builder);

/* Starts a function's body: sets the frame's numbers and checksums. */
void frame_open(Builder *builder);
/* Values of every shape to start from, the first `variable_count` of them variables. */
void values_seed(Builder *builder, unsigned count, unsigned variable_count);
/* Writes a `.func` that later functions may call. */
void function_write(Builder *builder);
