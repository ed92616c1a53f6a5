/* launch.h: the calls that launch kernels. Their attributes are the driver's. */
#pragma once

#include "runtime/cuda/abi/launch.h"
#include "runtime/cudart/abi/base.h"

typedef struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    const CUlaunchAttribute *attrs;
    unsigned numAttrs;
} cudaLaunchConfig_t;

CUDART_API cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub, void **arguments);
CUDART_API cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_size,
                                        cudaStream_t stream);
CUDART_API cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                                   size_t shared_size, cudaStream_t stream);
CUDART_FORWARD(__cudaLaunchKernel, cudaLaunchKernel); /* NOLINT(bugprone-reserved-identifier) */
