/* pool.h: the host threads of a device, and the work that they share.
 * - A worker is resumable state. Any thread runs any worker for a slice, so all launches progress, even on one thread.
 * - At most `threads` threads run launches and transfers at once. One that is in a call does not count.
 * - A thread that waits takes turns too, and wakes others only once a launch has proved long enough to pay for that.
 * - Helpers are made when first needed, with every signal blocked.
 * - Which job has the next turn depends on counts, never on a clock. */
#pragma once

#include "vm/sched/queue.h"

/* NULL if the host has no memory. */
Pool *pool_create(Machine *machine);
/* Cancels what is queued. Every queue has been released, or is never used again. */
void pool_destroy(Pool *pool);

/* Returns when all that the host had queued is done. */
void pool_wait(Pool *pool);
/* Says that the host has written the device's memory directly, which may release a launch that spins. */
void pool_note_write(Pool *pool);

/* These bracket a launch that the caller runs on a worker of its own, while the pool runs none. */
void pool_begin(Pool *pool, Launch *launch);
void pool_end(Pool *pool, Launch *launch, uint64_t steps);
