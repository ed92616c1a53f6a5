#include "vm/tensor/level.h"

const TensorCode LEVELED(TENSOR_CODE) = {
    .mma = LEVELED(mma_run),
    .wgmma = LEVELED(wgmma_run),
    .load_rows = LEVELED(rows_load),
    .store_rows = LEVELED(rows_store),
    .transpose = LEVELED(rows_transpose),
};
