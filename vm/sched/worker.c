#include "vm/exec/fault.h"
#include "vm/exec/level.h"
#include "vm/exec/rows.h"
#include "vm/observe/events.h"
#include "vm/sched/block.h"
#include "vm/sched/clusters.h"
#include "vm/sched/launch.h"
#include "vm/sched/report.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>

enum {
    TURN = 1 << 13,        /* PTX instructions */
    FIRST_TURN = 1 << 9,   /* short, so that a long block does not keep the other threads asleep */
    SEEDED_TURN_BITS = 10, /* a seed chooses turns of up to 2^this */
    SEEDED_RESIDENT = 4,
    LARGEST_BATCH = 32,        /* blocks taken at once */
    ADMISSION_WAIT = 1 << 24,  /* for a block that may be spinning on a plain load; doubles with each one admitted */
    MOST_DESCRIBED = 8,        /* blocks in a report */
    FAVOUR_STEPS = 1 << 20,    /* so that a favourite that spins on a plain load does not starve the rest */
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

static void enqueue(Worker *worker, Block *block) {
    block->next = NULL;
    *(worker->resident ? &worker->last_resident->next : &worker->resident) = block;
    worker->last_resident = block;
}

static Block *dequeue(Worker *worker) {
    Block *block = worker->resident;
    worker->resident = block->next;
    return block;
}

static void bring_to_front(Worker *worker, const Block *block) {
    while (worker->resident != block)
        enqueue(worker, dequeue(worker));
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

/* Starts the cluster, or else the one block, that begins at an ordinal. Its first block stands for it as a spare. */
static void start_cluster(Worker *worker, uint64_t ordinal) {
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

static bool started_early(const Worker *worker, uint64_t ordinal) {
    const EarlyBlock *early = worker->early;
    while (early && early->ordinal != ordinal)
        early = early->next;
    return early != NULL;
}

/* Starts the next block or cluster, if there is one and it may. */
static bool admit(Worker *worker) {
    Launch *launch = worker->launch;
    uint64_t ordinal = 0;
    do {
        if (worker->resident_count >= launch->most_resident ||
            (worker->next_block >= worker->end_block && !take_batch(worker)) ||
            (launch_has_failed(launch) && block_of_ordinal(&launch->grid, worker->next_block) > launch->failed_block))
            return false;
        ordinal = worker->next_block;
        worker->next_block += blocks_per_cluster(&launch->grid);
    } while (started_early(worker, ordinal));
    start_cluster(worker, ordinal);
    return true;
}

static void write_blocks(FILE *out, const Worker *worker, uint32_t *described) {
    uint64_t left = worker->resident_count;
    for (const Block *block = worker->resident; block && *described < MOST_DESCRIBED;
         block = block->next, left--, ++*described)
        write_warps(out, &worker->launch->grid, block, worker->launch->spins.is_hung);
    if (left)
        fprintf(out, "  and %" PRIu64 " more block%s\n", left, left == 1 ? "" : "s");
}

static void write_headline(FILE *out, const Worker *worker, bool is_hung) {
    const Launch *launch = worker->launch;
    const Fault *fault = &worker->fault;
    fprintf(out, "%s:%u: %s: ", launch->grid.kernel->program->module->source.name, fault->line,
            fault_kind_name(fault->kind));
    if (is_hung)
        fprintf(out, "%s spins for ever: each thread that can run repeats its state, and none changes memory\n",
                symbol_title(launch->grid.kernel->function->name).text);
    else if (fault->kind == FAULT_DEADLOCK)
        fprintf(out, "no thread of block (%u,%u,%u) of %s can go on\n", fault->block.x, fault->block.y, fault->block.z,
                symbol_title(launch->grid.kernel->function->name).text);
    else if (fault->kind == FAULT_STEP_LIMIT)
        fprintf(out, "%s has not ended within %" PRIu64 " warp instructions\n",
                symbol_title(launch->grid.kernel->function->name).text, launch->grid.machine->settings.max_steps);
    else
        fprintf(out, "%s was stopped with %" PRIu64 " of %" PRIu64 " blocks done\n",
                symbol_title(launch->grid.kernel->function->name).text, launch->blocks_done + worker->blocks_done,
                launch->grid.block_count);
}

static void report_fault(Worker *worker) {
    Launch *launch = worker->launch;
    pthread_mutex_lock(&launch->lock);
    if (worker->fault.block_index < launch->failed_block) {
        free(launch->fault.message);
        launch->fault = worker->fault;
        launch->failed_block = worker->fault.block_index;
    } else {
        free(worker->fault.message);
    }
    worker->fault.message = NULL;
    pthread_mutex_unlock(&launch->lock);
}

/* Locates a fault that is no one thread's at a block's first lane, or at the path that was running. */
static void locate_in_block(Worker *worker, FaultKind kind, Block *block, const Path *path) {
    Exec *exec = &worker->exec;
    exec->block = block;
    for (Group *group = block->groups; !path; group++) {
        exec->group = group;
        for (const Path *other = group->paths; other; other = other->next)
            path = !path || lanes_first(other->lanes) < lanes_first(path->lanes) ? other : path;
    }
    fault_locate(exec, kind, path, lanes_first(path->lanes));
}

static void report_deadlock(Worker *worker) {
    Text text;
    locate_in_block(worker, FAULT_DEADLOCK, worker->resident, NULL);
    if (text_open(&text)) {
        write_headline(text.stream, worker, false);
        for (uint32_t rank = 0; rank < cluster_block_count(worker->resident); rank++)
            write_warps(text.stream, &worker->launch->grid, cluster_block(worker->resident, rank), false);
        if (worker->launch->grid.machine->settings.is_lockstep)
            write_lockstep_reason(text.stream, &worker->launch->grid, worker->resident);
        worker->fault.message = text_close(&text);
    }
    report_fault(worker);
}

/* The first worker to stop begins the message, and each adds its blocks. */
static void report_stop(Worker *worker, FaultKind kind, const Path *path) {
    Launch *launch = worker->launch;
    Text text;
    pthread_mutex_lock(&launch->lock);
    bool is_hung = launch->spins.is_hung, is_first = !launch_has_failed(launch),
         is_stop = is_hung || launch->fault.kind == FAULT_STEP_LIMIT || launch->fault.kind == FAULT_INTERRUPTED;
    if (is_hung)
        bring_to_front(worker, most_telling_block(worker->resident));
    locate_in_block(worker, is_hung ? FAULT_DEADLOCK : kind, worker->resident, path);
    if (is_first) {
        launch->fault = worker->fault;
        launch->failed_block = 0;
        launch->request = VERDICT_STOP;
    }
    if ((is_first || is_stop) && text_open(&text)) {
        if (is_first)
            write_headline(text.stream, worker, is_hung);
        else if (launch->fault.message)
            fprintf(text.stream, "%s\n", launch->fault.message);
        if (is_hung && is_first)
            write_spin_reads(text.stream, &launch->grid, worker->proof.reads, worker->proof.proven_reads);
        write_blocks(text.stream, worker, &launch->blocks_described);
        if (is_hung && launch->grid.machine->settings.is_lockstep)
            write_lockstep_reason(text.stream, &launch->grid, worker->resident);
        free(launch->fault.message);
        launch->fault.message = text_close(&text);
    }
    pthread_mutex_unlock(&launch->lock);
}

static void report_progress(Worker *worker) {
    Launch *launch = worker->launch;
    Verdict asked = VERDICT_REPORT;
    Text text;
    if (!atomic_compare_exchange_strong(&launch->request, &asked, VERDICT_GO_ON) || !text_open(&text))
        return;
    fprintf(text.stream, "%s is still running, with %" PRIu64 " of %" PRIu64 " blocks done\n",
            symbol_title(launch->grid.kernel->function->name).text, launch->blocks_done + worker->blocks_done,
            launch->grid.block_count);
    pthread_mutex_lock(&launch->lock);
    write_blocks(text.stream, worker, &(uint32_t){MOST_DESCRIBED - 1});
    pthread_mutex_unlock(&launch->lock);
    fclose(text.stream);
    if (text.bytes)
        machine_output(launch->grid.machine, CHANNEL_NOTICE, text.bytes, text.length);
    free(text.bytes);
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
        bring_to_front(worker, exec->favourite->block);
}

static void start_turn(Worker *worker) {
    Exec *exec = &worker->exec;
    uint32_t turn = worker->work || exec->grid->machine->settings.threads == 1 ? TURN : FIRST_TURN;
    if (exec->random) {
        while (worker->resident_count <= exec_choose(exec, SEEDED_RESIDENT) && admit(worker))
            ;
        for (uint32_t skipped = exec_choose(exec, SEEDED_RESIDENT); skipped; skipped--)
            enqueue(worker, dequeue(worker));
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
    Block *block = dequeue(worker);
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
        enqueue(worker, dequeue(worker));
    if (verdict != SPIN_ALL_REPEAT)
        return true;
    uint64_t before = worker->resident_count;
    while (worker->resident_count < 2 * before && admit(worker))
        ;
    if (worker->resident_count > before) {
        spin_abandon(worker);
    } else if (spin_conclude(worker)) {
        report_stop(worker, FAULT_DEADLOCK, NULL);
        return false;
    } else if (worker->exec.grid->machine->settings.threads > 1) {
        sched_yield();
    }
    spin_begin_round(worker);
    return true;
}

/* Follows an ordinary turn that did not finish its block. */
static void pass_turn(Worker *worker, BlockState state, uint64_t instructions) {
    enqueue(worker, dequeue(worker));
    worker->busy_since_admission += worker->turn;
    bool all_spin = state == BLOCK_SPINNING && worker->spinning_count >= worker->resident_count;
    bool is_overdue =
        worker->resident_count < 32 && worker->busy_since_admission >> worker->resident_count >= ADMISSION_WAIT;
    if ((all_spin || is_overdue) && !admit(worker) && all_spin && worker->exec.grid->machine->settings.threads > 1) {
        sched_yield();
        instructions += HOST_YIELD_COST;
    }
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
    while (worker->work < end) {
        bool is_first_turn = !worker->resident;
        if ((is_first_turn && !admit(worker)) || !heed_launch(worker, is_first_turn) || !take_turn(worker))
            return false;
    }
    return true;
}

static void report_exhaustion(Worker *worker) {
    worker->exec.outcome = OUTCOME_FAULT;
    worker->fault = (Fault){.kind = FAULT_HOST_MEMORY,
                            .message = strdup("the host has no memory for the registers and stacks of this launch")};
    report_fault(worker);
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

/* The ordinal at which a block's cluster begins. */
static uint64_t first_ordinal(const Grid *grid, uint64_t block) {
    uint64_t ordinal = ordinal_of_block(grid, block);
    return ordinal - ordinal % blocks_per_cluster(grid);
}

bool worker_has_started(const Worker *worker, uint64_t block) {
    uint64_t ordinal = first_ordinal(&worker->launch->grid, block);
    return ordinal < worker->next_block || started_early(worker, ordinal);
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
        start_cluster(worker, early->ordinal);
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
