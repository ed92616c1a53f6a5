/* Streams and events; and ptxvm_run, which is one launch in a stream of its own. A ptxvm_event is a Mark. */
#include "runtime/api/jobs.h"

#include <stdlib.h>

struct ptxvm_stream {
    Queue queue;
    ptxvm_device *device;
    ptxvm_error *_Atomic fault;
    ptxvm_fault_fn *report;
    void *context;
};

static void note_fault(Queue *queue, const Fault *fault) {
    ptxvm_stream *stream = (ptxvm_stream *)queue;
    stream->fault = error_of_fault(fault);
    if (stream->report)
        stream->report(stream->context, stream->fault);
}

static Verdict pass_progress(void *context, uint64_t blocks_done, uint64_t block_count) {
    const ptxvm_launch *launch = context;
    ptxvm_verdict verdict = launch->progress(launch->progress_context, blocks_done, block_count);
    return verdict == PTXVM_STOP ? VERDICT_STOP : verdict == PTXVM_REPORT ? VERDICT_REPORT : VERDICT_GO_ON;
}

ptxvm_error *ptxvm_run(const ptxvm_launch *launch) {
    Job *job = NULL;
    ptxvm_error *error = launch_job_new(launch, &job);
    if (error)
        return error;
    ptxvm_stream stream = {.queue.report = note_fault};
    queue_run_alone(&stream.queue, function_device(launch->kernel)->pool, job, launch->progress ? pass_progress : NULL,
                    (void *)launch);
    return stream.fault;
}

static void free_stream(Queue *queue) {
    ptxvm_error_free(((ptxvm_stream *)queue)->fault);
    free(queue);
}

ptxvm_error *ptxvm_stream_create(ptxvm_device *device, int priority, ptxvm_stream **stream) {
    ptxvm_stream *made = *stream = malloc(sizeof *made);
    if (!made)
        return error_out_of_host_memory();
    *made = (ptxvm_stream){{priority, note_fault, free_stream}, device};
    queue_open(&made->queue, device->pool);
    return NULL;
}

void ptxvm_stream_destroy(ptxvm_stream *stream) {
    if (stream)
        queue_release(&stream->queue);
}

void ptxvm_stream_on_fault(ptxvm_stream *stream, ptxvm_fault_fn *report, void *context) {
    stream->report = report;
    stream->context = context;
}

void ptxvm_stream_cancel(ptxvm_stream *stream) {
    queue_cancel(&stream->queue);
}

static ptxvm_error *submit(ptxvm_stream *stream, Job *job) {
    if (!job)
        return error_out_of_host_memory();
    queue_submit(&stream->queue, job);
    return NULL;
}

ptxvm_error *ptxvm_stream_launch(ptxvm_stream *stream, const ptxvm_launch *launch) {
    if (launch->size >= sizeof *launch && launch->progress)
        return error_new(PTXVM_INVALID_ARGUMENT, "only ptxvm_run takes a launch with `progress`");
    if (launch->size >= sizeof *launch && launch->kernel && function_device(launch->kernel) != stream->device)
        return error_new(PTXVM_INVALID_ARGUMENT, "the kernel is on another device than the stream");
    Job *job = NULL;
    ptxvm_error *error = launch_job_new(launch, &job);
    return error ? error : submit(stream, job);
}

static ptxvm_error *submit_transfer(ptxvm_stream *stream, const Transfer *transfer) {
    Job *job = NULL;
    ptxvm_error *error = transfer_job_new(&stream->device->machine, transfer, &job);
    return error ? error : submit(stream, job);
}

ptxvm_error *ptxvm_stream_copy(ptxvm_stream *stream, const ptxvm_rows *to, const ptxvm_rows *from,
                               ptxvm_extent extent) {
    return submit_transfer(stream, &(Transfer){*to, *from, extent});
}

ptxvm_error *ptxvm_stream_fill(ptxvm_stream *stream, const ptxvm_rows *to, ptxvm_extent extent, uint64_t value,
                               uint32_t value_size) {
    if (!value_size || value_size > sizeof value || value_size & (value_size - 1) || extent.width % value_size)
        return error_new(PTXVM_INVALID_ARGUMENT, "a fill repeats 1, 2, 4 or 8 bytes a whole number of times in a row");
    return submit_transfer(stream, &(Transfer){*to, {0}, extent, value, value_size});
}

ptxvm_error *ptxvm_stream_claim(ptxvm_stream *stream, ptxvm_address address) {
    Machine *machine = &stream->device->machine;
    return machine->inspector ? submit(stream, claim_job_new(machine, address)) : NULL;
}

typedef struct CallJob {
    Job job;
    ptxvm_host_fn *call;
    void *context;
} CallJob;

static bool run_call(Job *job, Fault *fault) {
    (void)fault;
    ((CallJob *)job)->call(((CallJob *)job)->context);
    return true;
}

static ptxvm_error *submit_call(ptxvm_stream *stream, ptxvm_host_fn *call, void *context, bool is_chore) {
    if (!call)
        return error_new(PTXVM_INVALID_ARGUMENT, "a stream cannot call a null function");
    CallJob *job = malloc(sizeof *job);
    if (job)
        *job = (CallJob){{JOB_CALL, sizeof *job, .run = run_call, .discard = job_free,
                          .annal = {.kind = SPELL_CALL, .is_chore = is_chore}},
                         call,
                         context};
    return submit(stream, (Job *)job);
}

ptxvm_error *ptxvm_stream_call(ptxvm_stream *stream, ptxvm_host_fn *call, void *context) {
    return submit_call(stream, call, context, false);
}

ptxvm_error *ptxvm_stream_chore(ptxvm_stream *stream, ptxvm_host_fn *call, void *context) {
    return submit_call(stream, call, context, true);
}

ptxvm_error *ptxvm_stream_wait(ptxvm_stream *stream) {
    queue_wait(&stream->queue);
    if (stream->fault)
        return error_copy(stream->fault);
    return stream->queue.is_cancelled
               ? error_of_fault(&(Fault){FAULT_INTERRUPTED, .message = "the stream's work was cancelled"})
               : NULL;
}

bool ptxvm_stream_is_idle(ptxvm_stream *stream) {
    return queue_is_idle(&stream->queue);
}

void ptxvm_device_wait(ptxvm_device *device) {
    pool_wait(device->pool);
}

ptxvm_error *ptxvm_stream_mark(ptxvm_stream *stream, ptxvm_event **event) {
    Mark *mark = mark_new();
    *event = (ptxvm_event *)mark;
    return submit(stream, (Job *)mark);
}

ptxvm_error *ptxvm_stream_await(ptxvm_stream *stream, ptxvm_event *event) {
    return submit(stream, await_new((Mark *)event));
}

void ptxvm_event_retain(ptxvm_event *event) {
    ((Mark *)event)->references++;
}

void ptxvm_event_release(ptxvm_event *event) {
    mark_release((Mark *)event);
}

void ptxvm_event_wait(ptxvm_event *event) {
    mark_wait((Mark *)event);
}

bool ptxvm_event_has_happened(ptxvm_event *event) {
    return mark_is_passed((Mark *)event);
}

uint64_t ptxvm_event_time(ptxvm_event *event) {
    return ((Mark *)event)->time;
}
