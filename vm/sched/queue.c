/* The order of jobs: which may begin, and what follows when one ends. */
#include "vm/sched/host.h"
#include "vm/sched/pool_state.h"

#include <stdlib.h>

enum { MOST_NESTED_JOBS = 1 << 17 };

void queue_init(Queue *queue, Pool *pool) {
    queue->pool = pool;
    queue->root = queue;
    queue->id = ++pool->queue_count;
    queue->references = 1;
}

void queue_open(Queue *queue, Pool *pool) {
    pthread_mutex_lock(&pools_lock);
    queue_init(queue, pool);
    pool->has_company = true;
    pthread_mutex_unlock(&pools_lock);
}

void queue_open_nested(Queue *queue, Job *parent) {
    pthread_mutex_lock(&pools_lock);
    queue_init(queue, parent->queue->pool);
    queue->root = parent->queue->root;
    queue->parent = parent;
    LIST_INSERT_HEAD(&parent->nested, queue, nested_link);
    queue->pool->has_nested = true;
    queue->priority = queue->root->priority;
    pthread_mutex_unlock(&pools_lock);
}

void queue_drop_reference(Queue *queue) {
    if (--queue->references)
        return;
    view_drop(queue->past.view);
    if (queue->destroy)
        queue->destroy(queue);
}

/* Queues whose heads may be able to move. A list, and not recursion, as one end can set off any number of others. */
static void stir(Queue **stirred, Queue *queue) {
    queue->next_stirred = *stirred;
    *stirred = queue;
}

static void count_in(Queue *queue, Job *job) {
    job->queue = queue;
    queue->bytes += job->size;
    if (queue->parent)
        queue->parent->children++;
}

void job_free(Job *job) {
    free(job);
}

void job_begin(Job *job) {
    job->queue->pool->calls_ready -= job->kind == JOB_CALL;
    job->state = JOB_BEGUN;
    job->has_begun = true;
    if (queue_chronicle(job->queue))
        chronicle_begin(queue_chronicle(job->queue), job);
}

static void put_tails_next(Job *job) {
    Queue *queue = job->queue;
    for (Job *tail = job->tails; tail; tail = tail->next) {
        count_in(queue, tail);
        tail->ticket = job->ticket;
        tail->submission = job->submission;
    }
    job->last_tail->next = job->next;
    job->next = job->tails;
    queue->last = queue->last == job ? job->last_tail : queue->last;
}

static void job_end(Job *job, Queue **stirred) {
    Queue *queue = job->queue;
    Job *parent = queue->parent;
    if (queue_chronicle(queue))
        chronicle_end(queue_chronicle(queue), job);
    if (job->tails)
        put_tails_next(job);
    queue->head = job->next;
    queue->bytes -= job->size;
    queue->pool->changes++;
    if (job->is_nested)
        queue->pool->nested_count--;
    for (Queue *nested = LIST_FIRST(&job->nested), *next = NULL; nested; nested = next) {
        next = LIST_NEXT(nested, nested_link);
        queue_drop_reference(nested);
    }
    job->discard(job);
    atomic_store_explicit(&queue->done, queue->head ? queue->head->ticket - 1 : queue->last_ticket,
                          memory_order_release);
    if (parent && !--parent->children && parent->state == JOB_RAN)
        stir(stirred, parent->queue);
}

static void happen(Mark *mark, Queue **stirred) {
    job_begin(&mark->job);
    mark->chronicle = queue_chronicle(mark->job.queue);
    mark->time = now_ns();
    for (Queue *queue = mark->blocked, *next = NULL; queue; queue = next) {
        next = queue->next_stirred;
        stir(stirred, queue);
    }
    mark->blocked = NULL;
}

/* Takes the job at a head as far as it can go with no thread. True if it is over. */
static bool advance(Job *job, Queue **stirred) {
    if (job->state != JOB_QUEUED)
        return job->state == JOB_RAN && !job->children;
    switch (job->kind) {
    case JOB_MARK: happen(job->mark, stirred); return true;
    case JOB_AWAIT:
        if (job->mark->time)
            job_begin(job);
        else
            stir(&job->mark->blocked, job->queue);
        return job->state == JOB_BEGUN;
    default:
        if (job->kind != JOB_CALL && job->queue->root->is_skipping)
            return true;
        job->state = JOB_READY;
        ready_add(job->queue);
        return false;
    }
}

/* The caller sees to the threads of the first queue's own pool. */
static void settle(Queue *first) {
    const Pool *own = first->pool;
    first->next_stirred = NULL;
    for (Queue *stirred = first, *queue = NULL; (queue = stirred);) {
        Pool *pool = queue->pool;
        stirred = queue->next_stirred;
        while (queue->head && advance(queue->head, &stirred))
            job_end(queue->head, &stirred);
        hands_wake_satisfied(pool);
        if (pool != own)
            hands_summon(pool);
        if (!queue->head) {
            LIST_REMOVE(queue, busy_link);
            pool->busy_count--;
            queue_drop_reference(queue);
        }
    }
}

static void count_nested(Pool *pool, Job *job) {
    job->is_nested = true;
    pool->nested_count++;
}

bool job_may_nest(const Job *parent) {
    return parent->queue->pool->nested_count < MOST_NESTED_JOBS;
}

void queue_append(Queue *queue, Job *job) {
    bool was_empty = !queue->head;
    count_in(queue, job);
    if (queue->parent)
        count_nested(queue->pool, job);
    if (queue_chronicle(queue))
        chronicle_submit(queue_chronicle(queue), job, queue->parent);
    job->ticket = ++queue->last_ticket;
    *(was_empty ? &queue->head : &queue->last->next) = job;
    queue->last = job;
    if (!was_empty)
        return;
    queue->references++;
    queue->pool->busy_count++;
    LIST_INSERT_HEAD(&queue->pool->busy, queue, busy_link);
    settle(queue);
}

void job_add_tail(Job *parent, Job *job) {
    pthread_mutex_lock(&pools_lock);
    count_nested(parent->queue->pool, job);
    if (queue_chronicle(parent->queue))
        chronicle_submit(queue_chronicle(parent->queue), job, parent);
    *(parent->tails ? &parent->last_tail->next : &parent->tails) = job;
    parent->last_tail = job;
    pthread_mutex_unlock(&pools_lock);
}

/* Has a host's queue skip its work, and stops the launches that have begun. */
static void queue_skip(Queue *root) {
    root->is_skipping = true;
    ready_request(root, VERDICT_STOP);
}

void queue_cancel_locked(Queue *root) {
    root->is_cancelled = root->is_cancelled || !root->is_skipping;
    queue_skip(root);
}

void queue_cancel(Queue *queue) {
    pthread_mutex_lock(&pools_lock);
    queue_cancel_locked(queue);
    pthread_mutex_unlock(&pools_lock);
}

bool queue_is_in_own_call(const Queue *queue) {
    const Job *head = queue->head;
    return head->kind == JOB_CALL && head->state == JOB_BEGUN && pthread_equal(queue->progress.caller, pthread_self());
}

void queue_finish(Queue *queue, const Fault *fault) {
    Queue *root = queue->root;
    if (fault && !root->is_skipping) {
        queue_skip(root);
        pthread_mutex_unlock(&pools_lock);
        root->report(root, fault);
        pthread_mutex_lock(&pools_lock);
    }
    queue_abandon(queue);
}

void queue_abandon(Queue *queue) {
    ready_remove(queue);
    queue->head->state = JOB_RAN;
    settle(queue);
}
