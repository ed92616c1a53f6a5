/* A worker's turns: which of its blocks runs, for how long, and what follows. */
#include "vm/exec/level.h"
#include "vm/exec/rows.h"
#include "vm/observe/events.h"
#include "vm/sched/block.h"
#include "vm/sched/clusters.h"
#include "vm/sched/failure.h"
#include "vm/sched/residents.h"

enum {
    TURN = 1 << 13,        /* PTX instructions */
    FIRST_TURN = 1 << 9,   /* short, so that a long block does not keep the other threads asleep */
    SEEDED_TURN_BITS = 10, /* a seed chooses turns of up to 2^this */
    SEEDED_RESIDENT = 4,
    ADMISSION_WAIT = 1 << 24,  /* for a block that may be spinning on a plain load; doubles with each one admitted */
    HOST_YIELD_COST = 1 << 13, /* in PTX instructions */
    STORE_TO_KEEP = 8 << 20,
};

/* A well-mixed state that is 0 only for the seed 0. */
static uint64_t random_state(uint64_t seed) {
    seed = (seed ^ seed >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (seed ^ seed >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

void worker_begin(Worker *worker, Launch *launch) {
    Grid *grid = &launch->grid;
    const Settings *settings = &grid->machine->settings;
    Exec *exec = &worker->exec;
    worker->launch = launch;
    worker->resident = worker->spare = NULL;
    worker->resident_count = worker->spinning_count = worker->next_block = worker->end_block = 0;
    worker->blocks_done = worker->steps_reported = worker->work = worker->busy_since_admission = 0;
    worker->early = NULL;
    exec->observer = NULL;
    exec->favourite = NULL;
    exec->outcome = OUTCOME_NONE;
    exec->grid = grid;
    exec->level = level_code(settings->level);
    exec->store = &worker->store;
    exec->reader = &worker->reader;
    exec->fault = &worker->fault;
    exec->free_paths = NULL;
    exec->free_joins = NULL;
    exec->free_frames = NULL;
    exec->steps = 0;
    exec->step_limit = UINT64_MAX;
    exec->random = settings->is_seeded ? random_state(settings->seed) : 0;
    const Region *constants = &grid->kernel->program->constants;
    exec->windows[SPACE_SHARED] = exec->windows[SPACE_SHARED_CLUSTER] = (Region){SHARED_BASE, grid->shared_size};
    exec->windows[SPACE_CONST] = (Region){CONST_BASE, constants->size, constants->host};
    exec->windows[SPACE_PARAM] = (Region){PARAM_BASE, grid->kernel->parameter_size, grid->parameters};
    memory_add_reader(&grid->machine->memory, &worker->reader);
    spin_enlist(worker);
    exec->events = events_wanted(grid->machine);
    exec->gathering = NULL;
    EVENT_EMIT(exec, EVENT_LAUNCH_BEGIN, .fault = NULL);
}

void worker_end(Worker *worker) {
    EVENT_EMIT(&worker->exec, EVENT_LAUNCH_END,
               .fault = launch_has_failed(worker->launch) ? &worker->launch->fault : NULL);
    spin_retire(worker);
    memory_remove_reader(&worker->launch->grid.machine->memory, &worker->reader);
    store_reset(&worker->store, STORE_TO_KEEP);
}

/* Whether this worker is to go on. After a fault, lower blocks get one turn to find an earlier one. */
static bool heed_launch(Worker *worker, bool is_first_turn) {
    Launch *launch = worker->launch;
    Verdict request = atomic_load_explicit(&launch->request, memory_order_relaxed);
    if (request == VERDICT_REPORT)
        report_progress(worker);
    if (request == VERDICT_STOP)
        report_stop(worker, FAULT_INTERRUPTED, NULL);
    return request != VERDICT_STOP && (is_first_turn || !launch_has_failed(launch));
}

static void share_steps(Worker *worker) {
    Exec *exec = &worker->exec;
    uint64_t limit = exec->grid->machine->settings.max_steps, mine = exec->steps - worker->steps_reported;
    uint64_t total = atomic_fetch_add(&worker->launch->steps, mine) + mine;
    worker->steps_reported = exec->steps;
    exec->step_limit = exec->steps + (total < limit ? limit - total : 0);
}

/* The favourite's block runs next, unless it waits for another. */
static void heed_favourite(Worker *worker) {
    Exec *exec = &worker->exec;
    if (exec->steps >= worker->favoured_until || !exec->favourite->paths)
        exec->favourite = NULL;
    else if (!exec->favourite->block->is_stuck)
        residents_lead_with(worker, exec->favourite->block);
}

static void start_turn(Worker *worker) {
    Exec *exec = &worker->exec;
    uint32_t turn = worker->work || exec->grid->machine->settings.threads == 1 ? TURN : FIRST_TURN;
    if (exec->random) {
        while (worker->resident_count <= exec_choose(exec, SEEDED_RESIDENT) && residents_admit(worker))
            ;
        for (uint32_t skipped = exec_choose(exec, SEEDED_RESIDENT); skipped; skipped--)
            residents_append(worker, residents_pop(worker));
        turn = 1 + exec_choose(exec, 2U << exec_choose(exec, SEEDED_TURN_BITS));
    }
    if (UNLIKELY(exec->favourite))
        heed_favourite(worker);
    if (UNLIKELY(worker->proof.is_under_way)) {
        turn = SPIN_TURN;
        block_wake_spinners(worker->resident);
    }
    if (exec->grid->machine->settings.max_steps)
        share_steps(worker);
    exec_catch_up(exec);
    exec->budget = worker->turn = turn;
    worker->spinning_count -= worker->resident->is_stuck;
}

static void finish_block(Worker *worker) {
    Block *block = residents_pop(worker);
    if (UNLIKELY(worker->exec.favourite) && worker->exec.favourite->block == block)
        worker->exec.favourite = NULL;
    if (!block->cluster || !--block->cluster->running) {
        Block *first = block->cluster ? block->cluster->blocks[0] : block;
        first->next = worker->spare;
        worker->spare = first;
    }
    worker->resident_count--;
    worker->blocks_done++;
    spin_abandon(worker);
    worker->work += worker->launch->code->insn_count;
}

/* Follows a turn that was part of a proof of spinning. False if the launch is hung. */
static bool advance_proof(Worker *worker) {
    SpinVerdict verdict = spin_judge(worker);
    if (verdict != SPIN_UNDECIDED)
        residents_append(worker, residents_pop(worker));
    if (verdict != SPIN_ALL_REPEAT)
        return true;
    uint64_t before = worker->resident_count;
    while (worker->resident_count < 2 * before && residents_admit(worker))
        ;
    if (worker->resident_count > before) {
        spin_abandon(worker);
    } else if (spin_conclude(worker)) {
        report_stop(worker, FAULT_DEADLOCK, NULL);
        return false;
    } else {
        worker->is_waiting = true;
    }
    spin_begin_round(worker);
    return true;
}

/* Follows an ordinary turn that did not finish its block. */
static void pass_turn(Worker *worker, BlockState state, uint64_t instructions) {
    residents_append(worker, residents_pop(worker));
    worker->busy_since_admission += worker->turn;
    bool all_spin = state == BLOCK_SPINNING && worker->spinning_count >= worker->resident_count;
    bool is_overdue =
        worker->resident_count < 32 && worker->busy_since_admission >> worker->resident_count >= ADMISSION_WAIT;
    worker->is_waiting = (all_spin || is_overdue) && !residents_admit(worker) && all_spin;
    if (worker->is_waiting && worker->exec.grid->machine->settings.threads > 1)
        instructions += HOST_YIELD_COST;
    spin_count_turn(worker, instructions);
}

/* Follows a turn of a cluster's block. One that cannot move is only waiting, while another of the cluster can. */
static BlockState heed_cluster(Worker *worker, Cluster *cluster, BlockState state) {
    cluster_barrier_open(&worker->exec);
    if (cluster->has_news)
        spin_abandon(worker);
    for (uint32_t rank = 0; cluster->has_news && rank < cluster->block_count; rank++) {
        Block *block = cluster->blocks[rank];
        worker->spinning_count -= block->live_warps && block->is_stuck;
        block->is_stuck = false;
    }
    cluster->has_news = false;
    return state == BLOCK_DEADLOCKED && !cluster_is_deadlocked(cluster) ? BLOCK_SPINNING : state;
}

/* Gives the first resident block a turn, or the rest of one. False after a fault or a pause. */
static bool take_turn(Worker *worker) {
    Exec *exec = &worker->exec;
    if (!worker_is_paused(worker))
        start_turn(worker);
    BlockState state = block_run(exec, worker->resident, worker->turn,
                                 worker->proof.is_under_way               ? spin_run
                                 : exec->grid->machine->settings.is_plain ? exec->level->run_counted
                                                                          : exec->level->run);
    if (worker_is_paused(worker))
        return false;
    uint64_t instructions = (uint64_t)(worker->turn - exec->budget);
    worker->work += instructions;
    worker->spinning_count += state != BLOCK_DONE && worker->resident->is_stuck;
    if (UNLIKELY(worker->resident->cluster) && state != BLOCK_STOPPED)
        state = heed_cluster(worker, worker->resident->cluster, state);
    switch (state) {
    case BLOCK_DONE: finish_block(worker); return true;
    case BLOCK_DEADLOCKED: report_deadlock(worker); return false;
    case BLOCK_STOPPED:
        if (exec->outcome == OUTCOME_OUT_OF_STEPS)
            report_stop(worker, FAULT_STEP_LIMIT, exec->path);
        else
            report_fault(worker);
        return false;
    default:
        if (UNLIKELY(worker->proof.is_under_way))
            return advance_proof(worker);
        pass_turn(worker, state, instructions);
        return true;
    }
}

static bool work_until(Worker *worker, uint64_t end) {
    Exec *exec = &worker->exec;
    if (!exec->free_frames) {
        size_t size = exec->grid->kernel->routine_count * sizeof(Frame *);
        exec->free_frames = memset(store_alloc(&worker->store, size), 0, size);
    }
    for (worker->is_waiting = false; worker->work < end && !worker->is_waiting;) {
        bool is_first_turn = !worker->resident;
        if ((is_first_turn && !residents_admit(worker)) || !heed_launch(worker, is_first_turn) || !take_turn(worker))
            return false;
    }
    return true;
}

bool worker_run(Worker *worker, uint64_t instructions) {
    if (setjmp(worker->store.exhausted)) {
        report_exhaustion(worker);
        return false;
    }
    bool has_more = work_until(worker, worker->work + instructions);
    atomic_fetch_add_explicit(&worker->launch->blocks_done, worker->blocks_done, memory_order_relaxed);
    worker->blocks_done = 0;
    return has_more;
}
