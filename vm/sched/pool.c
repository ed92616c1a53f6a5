#include "vm/sched/host.h"
#include "vm/sched/pool_state.h"

#include <stdlib.h>

Pool *pool_create(Machine *machine) {
    Pool *pool = malloc(sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (Pool){machine, &machine->settings, .changes = 1};
    TAILQ_INIT(&pool->ready);
    STAILQ_INIT(&pool->spare);
    process_add_pool(pool);
    return pool;
}

void pool_cancel_all(Pool *pool) {
    Queue *queue = NULL;
    LIST_FOREACH (queue, &pool->busy, busy_link)
        if (!queue->parent)
            queue_cancel_locked(queue);
}

void pool_destroy(Pool *pool) {
    pthread_mutex_lock(&pools_lock);
    pool_cancel_all(pool);
    pthread_mutex_unlock(&pools_lock);
    pool_wait(pool);
    pthread_mutex_lock(&pools_lock);
    LIST_REMOVE(pool, link);
    hands_dismiss(pool);
    pthread_mutex_unlock(&pools_lock);
    for (Worker *worker = STAILQ_FIRST(&pool->spare), *next = NULL; worker; worker = next) {
        next = STAILQ_NEXT(worker, link);
        worker_free(worker);
    }
    free(pool);
}

void pool_note_write(Pool *pool) {
    if (pool->ready_count)
        pool->has_company = true;
}

void pool_begin(Pool *pool, Launch *launch) {
    pthread_mutex_lock(&pools_lock);
    launch_open(pool, launch);
    pthread_mutex_unlock(&pools_lock);
}

void pool_end(Pool *pool, Launch *launch, uint64_t steps) {
    pthread_mutex_lock(&pools_lock);
    launch_close(pool, launch, steps);
    pthread_mutex_unlock(&pools_lock);
}
