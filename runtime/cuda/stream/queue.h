/* queue.h: the ptxvm streams of a context, beneath its CUDA streams and its graphs' branches.
 * - The context knows each queue until its work is done, so that the first fault can stop them all.
 * - Nothing here takes the stream lock, so queued work may use it. */
#pragma once

#include "runtime/cuda/stream/submit.h"

typedef struct Queue {
    ptxvm_stream *vm;
    Context *context;
    int priority;
    TAILQ_ENTRY(Queue) link;
} Queue;

typedef struct Queues {
    TAILQ_HEAD(QueueList, Queue) open, closing;
} Queues;

CUresult queue_open(Context *context, int priority, Queue **queue);
/* What it holds still runs. It takes NULL too. */
void queue_close(Queue *queue);
/* For a context whose work is done, and whose queues are all closed. */
void queues_release(Queues *queues);

/* What `queue` is given from now on waits for what `leader` holds now. */
CUresult queue_follow(Queue *queue, Queue *leader);
/* All the program's work reaches a queue here. Only WORK_RECORD and WORK_AWAIT need the stream lock. */
CUresult queue_add(Queue *queue, const Work *work);
