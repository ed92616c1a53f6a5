#include "runtime/cuda/stream/event.h"

#include "runtime/cuda/handle.h"
#include "runtime/cuda/memory/pool.h"
#include "runtime/cuda/stream/capture.h"
#include "runtime/cuda/stream/host.h"
#include "runtime/cuda/stream/printing.h"

CUresult event_find(CUevent handle, Event **event) {
    *event = handle_find(HANDLE_EVENT, handle);
    return *event ? (*event)->context->state : CUDA_ERROR_INVALID_HANDLE;
}

static void event_replace_record(Event *event, ptxvm_event *mark, Frontier *captured) {
    if (event->mark)
        ptxvm_event_release(event->mark);
    frontier_free(event->captured);
    event->mark = mark;
    event->captured = captured;
}

static void event_free(Event *event) {
    event_replace_record(event, NULL, NULL);
    handle_close(event->handle);
    LIST_REMOVE(event, link);
    free(event);
}

void events_destroy(Streams *streams) {
    for (Event *event = LIST_FIRST(&streams->events), *next = NULL; event; event = next) {
        next = LIST_NEXT(event, link);
        event_free(event);
    }
}

CUresult cuEventCreate(CUevent *handle, unsigned flags) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    if (!handle || flags > (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS) ||
        ((flags & CU_EVENT_INTERPROCESS) && !(flags & CU_EVENT_DISABLE_TIMING)))
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_STREAMS();
    CUDA_TRY(streams_open(context));
    Event *event = malloc(sizeof *event);
    *handle = event ? handle_open(HANDLE_EVENT, event) : NULL;
    if (!*handle) {
        free(event);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *event = (Event){*handle, context, flags};
    LIST_INSERT_HEAD(&context->streams->events, event, link);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent handle) {
    LOCK_STREAMS();
    Event *event = NULL;
    CUDA_TRY(event_find(handle, &event));
    event_free(event);
    return CUDA_SUCCESS;
}

CUresult event_enqueue_record(Queue *queue, CUevent handle) {
    Event *event = NULL;
    ptxvm_event *mark = NULL;
    CUDA_TRY(event_find(handle, &event));
    CUDA_TRY(result_take(ptxvm_stream_mark(queue->vm, &mark)));
    event_replace_record(event, mark, NULL);
    return CUDA_SUCCESS;
}

CUresult event_enqueue_wait(Queue *queue, CUevent handle) {
    Event *event = NULL;
    CUDA_TRY(event_find(handle, &event));
    return event->mark ? result_take(ptxvm_stream_await(queue->vm, event->mark)) : CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
    return cuEventRecordWithFlags(handle, stream, 0);
}

CUresult cuEventRecordWithFlags(CUevent handle, CUstream stream, unsigned flags) {
    LOCK_STREAMS();
    Event *event = NULL;
    Stream *target = NULL;
    CUDA_TRY(event_find(handle, &event));
    CUDA_TRY(stream_find(stream, &target));
    if (flags > CU_EVENT_RECORD_EXTERNAL)
        return CUDA_ERROR_INVALID_VALUE;
    if (event->context != target->context)
        return CUDA_ERROR_INVALID_HANDLE;
    if (flags && !target->capturing)
        return CUDA_ERROR_ILLEGAL_STATE;
    if (flags || !target->capturing)
        return stream_add(target, &(Work){WORK_RECORD, .event = handle});
    Frontier *captured = NULL;
    CUDA_TRY(capture_record(target, &captured));
    event_replace_record(event, NULL, captured);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent handle, unsigned flags) {
    LOCK_STREAMS();
    Event *event = NULL;
    Stream *target = NULL;
    CUDA_TRY(event_find(handle, &event));
    CUDA_TRY(stream_find(stream, &target));
    if (flags > CU_EVENT_WAIT_EXTERNAL)
        return CUDA_ERROR_INVALID_VALUE;
    if (flags && !target->capturing)
        return CUDA_ERROR_ILLEGAL_STATE;
    if (!flags && event->captured)
        return capture_await(target, event->captured);
    if (!flags && target->capturing)
        return event->mark ? capture_refuse(target, CUDA_ERROR_STREAM_CAPTURE_ISOLATION) : CUDA_SUCCESS;
    return stream_add(target, &(Work){WORK_AWAIT, .event = handle});
}

/* For a call that asks about the event's record, which a captured one has no answer to. */
static CUresult event_find_queued(CUevent handle, Event **event) {
    CUDA_TRY(event_find(handle, event));
    return (*event)->captured ? capture_refuse_event((*event)->captured) : CUDA_SUCCESS;
}

/* The caller releases the mark, which is NULL if the event was never recorded. */
static CUresult event_hold(CUevent handle, ptxvm_event **mark, Context **context) {
    LOCK_STREAMS();
    Event *event = NULL;
    CUDA_TRY(event_find_queued(handle, &event));
    CUDA_TRY(captures_check_unsafe());
    if (event->mark)
        ptxvm_event_retain(event->mark);
    *mark = event->mark;
    *context = event->context;
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent handle) {
    ptxvm_event *mark = NULL;
    Context *context = NULL;
    CUDA_TRY(event_hold(handle, &mark, &context));
    if (!mark)
        return CUDA_SUCCESS;
    bool has_happened = ptxvm_event_has_happened(mark);
    ptxvm_event_release(mark);
    return has_happened ? context->state : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent handle) {
    ptxvm_event *mark = NULL;
    Context *context = NULL;
    CUDA_TRY(host_function_refuse());
    CUDA_TRY(event_hold(handle, &mark, &context));
    if (!mark)
        return CUDA_SUCCESS;
    printing_begin_wait();
    ptxvm_event_wait(mark);
    printing_end_wait();
    pools_note_wait();
    ptxvm_event_release(mark);
    return context->state;
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
    LOCK_STREAMS();
    Event *first = NULL, *last = NULL;
    if (!milliseconds)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(event_find(start, &first));
    CUDA_TRY(event_find(end, &last));
    if (first->captured || last->captured)
        return capture_event_error(first->captured ? first->captured : last->captured);
    if (!first->mark || !last->mark || first->context != last->context ||
        ((first->flags | last->flags) & CU_EVENT_DISABLE_TIMING))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!ptxvm_event_has_happened(first->mark) || !ptxvm_event_has_happened(last->mark))
        return CUDA_ERROR_NOT_READY;
    *milliseconds = (float)((double)(int64_t)(ptxvm_event_time(last->mark) - ptxvm_event_time(first->mark)) / 1e6);
    return CUDA_SUCCESS;
}

/* For the calls between an event and a whole context, where NULL is the current one. */
static CUresult context_open_for_event(Context **context) {
    if (!*context)
        CUDA_TRY(context_enter(context));
    CUDA_TRY(capture_check_context_wait(*context));
    LOCK_STREAMS();
    return streams_open(*context);
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent handle) {
    CUDA_TRY(context_open_for_event(&context));
    LOCK_STREAMS();
    Event *event = NULL;
    CUDA_TRY(event_find(handle, &event));
    if (event->context != context)
        return CUDA_ERROR_INVALID_HANDLE;
    CUDA_TRY(streams_join(context->streams));
    return event_enqueue_record(context->streams->joiner->queue, handle);
}

CUresult cuCtxWaitEvent(CUcontext context, CUevent handle) {
    CUDA_TRY(context_open_for_event(&context));
    LOCK_STREAMS();
    Event *event = NULL;
    CUDA_TRY(event_find_queued(handle, &event));
    context->streams->barrier_uses++;
    return event_enqueue_wait(context->streams->barrier->queue, handle);
}
