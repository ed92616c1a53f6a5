#include "vm/tensor/level.h"

const TensorCode LEVELED(TENSOR_CODE) = {
    .mma = LEVELED(mma_run),
    .wgmma = LEVELED(wgmma_run),
    .load_rows = LEVELED(rows_load),
    .load_nibbles = LEVELED(rows_load_nibbles),
    .store_rows = LEVELED(rows_store),
    .transpose = LEVELED(rows_transpose),
};
