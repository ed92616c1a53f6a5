/* residents.h: the blocks that a worker holds, as a queue whose first has the next turn. */
#pragma once

#include "vm/sched/launch.h"

static inline void residents_append(Worker *worker, Block *block) {
    block->next = NULL;
    *(worker->resident ? &worker->last_resident->next : &worker->resident) = block;
    worker->last_resident = block;
}

static inline Block *residents_pop(Worker *worker) {
    Block *block = worker->resident;
    worker->resident = block->next;
    return block;
}

/* Turns the queue round until a block is first. */
void residents_lead_with(Worker *worker, const Block *block);
/* Starts the next block or cluster, if there is one and it may. */
bool residents_admit(Worker *worker);
/* Starts the cluster, or else the one block, that begins at an ordinal. Its first block stands for it as a spare. */
void residents_start(Worker *worker, uint64_t ordinal);
bool residents_started_early(const Worker *worker, uint64_t ordinal);
