/* settings.c: what a program can ask and set of a context. The limits on the stack, printing and the heap go to the
 * device, so its contexts share them. The rest is kept for the asking, as nothing on a CPU answers to it. */
#include "runtime/cuda/context/context.h"

enum { API_VERSION = 3020, PERSISTING_GRAIN = 3276800, MOST_PERSISTING = 10 * PERSISTING_GRAIN };

static const size_t default_limits[CU_LIMIT_MAX] = {
    [CU_LIMIT_STACK_SIZE] = 1024,
    [CU_LIMIT_PRINTF_FIFO_SIZE] = 8650752,
    [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20,
    [CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
    [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64,
    [CU_LIMIT_PERSISTING_L2_CACHE_SIZE] = 3 * PERSISTING_GRAIN,
};

bool context_flags_are_valid(unsigned flags) {
    return flags <= CU_CTX_FLAGS_MASK && __builtin_popcount(flags & CU_CTX_SCHED_MASK) <= 1;
}

void context_default_settings(Context *context) {
    context->cache_preference = CU_FUNC_CACHE_PREFER_NONE;
    for (CUlimit limit = 0; limit < CU_LIMIT_MAX; limit++)
        context->limits[limit] = default_limits[limit];
}

void device_clear(Device *device) {
    ptxvm_device_clear_heap(device->vm);
    for (ptxvm_limit limit = 0; limit <= PTXVM_LIMIT_HEAP; limit++)
        result_take(ptxvm_device_set_limit(device->vm, limit, default_limits[limit]));
}

/* A fault does not stop a program from asking which context it has. */
static CUresult context_identify(CUcontext handle, Context **context) {
    CUresult state = context_choose(handle, context);
    return *context && device_count() && state != CUDA_ERROR_CONTEXT_IS_DESTROYED ? CUDA_SUCCESS : state;
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext handle) {
    Context *context = NULL;
    CUDA_TRY(context_identify(handle, &context));
    return GIVE(device, context->device->ordinal);
}

CUresult cuCtxGetDevice(CUdevice *device) {
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long *id) {
    Context *context = NULL;
    CUDA_TRY(context_identify(handle, &context));
    return GIVE(id, context->id);
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned *version) {
    Context *context = NULL;
    CUDA_TRY(context_identify(handle, &context));
    return GIVE(version, API_VERSION);
}

CUresult cuCtxGetExecAffinity(CUexecAffinityParam *affinity, CUexecAffinityType type) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    CUexecAffinityParam whole = {type, (unsigned)context->device->multiprocessors};
    return type == CU_EXEC_AFFINITY_TYPE_SM_COUNT ? GIVE(affinity, whole) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxGetFlags(unsigned *flags) {
    Context *context = NULL;
    CUDA_TRY(context_identify(NULL, &context));
    return GIVE(flags, context->flags);
}

CUresult cuCtxSetFlags(unsigned flags) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    if (!context_flags_are_valid(flags))
        return CUDA_ERROR_INVALID_VALUE;
    context->flags = flags;
    return CUDA_SUCCESS;
}

static CUresult limit_check(CUlimit limit) {
    if (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH)
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    return limit < CU_LIMIT_MAX ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    CUDA_TRY(limit_check(limit));
    return GIVE(value, context->limits[limit]);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    CUDA_TRY(limit_check(limit));
    if (limit == CU_LIMIT_PERSISTING_L2_CACHE_SIZE) {
        if (value > MOST_PERSISTING)
            return CUDA_ERROR_INVALID_VALUE;
        value = (value + PERSISTING_GRAIN - 1) / PERSISTING_GRAIN * PERSISTING_GRAIN;
    }
    if (limit <= CU_LIMIT_MALLOC_HEAP_SIZE)
        CUDA_TRY(result_take(ptxvm_device_set_limit(context->device->vm, (ptxvm_limit)limit, value)));
    context->limits[limit] = value;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *preference) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    return GIVE(preference, context->cache_preference);
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    if (preference > CU_FUNC_CACHE_PREFER_EQUAL)
        return CUDA_ERROR_INVALID_VALUE;
    context->cache_preference = preference;
    return CUDA_SUCCESS;
}

/* An H100's banks have one size. */
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *banks) {
    CUDA_TRY(context_check());
    return GIVE(banks, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks) {
    CUDA_TRY(context_check());
    return banks <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* No cache line persists, so there is none to reset. */
CUresult cuCtxResetPersistingL2Cache(void) {
    return context_check();
}

/* These two speak to an attached profiler, and succeed on a GPU too when there is none. */
CUresult cuProfilerStart(void) {
    return context_check();
}

CUresult cuProfilerStop(void) {
    return context_check();
}
