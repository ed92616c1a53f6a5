#include "vm/sched/residents.h"

#include "vm/sched/block.h"
#include "vm/sched/clusters.h"

enum { LARGEST_BATCH = 32 }; /* blocks taken at once */

/* Takes consecutive blocks, fewer as the grid runs out, so that workers rarely touch the counter and end together. */
static bool take_batch(Worker *worker) {
    Launch *launch = worker->launch;
    uint64_t count = launch->grid.block_count, seen = atomic_load_explicit(&launch->next_block, memory_order_relaxed);
    if (seen >= count)
        return false;
    uint64_t size = (count - seen) / (8 * (uint64_t)launch->grid.machine->settings.threads);
    size = size < 1 || launch->grid.workspace ? 1 : size > LARGEST_BATCH ? LARGEST_BATCH : size;
    if (launch->grid.cluster_size.x)
        size += blocks_per_cluster(&launch->grid) - 1 - (size - 1) % blocks_per_cluster(&launch->grid);
    worker->next_block = atomic_fetch_add(&launch->next_block, size);
    worker->end_block = worker->next_block + size < count ? worker->next_block + size : count;
    return worker->next_block < worker->end_block;
}

void residents_lead_with(Worker *worker, const Block *block) {
    while (worker->resident != block)
        residents_append(worker, residents_pop(worker));
}

/* It runs next, unless a seed says otherwise. */
static void start_block(Worker *worker, Block *block, uint64_t index) {
    block_start(&worker->exec, block, index);
    block->next = worker->resident;
    worker->last_resident = worker->resident ? worker->last_resident : block;
    worker->resident = block;
    worker->resident_count++;
    worker->busy_since_admission = 0;
}

void residents_start(Worker *worker, uint64_t ordinal) {
    Exec *exec = &worker->exec;
    const Code *code = worker->launch->code;
    Block *first = worker->spare;
    if (first)
        worker->spare = first->next;
    else
        first = exec->grid->cluster_size.x ? cluster_new(exec, code) : block_new(exec, code, NULL, 0);
    Cluster *cluster = first->cluster;
    if (!cluster) {
        start_block(worker, first, ordinal);
        return;
    }
    cluster->running = cluster->block_count;
    for (uint32_t rank = cluster->block_count; rank--;)
        start_block(worker, cluster->blocks[rank], block_of_ordinal(exec->grid, ordinal + rank));
}

bool residents_started_early(const Worker *worker, uint64_t ordinal) {
    const EarlyBlock *early = worker->early;
    while (early && early->ordinal != ordinal)
        early = early->next;
    return early != NULL;
}

bool residents_admit(Worker *worker) {
    Launch *launch = worker->launch;
    uint64_t ordinal = 0;
    do {
        if (worker->resident_count >= launch->most_resident ||
            (worker->next_block >= worker->end_block && !take_batch(worker)) ||
            (launch_has_failed(launch) && block_of_ordinal(&launch->grid, worker->next_block) > launch->failed_block))
            return false;
        ordinal = worker->next_block;
        worker->next_block += blocks_per_cluster(&launch->grid);
    } while (residents_started_early(worker, ordinal));
    residents_start(worker, ordinal);
    return true;
}
