/* shape.h: the blocks of a grid and the threads of a block, numbered with x first. */
#pragma once

#include "ptxvm.h"

static inline uint64_t shape_size(ptxvm_dim3 shape) {
    return (uint64_t)shape.x * shape.y * shape.z;
}

static inline uint64_t shape_index(ptxvm_dim3 shape, ptxvm_dim3 id) {
    return id.x + shape.x * (id.y + (uint64_t)shape.y * id.z);
}

static inline ptxvm_dim3 shape_id(ptxvm_dim3 shape, uint64_t index) {
    uint64_t row = index / shape.x;
    return (ptxvm_dim3){(uint32_t)(index % shape.x), (uint32_t)(row % shape.y), (uint32_t)(row / shape.y)};
}
