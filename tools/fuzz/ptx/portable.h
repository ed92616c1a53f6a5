/* portable.h: keeps out of a program what two correct GPUs, or two correct assemblers, may do differently.
 * It also keeps out the commonest of ptxas's own bugs, which docs/self-test.md lists, so that they bury no others.
 * The VM gives one answer even there, so only programs that are compared with a real driver need this. */
#pragma once

#include "tools/fuzz/ptx/builder.h"

/* The width of the exponent of a float operand's elements; 0 if its format has no infinity to build on. */
unsigned float_exponent_bits(const ptxvm_form_operand *operand);

/* Gives a rounding modifier to a product that could otherwise be contracted with a sum. */
const char *portable_mnemonic(Builder *builder, const ptxvm_spelling *spelling);
/* The source, a literal or a register of that class, brought into the range in which the instruction is defined. */
const char *portable_source(Builder *builder, const ptxvm_spelling *spelling, const ptxvm_form_operand *operand,
                            const char *source, Class class);
/* Gives every NaN in the register the same sign and payload. */
void portable_result(Builder *builder, const ptxvm_spelling *spelling, const char *name);
/* Whether the instruction may have a guard; whether its destination may be wider than its type. */
bool portable_may_guard(const ptxvm_spelling *spelling);
bool portable_may_widen(const ptxvm_spelling *spelling);
