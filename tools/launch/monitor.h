/* monitor.h: stands between a running launch and the person who waits for it.
 * It passes on what the kernel prints, and stops the launch at Ctrl-C. On a terminal it also draws a progress bar, and
 * after ten seconds asks once where the warps are. The bar never shares a line with other output. */
#pragma once

#include <pthread.h>
#include <stdio.h>

#include "ptxvm_debug.h"
#include "tools/support/task.h"

typedef struct Monitor {
    FILE *printf_stream;
    pthread_mutex_t lock;  /* output and progress come from different threads */
    double started, drawn; /* in seconds */
    bool is_interactive, has_bar, has_reported, has_printed;
    bool is_mid_line; /* the kernel's output to stdout did not end with a newline */
} Monitor;

Monitor monitor_create(FILE *printf_stream);
/* The device's output function, with the monitor as its context. */
ptxvm_output_fn monitor_output;
/* True if the kernel ran, even to a fault. `fault` is then that or NULL, and is the caller's to free. */
bool monitor_run(Task *task, Monitor *monitor, ptxvm_launch request, ptxvm_error **fault);
/* Runs a session of that request to its end, showing the observer every step, the next one included, unless it pauses.
 * Returns the fault or the interruption, which the session or the task owns, or NULL. There is no progress bar. */
const ptxvm_error *monitor_run_session(Task *task, Monitor *monitor, const ptxvm_launch *request,
                                       ptxvm_session *session, ptxvm_observer_fn *observer, void *context);
