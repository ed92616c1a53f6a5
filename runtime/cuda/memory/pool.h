/* pool.h: memory pools. Everything here needs the resource lock.
 * - Each of a pool's allocations is the VM's own, with its gaps, and no address is reused. So a pool holds no spare
 *   memory, and `reserved` is only the figure that a GPU's pool would report.
 * - A destroyed pool lasts until its last block is freed. */
#pragma once

#include "runtime/cuda/memory/block.h"

typedef struct Gauge {
    uint64_t current, high;
} Gauge;

typedef struct MemoryPool {
    LIST_ENTRY(MemoryPool) link; /* among those that are not destroyed */
    CUmemPoolProps properties;
    bool is_default, is_current, is_destroyed; /* the first two for its location and type */
    int reuse_policies[3];
    uint64_t release_threshold;
    Gauge reserved, used;
    CUmemAccess_flags accesses[DEVICE_LIMIT];
    LIST_HEAD(, Block) blocks;
} MemoryPool;

CUresult pool_check(const MemoryPool *pool);
/* The pool that a device's cuMemAllocAsync takes from. */
CUresult pool_of_device(CUdevice device, MemoryPool **pool);
CUresult pool_allocate(MemoryPool *pool, size_t size, CUdeviceptr *address);
/* Takes a block out of its pool's figures as it is claimed, and out of the pool as it is destroyed. */
void pool_note_claim(const Block *block);
void pool_remove_block(Block *block);

/* Called without the lock after the program has waited, which is when a pool gives back what exceeds its threshold. */
void pools_note_wait(void);
