/* compute.h: writes computational instructions. They come from the catalog, and no opcode is named here. */
#pragma once

#include "tools/fuzz/ptx/builder.h"

enum { MOST_OPERANDS = COUNT_OF((ptxvm_spelling){0}.operands), MOST_RESULTS = 3 };

typedef struct Results {
    Value items[MOST_RESULTS]; /* the destinations, and then the carry flag */
    size_t count;
} Results;

/* Whether the program's topics and portability allow it. */
bool spelling_is_allowed(const Builder *builder, const ptxvm_spelling *spelling);
/* Writes one piece. `given` has a register, or NULL, for each operand; other sources are constants as often as
 * `constant_percent` says, and else values in scope. */
Results compute_write(Builder *builder, const ptxvm_spelling *spelling, const char *const *given,
                      unsigned constant_percent);
/* Writes a piece that loads a boundary value of the operand's type from a new table. Threads get every pair of values
 * from the tables of ranks 0 and 1. */
const char *boundary_load(Builder *builder, const ptxvm_form_operand *operand, unsigned rank);
