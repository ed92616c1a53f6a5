#include "vm/sched/clusters.h"

#include "vm/sched/block.h"

static uint64_t index_of(Dim3 size, Dim3 place) {
    return ((uint64_t)place.z * size.y + place.y) * size.x + place.x;
}

uint64_t ordinal_of_block(const Grid *grid, uint64_t index) {
    Dim3 size = grid->cluster_size;
    if (!size.x)
        return index;
    Dim3 id = block_id(grid, index), within = {id.x % size.x, id.y % size.y, id.z % size.z};
    return index_of(dim3_divide(grid->size, size), dim3_divide(id, size)) * blocks_per_cluster(grid) +
           index_of(size, within);
}

uint64_t block_of_ordinal(const Grid *grid, uint64_t ordinal) {
    Dim3 size = grid->cluster_size;
    if (!size.x)
        return ordinal;
    Dim3 cluster = dim3_place(dim3_divide(grid->size, size), ordinal / blocks_per_cluster(grid));
    Dim3 within = dim3_place(size, ordinal % blocks_per_cluster(grid));
    return index_of(grid->size, (Dim3){cluster.x * size.x + within.x, cluster.y * size.y + within.y,
                                       cluster.z * size.z + within.z});
}

Block *cluster_new(Exec *exec, const Code *code) {
    Cluster *cluster = store_alloc(exec->store, sizeof *cluster);
    *cluster = (Cluster){.block_count = blocks_per_cluster(exec->grid)};
    for (uint32_t rank = 0; rank < cluster->block_count; rank++)
        cluster->blocks[rank] = block_new(exec, code, cluster, rank);
    return cluster->blocks[0];
}

static bool can_move(const Block *block) {
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++)
        for (const Path *path = group->paths; path; path = path->next)
            if (path->state <= PATH_SPINNING)
                return true;
    return block->live_warps && !block->is_stuck;
}

bool cluster_is_deadlocked(const Cluster *cluster) {
    for (uint32_t rank = 0; rank < cluster->block_count; rank++)
        if (can_move(cluster->blocks[rank]))
            return false;
    return true;
}
