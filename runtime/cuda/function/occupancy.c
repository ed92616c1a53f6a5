/* occupancy.c: how many blocks and clusters of a kernel fit at once, and which shapes fill the device best. */
#include "runtime/cuda/module/module.h"

enum { WARP_THREADS = 32, PORTABLE_CLUSTER = 8, LARGEST_CLUSTER = 16 };

static CUresult blocks_count(const Function *function, int threads, size_t shared_size, int *blocks) {
    uint32_t count = 0;
    if (function_allows_shared(function, shared_size))
        CUDA_TRY(result_explain(ptxvm_function_occupancy(function->kernel, (uint32_t)threads, shared_size, &count)));
    return GIVE(blocks, (int)count);
}

static int multiprocessors(void) {
    return context_current()->device->multiprocessors;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function, int threads,
                                                              size_t shared_size, unsigned flags) {
    CUDA_TRY(function_resolve_here(function, &function));
    if (threads <= 0 || flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)
        return CUDA_ERROR_INVALID_VALUE;
    return blocks_count(function, threads, shared_size, blocks);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_size) {
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_size,
                                                                CU_OCCUPANCY_DEFAULT);
}

/* Of the sizes that keep the most threads resident, the largest. */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_for, size_t shared_size, int thread_limit,
                                                   unsigned flags) {
    CUDA_TRY(function_resolve_here(function, &function));
    if (!grid || !threads || thread_limit < 0 || flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)
        return CUDA_ERROR_INVALID_VALUE;
    int most = function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), best_blocks = 0, best_size = 0;
    for (int size = thread_limit && thread_limit < most ? thread_limit : most; size > 0;
         size = (size - 1) / WARP_THREADS * WARP_THREADS) {
        int blocks = 0;
        CUDA_TRY(blocks_count(function, size, shared_for ? shared_for(size) : shared_size, &blocks));
        if (blocks * size > best_blocks * best_size)
            best_blocks = blocks, best_size = size;
    }
    *grid = best_blocks * multiprocessors();
    *threads = best_size;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid, int *threads, CUfunction function, CUoccupancyB2DSize shared_for,
                                          size_t shared_size, int thread_limit) {
    return cuOccupancyMaxPotentialBlockSizeWithFlags(grid, threads, function, shared_for, shared_size, thread_limit,
                                                     CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared_size, CUfunction function, int blocks, int threads) {
    int fitting = 0;
    CUDA_TRY(function_resolve_here(function, &function));
    CUDA_TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, function, threads, 0));
    if (blocks <= 0 || blocks > fitting)
        return CUDA_ERROR_INVALID_VALUE;
    size_t fits = 0, too_much = SHARED_OPT_IN_LIMIT + 1;
    while (too_much - fits > 1) {
        size_t middle = (fits + too_much) / 2;
        CUDA_TRY(blocks_count(function, threads, middle, &fitting));
        *(fitting >= blocks ? &fits : &too_much) = middle;
    }
    return GIVE(shared_size, fits);
}

static uint64_t required_cluster(const Function *function) {
    ptxvm_dim3 shape = function_cluster(function);
    return (uint64_t)shape.x * shape.y * shape.z;
}

static uint32_t cluster_limit(const Function *function) {
    uint32_t most = function_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
                        ? LARGEST_CLUSTER
                        : PORTABLE_CLUSTER;
    uint32_t rank = function->kernel->maxclusterrank;
    return rank && rank < most ? rank : most;
}

static CUresult config_blocks(const Function *function, const CUlaunchConfig *config, int *blocks) {
    if (!config || (config->numAttrs && !config->attrs))
        return CUDA_ERROR_INVALID_VALUE;
    return blocks_count(function, (int)(config->blockDimX * config->blockDimY * config->blockDimZ),
                        config->sharedMemBytes, blocks);
}

CUresult cuOccupancyMaxPotentialClusterSize(int *blocks, CUfunction function, const CUlaunchConfig *config) {
    int fitting = 0;
    CUDA_TRY(function_resolve_here(function, &function));
    CUDA_TRY(config_blocks(function, config, &fitting));
    uint64_t required = required_cluster(function);
    return GIVE(blocks, !fitting ? 0 : (int)(required ? required : cluster_limit(function)));
}

CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function, const CUlaunchConfig *config) {
    int fitting = 0;
    CUDA_TRY(function_resolve_here(function, &function));
    CUDA_TRY(config_blocks(function, config, &fitting));
    uint64_t required = required_cluster(function), size = required;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttributeValue *value = &config->attrs[i].value;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            size = (uint64_t)value->clusterDim.x * value->clusterDim.y * value->clusterDim.z;
    }
    if (!size || size > cluster_limit(function) || (required && size != required))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return GIVE(clusters, fitting * multiprocessors() / (int)size);
}
