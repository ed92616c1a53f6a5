/* submit.h: the one way onto a stream, and the ways to wait.
 * - A CUstream here is what the program passed: NULL, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD or a handle. It is
 * checked.
 * - The legacy stream's implicit ordering and stream capture happen here, so a Work may become a graph's node.
 * - A sticky fault is the result of each of these calls. Kernels' printing reaches stdout in the waits.
 * - None may be called with the resource lock held. */
#pragma once

#include "ptxvm_stream.h"
#include "runtime/cuda/abi/stream.h"
#include "runtime/cuda/context/context.h"

typedef enum WorkKind {
    WORK_EMPTY, /* only takes its place in the order */
    WORK_KERNEL,
    WORK_COPY,
    WORK_FILL,
    WORK_HOST,     /* the program's function: skipped after a fault, and may not call CUDA */
    WORK_CALLBACK, /* the same, but told of a fault; it cannot be captured */
    WORK_CHORE,    /* our own function, such as a free in stream order: always called, and cannot be captured */
    WORK_CLAIM,    /* of an allocation, for the checkers; never given to a stream that is being captured */
    WORK_RECORD,   /* of an event */
    WORK_AWAIT,    /* of an event */
    WORK_BATCH     /* of waits for values in memory, and writes */
} WorkKind;

/* What it points to need only last for the call of stream_submit, but for a copy's host memory. */
typedef struct Work {
    WorkKind kind;
    union {
        const struct KernelWork *kernel;
        struct {
            ptxvm_rows to, from;
            ptxvm_extent extent;
        } copy;
        struct {
            ptxvm_rows to;
            ptxvm_extent extent; /* its width is in bytes */
            uint32_t value, value_size;
        } fill;
        struct {
            ptxvm_host_fn *function;
            void *argument;
            CUstreamCallback callback; /* in place of the function, with the stream that it is told */
            CUstream stream;
        } call;
        CUevent event;
        CUdeviceptr claimed;
        struct {
            const CUstreamBatchMemOpParams *operations;
            unsigned count;
        } batch;
    };
} Work;

/* Queues the work, or adds it to the graph that the stream is being captured into. After an error it did neither. */
CUresult stream_submit(CUstream handle, const Work *work);
/* Queues the work and waits for it. A stream that is being captured refuses. */
CUresult stream_submit_and_wait(CUstream handle, const Work *work);

/* What a caller must know before it makes its Work. */
typedef struct StreamState {
    Context *context;
    bool is_captured; /* so a copy must be submitted as it is, with no staging and no wait */
} StreamState;
CUresult stream_inspect(CUstream handle, StreamState *state);
/* Whether work submitted now would start at once, so that the caller may as well do it itself. False after any error,
 * and under capture. */
bool stream_is_clear(CUstream handle);

CUresult stream_wait(CUstream handle);
/* For all that the context's streams hold, destroyed ones too. It ignores captures. */
CUresult streams_wait(Context *context);
/* The same as cuCtxSynchronize does it: an error that invalidates the context's captures, if it has any. */
CUresult streams_synchronize(Context *context);
/* Waits for the context's work, and destroys its streams and events: the first step in destroying or resetting it. */
void streams_close(Context *context);

/* For the calls that the capture modes forbid (cuMemAlloc, cuMemFree, cuMemHostAlloc and their like):
 * CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, which invalidates the captures that forbid it, or success. */
CUresult capture_check_unsafe_call(void);

/* cuMemAllocAsync on a stream that is being captured: the graph owns the memory. */
CUresult graph_memory_capture(CUstream handle, size_t size, CUdeviceptr *address);
/* Whether a graph's allocation starts there. Then only graph_memory_free may free it, in the order of `*handle`, or
 * with NULL at once, when the caller has waited. Under capture cuMemFreeAsync calls it for any address. */
bool graph_memory_owns(CUdeviceptr address);
CUresult graph_memory_free(CUdeviceptr address, const CUstream *handle);
