/* operator.h: the operators and intrinsics that expressions are made of, and what each computes.
 * - An operator is used at one type. Its operands and its result have that type, unless its row says otherwise.
 * - It gives DATUM_UNDEFINED wherever C++ or CUDA allows more than one answer. */
#pragma once

#include "tools/fuzz/cuda/scalar.h"

#define OPERANDS_MAX 3

typedef enum Operation {
    DO_CAST,
    DO_SELECT,
    DO_ADD,
    DO_SUB,
    DO_MUL,
    DO_DIV,
    DO_REM,
    DO_NEG,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_NOT,
    DO_SHL,
    DO_SHR,
    DO_EQ,
    DO_NE,
    DO_LT,
    DO_LE,
    DO_GT,
    DO_GE,
    DO_POPC,
    DO_CLZ,
    DO_FFS,
    DO_BREV,
    DO_PERM,
    DO_MULHI,
    DO_MUL24,
    DO_SAD,
    DO_BITCAST,
    DO_FABS,
    DO_SQRT,
    DO_FLOOR,
    DO_CEIL,
    DO_TRUNC,
    DO_RINT,
    DO_FMIN,
    DO_FMAX,
    DO_FMA,
    DO_COPYSIGN
} Operation;

typedef struct Operator {
    const char *name;
    Operation operation;
    const char *text; /* $0 to $2 are the operands, and $f is "f" at the type float */
    ScalarSet types;
    Scalar result, operands[OPERANDS_MAX];
} Operator;

extern const Operator operators[];
extern const size_t operator_count;

/* The first row of that name that takes the type, or NULL. */
const Operator *operator_find(const char *name, Scalar type);
unsigned operator_arity(const Operator *op);
bool operator_is_intrinsic(const Operator *op);

static inline Scalar operator_result(const Operator *op, Scalar type) {
    return op->result ? op->result : type;
}

static inline Scalar operator_operand(const Operator *op, Scalar type, unsigned index) {
    return op->operands[index] ? op->operands[index] : type;
}

/* `operands` has OPERANDS_MAX items; those in use are defined, and of their types. */
Datum operator_apply(const Operator *op, Scalar type, const Datum *operands);
