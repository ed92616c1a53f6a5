/* streams.h: makes output that is lost an error, whether the disk is full, a limit is reached or stdout is closed. */
#pragma once

#include "tools/support/task.h"

/* Before anything is opened. A program that we start inherits none of what this does. */
void streams_prepare(void);
/* Whether all that was printed on stdout has arrived. */
bool streams_finish(Task *task);
