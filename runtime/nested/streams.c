/* A grid's streams and events.
 * The null and per-thread streams are one for each block: that keeps every order that CUDA promises. */
#include "runtime/nested/calls.h"

#include <stdlib.h>

enum { PER_THREAD_STREAM = 2, TAIL_STREAM = 3, FIRE_AND_FORGET_STREAM = 4 };
enum { NON_BLOCKING = 1, DISABLE_TIMING = 2 };

static void free_queue(Queue *queue) {
    free(queue);
}

static Queue *queue_new(const Request *request) {
    Queue *queue = calloc(1, sizeof *queue);
    if (queue) {
        queue->destroy = free_queue;
        queue_open_nested(queue, request->job);
    }
    return queue;
}

static Status submit_to(const Request *request, Queue **queue, Job *job) {
    if (!*queue && !(*queue = queue_new(request)))
        return STATUS_MEMORY_ALLOCATION;
    queue_submit(*queue, job);
    return STATUS_SUCCESS;
}

static Status try_to_submit(const Request *request, uint64_t stream, Job *job) {
    if (!job_may_nest(request->job))
        return STATUS_TOO_MANY_PENDING;
    if (stream == TAIL_STREAM) {
        job_add_tail(request->job, job);
        return STATUS_SUCCESS;
    }
    if (stream == FIRE_AND_FORGET_STREAM) {
        Queue *own = NULL;
        Status status = submit_to(request, &own, job);
        if (own)
            queue_release(own);
        return status;
    }
    if (stream <= PER_THREAD_STREAM) {
        Item *item = nest_get(request->nest, ITEM_BLOCK_STREAM, request->caller->exec->block->index);
        return item ? submit_to(request, &item->queue, job) : STATUS_MEMORY_ALLOCATION;
    }
    Item *item = nest_find(request->nest, ITEM_STREAM, stream);
    return item ? submit_to(request, &item->queue, job) : STATUS_INVALID_HANDLE;
}

Status request_submit(const Request *request, uint64_t stream, Job *job) {
    Status status = job ? try_to_submit(request, stream, job) : STATUS_MEMORY_ALLOCATION;
    if (status && job)
        job->discard(job);
    return status;
}

typedef ARGUMENTS {
    uint64_t place;
    uint32_t flags;
}
Creation;

static Status create(const Request *request, ItemKind kind, uint32_t flags) {
    const Creation *given = request->arguments;
    uint64_t handle = request->caller->exec->grid->id << 32 | ++request->nest->handle_count;
    if (given->flags != flags)
        return STATUS_INVALID_VALUE;
    if (!nest_get(request->nest, kind, handle))
        return STATUS_MEMORY_ALLOCATION;
    return request_give(request, given->place, &handle, sizeof handle);
}

static Status create_stream(Request *request) {
    return create(request, ITEM_STREAM, NON_BLOCKING);
}

static Status create_event(Request *request) {
    return create(request, ITEM_EVENT, DISABLE_TIMING);
}

typedef ARGUMENTS {
    uint64_t handle;
}
Destruction;

static Status destroy(const Request *request, ItemKind kind) {
    Item *item = nest_find(request->nest, kind, ((const Destruction *)request->arguments)->handle);
    if (!item)
        return STATUS_INVALID_HANDLE;
    if (kind == ITEM_STREAM && item->queue)
        queue_release(item->queue);
    nest_remove(request->nest, item);
    return STATUS_SUCCESS;
}

static Status destroy_stream(Request *request) {
    return destroy(request, ITEM_STREAM);
}

static Status destroy_event(Request *request) {
    return destroy(request, ITEM_EVENT);
}

static bool takes_events(uint64_t stream) {
    return stream != TAIL_STREAM && stream != FIRE_AND_FORGET_STREAM;
}

typedef ARGUMENTS {
    uint64_t event, stream;
}
Record;

typedef ARGUMENTS {
    Record record;
    uint32_t flags;
}
FlaggedRecord;

static Status record_event(Request *request) {
    const Record *given = request->arguments;
    Item *event = nest_find(request->nest, ITEM_EVENT, given->event);
    if (!event || !takes_events(given->stream))
        return event ? STATUS_INVALID_VALUE : STATUS_INVALID_HANDLE;
    Mark *mark = mark_new();
    Status status = request_submit(request, given->stream, (Job *)mark);
    mark_release(status ? mark : event->mark);
    event->mark = status ? event->mark : mark;
    return status;
}

static Status record_event_with_flags(Request *request) {
    return ((const FlaggedRecord *)request->arguments)->flags ? STATUS_INVALID_VALUE : record_event(request);
}

typedef ARGUMENTS {
    uint64_t stream, event;
    uint32_t flags;
}
Awaiting;

static Status await_event(Request *request) {
    const Awaiting *given = request->arguments;
    const Item *event = nest_find(request->nest, ITEM_EVENT, given->event);
    if (!event || given->flags || !takes_events(given->stream))
        return event ? STATUS_INVALID_VALUE : STATUS_INVALID_HANDLE;
    return event->mark ? request_submit(request, given->stream, await_new(event->mark)) : STATUS_SUCCESS;
}

const RuntimeCall STREAM_CALLS[] = {
    STATUS_CALL("StreamCreateWithFlags", Creation, create_stream),
    STATUS_CALL("StreamDestroy", Destruction, destroy_stream),
    STATUS_CALL("StreamWaitEvent", Awaiting, await_event),
    STATUS_CALL("EventCreateWithFlags", Creation, create_event),
    STATUS_CALL("EventDestroy", Destruction, destroy_event),
    STATUS_CALL("EventRecord", Record, record_event),
    STATUS_CALL("EventRecordWithFlags", FlaggedRecord, record_event_with_flags),
    {{NULL}},
};
