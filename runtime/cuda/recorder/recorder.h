/* recorder.h: captures a program's launches, for `ptxvm exec --capture` and for the tools that take a program.
 * - A launch is taken by a host call just before it in its queue, and concluded by one just after.
 * - One that runs for long is saved as unfinished meanwhile, so a program that hangs can be killed in any way. */
#pragma once

#include "runtime/cuda/stream/queue.h"

/* ptxvm_stream_launch. Calls for one queue must not overlap. */
ptxvm_error *recorder_launch(Queue *queue, const ptxvm_launch *launch);
/* A copy or a fill is being queued. */
void recorder_note_write(const Queue *queue, const ptxvm_rows *to);
/* Explains on stderr the fault of the queue's running kernel, and how to open it in the debugger. */
void recorder_explain_fault(const Queue *queue, const ptxvm_error *error);
bool recorder_has_seen_fault(void);
/* Counts a kernel's running launch as failed. True if a tool is about to replay it, and will explain the finding. */
bool recorder_note_finding(const char *kernel);
