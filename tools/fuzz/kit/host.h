/* host.h: calls references that were compiled for the host, through libffi. They are loaded only in a child process,
 * so one that crashes, hangs or exits costs no more than its own answer. */
#pragma once

#include "tools/fuzz/kit/trial.h"

/* For each trial with a kernel, calls the `void` function of that name in the shared object `library` once: a buffer
 * is passed as a pointer to a copy, and any other argument as its type (a struct if it has several elements). Then sets
 * `expected` of every buffer; or, if the call did not return within `seconds`, sets the trial's kernel to NULL.
 * False only if no process can be started. */
bool host_expect(Task *task, const char *library, Trial *trials, size_t count, double seconds);
