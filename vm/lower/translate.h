/* translate.h: turns one PTX instruction into nodes.
 * - An instruction reads all its operands before it writes any: a destination that is also read, or is a register of
 *   another width, is a temporary until the instruction's end.
 * - Nodes that only prepare temporaries run without the instruction's guard. */
#pragma once

#include "vm/lower/draft.h"

typedef struct Commit {
    Value to, from;
    Type type;
} Commit;

typedef struct Translator {
    Draft *draft;
    const Op *op;
    Mods mods;
    Value guard;
    VEC(Commit) commits;
    const char *lacking; /* why the instruction cannot run after all, or NULL */
    Value carry, stack;  /* the carry flag and the stack pointer, in a function that has them */

} Translator;

/* An address as a value, which may be a constant, plus an offset. */
typedef struct Address {
    Value base;
    uint64_t offset;
} Address;

/* A 128-bit value travels as two of 64. */
static inline Type element_type(Mods mods) {
    return mods.types[0] == TYPE_B128 ? TYPE_B64 : mods.types[0];
}

static inline uint32_t element_count(Mods mods) {
    return mods_element_count(mods) * (mods.types[0] == TYPE_B128 ? 2 : 1);
}

/* operands.c */
void add_node(Translator *translator, Node node);    /* under the instruction's guard */
Value add_helper(Translator *translator, Node node); /* under none; returns its destination */
Value add_integer(Translator *translator, IntegerOp op, Class class, Value a, Value b);
/* The value of a scalar operand in the class of a type, or NO_VALUE if it is absent. */
Value read_as(Translator *translator, const Operand *operand, Type type);
Value read_operand(Translator *translator, const Operand *operand);
/* Where a result of a type is to go. `may_be_read` allows a register that the instruction also reads. */
Value destination(Translator *translator, const Operand *operand, Type type, bool may_be_read);
/* The operand that the form calls by a name, or NULL if it has none or it was left out. */
const Operand *operand_named(const Op *op, const char *name);
/* Whether an operand, or any part of it, is a register that the instruction writes, or else reads. */
bool op_names_register(const Op *op, uint32_t index, bool as_written);
void commit_destinations(Translator *translator);
/* In the variable's own state space. */
Address variable_address(Translator *translator, uint32_t index);
/* Of an OPERAND_VARIABLE, with its offset or its index. */
Address element_address(Translator *translator, const Operand *operand);
/* The value that stands for a parameter, or NO_VALUE. */
Value variable_value(const Draft *draft, const Operand *operand);

/* accesses.c. `space` becomes that of any variable that the operand names. */
Address read_address(Translator *translator, const Operand *operand, Space *space);

/* The scalars that an operand consists of. */
enum { MAX_PARTS = 8 };
typedef struct Parts {
    const Operand *items[MAX_PARTS];
    uint32_t count;
} Parts;
/* A sink is repeated `count` times. */
Parts parts_of(const Operand *operand, uint32_t count);

/* accesses.c */
/* An address with its offset added, as an instruction that names a state space needs it. */
Value read_whole_address(Translator *translator, const Operand *operand, Space space);
/* What an atomic or a reduction does to two floats. */
LaneCode float_combination(Draft *draft, Combine combine, Type type);

/* ranks.c: what the block's rank adds to its shared addresses. */
Value own_rank_offset(Translator *translator);

/* One file for each family. */
void translate_async(Translator *translator), translate_mapa(Translator *translator);
void translate_getctarank(Translator *translator), translate_is_own_shared(Translator *translator);
void translate_computation(Translator *translator), translate_move(Translator *translator);
void translate_load(Translator *translator), translate_store(Translator *translator);
void translate_atomic(Translator *translator), translate_cvta(Translator *translator);
void translate_isspacep(Translator *translator), translate_stack(Translator *translator);
void translate_call(Translator *translator), translate_entry(Translator *translator);
void translate_return(Translator *translator), translate_texture(Translator *translator);
void translate_mma(Translator *translator), translate_wgmma(Translator *translator);
void translate_wgmma_commit(Translator *translator), translate_wmma_transfer(Translator *translator);
void translate_matrix_transfer(Translator *translator), translate_movmatrix(Translator *translator);
