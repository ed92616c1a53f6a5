/* failure.h: how a worker tells its launch why it cannot go on, or the user where it is. */
#pragma once

#include "vm/sched/launch.h"

/* Hands over the worker's fault, which is kept if its block is the lowest so far. */
void report_fault(Worker *worker);
/* Of the first resident block, and its cluster. */
void report_deadlock(Worker *worker);
/* The first worker to stop begins the message, and each adds its blocks. `path` is the one that was running, or NULL.
 */
void report_stop(Worker *worker, FaultKind kind, const Path *path);
void report_exhaustion(Worker *worker);
/* Answers a VERDICT_REPORT, unless another worker has. */
void report_progress(Worker *worker);
