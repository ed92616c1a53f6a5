/* pool_state.h: what the files behind pool.h and queue.h share.
 * - One lock guards every pool, queue and job of the process, since a mark may join two devices. It is held at each
 *   call below, and never while a kernel, a transfer or a client's function runs.
 * - Whenever a job could take another thread, some thread is about to pick, has been woken, or is on watch. */
#pragma once

#include "vm/sched/pool.h"

#include <sys/types.h>

extern pthread_mutex_t pools_lock;

/* A thread in the pool: a helper, or a client's that waits for `*count` to reach `goal`. */
typedef struct Hand {
    const _Atomic uint64_t *count; /* NULL for a helper */
    uint64_t goal;
    const Queue *queue; /* the calls that it would wait for anyway are those of this queue, up to `goal` */
    pthread_t thread;
    uint64_t due; /* when it must come back from its turn or its sleep, or 0 */
    pid_t tid;    /* 0 until it has been here a while */
    bool is_summoned, is_on_watch;
    pthread_cond_t *bed; /* while it sleeps */
    LIST_ENTRY(Hand) link;
} Hand;

typedef LIST_HEAD(Hands, Hand) Hands;

struct Pool {
    Machine *machine;
    const Settings *settings;
    LIST_ENTRY(Pool) link;
    LIST_HEAD(, Queue) busy;              /* those with jobs */
    TAILQ_HEAD(ReadyQueues, Queue) ready; /* those whose head is ready or has begun; by rank, and then by last turn */
    _Atomic uint32_t ready_count;
    _Atomic uint32_t nested_count; /* of jobs */
    uint32_t busy_count, calls_ready;
    uint32_t running, launches_begun;
    uint64_t picks, passed_over; /* the second is work done since the last pick that ignored rank */
    uint64_t submissions, queue_count, launch_count, time;
    STAILQ_HEAD(, Worker) spare;
    uint32_t spare_count;

    Hands waiters, helpers;
    uint32_t summoned;
    bool has_watcher, cannot_hire, is_closing;
    _Atomic bool is_frozen;  /* for a fork: nobody takes a turn */
    _Atomic bool is_dormant; /* since the process began to exit, no client has asked for work to be done */

    /* For telling a hang from a wait. */
    _Atomic bool has_company; /* it has had a stream, or two clients' threads */
    bool has_nested;
    pthread_t first_client;
    uint64_t changes; /* rises with whatever might release a launch that spins */
    uint64_t changes_when_asleep, sleepers_digest;
};

static inline bool hand_is_satisfied(const Hand *hand) {
    return hand->count && atomic_load_explicit(hand->count, memory_order_acquire) >= hand->goal;
}

static inline Chronicle *queue_chronicle(const Queue *queue) {
    return queue->pool->machine->chronicle;
}

/* pool.c */
void pool_cancel_all(Pool *pool);

/* queue.c */
void queue_init(Queue *queue, Pool *pool);
void queue_append(Queue *queue, Job *job);
void queue_drop_reference(Queue *queue);
void queue_cancel_locked(Queue *root);
bool queue_is_in_own_call(const Queue *queue);
void job_begin(Job *job);
/* The head of a queue has run, with a fault or with NULL. For a fault the lock is let go a while. */
void queue_finish(Queue *queue, const Fault *fault);
/* Ends a ready job that will never run, or never go on. */
void queue_abandon(Queue *queue);

/* ready.c */
void ready_add(Queue *queue);
void ready_remove(Queue *queue);
/* Puts it behind the others of its rank. That follows from its priority, and puts children before the host's work so
 * that they do not pile up; but it is the last of all while the launch only spins. */
void ready_rotate(Queue *queue);
/* The queue that is to have this thread's next turn, or NULL. */
Queue *ready_pick(Pool *pool, const Hand *hand);
/* How many more threads could be put to work now, counting no further than `most`. */
uint32_t ready_demand(const Pool *pool, uint32_t most, bool *has_call);
bool queue_wants_worker(const Queue *queue);
/* Asks each launch that has begun within a host's queue to report or to stop. */
void ready_request(Queue *root, Verdict verdict);

/* turn.c: false if there was nothing to do. The lock is let go meanwhile. */
bool turn_take(Pool *pool, Hand *hand);
void launch_open(Pool *pool, Launch *launch);
void launch_close(Pool *pool, Launch *launch, uint64_t steps);
void worker_put_by(Pool *pool, Worker *worker);
void worker_free(Worker *worker);

/* hands.c */
/* Wakes or hires threads for the work that lacks them. */
void hands_summon(Pool *pool);
/* Sees to it that such work starts soon, with no wake-up if the last work was recent. */
void hands_post_watch(Pool *pool);
void hands_wake_satisfied(Pool *pool);
/* Until it is woken, or is due. */
void hand_sleep(Pool *pool, Hand *hand);
void hands_dismiss(Pool *pool);
/* In the child of a fork, which has none of the other threads. */
void hands_forget(Pool *pool);

/* process.c: the first takes the lock itself. */
void process_add_pool(Pool *pool);
void process_watch_exit(void);
