/* Tells a launch that is hung from one that waits for another launch, a copy or the host.
 *
 * Launches that each spin by their own proof (spin.h) are hung together when they are all the work that can run, and
 * no thread of the process could add more: each is waiting in this pool, or is asleep with no time limit. Every proof
 * must have been made afresh since that was first seen, and since anything else last happened on the device.
 *
 * A device that has had no stream, and only one client's thread, is not kept waiting for the other threads for long.
 * Where other threads may yet act, the launch goes on, and after a while says where it is. */
#include "vm/sched/host.h"
#include "vm/sched/pool_state.h"
#include "vm/sched/sleepers.h"

#include <unistd.h>

enum { NAP_US = 500, LONE_NAPS = 400, REPORT_AFTER_SECONDS = 10 };

static bool is_among(const Hands *hands, pid_t tid) {
    const Hand *hand = NULL;
    LIST_FOREACH (hand, hands, link)
        if (hand->tid == tid)
            break;
    return hand != NULL;
}

static bool is_ours(const void *context, pid_t tid) {
    const Pool *pool = context;
    return is_among(&pool->waiters, tid) || is_among(&pool->helpers, tid);
}

/* As sleepers_digest: 0 if a thread of the host could act. */
static uint64_t look_at_host(const Pool *pool) {
    const Hand *hand = NULL;
    LIST_FOREACH (hand, &pool->waiters, link)
        if (hand_is_satisfied(hand))
            return 0;
    return sleepers_digest(is_ours, pool, &pools_lock);
}

static void nap(void) {
    pthread_mutex_unlock(&pools_lock);
    usleep(NAP_US);
    pthread_mutex_lock(&pools_lock);
}

/* It waits here, and not by running on, so that a seeded launch ends at the step where its session would. */
static bool stays_alone(const Pool *pool) {
    for (unsigned i = 0; i < LONE_NAPS && !pool->has_company && !look_at_host(pool); i++)
        nap();
    return !pool->has_company;
}

static bool all_spin(const Pool *pool) {
    const Queue *queue = NULL;
    TAILQ_FOREACH (queue, &pool->ready, ready_link)
        if (queue->progress.proofs_since != pool->changes || !queue->progress.proofs)
            break;
    return !queue;
}

static void wait_for_host(Pool *pool, Queue *queue) {
    Progress *progress = &queue->progress;
    uint64_t now = now_ns();
    progress->stalled_since = progress->stalled_since && !LIST_EMPTY(&pool->waiters) ? progress->stalled_since : now;
    if (!progress->was_reported && now - progress->stalled_since >= (uint64_t)REPORT_AFTER_SECONDS * NS_PER_SECOND) {
        progress->was_reported = true;
        launch_request(queue->head->launch, VERDICT_REPORT);
    }
    pool->changes++;
    nap();
}

static bool judge(Pool *pool, Queue *queue, bool is_unbroken) {
    Progress *progress = &queue->progress;
    if (!pool->has_company && !pool->has_nested && stays_alone(pool))
        return true;
    pool->changes += !is_unbroken;
    progress->stalled_since = is_unbroken ? progress->stalled_since : 0;
    progress->proofs = progress->proofs_since == pool->changes ? progress->proofs + 1 : 0;
    progress->proofs_since = pool->changes;
    if (!all_spin(pool))
        return false;
    uint64_t sleepers = LIST_EMPTY(&pool->waiters) ? 0 : pool->has_company ? look_at_host(pool) : 1;
    if (!sleepers) {
        wait_for_host(pool, queue);
        return false;
    }
    if (pool->changes_when_asleep == pool->changes && pool->sleepers_digest == sleepers)
        return true;
    pool->sleepers_digest = sleepers;
    pool->changes_when_asleep = ++pool->changes;
    nap();
    return false;
}

bool stall_is_final(Job *job, bool is_unbroken) {
    Queue *queue = job->queue;
    pthread_mutex_lock(&pools_lock);
    bool is_final = judge(queue->pool, queue, is_unbroken);
    pthread_mutex_unlock(&pools_lock);
    return is_final;
}
