/* mbarrier.h: barriers in shared memory that count arrivals and bytes.
 * - All of an mbarrier's state is in its eight bytes. Using one that is not initialised is a fault.
 * - A test that fails is a poll. Where the test is all that its loop does, the path sleeps at it, in PATH_AT_MBARRIER,
 *   and tries again when a phase of any of its block's mbarriers completes; so a wait that cannot end is a deadlock. */
#pragma once

#include "vm/async/async.h"

#include <stdio.h>

Handler op_mbarrier_init, op_mbarrier_update, op_mbarrier_test, op_mbarrier_pending, op_mbarrier_layout;

/* The bytes at ASYNC_BARRIER, or NULL after a fault. */
char *mbarrier_find(Issue issue);
/* Counts bytes as having arrived. False after a fault. */
bool mbarrier_complete(Issue issue, char *barrier, uint32_t bytes);
/* Says what a lane of a path in PATH_AT_MBARRIER is waiting for. */
void mbarrier_write_wait(FILE *out, const Block *block, const Path *path, unsigned lane);
