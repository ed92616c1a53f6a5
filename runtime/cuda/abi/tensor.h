/* tensor.h: the calls that make tensor maps. */
#pragma once

#include "runtime/cuda/abi/base.h"

typedef struct TensorMap CUtensorMap;

CUDA_API CUresult cuTensorMapEncodeTiled(CUtensorMap *map, unsigned type, uint32_t rank, void *address,
                                         const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                                         const uint32_t *steps, unsigned interleave, unsigned swizzle,
                                         unsigned l2_promotion, unsigned fill);
CUDA_API CUresult cuTensorMapEncodeIm2col(CUtensorMap *map, unsigned type, uint32_t rank, void *address,
                                          const uint64_t *sizes, const uint64_t *strides, const int *lower_corner,
                                          const int *upper_corner, uint32_t channels, uint32_t pixels,
                                          const uint32_t *steps, unsigned interleave, unsigned swizzle,
                                          unsigned l2_promotion, unsigned fill);
CUDA_API CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address);
