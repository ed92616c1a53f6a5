/* occupancy.c: how many blocks and clusters of a kernel fit at once, and which shapes fill the device best. The
 * answers are an H100's, where a preference for cache leaves less shared memory. */
#include "runtime/cuda/module/module.h"

enum { WARP_THREADS = 32, PORTABLE_CLUSTER = 8, LARGEST_CLUSTER = 16, CLUSTERED_BLOCKS = 8 /* on a multiprocessor */ };
enum { KB = 1024, SHARED_RESERVED = KB, SHARED_GRAIN = 128, SHARED_WHOLE = 228 * KB };

/* The part of a multiprocessor's memory that is shared memory is the least of these that holds `wanted`. */
static size_t carveout_size(size_t wanted) {
    static const size_t sizes[] = {8, 16, 32, 64, 100, 132, 164, 196};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (sizes[i] * KB >= wanted)
            return sizes[i] * KB;
    return SHARED_WHOLE;
}

static size_t carveout_by_cache(const Function *function) {
    int preference = function_attribute(function, ATTRIBUTE_CACHE_PREFERENCE);
    switch (preference ? (CUfunc_cache)preference : context_current()->cache_preference) {
    case CU_FUNC_CACHE_PREFER_L1: return carveout_size(0);
    case CU_FUNC_CACHE_PREFER_EQUAL: return carveout_size(SHARED_WHOLE / 2);
    default: return SHARED_WHOLE;
    }
}

static size_t carveout_of(const Function *function) {
    int percent = function_attribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    return percent < 0 ? carveout_by_cache(function) : carveout_size((size_t)percent * SHARED_WHOLE / 100);
}

/* A carveout that is too small for one block grows. */
static CUresult blocks_count(const Function *function, size_t carveout, int threads, size_t shared_size, int *blocks) {
    uint32_t count = 0;
    if (threads <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    if (!function_allows_shared(function, shared_size))
        return GIVE(blocks, 0);
    CUDA_TRY(result_explain(ptxvm_function_occupancy(function->kernel, (uint32_t)threads, shared_size, &count)));
    size_t each =
        (function->static_shared_size + shared_size + SHARED_GRAIN - 1) / SHARED_GRAIN * SHARED_GRAIN + SHARED_RESERVED;
    size_t fitting = (carveout < each ? carveout_size(each) : carveout) / each;
    return GIVE(blocks, (int)(fitting < count ? fitting : count));
}

static int multiprocessors(void) {
    return context_current()->device->multiprocessors;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function, int threads,
                                                              size_t shared_size, unsigned flags) {
    CUDA_TRY(function_resolve_here(function, &function));
    if (flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)
        return CUDA_ERROR_INVALID_VALUE;
    return blocks_count(function, carveout_of(function), threads, shared_size, blocks);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_size) {
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_size,
                                                                CU_OCCUPANCY_DEFAULT);
}

/* Of the sizes that keep the most threads resident, the largest. The driver heeds only a carveout of 0 here. */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_for, size_t shared_size, int thread_limit,
                                                   unsigned flags) {
    CUDA_TRY(function_resolve_here(function, &function));
    if (!grid || !threads || thread_limit < 0 || flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)
        return CUDA_ERROR_INVALID_VALUE;
    bool wants_none = function_attribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) == 0;
    size_t carveout = wants_none ? carveout_of(function) : carveout_by_cache(function);
    int most = function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), best_blocks = 0, best_size = 0;
    for (int size = thread_limit && thread_limit < most ? thread_limit : most; size > 0;
         size = (size - 1) / WARP_THREADS * WARP_THREADS) {
        int blocks = 0;
        CUDA_TRY(blocks_count(function, carveout, size, shared_for ? shared_for(size) : shared_size, &blocks));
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

/* The driver leaves out what each block reserves. */
CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared_size, CUfunction function, int blocks, int threads) {
    int fitting = 0;
    CUDA_TRY(function_resolve_here(function, &function));
    CUDA_TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, function, threads, 0));
    if (blocks <= 0 || blocks > fitting)
        return CUDA_ERROR_INVALID_VALUE;
    size_t most = (size_t)function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    size_t share = carveout_of(function) / (size_t)blocks / SHARED_GRAIN * SHARED_GRAIN;
    share = share > function->static_shared_size ? share - function->static_shared_size : 0;
    return GIVE(shared_size, blocks > 1 && share < most ? share : most);
}

static uint64_t volume(ptxvm_dim3 shape) {
    return (uint64_t)shape.x * shape.y * shape.z;
}

static int cluster_limit(const Function *function) {
    return function_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) ? LARGEST_CLUSTER
                                                                                             : PORTABLE_CLUSTER;
}

/* The blocks in a cluster of that launch, or 0 if nothing says, and the blocks that a multiprocessor holds. */
static CUresult config_read(const Function *function, const CUlaunchConfig *config, int *size, int *fitting) {
    if (!config || (config->numAttrs && !config->attrs))
        return CUDA_ERROR_INVALID_VALUE;
    int threads = (int)(config->blockDimX * config->blockDimY * config->blockDimZ);
    CUDA_TRY(blocks_count(function, carveout_of(function), threads, config->sharedMemBytes, fitting));
    uint64_t required = volume(function_cluster(function)), blocks = required, rank = function->kernel->maxclusterrank;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttributeValue *value = &config->attrs[i].value;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            blocks = volume((ptxvm_dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z});
    }
    if (blocks > (uint64_t)cluster_limit(function) || (rank && blocks > rank) || (required && blocks != required) ||
        (!blocks && function->kernel->explicitcluster))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    *size = (int)blocks;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialClusterSize(int *blocks, CUfunction function, const CUlaunchConfig *config) {
    int size = 0, fitting = 0;
    CUDA_TRY(function_resolve_here(function, &function));
    CUDA_TRY(config_read(function, config, &size, &fitting));
    return GIVE(blocks, fitting ? cluster_limit(function) : 0);
}

/* A cluster lies within one group of multiprocessors. Cards differ in their groups; these are one H100's, whose other
 * multiprocessors go in pairs. A device too small for a cluster still runs it. */
static int clusters_count(int size, int fitting) {
    static const int groups[] = {18, 18, 16, 16, 16, 16, 16, 8};
    int count = 0;
    for (int i = 0, left = multiprocessors(); left > 0; i++) {
        int group = (size_t)i < sizeof groups / sizeof *groups ? groups[i] : 2;
        group = group < left ? group : left;
        left -= group;
        count += group >= size || i == 0 ? group * fitting / size : 0;
    }
    return count;
}

CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function, const CUlaunchConfig *config) {
    int size = 0, fitting = 0;
    CUDA_TRY(function_resolve_here(function, &function));
    CUDA_TRY(config_read(function, config, &size, &fitting));
    return GIVE(clusters, size ? clusters_count(size, fitting < CLUSTERED_BLOCKS ? fitting : CLUSTERED_BLOCKS) : 0);
}
