/* clusters.h: the order in which blocks start, and the making of clusters.
 * - Clusters start in index order, and a cluster's blocks together. A block's ordinal is its place in that order;
 *   without clusters, that is its index. */
#pragma once

#include "vm/async/cluster.h"

/* 1 in a launch without clusters. */
static inline uint32_t blocks_per_cluster(const Grid *grid) {
    return grid->cluster_size.x ? grid->cluster_size.x * grid->cluster_size.y * grid->cluster_size.z : 1;
}

uint64_t ordinal_of_block(const Grid *grid, uint64_t index);
uint64_t block_of_ordinal(const Grid *grid, uint64_t ordinal);

/* Makes the blocks of one cluster of exec->grid, to serve any number of its clusters, and returns that of rank 0. */
Block *cluster_new(Exec *exec, const Code *code);
/* Whether every block that has not ended was found unable to move, and none has been woken since. */
bool cluster_is_deadlocked(const Cluster *cluster);
