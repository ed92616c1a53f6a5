/* One turn of a thread at a job: a whole transfer or call, or some slices of a launch on one of its workers. */
#include "vm/sched/host.h"
#include "vm/sched/pool_state.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_SLICE = 1 << 9, /* PTX instructions between looks at the clock */
    SLICE = 1 << 15,
    LEAST_TURN_COST = 1 << 8,
    WIDEN_AFTER_NS = 10000,
    NEW_WORKER_PERIOD = 8, /* turns. Parked workers go first, but they may all wait for a block that none has. */
    EXTRA_SPARES = 4,
};

void launch_open(Pool *pool, Launch *launch) {
    Grid *grid = &launch->grid;
    uint64_t limit = machine_resident_blocks(grid->machine, grid->block_threads, grid->shared_size);
    launch->most_resident = grid->workspace ? limit : (limit + pool->settings->threads - 1) / pool->settings->threads;
    launch->failed_block = UINT64_MAX;
    pthread_mutex_init(&launch->lock, NULL);
    grid->id = ++pool->launch_count;
    grid->start_time = pool->time;
}

void launch_close(Pool *pool, Launch *launch, uint64_t steps) {
    uint64_t end = launch->grid.start_time + steps;
    pool->time = end > pool->time ? end : pool->time;
    pthread_mutex_destroy(&launch->lock);
}

static Worker *worker_new(void) {
    Worker *worker = aligned_alloc(_Alignof(Worker), sizeof *worker);
    return worker ? memset(worker, 0, sizeof *worker) : NULL;
}

static Worker *worker_get(Pool *pool) {
    Worker *worker = STAILQ_FIRST(&pool->spare);
    if (!worker)
        return worker_new();
    STAILQ_REMOVE_HEAD(&pool->spare, link);
    pool->spare_count--;
    return worker;
}

void worker_free(Worker *worker) {
    store_reset(&worker->store, 0);
    free(worker);
}

void worker_put_by(Pool *pool, Worker *worker) {
    if (pool->spare_count >= pool->settings->threads + EXTRA_SPARES) {
        worker_free(worker);
        return;
    }
    STAILQ_INSERT_HEAD(&pool->spare, worker, link);
    pool->spare_count++;
}

/* What a thread knows of its launch while it runs without the lock. */
typedef struct Stint {
    Queue *queue;
    Worker *worker;
    Hand *hand;
    bool may_widen, was_reported;
    uint64_t long_since;
} Stint;

static void widen(Stint *stint) {
    stint->may_widen = false;
    pthread_mutex_lock(&pools_lock);
    stint->queue->progress.is_wide = true;
    hands_summon(stint->queue->pool);
    pthread_mutex_unlock(&pools_lock);
}

static void report_once(Stint *stint) {
    stint->was_reported = true;
    pthread_mutex_lock(&pools_lock);
    if (!stint->queue->progress.was_reported)
        launch_request(stint->worker->launch, VERDICT_REPORT);
    stint->queue->progress.was_reported = true;
    pthread_mutex_unlock(&pools_lock);
}

/* Whether the thread is due back. */
static bool heed_clock(Stint *stint) {
    uint64_t now = now_ns(), patience = stint->queue->pool->settings->report_after * NS_PER_SECOND;
    stint->long_since = stint->long_since ? stint->long_since : now;
    if (stint->may_widen && (now - stint->long_since >= WIDEN_AFTER_NS || stint->worker->resident))
        widen(stint);
    if (patience && !stint->was_reported && now - stint->long_since >= patience)
        report_once(stint);
    return stint->hand->due && now >= stint->hand->due;
}

static bool is_wanted_elsewhere(const Pool *pool, const Hand *hand) {
    return pool->ready_count > 1 || pool->is_frozen || pool->is_dormant || hand_is_satisfied(hand);
}

/* With nothing else to do, a thread stays at its worker. False once that has no more to do. */
static bool run_slices(Stint *stint) {
    const Pool *pool = stint->queue->pool;
    Worker *worker = stint->worker;
    uint64_t end = worker->work + SLICE;
    while (worker_run(worker, stint->may_widen ? FIRST_SLICE : SLICE)) {
        bool is_due = heed_clock(stint);
        if (worker->is_waiting && !stint->hand->tid)
            stint->hand->tid = gettid();
        if (worker->is_waiting && (pool->settings->threads > 1 || pool->has_company))
            sched_yield();
        if (is_due || ((worker->is_waiting || worker->work >= end) && is_wanted_elsewhere(pool, stint->hand)))
            return true;
    }
    return false;
}

static bool run_stint(Stint *stint, Launch *launch, bool is_new, uint64_t *work) {
    FloatState saved = float_state_enter();
    if (is_new)
        worker_begin(stint->worker, launch);
    uint64_t before = stint->worker->work;
    bool has_more = run_slices(stint);
    *work = stint->worker->work - before;
    if (!has_more)
        worker_end(stint->worker);
    float_state_restore(&saved);
    return has_more;
}

static void park(const Stint *stint) {
    Progress *progress = &stint->queue->progress;
    STAILQ_INSERT_TAIL(&progress->parked, stint->worker, link);
    progress->idle_turns = stint->worker->is_waiting ? progress->idle_turns + 1 : 0;
    progress->long_since = progress->long_since ? progress->long_since : stint->long_since;
    ready_rotate(stint->queue);
}

static void drain(Queue *queue, const Fault *otherwise) {
    Launch *launch = queue->head->launch;
    queue->progress.is_drained = true;
    if (queue->progress.workers)
        return;
    queue->pool->launches_begun--;
    launch_close(queue->pool, launch, queue->progress.steps);
    queue_finish(queue, launch_has_failed(launch) ? &launch->fault : otherwise);
}

static void begin_launch(Queue *queue) {
    Job *job = queue->head;
    queue->pool->launches_begun++;
    launch_open(queue->pool, job->launch);
    job->launch->job = job;
    job_begin(job);
}

/* Lets go of the lock for a turn that counts against `threads`. */
static void set_out(Pool *pool) {
    pool->running++;
    if (pool->ready_count > 1 || TAILQ_FIRST(&pool->ready)->progress.is_wide)
        hands_summon(pool);
    pthread_mutex_unlock(&pools_lock);
}

static void come_back(Pool *pool, uint64_t work) {
    pthread_mutex_lock(&pools_lock);
    pool->running--;
    pool->passed_over += work + LEAST_TURN_COST;
}

static void run_launch(Queue *queue, Hand *hand) {
    Pool *pool = queue->pool;
    Progress *progress = &queue->progress;
    Launch *launch = queue->head->launch;
    if (queue->head->state == JOB_READY)
        begin_launch(queue);
    bool is_new =
        STAILQ_EMPTY(&progress->parked) || (++progress->turns % NEW_WORKER_PERIOD == 0 && queue_wants_worker(queue));
    Worker *worker = is_new ? worker_get(pool) : STAILQ_FIRST(&progress->parked);
    if (!worker) {
        drain(queue, &(Fault){FAULT_HOST_MEMORY, .message = "the host has no memory to start this launch"});
        return;
    }
    if (!is_new)
        STAILQ_REMOVE_HEAD(&progress->parked, link);
    progress->workers += is_new;
    bool may_widen = !progress->is_wide && pool->settings->threads > 1 && launch->grid.block_count > 1;
    Stint stint = {queue, worker, hand, may_widen, progress->was_reported, progress->long_since};
    uint64_t work = 0;
    set_out(pool);
    bool has_more = run_stint(&stint, launch, is_new, &work);
    come_back(pool, work);
    if (has_more) {
        park(&stint);
        return;
    }
    progress->workers--;
    progress->steps += worker->exec.steps;
    worker_put_by(pool, worker);
    drain(queue, NULL);
}

static void run_transfer(Queue *queue) {
    Job *job = queue->head;
    Fault fault = {0};
    job_begin(job);
    set_out(queue->pool);
    bool has_worked = job->run(job, &fault);
    come_back(queue->pool, 0);
    queue_finish(queue, has_worked ? NULL : &fault);
    free(fault.message);
}

static void run_call(Queue *queue) {
    Job *job = queue->head;
    job_begin(job);
    queue->progress.caller = pthread_self();
    hands_post_watch(queue->pool);
    pthread_mutex_unlock(&pools_lock);
    job->run(job, NULL);
    pthread_mutex_lock(&pools_lock);
    queue->pool->passed_over += LEAST_TURN_COST;
    queue_finish(queue, NULL);
}

bool turn_take(Pool *pool, Hand *hand) {
    Queue *queue = ready_pick(pool, hand);
    if (!queue)
        return false;
    if (queue->head->kind == JOB_CALL)
        run_call(queue);
    else if (queue->head->state == JOB_READY && queue->root->is_skipping)
        queue_abandon(queue);
    else if (queue->head->kind == JOB_TRANSFER)
        run_transfer(queue);
    else
        run_launch(queue, hand);
    return true;
}
