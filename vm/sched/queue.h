/* queue.h: work in order: a queue of jobs stands behind each stream, the host's or a kernel's.
 * - Only the job at a queue's head can have begun. A launch ends when all the jobs that it queued have ended too.
 * - Each job passes once through job_begin, unless it is skipped, and once through job_end, both under the pools' lock.
 *   A MARK of one queue has ended before an AWAIT of it begins.
 * - A failure makes the host's queue, and all that are nested in it, skip launches and transfers from then on.
 * - Any thread may call these, but not from a `discard` or a `destroy`. */
#pragma once

#include "vm/sched/chronicle.h"
#include "vm/sched/launch.h"

#include <sys/queue.h>

typedef struct Pool Pool;
typedef struct Queue Queue;
typedef struct Job Job;
typedef struct Mark Mark;

typedef enum JobKind {
    JOB_LAUNCH,
    JOB_TRANSFER, /* `run` never blocks */
    JOB_CALL,     /* `run` may block */
    JOB_MARK,
    JOB_AWAIT,
} JobKind;

typedef enum JobState { JOB_QUEUED, JOB_READY, JOB_BEGUN, JOB_RAN } JobState;

struct Job {
    JobKind kind;
    uint32_t size; /* the bytes that it keeps from the host */
    union {
        Launch *launch;
        bool (*run)(Job *job, Fault *fault); /* false if it has set the fault */
        Mark *mark;
    };
    void (*discard)(Job *job); /* frees it, whether it ran or not */
    Annal annal;

    JobState state;
    Queue *queue;
    Job *next;
    uint64_t ticket;           /* its place in its queue, from 1. A tail job has that of the launch that it follows. */
    uint64_t submission;       /* the same among all that the host has queued in the pool */
    uint64_t children;         /* the jobs in its nested queues */
    LIST_HEAD(, Queue) nested; /* those that are not released yet, and will be as it ends */
    bool is_nested;            /* a kernel queued it */
    bool has_begun;
    Past offspring;         /* all that its children have done */
    Job *tails, *last_tail; /* what is to follow it, before the rest of its queue */
};

struct Mark {
    Job job;
    _Atomic uint32_t references;
    _Atomic uint64_t time; /* 0 until it has happened */
    Queue *blocked;
    Chronicle *chronicle; /* its queue's, which it may outlive */
};

/* How the job at the head of a queue is getting on. */
typedef struct Progress {
    STAILQ_HEAD(, Worker) parked;
    uint32_t workers;
    bool is_wide, is_drained; /* it has run long enough to deserve more workers; it has no use for more */
    bool was_reported;
    uint64_t turns, last_pick, idle_turns;
    uint64_t long_since; /* when it outlasted a first slice, or 0 */
    uint64_t steps;
    uint64_t proofs, proofs_since; /* that it spins; at which of the pool's changes */
    uint64_t stalled_since;        /* when it began to wait for a host that waits for it */
    pthread_t caller;
} Progress;

struct Queue {
    int priority; /* the lowest goes first */
    /* For a queue of the host's: called once, with no lock held, before the failed job ends. */
    void (*report)(Queue *queue, const Fault *fault);
    void (*destroy)(Queue *queue); /* once it is released and empty; may be NULL */

    Pool *pool;
    Queue *root; /* the host's queue that it is nested in, or itself */
    Job *parent; /* the launch that made it, or NULL */
    uint64_t id;
    uint32_t references;
    bool is_skipping;
    _Atomic bool is_cancelled;
    Job *head, *last;
    uint64_t last_ticket, bytes;
    _Atomic uint64_t done; /* every job up to this ticket */
    Queue *next_stirred;   /* or the next that is blocked on the same mark */
    LIST_ENTRY(Queue) busy_link, nested_link;
    TAILQ_ENTRY(Queue) ready_link;
    int64_t rank; /* see ready_rotate */
    Progress progress;
    Past past; /* all the jobs that have ended, and what came before them */
    uint32_t strand, strand_time;
};

typedef Verdict ProgressFn(void *context, uint64_t blocks_done, uint64_t block_count);

/* Each takes a queue that is zeros, but for the fields of its first paragraph. */
void queue_open(Queue *queue, Pool *pool);
void queue_open_nested(Queue *queue, Job *parent);
void queue_release(Queue *queue);

/* Takes a job that is zeros, but for its first paragraph. It may first wait for room in a queue of the host's. */
void queue_submit(Queue *queue, Job *job);
/* False while kernels have queued as much as the pool will hold. */
bool job_may_nest(const Job *parent);
/* Adds to what follows a running launch and all its other children. */
void job_add_tail(Job *parent, Job *job);
/* Opens a queue, and runs one launch in it to its end. `progress` may be NULL. */
void queue_run_alone(Queue *queue, Pool *pool, Job *job, ProgressFn *progress, void *context);
void queue_cancel(Queue *queue);

/* For a launch that is proved to spin: whether nothing can release it. It is unbroken if it has done nothing else since
 * the last such call. */
bool stall_is_final(Job *job, bool is_unbroken);

void queue_wait(Queue *queue);
/* Asking has the work start at once. */
bool queue_is_idle(Queue *queue);

/* A `discard` for a job that is one block from malloc. */
void job_free(Job *job);

/* Each is NULL if the host has no memory. A mark's `job` is to be submitted, and the caller holds a reference. */
Mark *mark_new(void);
Job *await_new(Mark *mark);
void mark_release(Mark *mark);
void mark_wait(Mark *mark);
bool mark_is_passed(Mark *mark);
