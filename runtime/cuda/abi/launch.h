/* launch.h: the calls that launch kernels, and the attributes that launches, streams and kernel nodes share. */
#pragma once

#include "runtime/cuda/abi/base.h"

typedef enum CUlaunchAttributeID {
    CU_LAUNCH_ATTRIBUTE_IGNORE,
    CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
    CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT,
    CU_LAUNCH_ATTRIBUTE_PRIORITY,
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
    CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION,
    CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT,
    CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE,
    CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING = 16
} CUlaunchAttributeID;

enum { CU_ACCESS_PROPERTY_NORMAL, CU_ACCESS_PROPERTY_STREAMING, CU_ACCESS_PROPERTY_PERSISTING };
enum { CU_SYNC_POLICY_AUTO = 1, CU_SYNC_POLICY_BLOCKING_SYNC = 4 };

typedef struct CUaccessPolicyWindow {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    unsigned hitProp, missProp;
} CUaccessPolicyWindow;

typedef union CUlaunchAttributeValue {
    char pad[64];
    int priority;
    unsigned cooperative; /* and every other attribute that is one number */
    CUaccessPolicyWindow accessPolicyWindow;
    struct {
        unsigned x, y, z;
    } clusterDim;
    struct {
        CUevent event;
        int flags;
    } launchCompletionEvent; /* a programmatic event begins in the same way */
    struct {
        unsigned char default_, remote;
    } memSyncDomainMap;
} CUlaunchAttributeValue;

typedef struct CUlaunchAttribute {
    CUlaunchAttributeID id;
    CUlaunchAttributeValue value;
} CUlaunchAttribute;

typedef struct CUlaunchConfig {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    CUstream hStream;
    const CUlaunchAttribute *attrs;
    unsigned numAttrs;
} CUlaunchConfig;

/* The keys of cuLaunchKernel's `extra` list, which holds them as pointers. */
enum { CU_LAUNCH_PARAM_END_AS_INT, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT };

CUDA_API CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                                 CUstream stream, void **arguments, void **extra);
CUDA_API CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra);
CUDA_API CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                                            CUstream stream, void **arguments);

CUDA_API CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z);
CUDA_API CUresult cuFuncSetSharedSize(CUfunction function, unsigned size);
CUDA_API CUresult cuParamSetSize(CUfunction function, unsigned size);
CUDA_API CUresult cuParamSetv(CUfunction function, int offset, void *bytes, unsigned size);
CUDA_API CUresult cuParamSeti(CUfunction function, int offset, unsigned value);
CUDA_API CUresult cuParamSetf(CUfunction function, int offset, float value);
CUDA_API CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream);
CUDA_API CUresult cuLaunchGrid(CUfunction function, int width, int height);
CUDA_API CUresult cuLaunch(CUfunction function);
