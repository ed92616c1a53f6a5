/* pool.h: the host threads of a device. It runs one launch at a time.
 * - The launching thread is a worker too, and wakes the others only once the launch has proved long enough to pay for
 *   that. They are made when first needed, with every signal blocked. */
#pragma once

#include "vm/sched/launch.h"

typedef struct Pool Pool;
typedef Verdict ProgressFn(void *context, uint64_t blocks_done, uint64_t block_count);

/* NULL if the host has no memory. */
Pool *pool_create(uint32_t threads);
void pool_destroy(Pool *pool);

/* Runs a launch whose grid and code are set, to its end or its fault. `progress` may be NULL. */
void pool_run(Pool *pool, Launch *launch, ProgressFn *progress, void *context);
/* These bracket a launch that the caller runs on a worker of its own, while the pool runs none. */
void pool_begin(Pool *pool, Launch *launch);
void pool_end(Pool *pool, Launch *launch, uint64_t steps);
