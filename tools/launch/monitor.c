#include "tools/launch/monitor.h"

#include <inttypes.h>
#include <signal.h>
#include <time.h>

#include "tools/support/terminal.h"

static const double BAR_DELAY = 0.5, BAR_PERIOD = 0.1, REPORT_DELAY = 10;
enum { BAR_CELLS = 24 };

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

ptxvm_error *monitor_run(Monitor *monitor, ptxvm_launch request) {
    struct sigaction ours = {.sa_handler = interrupt_note, .sa_flags = SA_RESTART}, before;
    is_interrupted = false;
    sigaction(SIGINT, &ours, &before);
    monitor->started = seconds_now();
    request.progress = monitor_progress;
    request.progress_context = monitor;
    ptxvm_error *error = ptxvm_run(&request);
    sigaction(SIGINT, &before, NULL);
    bar_erase(monitor);
    return error;
}
