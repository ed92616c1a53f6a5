/* function.c: the runtime's calls about a kernel, each of which is the driver's for the function behind a stub. */
#include "runtime/cudart/abi/function.h"
#include "runtime/cudart/registry/registry.h"

cudaError_t cudaGetFuncBySymbol(CUfunction *function, const void *stub) {
    CUkernel kernel = NULL;
    CUDA_TRY(registry_kernel(stub, &kernel));
    return cuKernelGetFunction(function, kernel);
}

cudaError_t cudaGetKernel(CUkernel *kernel, const void *stub) {
    return registry_kernel(stub, kernel);
}

cudaError_t cudaFuncGetName(const char **name, const void *stub) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuFuncGetName(name, function);
}

cudaError_t cudaFuncGetParamInfo(const void *stub, size_t index, size_t *offset, size_t *size) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuFuncGetParamInfo(function, index, offset, size);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *stub) {
    CUfunction function = NULL;
    int values[CU_FUNC_ATTRIBUTE_MAX];
    CUDA_TRY(registry_function(stub, &function));
    for (CUfunction_attribute each = 0; each < CU_FUNC_ATTRIBUTE_MAX; each++)
        CUDA_TRY(cuFuncGetAttribute(&values[each], each, function));
#define VALUE(name) values[CU_FUNC_ATTRIBUTE_##name]
    cudaFuncAttributes found = {
        .sharedSizeBytes = VALUE(SHARED_SIZE_BYTES),
        .constSizeBytes = VALUE(CONST_SIZE_BYTES),
        .localSizeBytes = VALUE(LOCAL_SIZE_BYTES),
        .maxThreadsPerBlock = VALUE(MAX_THREADS_PER_BLOCK),
        .numRegs = VALUE(NUM_REGS),
        .ptxVersion = VALUE(PTX_VERSION),
        .binaryVersion = VALUE(BINARY_VERSION),
        .cacheModeCA = VALUE(CACHE_MODE_CA),
        .maxDynamicSharedSizeBytes = VALUE(MAX_DYNAMIC_SHARED_SIZE_BYTES),
        .preferredShmemCarveout = VALUE(PREFERRED_SHARED_MEMORY_CARVEOUT),
        .clusterDimMustBeSet = VALUE(CLUSTER_SIZE_MUST_BE_SET),
        .requiredClusterWidth = VALUE(REQUIRED_CLUSTER_WIDTH),
        .requiredClusterHeight = VALUE(REQUIRED_CLUSTER_HEIGHT),
        .requiredClusterDepth = VALUE(REQUIRED_CLUSTER_DEPTH),
        .clusterSchedulingPolicyPreference = VALUE(CLUSTER_SCHEDULING_POLICY_PREFERENCE),
        .nonPortableClusterSizeAllowed = VALUE(NON_PORTABLE_CLUSTER_SIZE_ALLOWED),
    };
    return GIVE(attributes, found);
}

cudaError_t cudaFuncSetAttribute(const void *stub, CUfunction_attribute attribute, int value) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuFuncSetAttribute(function, attribute, value);
}

cudaError_t cudaFuncSetCacheConfig(const void *stub, CUfunc_cache preference) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuFuncSetCacheConfig(function, preference);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *stub, CUsharedconfig banks) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuFuncSetSharedMemConfig(function, banks);
}

cudaError_t cudaKernelSetAttributeForDevice(CUkernel kernel, CUfunction_attribute attribute, int value, int device) {
    return cuKernelSetAttribute(attribute, value, kernel, device);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub, int threads,
                                                                   size_t shared_size, unsigned flags) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_size, flags);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub, int threads,
                                                          size_t shared_size) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared_size,
                                                                  CU_OCCUPANCY_DEFAULT);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_size, const void *stub, int blocks, int threads) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuOccupancyAvailableDynamicSMemPerBlock(shared_size, function, blocks, threads);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *stub, const CUlaunchConfig *config) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuOccupancyMaxPotentialClusterSize(blocks, function, config);
}

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *stub, const CUlaunchConfig *config) {
    CUfunction function = NULL;
    CUDA_TRY(registry_function(stub, &function));
    return cuOccupancyMaxActiveClusters(clusters, function, config);
}
