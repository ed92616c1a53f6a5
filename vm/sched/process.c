/* What the pools do as their process forks or exits.
 * - At a fork, threads first come back from their turns. The child has the devices and their memory, but none of the
 *   work: a stream that had any is cancelled there.
 * - At exit, helpers come to rest, as the memory that kernels use may be about to go. A later wait sets them going. */
#include "vm/sched/pool_state.h"

#include <stdlib.h>
#include <unistd.h>

enum { NAP_US = 100, MOST_NAPS = 10000 }; /* the thread that is awaited may be this one, in a kernel's output */

pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, Pool) pools;

static bool any_is_running(void) {
    const Pool *pool = NULL;
    LIST_FOREACH (pool, &pools, link)
        if (pool->running && (pool->is_frozen || pool->is_dormant))
            break;
    return pool != NULL;
}

static void let_turns_end(void) {
    for (unsigned i = 0; i < MOST_NAPS && any_is_running(); i++) {
        pthread_mutex_unlock(&pools_lock);
        usleep(NAP_US);
        pthread_mutex_lock(&pools_lock);
    }
}

static void before_exit(void) {
    Pool *pool = NULL;
    pthread_mutex_lock(&pools_lock);
    LIST_FOREACH (pool, &pools, link)
        pool->is_dormant = LIST_EMPTY(&pool->waiters);
    let_turns_end();
    pthread_mutex_unlock(&pools_lock);
}

static void before_fork(void) {
    Pool *pool = NULL;
    pthread_mutex_lock(&pools_lock);
    LIST_FOREACH (pool, &pools, link)
        pool->is_frozen = true;
    let_turns_end();
    LIST_FOREACH (pool, &pools, link)
        memory_freeze(&pool->machine->memory);
}

static void in_parent(void) {
    Pool *pool = NULL;
    LIST_FOREACH (pool, &pools, link) {
        memory_thaw(&pool->machine->memory, false);
        pool->is_frozen = false;
        hands_summon(pool);
    }
    pthread_mutex_unlock(&pools_lock);
}

static Queue *find_abandoned(const Pool *pool) {
    Queue *queue = NULL;
    TAILQ_FOREACH (queue, &pool->ready, ready_link)
        if (!queue_is_in_own_call(queue))
            break;
    return queue;
}

static bool abandon_work(Pool *pool) {
    bool had_any = false;
    for (Queue *queue = NULL; (queue = find_abandoned(pool)); had_any = true) {
        for (Worker *worker = NULL; (worker = STAILQ_FIRST(&queue->progress.parked));) {
            STAILQ_REMOVE_HEAD(&queue->progress.parked, link);
            worker_end(worker);
            worker_put_by(pool, worker);
        }
        queue_abandon(queue);
    }
    pool->launches_begun = 0;
    return had_any;
}

static void in_child(void) {
    Pool *pool = NULL;
    LIST_FOREACH (pool, &pools, link) {
        memory_thaw(&pool->machine->memory, true);
        hands_forget(pool);
        pool_cancel_all(pool);
    }
    for (bool had_any = true; had_any;) { /* an end on one device may make work ready on another */
        had_any = false;
        LIST_FOREACH (pool, &pools, link)
            had_any |= abandon_work(pool);
    }
    LIST_FOREACH (pool, &pools, link)
        pool->is_frozen = false;
    pthread_mutex_unlock(&pools_lock);
}

static void watch_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

void process_add_pool(Pool *pool) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&pools_lock);
    LIST_INSERT_HEAD(&pools, pool, link);
    pthread_mutex_unlock(&pools_lock);
}

void process_watch_exit(void) {
    static bool is_watching;
    is_watching = is_watching || atexit(before_exit) == 0;
}
