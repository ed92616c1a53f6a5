/* matrix.h: what the mnemonic of a matrix instruction says, and how many registers each of its matrices takes.
 * The product is D = A * B + C, where A is m by k and B is k by n. */
#pragma once

#include "vm/isa/forms.h"

typedef enum __attribute__((packed)) Matrix { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D, MATRIX_COUNT } Matrix;

typedef struct MatrixOp {
    Action action;
    uint16_t m, n, k;
    Type types[MATRIX_COUNT]; /* all alike, where only one matrix is moved */
    Matrix moved;             /* by `wmma.load` or `wmma.store` */
    bool is_column_major[2];  /* each `.row` or `.col`, as written */
    bool is_sparse, is_transposed;
    uint8_t count; /* from `.x1`, `.x2` or `.x4` */
} MatrixOp;

/* The mnemonic must have matched the form. */
MatrixOp matrix_op_read(const Form *form, const char *mnemonic, Mods mods);

/* Whether it is the one `mma` that splits a warp in four, each quarter with a product of its own. */
static inline bool matrix_op_is_quartered(const MatrixOp *op) {
    return op->action == ACTION_MMA && op->m == 8 && op->types[MATRIX_A] == TYPE_F16;
}

/* How many registers of each thread the matrix fills. */
unsigned matrix_registers(const MatrixOp *op, Matrix matrix);
/* How many its operand lists: `wmma` repeats some fragments. */
unsigned matrix_operand_length(const MatrixOp *op, Matrix matrix);
