#include "vm/sched/pool.h"

#include "vm/sched/host.h"

#include <signal.h>
#include <stdlib.h>

enum {
    FIRST_SLICE = 1 << 9, /* PTX instructions between looks at the clock */
    SLICE = 1 << 15,
    WAKE_AFTER_NS = 10000,
    SPIN_NS = 50000, /* before the launching thread sleeps until the others end */
    PROGRESS_NS = 25000000,
};

typedef struct Helper {
    Worker worker;
    Pool *pool;
    pthread_t thread;
    struct Helper *next;
} Helper;

struct Pool {
    Worker own;
    pthread_mutex_t running; /* held through a launch */
    uint64_t launch_count, time;
    uint32_t threads, helper_count;
    Helper *helpers;
    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t posted, drained;
    Launch *launch;
    uint32_t vacancies;
    _Atomic uint32_t busy;
    bool is_closing;
};

static void *zeroed(size_t size) {
    void *bytes = aligned_alloc(64, (size + 63) / 64 * 64);
    return bytes ? memset(bytes, 0, size) : NULL;
}

Pool *pool_create(uint32_t threads) {
    Pool *pool = zeroed(sizeof *pool);
    if (!pool)
        return NULL;
    pool->threads = threads;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_mutex_init(&pool->running, NULL);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->drained, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return pool;
}

void pool_destroy(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->posted);
    pthread_mutex_unlock(&pool->lock);
    for (Helper *helper = pool->helpers, *next = NULL; helper; helper = next) {
        next = helper->next;
        pthread_join(helper->thread, NULL);
        store_reset(&helper->worker.store, 0);
        free(helper);
    }
    store_reset(&pool->own.store, 0);
    pthread_mutex_destroy(&pool->running);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->posted);
    pthread_cond_destroy(&pool->drained);
    free(pool);
}

static void *help(void *argument) {
    Helper *helper = argument;
    Pool *pool = helper->pool;
    float_state_enter();
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        if (!pool->vacancies) {
            pthread_cond_wait(&pool->posted, &pool->lock);
            continue;
        }
        Launch *launch = pool->launch;
        pool->vacancies--;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        worker_begin(&helper->worker, launch);
        while (worker_run(&helper->worker, SLICE))
            ;
        worker_end(&helper->worker);
        pthread_mutex_lock(&pool->lock);
        pool->vacancies = 0;
        if (!--pool->busy)
            pthread_cond_signal(&pool->drained);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* A launch makes do with the threads that the host gives. */
static void hire(Pool *pool, uint32_t wanted) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (; pool->helper_count < wanted; pool->helper_count++) {
        Helper *helper = zeroed(sizeof *helper);
        if (helper)
            helper->pool = pool;
        if (!helper || pthread_create(&helper->thread, NULL, help, helper) != 0) {
            free(helper);
            break;
        }
        helper->next = pool->helpers;
        pool->helpers = helper;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void wake_helpers(Pool *pool, Launch *launch) {
    uint64_t taken = launch->next_block, left = taken < launch->grid.block_count ? launch->grid.block_count - taken : 0;
    uint32_t wanted = left < pool->threads - 1 ? (uint32_t)left : pool->threads - 1;
    pthread_mutex_lock(&pool->lock);
    pool->launch = launch;
    pool->vacancies = wanted;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->posted);
    if (pool->helper_count < wanted)
        hire(pool, wanted);
}

typedef struct Watch {
    ProgressFn *progress;
    void *context;
    uint64_t due;
} Watch;

static void keep_watch(Watch *watch, Launch *launch, uint64_t now) {
    if (now < watch->due)
        return;
    watch->due = now + PROGRESS_NS;
    Verdict verdict = watch->progress ? watch->progress(watch->context, launch->blocks_done, launch->grid.block_count)
                                      : VERDICT_GO_ON;
    Verdict idle = VERDICT_GO_ON;
    if (verdict == VERDICT_STOP)
        launch->request = verdict;
    else if (verdict == VERDICT_REPORT)
        atomic_compare_exchange_strong(&launch->request, &idle, verdict);
}

static void wait_for_helpers(Pool *pool, Launch *launch, Watch *watch) {
    for (uint64_t end = now_ns() + SPIN_NS; pool->busy && now_ns() < end;)
        ;
    pthread_mutex_lock(&pool->lock);
    pool->vacancies = 0;
    while (pool->busy) {
        struct timespec due = {(time_t)(watch->due / NS_PER_SECOND), (long)(watch->due % NS_PER_SECOND)};
        pthread_cond_timedwait(&pool->drained, &pool->lock, &due);
        pthread_mutex_unlock(&pool->lock);
        keep_watch(watch, launch, now_ns());
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

/* Carries on with a launch that has outlasted its first slice. Returns whether it woke the helpers. */
static bool run_long(Pool *pool, Launch *launch, Watch *watch) {
    uint64_t start = now_ns();
    bool is_alone = true, may_wake = pool->threads > 1 && launch->grid.block_count > 1;
    watch->due = start + PROGRESS_NS;
    do {
        uint64_t now = now_ns();
        if (may_wake && is_alone && (now - start >= WAKE_AFTER_NS || pool->own.resident)) {
            wake_helpers(pool, launch);
            is_alone = false;
        }
        keep_watch(watch, launch, now);
    } while (worker_run(&pool->own, may_wake && is_alone ? FIRST_SLICE : SLICE));
    return !is_alone;
}

void pool_begin(Pool *pool, Launch *launch) {
    Grid *grid = &launch->grid;
    uint64_t limit = machine_resident_blocks(grid->machine, grid->block_threads, grid->shared_size);
    launch->most_resident = grid->workspace ? limit : (limit + pool->threads - 1) / pool->threads;
    launch->failed_block = UINT64_MAX;
    pthread_mutex_init(&launch->lock, NULL);
    grid->id = ++pool->launch_count;
    grid->start_time = pool->time;
}

void pool_end(Pool *pool, Launch *launch, uint64_t steps) {
    pool->time += steps;
    pthread_mutex_destroy(&launch->lock);
}

void pool_run(Pool *pool, Launch *launch, ProgressFn *progress, void *context) {
    Watch watch = {progress, context};
    pthread_mutex_lock(&pool->running);
    pool_begin(pool, launch);
    FloatState saved = float_state_enter();
    worker_begin(&pool->own, launch);
    bool has_helpers = worker_run(&pool->own, FIRST_SLICE) && run_long(pool, launch, &watch);
    worker_end(&pool->own);
    float_state_restore(&saved);
    if (has_helpers)
        wait_for_helpers(pool, launch, &watch);
    pool_end(pool, launch, pool->own.exec.steps);
    pthread_mutex_unlock(&pool->running);
}
