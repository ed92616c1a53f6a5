#include "runtime/cuda/stream/host.h"

#include <stdlib.h>

#include "runtime/cuda/stream/printing.h"

typedef struct HostCall {
    const Context *context;
    CUhostFn function;         /* is skipped after a fault; or */
    CUstreamCallback callback; /* is told of it */
    CUstream stream;
    void *argument;
} HostCall;

static _Thread_local bool is_running;

CUresult host_function_refuse(void) {
    return is_running ? CUDA_ERROR_NOT_PERMITTED : CUDA_SUCCESS;
}

static void host_call_run(void *queued) {
    HostCall call = *(HostCall *)queued;
    free(queued);
    printing_flush();
    is_running = true;
    if (call.callback)
        call.callback(call.stream, call.context->state, call.argument);
    else if (call.context->state == CUDA_SUCCESS)
        call.function(call.argument);
    is_running = false;
}

CUresult host_function_enqueue(Queue *queue, const Work *work) {
    HostCall *call = malloc(sizeof *call);
    if (!call)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *call =
        (HostCall){queue->context, work->call.function, work->call.callback, work->call.stream, work->call.argument};
    CUresult result = result_take(ptxvm_stream_call(queue->vm, host_call_run, call));
    if (result != CUDA_SUCCESS)
        free(call);
    return result;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument) {
    return function ? stream_submit(stream, &(Work){WORK_HOST, .call = {function, argument}})
                    : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback function, void *argument, unsigned flags) {
    if (!function || flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    return stream_submit(stream, &(Work){WORK_CALLBACK, .call = {NULL, argument, function, stream}});
}
