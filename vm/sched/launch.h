/* launch.h: a launch in progress, and a worker: the share of it that one host thread at a time runs.
 * - Blocks start in index order, unless a debugger asks for one. A worker takes another only when it has none, or all
 * of its own spin, and never holds more than its share of what the device could, so memory does not grow with the grid.
 * - Of several faults, the one in the lowest block is reported. */
#pragma once

#include "vm/sched/spin.h"

#include <sys/queue.h>

typedef enum Verdict { VERDICT_GO_ON, VERDICT_REPORT, VERDICT_STOP } Verdict;

typedef struct Launch {
    Grid grid;
    const Code *code;
    struct Job *job;        /* NULL in a session */
    uint64_t most_resident; /* blocks for each worker */
    _Alignas(64) _Atomic uint64_t next_block;
    _Atomic uint64_t blocks_done, steps;
    _Alignas(64) _Atomic uint64_t failed_block; /* the index of the fault's block, or UINT64_MAX */
    _Atomic Verdict request;
    pthread_mutex_t lock; /* for the rest */
    Fault fault;
    uint32_t blocks_described;
    SpinTally spins;
} Launch;

/* A block, or the first of a cluster, that was started before its turn. */
typedef struct EarlyBlock {
    struct EarlyBlock *next;
    uint64_t ordinal;
} EarlyBlock;

typedef struct Worker {
    Exec exec;
    Store store;
    MemoryReader reader;
    Fault fault;
    Launch *launch;
    Block *resident, *last_resident, *spare; /* the first is a queue */
    uint64_t resident_count, spinning_count;
    uint64_t next_block, end_block; /* ordinals that are taken, and not yet started */
    uint64_t blocks_done, steps_reported;
    uint64_t work, busy_since_admission; /* PTX instructions, roughly */
    uint32_t turn;                       /* the length of the one under way */
    uint64_t favoured_until;             /* the step at which Exec.favourite lapses */
    EarlyBlock *early;
    SpinProof proof;
    bool is_waiting; /* its last run ended early, as its blocks all spin and it can start no other */
    STAILQ_ENTRY(Worker) link;
} Worker;

static inline bool launch_has_failed(Launch *launch) {
    return atomic_load_explicit(&launch->failed_block, memory_order_relaxed) != UINT64_MAX;
}

/* A request to stop stands. */
static inline void launch_request(Launch *launch, Verdict verdict) {
    Verdict none = VERDICT_GO_ON;
    if (verdict == VERDICT_STOP)
        launch->request = verdict;
    else
        atomic_compare_exchange_strong(&launch->request, &none, verdict);
}

void worker_begin(Worker *worker, Launch *launch);
/* Works for about `instructions` PTX instructions, or until it only waits. False once this worker has no more to do, or
 * has paused. */
bool worker_run(Worker *worker, uint64_t instructions);
void worker_end(Worker *worker);

static inline bool worker_is_paused(const Worker *worker) {
    return worker->exec.outcome == OUTCOME_PAUSED;
}

/* The rest is for a launch's only worker, in the plain lowering. */

bool worker_has_started(const Worker *worker, uint64_t block);
/* NULL unless it is resident. */
Block *worker_find_block(const Worker *worker, uint64_t index);
/* Whether a warp of the grid has lanes that have not exited, and is resident or could be. */
bool worker_can_favour(const Worker *worker, uint64_t block, uint32_t warp);
/* Makes such a warp the favourite of a paused worker, and ends the pause unless that warp is the one that paused. */
void worker_favour(Worker *worker, uint64_t block, uint32_t warp);
