/* Streams and events. Each piece of work runs as it is queued. */
#include "runtime/api/transfer.h"
#include "vm/sched/host.h"

#include <stdlib.h>

struct ptxvm_stream {
    ptxvm_device *device;
    ptxvm_error *fault;
    ptxvm_fault_fn *report;
    void *context;
};

struct ptxvm_event {
    _Atomic uint32_t references;
    uint64_t time;
};

ptxvm_error *ptxvm_stream_create(ptxvm_device *device, int priority, ptxvm_stream **stream) {
    (void)priority;
    if (!(*stream = calloc(1, sizeof **stream)))
        return error_out_of_host_memory();
    (*stream)->device = device;
    return NULL;
}

void ptxvm_stream_destroy(ptxvm_stream *stream) {
    if (stream)
        ptxvm_error_free(stream->fault);
    free(stream);
}

void ptxvm_stream_on_fault(ptxvm_stream *stream, ptxvm_fault_fn *report, void *context) {
    stream->report = report;
    stream->context = context;
}

void ptxvm_stream_cancel(ptxvm_stream *stream) {
    if (!stream->fault)
        stream->fault = error_new(PTXVM_INVALID_LAUNCH, "the stream was cancelled");
}

ptxvm_error *ptxvm_stream_launch(ptxvm_stream *stream, const ptxvm_launch *launch) {
    ptxvm_error *error = stream->fault ? NULL : ptxvm_run(launch);
    if (!error || error->status != PTXVM_FAULT)
        return error;
    stream->fault = error;
    if (stream->report)
        stream->report(stream->context, error);
    return NULL;
}

ptxvm_error *ptxvm_stream_copy(ptxvm_stream *stream, const ptxvm_rows *to, const ptxvm_rows *from,
                               ptxvm_extent extent) {
    Memory *memory = &stream->device->machine.memory;
    return (stream->fault ? transfer_check : transfer_run)(memory, &(Transfer){*to, *from, extent});
}

ptxvm_error *ptxvm_stream_fill(ptxvm_stream *stream, const ptxvm_rows *to, ptxvm_extent extent, uint64_t value,
                               uint32_t value_size) {
    if (!value_size || value_size > sizeof value || value_size & (value_size - 1) || extent.width % value_size)
        return error_new(PTXVM_INVALID_ARGUMENT, "a fill repeats 1, 2, 4 or 8 bytes a whole number of times in a row");
    Memory *memory = &stream->device->machine.memory;
    return (stream->fault ? transfer_check : transfer_run)(memory, &(Transfer){*to, {0}, extent, value, value_size});
}

ptxvm_error *ptxvm_stream_call(ptxvm_stream *stream, ptxvm_host_fn *call, void *context) {
    (void)stream;
    call(context);
    return NULL;
}

ptxvm_error *ptxvm_stream_wait(ptxvm_stream *stream) {
    return stream->fault ? error_new(stream->fault->status, "%s", stream->fault->message) : NULL;
}

bool ptxvm_stream_is_idle(ptxvm_stream *stream) {
    (void)stream;
    return true;
}

void ptxvm_device_wait(ptxvm_device *device) {
    (void)device;
}

ptxvm_error *ptxvm_stream_mark(ptxvm_stream *stream, ptxvm_event **event) {
    (void)stream;
    if (!(*event = malloc(sizeof **event)))
        return error_out_of_host_memory();
    **event = (ptxvm_event){1, now_ns()};
    return NULL;
}

ptxvm_error *ptxvm_stream_await(ptxvm_stream *stream, ptxvm_event *event) {
    (void)stream, (void)event;
    return NULL;
}

void ptxvm_event_retain(ptxvm_event *event) {
    event->references++;
}

void ptxvm_event_release(ptxvm_event *event) {
    if (event && !--event->references)
        free(event);
}

void ptxvm_event_wait(ptxvm_event *event) {
    (void)event;
}

bool ptxvm_event_has_happened(ptxvm_event *event) {
    return event->time != 0;
}

uint64_t ptxvm_event_time(ptxvm_event *event) {
    return event->time;
}
