/* What a client's thread does with a queue: it submits, asks, and waits by working. */
#include "vm/sched/host.h"
#include "vm/sched/pool_state.h"

enum {
    SPIN_NS = 50000, /* before a waiter sleeps while others work */
    PROGRESS_NS = 25000000,
    QUEUE_BYTES = 4 << 20,
    MOST_BUSY_RELEASED = 1 << 12, /* queues with work, beyond which releasing one waits for it */
};

static void spin_a_while(const Hand *hand) {
    pthread_mutex_unlock(&pools_lock);
    for (uint64_t end = now_ns() + SPIN_NS; !hand_is_satisfied(hand) && now_ns() < end;)
        ;
    pthread_mutex_lock(&pools_lock);
}

static void rouse(Pool *pool) {
    atomic_store_explicit(&pool->is_dormant, false, memory_order_relaxed);
}

/* Until the hand is satisfied or due. */
static void take_part(Pool *pool, Hand *hand) {
    bool has_spun = false;
    while (!hand_is_satisfied(hand) && !(hand->due && now_ns() >= hand->due)) {
        rouse(pool);
        if (turn_take(pool, hand)) {
            has_spun = false;
            continue;
        }
        hands_summon(pool);
        if (!has_spun && pool->running && pool->settings->threads > 1)
            spin_a_while(hand);
        else
            hand_sleep(pool, hand);
        has_spun = true;
    }
}

static void join(Pool *pool, Hand *hand) {
    hand->thread = pthread_self();
    LIST_INSERT_HEAD(&pool->waiters, hand, link);
}

static void leave(Pool *pool, Hand *hand) {
    LIST_REMOVE(hand, link);
    if (pool->ready_count && LIST_EMPTY(&pool->waiters))
        hands_post_watch(pool);
    else if (pool->ready_count)
        hands_summon(pool);
}

static void wait_for(Queue *queue, uint64_t ticket) {
    Pool *pool = queue->pool;
    Hand hand = {&queue->done, ticket, queue};
    queue->references++;
    join(pool, &hand);
    take_part(pool, &hand);
    leave(pool, &hand);
    queue_drop_reference(queue);
}

void queue_submit(Queue *queue, Job *job) {
    Pool *pool = queue->pool;
    pthread_mutex_lock(&pools_lock);
    if (!queue->parent && queue->bytes > QUEUE_BYTES && !queue_is_in_own_call(queue))
        wait_for(queue, queue->last_ticket - (queue->last_ticket - queue->done) / 2);
    job->submission = pool->submissions;
    queue_append(queue, job);
    if (queue->parent) {
        hands_summon(pool);
    } else {
        pool->submissions++;
        rouse(pool);
        hands_post_watch(pool);
    }
    pthread_mutex_unlock(&pools_lock);
}

void queue_release(Queue *queue) {
    pthread_mutex_lock(&pools_lock);
    if (queue->parent)
        LIST_REMOVE(queue, nested_link);
    else if (queue->head && queue->pool->busy_count > MOST_BUSY_RELEASED && !queue_is_in_own_call(queue))
        wait_for(queue, queue->last_ticket);
    queue_drop_reference(queue);
    pthread_mutex_unlock(&pools_lock);
}

void queue_wait(Queue *queue) {
    pthread_mutex_lock(&pools_lock);
    queue->references++;
    wait_for(queue, queue->last_ticket);
    chronicle_wait(queue_chronicle(queue), queue->past);
    queue_drop_reference(queue);
    pthread_mutex_unlock(&pools_lock);
}

static void hurry(Pool *pool) {
    rouse(pool);
    hands_summon(pool);
}

bool queue_is_idle(Queue *queue) {
    pthread_mutex_lock(&pools_lock);
    bool is_idle = !queue->head;
    if (is_idle)
        chronicle_wait(queue_chronicle(queue), queue->past);
    else
        hurry(queue->pool);
    pthread_mutex_unlock(&pools_lock);
    return is_idle;
}

void mark_wait(Mark *mark) {
    pthread_mutex_lock(&pools_lock);
    if (!mark->time)
        wait_for(mark->job.queue, mark->job.ticket);
    chronicle_wait(mark->chronicle, mark->job.annal.past);
    pthread_mutex_unlock(&pools_lock);
}

bool mark_is_passed(Mark *mark) {
    pthread_mutex_lock(&pools_lock);
    bool has_happened = mark->time != 0;
    if (has_happened)
        chronicle_wait(mark->chronicle, mark->job.annal.past);
    else
        hurry(mark->job.queue->pool);
    pthread_mutex_unlock(&pools_lock);
    return has_happened;
}

static Queue *find_busy_before(const Pool *pool, uint64_t submission) {
    Queue *queue = NULL;
    LIST_FOREACH (queue, &pool->busy, busy_link)
        if (!queue->parent && queue->head->submission < submission)
            break;
    return queue;
}

void pool_wait(Pool *pool) {
    pthread_mutex_lock(&pools_lock);
    uint64_t submission = pool->submissions;
    for (Queue *queue = NULL; (queue = find_busy_before(pool, submission));)
        wait_for(queue, queue->last->submission < submission ? queue->last_ticket : queue->head->ticket);
    if (pool->machine->chronicle)
        chronicle_wait(pool->machine->chronicle, pool->machine->chronicle->finished);
    pthread_mutex_unlock(&pools_lock);
}

static void ask_about_progress(Queue *queue, ProgressFn *progress, void *context) {
    const Launch *launch = queue->head->kind == JOB_LAUNCH ? queue->head->launch : NULL;
    uint64_t done = launch ? launch->blocks_done : 0, count = launch ? launch->grid.block_count : 1;
    pthread_mutex_unlock(&pools_lock);
    Verdict verdict = progress(context, done, count);
    pthread_mutex_lock(&pools_lock);
    if (verdict != VERDICT_GO_ON)
        ready_request(queue, verdict);
}

static void note_client(Pool *pool) {
    if (!pool->queue_count)
        pool->first_client = pthread_self();
    else if (!pthread_equal(pool->first_client, pthread_self()) && !pool->has_company)
        pool->has_company = true;
}

void queue_run_alone(Queue *queue, Pool *pool, Job *job, ProgressFn *progress, void *context) {
    Hand hand = {&queue->done, 1, queue};
    pthread_mutex_lock(&pools_lock);
    note_client(pool);
    queue_init(queue, pool);
    job->submission = UINT64_MAX;
    queue_append(queue, job);
    join(pool, &hand);
    for (;;) {
        hand.due = progress ? now_ns() + PROGRESS_NS : 0;
        take_part(pool, &hand);
        if (!progress || hand_is_satisfied(&hand))
            break;
        ask_about_progress(queue, progress, context);
    }
    leave(pool, &hand);
    chronicle_wait(queue_chronicle(queue), queue->past);
    view_clear(&queue->past.view);
    pthread_mutex_unlock(&pools_lock);
}
