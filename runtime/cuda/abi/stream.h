/* stream.h: the calls for streams, events, host functions and values in memory. */
#pragma once

#include "runtime/cuda/abi/launch.h"

#define CU_STREAM_LEGACY ((CUstream)1)
#define CU_STREAM_PER_THREAD ((CUstream)2)

enum { CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING };
enum { CU_EVENT_BLOCKING_SYNC = 1, CU_EVENT_DISABLE_TIMING = 2, CU_EVENT_INTERPROCESS = 4 };
enum { CU_EVENT_RECORD_EXTERNAL = 1, CU_EVENT_WAIT_EXTERNAL = 1 };

enum {
    CU_STREAM_WAIT_VALUE_GEQ,
    CU_STREAM_WAIT_VALUE_EQ,
    CU_STREAM_WAIT_VALUE_AND,
    CU_STREAM_WAIT_VALUE_NOR,
    CU_STREAM_WAIT_VALUE_FLUSH = 1 << 30
};
enum { CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER = 1 };

typedef enum CUstreamBatchMemOpType {
    CU_STREAM_MEM_OP_WAIT_VALUE_32 = 1,
    CU_STREAM_MEM_OP_WRITE_VALUE_32,
    CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES,
    CU_STREAM_MEM_OP_WAIT_VALUE_64,
    CU_STREAM_MEM_OP_WRITE_VALUE_64,
    CU_STREAM_MEM_OP_BARRIER
} CUstreamBatchMemOpType;

typedef union CUstreamBatchMemOpParams {
    struct {
        CUstreamBatchMemOpType operation;
        CUdeviceptr address;
        uint64_t value64; /* the upper half means nothing to an operation of 32 bits */
        unsigned flags;
    };
    uint64_t pad[6];
} CUstreamBatchMemOpParams;

typedef void (*CUhostFn)(void *argument);
typedef void (*CUstreamCallback)(CUstream stream, CUresult status, void *argument);

CUDA_API CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest);
CUDA_API CUresult cuStreamCreate(CUstream *handle, unsigned flags);
CUDA_API CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority);
CUDA_API CUresult cuStreamDestroy_v2(CUstream handle);
CUDA_API CUresult cuStreamGetPriority(CUstream handle, int *priority);
CUDA_API CUresult cuStreamGetFlags(CUstream handle, unsigned *flags);
CUDA_API CUresult cuStreamGetId(CUstream handle, unsigned long long *id);
CUDA_API CUresult cuStreamGetDevice(CUstream handle, CUdevice *device);
CUDA_API CUresult cuStreamGetCtx(CUstream handle, CUcontext *context);
CUDA_API CUresult cuStreamGetCtx_v2(CUstream handle, CUcontext *context, void **green_context);
CUDA_API CUresult cuStreamGetGreenCtx(CUstream handle, void **green_context);
CUDA_API CUresult cuStreamGetAttribute(CUstream handle, CUlaunchAttributeID id, CUlaunchAttributeValue *value);
CUDA_API CUresult cuStreamSetAttribute(CUstream handle, CUlaunchAttributeID id, const CUlaunchAttributeValue *value);
CUDA_API CUresult cuStreamCopyAttributes(CUstream to, CUstream from);
CUDA_API CUresult cuStreamQuery(CUstream handle);
CUDA_API CUresult cuStreamSynchronize(CUstream handle);

CUDA_API CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument);
CUDA_API CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback function, void *argument, unsigned flags);

CUDA_API CUresult cuEventCreate(CUevent *handle, unsigned flags);
CUDA_API CUresult cuEventDestroy_v2(CUevent handle);
CUDA_API CUresult cuEventRecord(CUevent handle, CUstream stream);
CUDA_API CUresult cuEventRecordWithFlags(CUevent handle, CUstream stream, unsigned flags);
CUDA_API CUresult cuEventQuery(CUevent handle);
CUDA_API CUresult cuEventSynchronize(CUevent handle);
CUDA_API CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end);
CUDA_API CUresult cuStreamWaitEvent(CUstream stream, CUevent handle, unsigned flags);
CUDA_API CUresult cuCtxRecordEvent(CUcontext context, CUevent handle);
CUDA_API CUresult cuCtxWaitEvent(CUcontext context, CUevent handle);

CUDA_API CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr address, uint32_t value, unsigned flags);
CUDA_API CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr address, uint64_t value, unsigned flags);
CUDA_API CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr address, uint32_t value, unsigned flags);
CUDA_API CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr address, uint64_t value, unsigned flags);
CUDA_API CUresult cuStreamBatchMemOp_v2(CUstream stream, unsigned count, const CUstreamBatchMemOpParams *operations,
                                        unsigned flags);
