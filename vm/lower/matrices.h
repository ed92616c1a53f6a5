/* matrices.h: what the translations of the matrix instructions share. vm/tensor/plans.h has their operands' order. */
#pragma once

#include "vm/isa/matrix.h"
#include "vm/lower/translate.h"
#include "vm/tensor/plans.h"

MatrixOp translator_matrix_op(const Translator *translator);
const TensorCode *translator_tensor_code(const Translator *translator);

/* A node for op_warp_wide, with a copy of the plan. `source_count` does not include its mask. */
Node warp_node(Translator *translator, const void *plan, size_t plan_size, uint32_t dest_count, uint32_t source_count);
/* Reads a fragment's first `count` registers, and returns the place after them. */
Value *read_fragment(Translator *translator, const Operand *fragment, uint32_t count, Value *values);

/* A GPU computes a product that has more columns than rows as its transpose, with A and B in each other's places. */
static inline bool matrix_op_is_turned(const MatrixOp *op) {
    return op->action != ACTION_WGMMA && op->n > op->m;
}

/* The types and sizes of one warp's product, after any such turn. */
Product product_of(const MatrixOp *op);
