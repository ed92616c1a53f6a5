/* cluster.h: the blocks of a cluster, and the barrier between them.
 * - A cluster's blocks start together on one worker, and all keep their shared memory until the last has ended.
 * - A launch without clusters makes no Cluster, and each of its blocks acts as a cluster of one.
 * - The barrier opens when every thread of the cluster has arrived or exited. Each opening lets a thread that had
 *   arrived pass one `barrier.cluster.wait`; until then it sleeps there, in PATH_AT_CLUSTER. */
#pragma once

#include "vm/exec/state.h"

#include <stdio.h>

typedef struct Cluster {
    uint32_t block_count;
    uint32_t running;                  /* the blocks that have not ended */
    bool has_news;                     /* a block was woken since the scheduler last looked */
    Block *blocks[MAX_CLUSTER_BLOCKS]; /* by rank */
} Cluster;

static inline uint32_t cluster_block_count(const Block *block) {
    return block->cluster ? block->cluster->block_count : 1;
}

/* The block of that rank in a block's cluster. */
static inline Block *cluster_block(const Block *block, uint64_t rank) {
    return block->cluster ? block->cluster->blocks[rank] : block->groups->block;
}

/* The block of a block's cluster whose shared memory holds a byte of the host's. */
Block *cluster_owner(Block *block, const char *byte);

/* Readies the paths of a block that sleep in a state, so that they execute their instruction again. */
void block_wake(Exec *exec, Block *block, PathState state);

Handler op_cluster_arrive, op_cluster_wait;
/* Opens the barrier of exec->block's cluster if it is full, as exits may have made it. */
bool cluster_barrier_open(Exec *exec);
/* Says whom a block's cluster barrier is waiting for. */
void cluster_write_wait(FILE *out, const Block *block);
