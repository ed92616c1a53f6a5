/* context.h: the calls that make, choose and tune contexts. */
#pragma once

#include "runtime/cuda/abi/device.h"

enum { CU_CTX_SCHED_MASK = 7, CU_CTX_MAP_HOST = 8, CU_CTX_SYNC_MEMOPS = 0x80, CU_CTX_FLAGS_MASK = 0xff };

typedef enum CUlimit {
    CU_LIMIT_STACK_SIZE,
    CU_LIMIT_PRINTF_FIFO_SIZE,
    CU_LIMIT_MALLOC_HEAP_SIZE,
    CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH,
    CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT,
    CU_LIMIT_MAX_L2_FETCH_GRANULARITY,
    CU_LIMIT_PERSISTING_L2_CACHE_SIZE,
    CU_LIMIT_SHMEM_SIZE,
    CU_LIMIT_CIG_ENABLED,
    CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED,
    CU_LIMIT_MAX
} CUlimit;

typedef enum CUfunc_cache {
    CU_FUNC_CACHE_PREFER_NONE,
    CU_FUNC_CACHE_PREFER_SHARED,
    CU_FUNC_CACHE_PREFER_L1,
    CU_FUNC_CACHE_PREFER_EQUAL
} CUfunc_cache;

typedef enum CUsharedconfig {
    CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE,
    CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE,
    CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE
} CUsharedconfig;

typedef struct CUexecAffinityParam {
    CUexecAffinityType type;
    unsigned multiprocessors;
} CUexecAffinityParam;

typedef struct CUctxCreateParams {
    const void *execAffinityParams;
    int numExecAffinityParams;
    const void *cigParams;
} CUctxCreateParams;

CUDA_API CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device);
CUDA_API CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device);
CUDA_API CUresult cuDevicePrimaryCtxReset_v2(CUdevice device);
CUDA_API CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active);
CUDA_API CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags);
CUDA_API CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);
CUDA_API CUresult cuCtxCreate_v3(CUcontext *context, const void *affinities, int count, unsigned flags,
                                 CUdevice device);
CUDA_API CUresult cuCtxCreate_v4(CUcontext *context, const CUctxCreateParams *parameters, unsigned flags,
                                 CUdevice device);
CUDA_API CUresult cuCtxDestroy_v2(CUcontext context);
CUDA_API CUresult cuCtxAttach(CUcontext *context, unsigned flags);
CUDA_API CUresult cuCtxDetach(CUcontext context);

CUDA_API CUresult cuCtxGetCurrent(CUcontext *context);
CUDA_API CUresult cuCtxSetCurrent(CUcontext context);
CUDA_API CUresult cuCtxPushCurrent_v2(CUcontext context);
CUDA_API CUresult cuCtxPopCurrent_v2(CUcontext *context);
CUDA_API CUresult cuCtxSynchronize(void);
CUDA_API CUresult cuCtxSynchronize_v2(CUcontext handle);

CUDA_API CUresult cuCtxGetDevice(CUdevice *device);
CUDA_API CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext handle);
CUDA_API CUresult cuCtxGetId(CUcontext handle, unsigned long long *id);
CUDA_API CUresult cuCtxGetApiVersion(CUcontext handle, unsigned *version);
CUDA_API CUresult cuCtxGetExecAffinity(CUexecAffinityParam *affinity, CUexecAffinityType type);
CUDA_API CUresult cuCtxGetFlags(unsigned *flags);
CUDA_API CUresult cuCtxSetFlags(unsigned flags);
CUDA_API CUresult cuCtxGetLimit(size_t *value, CUlimit limit);
CUDA_API CUresult cuCtxSetLimit(CUlimit limit, size_t value);
CUDA_API CUresult cuCtxGetCacheConfig(CUfunc_cache *preference);
CUDA_API CUresult cuCtxSetCacheConfig(CUfunc_cache preference);
CUDA_API CUresult cuCtxGetSharedMemConfig(CUsharedconfig *banks);
CUDA_API CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks);
CUDA_API CUresult cuCtxResetPersistingL2Cache(void);
CUDA_API CUresult cuProfilerStart(void);
CUDA_API CUresult cuProfilerStop(void);
