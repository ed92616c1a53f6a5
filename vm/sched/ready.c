/* The jobs that want threads, and which of them has the next turn.
 * Those of the best rank take turns. Now and then the one that has waited longest goes first, whatever its rank, as
 * the others may be waiting for it in a way that does not show. */
#include "vm/sched/pool_state.h"

enum {
    MOST_LAUNCHES_BEGUN = 128,  /* as on an H100 */
    MOST_PASSED_OVER = 1 << 19, /* PTX instructions */
};

static int64_t rank_of(const Queue *queue) {
    return 2 * (int64_t)queue->priority - (queue->parent != NULL);
}

static void insert(Queue *queue) {
    Pool *pool = queue->pool;
    Queue *before = TAILQ_LAST(&pool->ready, ReadyQueues);
    while (before && before->rank > queue->rank)
        before = TAILQ_PREV(before, ReadyQueues, ready_link);
    if (before)
        TAILQ_INSERT_AFTER(&pool->ready, before, queue, ready_link);
    else
        TAILQ_INSERT_HEAD(&pool->ready, queue, ready_link);
}

static void count_ready(Pool *pool, int change) {
    atomic_store_explicit(&pool->ready_count, pool->ready_count + (uint32_t)change, memory_order_relaxed);
}

void ready_add(Queue *queue) {
    queue->progress = (Progress){.last_pick = queue->pool->picks};
    STAILQ_INIT(&queue->progress.parked);
    queue->rank = rank_of(queue);
    insert(queue);
    count_ready(queue->pool, 1);
    queue->pool->calls_ready += queue->head->kind == JOB_CALL;
}

void ready_remove(Queue *queue) {
    TAILQ_REMOVE(&queue->pool->ready, queue, ready_link);
    count_ready(queue->pool, -1);
    queue->pool->calls_ready -= queue->head->kind == JOB_CALL && queue->head->state == JOB_READY;
}

void ready_rotate(Queue *queue) {
    TAILQ_REMOVE(&queue->pool->ready, queue, ready_link);
    queue->rank = queue->progress.idle_turns > queue->progress.workers ? INT64_MAX : rank_of(queue);
    insert(queue);
}

static uint64_t workers_wanted(const Queue *queue) {
    const Progress *progress = &queue->progress;
    const Launch *launch = queue->head->launch;
    if (queue->head->state == JOB_READY)
        return queue->pool->launches_begun < MOST_LAUNCHES_BEGUN || queue->root->is_skipping;
    if (!progress->is_wide || progress->is_drained)
        return 0;
    uint64_t taken = atomic_load_explicit(&launch->next_block, memory_order_relaxed);
    uint64_t left = taken < launch->grid.block_count ? launch->grid.block_count - taken : 0;
    uint64_t vacancies = queue->pool->settings->threads - progress->workers;
    return left < vacancies ? left : vacancies;
}

bool queue_wants_worker(const Queue *queue) {
    return workers_wanted(queue) != 0;
}

static uint64_t threads_wanted(const Queue *queue) {
    if (queue->head->kind != JOB_LAUNCH)
        return queue->head->state == JOB_READY;
    return !STAILQ_EMPTY(&queue->progress.parked) + workers_wanted(queue);
}

/* A call might block for as long as a waiter stays, so a waiter makes only those that it waits for. */
static bool may_take(const Pool *pool, const Hand *hand, const Queue *queue) {
    if (!threads_wanted(queue))
        return false;
    if (queue->head->kind != JOB_CALL)
        return pool->running < pool->settings->threads;
    return !hand->count || pool->cannot_hire || (hand->queue == queue && queue->head->ticket <= hand->goal);
}

static bool is_halted(const Pool *pool) {
    return pool->is_frozen || pool->is_dormant;
}

Queue *ready_pick(Pool *pool, const Hand *hand) {
    bool ignores_rank = pool->passed_over >= MOST_PASSED_OVER;
    Queue *picked = NULL, *queue = NULL;
    if (is_halted(pool) || (pool->running == pool->settings->threads && !pool->calls_ready))
        return NULL;
    TAILQ_FOREACH (queue, &pool->ready, ready_link) {
        if ((!picked || queue->progress.last_pick < picked->progress.last_pick) && may_take(pool, hand, queue))
            picked = queue;
        if (picked && !ignores_rank)
            break;
    }
    if (picked) {
        picked->progress.last_pick = ++pool->picks;
        pool->passed_over = ignores_rank ? 0 : pool->passed_over;
    }
    return picked;
}

uint32_t ready_demand(const Pool *pool, uint32_t most, bool *has_call) {
    uint64_t room = pool->settings->threads - pool->running, demand = 0;
    const Queue *queue = NULL;
    *has_call = false;
    if (is_halted(pool))
        return 0;
    TAILQ_FOREACH (queue, &pool->ready, ready_link) {
        uint64_t wanted = threads_wanted(queue);
        if (queue->head->kind == JOB_CALL) {
            *has_call |= wanted != 0;
        } else {
            wanted = wanted < room ? wanted : room;
            room -= wanted;
        }
        if ((demand += wanted) >= most)
            return most;
        if (!room && !pool->calls_ready)
            break;
    }
    return (uint32_t)demand;
}

void ready_request(Queue *root, Verdict verdict) {
    Queue *queue = NULL;
    TAILQ_FOREACH (queue, &root->pool->ready, ready_link) {
        if (queue->root != root || queue->head->kind != JOB_LAUNCH)
            continue;
        launch_request(queue->head->launch, verdict);
        if (verdict == VERDICT_REPORT)
            break;
    }
}
