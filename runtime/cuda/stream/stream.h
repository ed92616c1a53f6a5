/* stream.h: streams, and the lock that guards them with all events, captures and graphs.
 * - Nobody waits while holding the lock, but for room in a full queue. So work that is queued never takes it.
 * - The legacy stream's ordering costs only as much as there are streams that were used since it last was. */
#pragma once

#include "runtime/cuda/launch/attributes.h"
#include "runtime/cuda/stream/queue.h"
#include "runtime/cuda/vector.h"

/* Holds the lock to the end of the scope, or returns why the thread may make no call. */
#define LOCK_STREAMS()        \
    CUDA_TRY(streams_lock()); \
    __attribute__((cleanup(streams_unlock), unused)) const bool holds_streams = true

CUresult streams_lock(void);
void streams_unlock(const bool *holds);

/* A stream's place in a list of those that were given work since some queue last waited for them. */
typedef struct Debt {
    LIST_ENTRY(Debt) link;
    Queue *queue; /* NULL while it is in no list */
} Debt;

typedef LIST_HEAD(Debts, Debt) Debts;

typedef struct Stream {
    CUstream handle;
    Context *context;
    Queue *queue;
    unsigned flags;
    unsigned long long id;
    Attributes attributes;
    uint64_t legacy_seen, barrier_seen; /* how much of each it has been made to wait for */
    Debt to_legacy, to_context;
    struct Capturing *capturing; /* NULL unless it is being captured */
    LIST_ENTRY(Stream) link;
} Stream;

typedef struct Streams {
    Queues queues;
    LIST_HEAD(, Stream) all;
    LIST_HEAD(, Event) events;
    Stream *legacy;
    Stream *heir;    /* a blocking stream, which waits for those that were destroyed */
    Stream *joiner;  /* waits for the other streams on behalf of whoever waits for the context */
    Stream *barrier; /* holds what the whole context was told to wait for */
    uint64_t legacy_uses, barrier_uses;
    Debts owed_to_legacy, owed_to_context;
} Streams;

/* All of these need the lock. */

/* Makes sure that a healthy context has its Streams. */
CUresult streams_open(Context *context);
/* The stream that a program means by `handle`, if its context is healthy. */
CUresult stream_find(CUstream handle, Stream **stream);
/* stream_submit, for a stream that is found. */
CUresult stream_add(Stream *stream, const Work *work);
/* Makes the stream's queue wait for all that it implicitly must, and notes that it is about to get work. */
CUresult stream_prepare(Stream *stream);
/* Passes on what others owe the stream a wait for, before it is destroyed. */
CUresult stream_bequeath(Stream *stream);
/* Makes the joiner wait for all the context's work. */
CUresult streams_join(Streams *streams);
