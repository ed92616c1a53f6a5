/* function.h: kernels and libraries. Where a call takes a kernel's host stub, a cudaKernel_t may stand for it. */
#pragma once

#include "runtime/cuda/abi/function.h"
#include "runtime/cudart/abi/base.h"

typedef struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes;
    int preferredShmemCarveout, clusterDimMustBeSet, requiredClusterWidth, requiredClusterHeight, requiredClusterDepth;
    int clusterSchedulingPolicyPreference, nonPortableClusterSizeAllowed;
    int reserved[16];
} cudaFuncAttributes;

CUDART_API cudaError_t cudaGetFuncBySymbol(CUfunction *function, const void *stub);
CUDART_API cudaError_t cudaGetKernel(CUkernel *kernel, const void *stub);
CUDART_API cudaError_t cudaFuncGetName(const char **name, const void *stub);
CUDART_API cudaError_t cudaFuncGetParamInfo(const void *stub, size_t index, size_t *offset, size_t *size);
CUDART_API cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *stub);
CUDART_API cudaError_t cudaFuncSetAttribute(const void *stub, CUfunction_attribute attribute, int value);
CUDART_API cudaError_t cudaFuncSetCacheConfig(const void *stub, CUfunc_cache preference);
CUDART_API cudaError_t cudaFuncSetSharedMemConfig(const void *stub, CUsharedconfig banks);
CUDART_API cudaError_t cudaKernelSetAttributeForDevice(CUkernel kernel, CUfunction_attribute attribute, int value,
                                                       int device);

CUDART_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub, int threads,
                                                                     size_t shared_size);
CUDART_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                                              int threads, size_t shared_size,
                                                                              unsigned flags);
CUDART_API cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_size, const void *stub, int blocks,
                                                                 int threads);
/* A cudaLaunchConfig_t is laid out as the driver's is, but that its size of shared memory is wider. */
CUDART_API cudaError_t cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *stub,
                                                            const CUlaunchConfig *config);
CUDART_API cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *stub, const CUlaunchConfig *config);

CUDART_FORWARD(cudaLibraryLoadData, cuLibraryLoadData);
CUDART_FORWARD(cudaLibraryLoadFromFile, cuLibraryLoadFromFile);
CUDART_FORWARD(cudaLibraryUnload, cuLibraryUnload);
CUDART_FORWARD(cudaLibraryGetKernel, cuLibraryGetKernel);
CUDART_FORWARD(cudaLibraryGetKernelCount, cuLibraryGetKernelCount);
CUDART_FORWARD(cudaLibraryEnumerateKernels, cuLibraryEnumerateKernels);
CUDART_FORWARD(cudaLibraryGetGlobal, cuLibraryGetGlobal);
CUDART_FORWARD(cudaLibraryGetManaged, cuLibraryGetManaged);
