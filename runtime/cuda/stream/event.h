/* event.h: events. One stands for its latest record, which was either queued or captured. All calls need the lock. */
#pragma once

#include "runtime/cuda/stream/stream.h"

typedef struct Event {
    CUevent handle;
    Context *context;
    unsigned flags;
    ptxvm_event *mark;         /* NULL unless the record was queued */
    struct Frontier *captured; /* NULL unless it was captured */
    LIST_ENTRY(Event) link;
} Event;

/* The event, if its context is healthy. */
CUresult event_find(CUevent handle, Event **event);
CUresult event_enqueue_record(Queue *queue, CUevent handle);
CUresult event_enqueue_wait(Queue *queue, CUevent handle);
void events_destroy(Streams *streams);
