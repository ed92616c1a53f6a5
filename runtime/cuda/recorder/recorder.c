#include "runtime/cuda/recorder/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "ptxvm_names.h"
#include "runtime/cuda/output.h"
#include "runtime/cuda/recorder/advice.h"
#include "runtime/cuda/recorder/plan.h"
#include "runtime/cuda/result.h"

static const struct timespec TICK = {.tv_nsec = 50000000};
enum { TICKS_UNTIL_SAVED = 6, TICKS_AT_EXIT = 20 };

/* Every launch has one while captures are on, so that each can tell what else ran beside it. */
typedef struct Record {
    LIST_ENTRY(Record) link; /* while it runs */
    const Queue *queue;
    Context *context;
    ptxvm_launch launch;
    uint64_t number;
    bool is_wanted;
    _Atomic bool is_refused;
    bool has_finding;
    unsigned ticks;
    ptxvm_capture *capture; /* NULL once there is no more to do with it */
    char *unfinished;       /* the path that it is saved under meanwhile, or NULL */
    char arguments[];
} Record;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* guards the list, and the records in it */
static LIST_HEAD(, Record) running;
static _Atomic size_t open_count;
static _Atomic bool has_seen_fault;
static _Atomic pid_t owner; /* a forked child has the records, but no threads to end them */

/* Returns the path of its file, from malloc, or NULL. */
static char *record_settle(Record *record, Fate fate, const ptxvm_error *fault) {
    char *path = NULL;
    bool is_kept = record->capture && plan_keeps(record->number, fate);
    if (is_kept &&
        result_explain(ptxvm_capture_conclude(record->capture, record->context->device->vm, fault)) == CUDA_SUCCESS)
        path = plan_save(record->capture, record->number, fate);
    else if (is_kept)
        output_note_loss();
    if (record->unfinished && (path || !is_kept))
        unlink(record->unfinished);
    free(record->unfinished);
    ptxvm_capture_destroy(record->capture);
    record->capture = NULL;
    record->unfinished = NULL;
    return path;
}

static void records_age(unsigned ticks) {
    Record *record = NULL;
    pthread_mutex_lock(&mutex);
    LIST_FOREACH (record, &running, link) {
        if (record->capture && record->ticks < TICKS_UNTIL_SAVED && (record->ticks += ticks) >= TICKS_UNTIL_SAVED)
            record->unfinished = plan_save(record->capture, record->number, FATE_UNFINISHED);
    }
    pthread_mutex_unlock(&mutex);
}

static void *watcher_run(__attribute__((unused)) void *nothing) {
    for (;;) {
        nanosleep(&TICK, NULL);
        records_age(1);
    }
    return NULL;
}

static void watcher_start(void) {
    sigset_t all, before;
    pthread_t thread;
    owner = getpid();
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, watcher_run, NULL) == 0)
        pthread_detach(thread);
    else
        output_explain("cannot start a thread, so a launch that never ends will not be captured");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A program may end without waiting for its last launches. */
__attribute__((destructor)) static void recorder_finish(void) {
    if (owner != getpid())
        return;
    for (unsigned tick = 0; open_count && tick < TICKS_AT_EXIT; tick++)
        nanosleep(&TICK, NULL);
    records_age(TICKS_UNTIL_SAVED);
}

static void record_mark(Record *record, const char *reason) {
    if (record->capture && !ptxvm_capture_describe(record->capture)->caveat)
        result_explain(ptxvm_capture_mark(record->capture, reason));
}

static void record_begin(void *context) {
    static const char OVERLAP[] = "a kernel of another stream ran at the same time";
    Record *record = context, *other = NULL;
    char origin[256];
    snprintf(origin, sizeof origin, "launch %" PRIu64 " of %.64s%s%.64s", record->number,
             plan_get()->kernel ? plan_get()->kernel : "", plan_get()->kernel ? " in " : "",
             program_invocation_short_name);
    if (record->is_wanted && record->context->state == CUDA_SUCCESS &&
        result_explain(ptxvm_capture_take(&record->launch, origin, &record->capture)) != CUDA_SUCCESS)
        output_note_loss();
    pthread_mutex_lock(&mutex);
    LIST_FOREACH (other, &running, link) {
        record_mark(other, OVERLAP);
        record_mark(record, OVERLAP);
    }
    LIST_INSERT_HEAD(&running, record, link);
    pthread_mutex_unlock(&mutex);
}

/* After a fault in another stream the kernel was cut short, and has no ending of its own. */
static void record_end(void *context) {
    Record *record = context;
    pthread_mutex_lock(&mutex);
    LIST_REMOVE(record, link);
    if (record->is_refused || record->context->state != CUDA_SUCCESS) {
        ptxvm_capture_destroy(record->capture);
        record->capture = NULL;
    }
    pthread_mutex_unlock(&mutex);
    free(record_settle(record, record->has_finding ? FATE_FAILED : FATE_DONE, NULL));
    free(record);
    open_count--;
}

static Record *record_create(Queue *queue, const ptxvm_launch *launch) {
    const ptxvm_function *kernel = launch->kernel;
    Record *record = calloc(1, sizeof *record + kernel->parameter_size);
    if (!record)
        return NULL;
    record->queue = queue;
    record->context = queue->context;
    record->launch = *launch;
    record->launch.arguments = NULL;
    record->launch.packed_arguments = record->arguments;
    record->is_wanted = plan_number(kernel, &record->number);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const ptxvm_parameter *parameter = kernel->parameters[i];
        memcpy(record->arguments + parameter->offset,
               launch->packed_arguments ? (const char *)launch->packed_arguments + parameter->offset
                                        : launch->arguments[i],
               parameter->size);
    }
    return record;
}

ptxvm_error *recorder_launch(Queue *queue, const ptxvm_launch *launch) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!plan_get()->folder)
        return ptxvm_stream_launch(queue->vm, launch);
    pthread_once(&once, watcher_start);
    ptxvm_error *error = ptxvm_launch_check(launch);
    if (error)
        return error;
    Record *record = record_create(queue, launch);
    if (!record || result_take(ptxvm_stream_chore(queue->vm, record_begin, record)) != CUDA_SUCCESS) {
        output_explain("the host has no memory to capture a launch");
        output_note_loss();
        free(record);
        return ptxvm_stream_launch(queue->vm, launch);
    }
    open_count++;
    error = ptxvm_stream_launch(queue->vm, launch);
    record->is_refused = error != NULL;
    result_explain(ptxvm_stream_chore(queue->vm, record_end, record));
    return error;
}

void recorder_note_write(const Queue *queue, const ptxvm_rows *to) {
    Record *record = NULL;
    if (!open_count || to->host)
        return;
    pthread_mutex_lock(&mutex);
    LIST_FOREACH (record, &running, link) {
        bool is_hit = false;
        const ptxvm_capture *capture = record->queue == queue ? NULL : record->capture;
        for (const ptxvm_region *const *each = capture ? ptxvm_capture_describe(capture)->regions : NULL; each && *each;
             each++)
            is_hit |= to->address - (*each)->address < (*each)->size;
        if (is_hit)
            record_mark(record, "another stream was told to write to its memory while it ran");
    }
    pthread_mutex_unlock(&mutex);
}

bool recorder_has_seen_fault(void) {
    return has_seen_fault;
}

/* A kernel that has no record was launched from the device, by any of those that have. */
bool recorder_note_finding(const char *kernel) {
    Record *record = NULL;
    bool is_captured = false, has_record = false;
    pthread_mutex_lock(&mutex);
    LIST_FOREACH (record, &running, link)
        has_record |= ptxvm_name_matches(record->launch.kernel->name, kernel);
    LIST_FOREACH (record, &running, link) {
        if (has_record && !ptxvm_name_matches(record->launch.kernel->name, kernel))
            continue;
        record->has_finding = true;
        is_captured |= record->capture != NULL;
    }
    pthread_mutex_unlock(&mutex);
    return is_captured && plan_get()->is_for_tool;
}

void recorder_explain_fault(const Queue *queue, const ptxvm_error *error) {
    Record *record = NULL;
    char *path = NULL;
    has_seen_fault = true;
    pthread_mutex_lock(&mutex);
    LIST_FOREACH (record, &running, link) {
        if (record->queue == queue && !path)
            path = record_settle(record, FATE_FAILED, error);
    }
    pthread_mutex_unlock(&mutex);
    if (!path || !plan_get()->is_for_tool)
        advise_of_fault(error, path);
    free(path);
}
