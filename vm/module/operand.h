/* operand.h: resolves and checks the operands of the instruction in Checker.op.
 * - A function that finds a mistake reports it, unless the name is excused, and gives FAULTY. */
#pragma once

#include "vm/module/scope.h"
#include "vm/module/typing.h"

#define FAULTY ((Operand){.kind = OPERAND_ABSENT})

/* What an instruction takes in one place. `flags` are Takes. */
typedef struct Want {
    Type type;
    uint32_t flags;
} Want;

/* operand.c */

/* A register as a whole: one operand of `type`, or a vector of its parts. */
Operand operand_of_register(Checker *checker, Symbol *symbol, Span use, Type type);
/* One value: a register, a literal and whatever else the flags allow. */
Operand operand_read_scalar(Checker *checker, const Node *node, Want want);
/* A short cut for nearly all operands: fills in a zeroed one if the node is the plain name of a scalar register that
 * suits, and otherwise returns false. */
bool operand_try_plain_register(Checker *checker, const Node *node, Want want, Operand *operand);
/* Reports that the instruction needs `expected` in place of the node, which is `found` (or NULL if that is plain). */
Operand operand_reject(Checker *checker, const Node *node, const char *expected, const char *found);

/* vector.c */

/* `count` elements of the type, in braces or as one register. */
Operand vector_read(Checker *checker, const Node *node, Want want, uint32_t count);
/* A value of the type, or two or four elements that make it up. */
Operand vector_read_packed(Checker *checker, const Node *node, Want want);
/* Any operand whose names resolve. */
Operand vector_read_any(Checker *checker, const Node *node, uint32_t flags);

/* fragment.c */

/* A thread's part of a matrix; or the descriptor that `wgmma` takes in its place. */
Operand fragment_read(Checker *checker, const Node *node, const FormOperand *wanted);

/* address.c */

/* `[base+offset]` or `array[index]`, in a state space. */
Operand address_read(Checker *checker, const Node *node, Space space);
/* The same, without the brackets. */
Operand address_read_base(Checker *checker, const Node *node, Space space);
/* The address of a variable or function as a value: `name`, `name+offset` or `array[index]`. */
Operand address_take(Checker *checker, const Node *node, const Symbol *symbol, Type type);

/* async.c */

/* `[map, {x, y}]`, as a vector of the map's address and the vector of coordinates. */
Operand async_read_tensor(Checker *checker, const Node *node);
Operand async_read_offsets(Checker *checker, const Node *node);
Operand async_read_extent(Checker *checker, const Node *node);
/* What the operand at `*index` should have been, given the others; or NULL if all is well. */
const char *async_find_fault(const Mnemonic *mnemonic, const Operand *operands, unsigned *index);

/* texture.c */

/* An operand as texture.h lays it out. */
Operand texture_read(Checker *checker, const Node *node, const FormOperand *wanted);
/* As async_find_fault. */
const char *texture_find_fault(const Mnemonic *mnemonic, const Operand *operands, unsigned *index);

/* call.c */

/* Fills in the three operands of a call, from the nodes that start at `first`. */
void call_read(Checker *checker, const Node *first, const Node *end, Operand operands[3]);

static inline Operand operand_vector(Type type, const Operand *items, uint32_t count) {
    return (Operand){.kind = OPERAND_VECTOR, .type = type, .count = count, .items = items};
}
