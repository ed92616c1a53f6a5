/* capture_state.h: what the files of stream capture share. A capture names its graph and its nodes by handle, so that
 * nothing the program destroys can be reached through it. */
#pragma once

#include <pthread.h>

#include "runtime/cuda/graph/graph.h"
#include "runtime/cuda/stream/capture.h"

struct Frontier {
    uint64_t capture_id; /* in an event's */
    VECTOR(CUgraphNode) nodes;
    VECTOR(CUgraphEdgeData) data; /* one for each node */
};

/* A stream's part in a capture. */
typedef struct Capturing {
    Stream *stream;
    struct Capture *capture;
    Frontier *frontier;
    LIST_ENTRY(Capturing) link;
} Capturing;

typedef struct Capture {
    uint64_t id;
    CUgraph graph;
    bool owns_graph, is_invalidated;
    CUstreamCaptureMode mode;
    pthread_t thread;
    Stream *origin;
    LIST_HEAD(, Capturing) members;
    LIST_ENTRY(Capture) link;
} Capture;

typedef LIST_HEAD(Captures, Capture) Captures;
extern Captures captures;

/* NULL once it has ended. */
Capture *capture_of(const Frontier *frontier);
CUresult capture_admit(Capture *capture, Stream *stream);
bool frontier_has(const Frontier *frontier, CUgraphNode node);
/* Adds those that it lacks, which must be nodes of the graph; or none. */
CUresult frontier_extend(Frontier *frontier, const Graph *graph, Dependencies dependencies);
/* The graph of the stream's capture, unless that is invalidated. */
CUresult capture_graph(const Stream *stream, Graph **graph);
/* Whether one of its streams is the context's. */
bool capture_involves(const Capture *capture, const Context *context, bool only_blocking);
