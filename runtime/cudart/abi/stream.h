/* stream.h: the calls for streams, events and host functions. Their flags and attributes are the driver's. */
#pragma once

#include "runtime/cuda/abi/stream.h"
#include "runtime/cudart/abi/base.h"

CUDART_API cudaError_t cudaStreamCreate(cudaStream_t *stream);
CUDART_FORWARD(cudaStreamCreateWithFlags, cuStreamCreate);
CUDART_FORWARD(cudaStreamCreateWithPriority, cuStreamCreateWithPriority);
CUDART_FORWARD(cudaStreamDestroy, cuStreamDestroy_v2);
CUDART_FORWARD(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange);
CUDART_FORWARD(cudaStreamGetPriority, cuStreamGetPriority);
CUDART_FORWARD(cudaStreamGetFlags, cuStreamGetFlags);
CUDART_FORWARD(cudaStreamGetId, cuStreamGetId);
CUDART_FORWARD(cudaStreamGetDevice, cuStreamGetDevice);
CUDART_FORWARD(cudaStreamGetAttribute, cuStreamGetAttribute);
CUDART_FORWARD(cudaStreamSetAttribute, cuStreamSetAttribute);
CUDART_FORWARD(cudaStreamCopyAttributes, cuStreamCopyAttributes);
CUDART_FORWARD(cudaStreamQuery, cuStreamQuery);
CUDART_FORWARD(cudaStreamSynchronize, cuStreamSynchronize);
CUDART_FORWARD(cudaStreamWaitEvent, cuStreamWaitEvent);
CUDART_FORWARD(cudaStreamAddCallback, cuStreamAddCallback);
CUDART_FORWARD(cudaLaunchHostFunc, cuLaunchHostFunc);

CUDART_API cudaError_t cudaEventCreate(cudaEvent_t *event);
CUDART_FORWARD(cudaEventCreateWithFlags, cuEventCreate);
CUDART_FORWARD(cudaEventDestroy, cuEventDestroy_v2);
CUDART_FORWARD(cudaEventRecord, cuEventRecord);
CUDART_FORWARD(cudaEventRecordWithFlags, cuEventRecordWithFlags);
CUDART_FORWARD(cudaEventQuery, cuEventQuery);
CUDART_FORWARD(cudaEventSynchronize, cuEventSynchronize);
CUDART_FORWARD(cudaEventElapsedTime, cuEventElapsedTime_v2);
#if CUDART_MAJOR == 12
CUDART_FORWARD(cudaEventElapsedTime_v2, cuEventElapsedTime_v2);
#endif
