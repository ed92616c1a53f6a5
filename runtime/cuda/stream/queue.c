#include "runtime/cuda/stream/queue.h"

#include <pthread.h>

#include "runtime/cuda/launch/launch.h"
#include "runtime/cuda/recorder/recorder.h"
#include "runtime/cuda/stream/event.h"
#include "runtime/cuda/stream/host.h"
#include "runtime/cuda/stream/printing.h"
#include "runtime/cuda/stream/values.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* guards every context's Queues */

static void queues_cancel(struct QueueList *list) {
    Queue *queue = NULL;
    TAILQ_FOREACH (queue, list, link)
        ptxvm_stream_cancel(queue->vm);
}

static void report_fault(void *owner, const ptxvm_error *error) {
    const Queue *queue = owner;
    Context *context = queue->context;
    pthread_mutex_lock(&mutex);
    if (context->state == CUDA_SUCCESS) {
        printing_flush();
        recorder_explain_fault(queue, error);
        context_fail(context, result_of_error(error));
        queues_cancel(&context->streams->queues.open);
        queues_cancel(&context->streams->queues.closing);
    }
    pthread_mutex_unlock(&mutex);
}

CUresult queue_open(Context *context, int priority, Queue **queue) {
    ptxvm_stream *vm = NULL;
    CUDA_TRY(result_take(ptxvm_stream_create(context->device->vm, priority, &vm)));
    *queue = malloc(sizeof **queue);
    if (!*queue) {
        ptxvm_stream_destroy(vm);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    **queue = (Queue){vm, context, priority};
    ptxvm_stream_on_fault(vm, report_fault, *queue);
    pthread_mutex_lock(&mutex);
    TAILQ_INSERT_TAIL(&context->streams->queues.open, *queue, link);
    if (context->state != CUDA_SUCCESS)
        ptxvm_stream_cancel(vm);
    pthread_mutex_unlock(&mutex);
    return CUDA_SUCCESS;
}

static void queue_free(Queue *queue) {
    ptxvm_stream_destroy(queue->vm);
    free(queue);
}

/* Stops at the first that is busy, and sends it to the back. */
static void queues_reap(Queues *queues) {
    for (Queue *oldest = TAILQ_FIRST(&queues->closing), *next = NULL; oldest; oldest = next) {
        next = TAILQ_NEXT(oldest, link);
        TAILQ_REMOVE(&queues->closing, oldest, link);
        if (!ptxvm_stream_is_idle(oldest->vm)) {
            TAILQ_INSERT_TAIL(&queues->closing, oldest, link);
            return;
        }
        queue_free(oldest);
    }
}

void queue_close(Queue *queue) {
    if (!queue)
        return;
    Queues *queues = &queue->context->streams->queues;
    pthread_mutex_lock(&mutex);
    TAILQ_REMOVE(&queues->open, queue, link);
    TAILQ_INSERT_TAIL(&queues->closing, queue, link);
    queues_reap(queues);
    pthread_mutex_unlock(&mutex);
}

void queues_release(Queues *queues) {
    pthread_mutex_lock(&mutex);
    for (Queue *queue = TAILQ_FIRST(&queues->closing), *next = NULL; queue; queue = next) {
        next = TAILQ_NEXT(queue, link);
        queue_free(queue);
    }
    pthread_mutex_unlock(&mutex);
}

CUresult queue_follow(Queue *queue, Queue *leader) {
    ptxvm_event *mark = NULL;
    CUDA_TRY(result_take(ptxvm_stream_mark(leader->vm, &mark)));
    CUresult result = result_take(ptxvm_stream_await(queue->vm, mark));
    ptxvm_event_release(mark);
    return result;
}

CUresult queue_add(Queue *queue, const Work *work) {
    ptxvm_stream *vm = queue->vm;
    if (work->kind == WORK_COPY || work->kind == WORK_FILL)
        recorder_note_write(queue, work->kind == WORK_COPY ? &work->copy.to : &work->fill.to);
    switch (work->kind) {
    case WORK_EMPTY: break;
    case WORK_KERNEL: return result_explain(recorder_launch(queue, &work->kernel->launch));
    case WORK_COPY: return result_take(ptxvm_stream_copy(vm, &work->copy.to, &work->copy.from, work->copy.extent));
    case WORK_FILL:
        return result_take(
            ptxvm_stream_fill(vm, &work->fill.to, work->fill.extent, work->fill.value, work->fill.value_size));
    case WORK_HOST:
    case WORK_CALLBACK: return host_function_enqueue(queue, work);
    case WORK_CHORE: return result_take(ptxvm_stream_chore(vm, work->call.function, work->call.argument));
    case WORK_CLAIM: return result_take(ptxvm_stream_claim(vm, work->claimed));
    case WORK_RECORD: return event_enqueue_record(queue, work->event);
    case WORK_AWAIT: return event_enqueue_wait(queue, work->event);
    case WORK_BATCH: return batch_enqueue(queue, work->batch.operations, work->batch.count);
    }
    return CUDA_SUCCESS;
}
