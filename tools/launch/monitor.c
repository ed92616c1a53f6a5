#include "tools/launch/monitor.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "tools/support/shape.h"
#include "tools/support/terminal.h"

static const double BAR_DELAY = 0.5, BAR_PERIOD = 0.1, REPORT_DELAY = 10;
enum { BAR_CELLS = 24, STEPS_BETWEEN_CLOCKS = 1 << 16 };

static volatile sig_atomic_t is_interrupted;

static void interrupt_note(int signal_number) {
    (void)signal_number;
    is_interrupted = true;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

Monitor monitor_create(FILE *printf_stream) {
    return (Monitor){printf_stream, PTHREAD_MUTEX_INITIALIZER, .is_interactive = terminal_is_interactive(stderr)};
}

static void bar_erase(Monitor *monitor) {
    if (monitor->has_bar)
        fputs("\r\033[K", stderr);
    monitor->has_bar = false;
}

static void bar_draw(Monitor *monitor, double elapsed, uint64_t done, uint64_t total) {
    double fraction = total ? (double)done / (double)total : 0;
    char cells[BAR_CELLS + 1] = "", left[32] = "", text[160];
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i < (int)(fraction * BAR_CELLS) ? '#' : '-';
    if (done > 0)
        snprintf(left, sizeof left, ", about %.0f s left", elapsed / fraction - elapsed);
    snprintf(text, sizeof text, "[%s] %" PRIu64 "/%" PRIu64 " blocks, %.0f s%s", cells, done, total, elapsed, left);
    fprintf(stderr, "\r%.*s\033[K", (int)terminal_width(stderr) - 1, text);
    monitor->has_bar = true;
}

void monitor_output(void *context, ptxvm_channel channel, const char *text, size_t length) {
    Monitor *monitor = context;
    FILE *stream = channel == PTXVM_PRINTF ? monitor->printf_stream : stderr;
    pthread_mutex_lock(&monitor->lock);
    bar_erase(monitor);
    fwrite(text, 1, length, stream);
    if (stream == stdout && length > 0) {
        monitor->has_printed = true;
        monitor->is_mid_line = text[length - 1] != '\n';
    }
    pthread_mutex_unlock(&monitor->lock);
}

static ptxvm_verdict monitor_progress(void *context, uint64_t blocks_done, uint64_t block_count) {
    Monitor *monitor = context;
    if (is_interrupted)
        return PTXVM_STOP;
    double now = seconds_now(), elapsed = now - monitor->started;
    if (!monitor->is_interactive || elapsed < BAR_DELAY || now - monitor->drawn < BAR_PERIOD)
        return PTXVM_GO_ON;
    monitor->drawn = now;
    if (elapsed >= REPORT_DELAY && !monitor->has_reported) {
        monitor->has_reported = true;
        return PTXVM_REPORT;
    }
    pthread_mutex_lock(&monitor->lock);
    if (!monitor->is_mid_line || !terminal_is_interactive(stdout))
        bar_draw(monitor, elapsed, blocks_done, block_count);
    pthread_mutex_unlock(&monitor->lock);
    return PTXVM_GO_ON;
}

/* Returns what Ctrl-C did before. */
static struct sigaction monitor_start(Monitor *monitor) {
    struct sigaction ours = {.sa_handler = interrupt_note, .sa_flags = SA_RESTART}, before;
    is_interrupted = false;
    sigaction(SIGINT, &ours, &before);
    monitor->started = seconds_now();
    return before;
}

bool monitor_run(Task *task, Monitor *monitor, ptxvm_launch request, ptxvm_error **fault) {
    struct sigaction before = monitor_start(monitor);
    request.progress = monitor_progress;
    request.progress_context = monitor;
    ptxvm_error *error = ptxvm_run(&request);
    sigaction(SIGINT, &before, NULL);
    bar_erase(monitor);
    if (error && error->status != PTXVM_FAULT)
        return task_check(task, error);
    *fault = error;
    return true;
}

typedef struct Watch {
    Monitor *monitor;
    const ptxvm_session *session;
    ptxvm_observer_fn *observer;
    void *context;
} Watch;

static void watch_report(const Watch *watch, const ptxvm_step *step) {
    char *places = ptxvm_session_describe_block(watch->session, step->warp.block);
    fprintf(stderr, "ptxvm: still running after %" PRIu64 " steps; Ctrl-C stops it\n%s\n", step->position,
            places ? places : "");
    free(places);
    watch->monitor->has_reported = true;
}

static bool watch_observe(void *context, const ptxvm_step *step) {
    const Watch *watch = context;
    const Monitor *monitor = watch->monitor;
    if (step->position % STEPS_BETWEEN_CLOCKS == 0 && monitor->is_interactive && !monitor->has_reported &&
        seconds_now() - monitor->started >= REPORT_DELAY)
        watch_report(watch, step);
    return is_interrupted || watch->observer(watch->context, step);
}

static const ptxvm_error *interruption_create(Task *task, const ptxvm_launch *request, const ptxvm_session *session) {
    const ptxvm_step *step = ptxvm_session_next(session);
    uint32_t thread = step->warp.index * PTXVM_WARP_SIZE + __builtin_ctz(step->active);
    ptxvm_fault *fault = task_alloc(task, 1, sizeof *fault);
    *fault = (ptxvm_fault){PTXVM_FAULT_INTERRUPTED, step->instruction->line, shape_id(request->grid, step->warp.block),
                           shape_id(request->block, thread)};
    const char *places = task_take(task, ptxvm_session_describe_block(session, step->warp.block));
    ptxvm_error *error = task_alloc(task, 1, sizeof *error);
    *error = (ptxvm_error){
        PTXVM_FAULT, task_format(task, "interrupted after %" PRIu64 " steps\n%s", step->position, places ? places : ""),
        fault};
    return error;
}

const ptxvm_error *monitor_run_session(Task *task, Monitor *monitor, const ptxvm_launch *request,
                                       ptxvm_session *session, ptxvm_observer_fn *observer, void *context) {
    struct sigaction before = monitor_start(monitor);
    Watch watch = {monitor, session, observer, context};
    const ptxvm_step *first = ptxvm_session_next(session);
    if (first && !watch_observe(&watch, first))
        ptxvm_session_run(session, PTXVM_END, watch_observe, &watch);
    sigaction(SIGINT, &before, NULL);
    if (is_interrupted && ptxvm_session_next(session))
        return interruption_create(task, request, session);
    return ptxvm_session_fault(session);
}
