#include "runtime/cudart/abi/launch.h"

#include <limits.h>
#include <stdbool.h>

#include "runtime/cudart/registry/registry.h"

static bool fits(dim3 size, dim3 most) {
    return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
}

static bool shape_fits_device(dim3 grid, dim3 block) {
    return fits(grid, (dim3){INT_MAX, 65535, 65535}) && fits(block, (dim3){1024, 1024, 64}) &&
           block.x * block.y * block.z <= 1024;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub, void **arguments) {
    CUfunction function = NULL;
    if (!config)
        return cudaErrorInvalidValue;
    CUDA_TRY(registry_function(stub, &function));
    dim3 grid = config->gridDim, block = config->blockDim;
    unsigned shared_size = config->dynamicSmemBytes > UINT_MAX ? UINT_MAX : (unsigned)config->dynamicSmemBytes;
    CUlaunchConfig launch = {grid.x,  grid.y,      grid.z,         block.x,       block.y,
                             block.z, shared_size, config->stream, config->attrs, config->numAttrs};
    CUresult result = cuLaunchKernelEx(&launch, function, arguments, NULL);
    /* CUDA 13 passes on the driver's code. */
    if (CUDART_MAJOR == 12 && result == CUDA_ERROR_INVALID_VALUE && !shape_fits_device(grid, block))
        return cudaErrorInvalidConfiguration;
    return result;
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_size,
                             cudaStream_t stream) {
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){grid, block, shared_size, stream}, stub, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_size,
                                        cudaStream_t stream) {
    static const CUlaunchAttribute cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){grid, block, shared_size, stream, &cooperative, 1}, stub,
                               arguments);
}
