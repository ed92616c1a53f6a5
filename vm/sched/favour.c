/* How a debugger has one warp run before the others. */
#include "vm/sched/block.h"
#include "vm/sched/clusters.h"
#include "vm/sched/failure.h"
#include "vm/sched/residents.h"

enum { FAVOUR_STEPS = 1 << 20 }; /* so that a favourite that spins on a plain load does not starve the rest */

/* The ordinal at which a block's cluster begins. */
static uint64_t first_ordinal(const Grid *grid, uint64_t block) {
    uint64_t ordinal = ordinal_of_block(grid, block);
    return ordinal - ordinal % blocks_per_cluster(grid);
}

bool worker_has_started(const Worker *worker, uint64_t block) {
    uint64_t ordinal = first_ordinal(&worker->launch->grid, block);
    return ordinal < worker->next_block || residents_started_early(worker, ordinal);
}

Block *worker_find_block(const Worker *worker, uint64_t index) {
    Block *block = worker->resident;
    while (block && block->index != index)
        block = block->next;
    return block;
}

bool worker_can_favour(const Worker *worker, uint64_t block, uint32_t warp) {
    const Launch *launch = worker->launch;
    if (block >= launch->grid.block_count || !warp_lanes(&launch->grid, warp))
        return false;
    if (!worker_has_started(worker, block))
        return worker->resident_count < launch->most_resident;
    const Block *resident = worker_find_block(worker, block);
    return resident && resident->groups[warp].paths;
}

static void favour(Worker *worker, uint64_t index, uint32_t warp) {
    Exec *exec = &worker->exec;
    if (exec->block->index != index || exec->group->first_warp != warp) {
        exec->outcome = OUTCOME_NONE;
        worker->spinning_count += worker->resident->is_stuck;
    }
    if (!worker_has_started(worker, index)) {
        EarlyBlock *early = store_alloc(&worker->store, sizeof *early);
        *early = (EarlyBlock){worker->early, first_ordinal(exec->grid, index)};
        worker->early = early;
        residents_start(worker, early->ordinal);
    }
    Block *block = worker_find_block(worker, index);
    if (!worker_is_paused(worker))
        worker->spinning_count -= block->is_stuck;
    block->is_stuck = false;
    exec->favourite = &block->groups[warp];
    worker->favoured_until = exec->steps + FAVOUR_STEPS;
    for (Path *path = exec->favourite->paths; path; path = path->next)
        path->state = path->state == PATH_SPINNING ? PATH_READY : path->state;
}

void worker_favour(Worker *worker, uint64_t block, uint32_t warp) {
    if (setjmp(worker->store.exhausted))
        report_exhaustion(worker);
    else
        favour(worker, block, warp);
}
