#include "runtime/cuda/stream/submit.h"

#include "runtime/cuda/memory/pool.h"
#include "runtime/cuda/stream/capture.h"
#include "runtime/cuda/stream/host.h"
#include "runtime/cuda/stream/printing.h"

CUresult stream_add(Stream *stream, const Work *work) {
    if (stream->capturing)
        return capture_add_work(stream, work);
    CUDA_TRY(stream_prepare(stream));
    return queue_add(stream->queue, work);
}

CUresult stream_submit(CUstream handle, const Work *work) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    return stream_add(stream, work);
}

/* A fault is in the context by the time that the wait returns. */
static CUresult queue_wait(const Queue *queue) {
    const Context *context = queue->context;
    printing_begin_wait();
    ptxvm_error_free(ptxvm_stream_wait(queue->vm));
    printing_end_wait();
    pools_note_wait();
    return context->state;
}

/* The queue whose end is the stream's. `work` may be NULL. */
static CUresult stream_end(CUstream handle, const Work *work, Queue **queue) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    *queue = stream->queue;
    if (stream->capturing)
        return capture_refuse(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    if (work || stream == stream->context->streams->legacy)
        CUDA_TRY(stream_prepare(stream));
    return work ? queue_add(stream->queue, work) : CUDA_SUCCESS;
}

CUresult stream_submit_and_wait(CUstream handle, const Work *work) {
    Queue *queue = NULL;
    CUDA_TRY(stream_end(handle, work, &queue));
    return queue_wait(queue);
}

CUresult stream_wait(CUstream handle) {
    return stream_submit_and_wait(handle, NULL);
}

CUresult stream_inspect(CUstream handle, StreamState *state) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    *state = (StreamState){stream->context, stream->capturing != NULL};
    return CUDA_SUCCESS;
}

static CUresult stream_check_clear(CUstream handle) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    if (stream->capturing)
        return CUDA_ERROR_NOT_READY;
    CUDA_TRY(stream_prepare(stream));
    return ptxvm_stream_is_idle(stream->queue->vm) ? stream->context->state : CUDA_ERROR_NOT_READY;
}

bool stream_is_clear(CUstream handle) {
    return stream_check_clear(handle) == CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream handle) {
    Queue *queue = NULL;
    CUDA_TRY(stream_end(handle, NULL, &queue));
    CUDA_TRY(capture_check_unsafe_call());
    if (!ptxvm_stream_is_idle(queue->vm))
        return CUDA_ERROR_NOT_READY;
    return queue->context->state;
}

CUresult cuStreamSynchronize(CUstream handle) {
    Queue *queue = NULL;
    CUDA_TRY(stream_end(handle, NULL, &queue));
    CUDA_TRY(capture_check_unsafe_call());
    return queue_wait(queue);
}

/* The queue whose end is the context's; NULL if it never had work. */
static CUresult streams_end(Context *context, Queue **queue) {
    CUDA_TRY(host_function_refuse());
    LOCK_STREAMS();
    Streams *streams = context->streams;
    if (!streams)
        return CUDA_SUCCESS;
    const Debt *first = LIST_FIRST(&streams->owed_to_context);
    if (first == &streams->legacy->to_context && !LIST_NEXT(first, link) &&
        ptxvm_stream_is_idle(streams->joiner->queue->vm)) {
        *queue = first->queue; /* the common case, which so needs no event */
        return CUDA_SUCCESS;
    }
    *queue = streams->joiner->queue;
    return streams_join(streams);
}

CUresult streams_wait(Context *context) {
    Queue *queue = NULL;
    CUDA_TRY(streams_end(context, &queue));
    return queue ? queue_wait(queue) : context->state;
}

CUresult streams_synchronize(Context *context) {
    CUDA_TRY(capture_check_context_wait(context));
    return streams_wait(context);
}
