/* capture.c: how a capture begins and ends, and what a program can ask about it. */
#include "runtime/cuda/stream/capture_state.h"

Captures captures;
static uint64_t last_id;

Capture *capture_of(const Frontier *frontier) {
    Capture *capture = LIST_FIRST(&captures);
    while (capture && capture->id != frontier->capture_id)
        capture = LIST_NEXT(capture, link);
    return capture;
}

CUresult capture_admit(Capture *capture, Stream *stream) {
    Capturing *member = malloc(sizeof *member);
    Frontier *frontier = calloc(1, sizeof *frontier);
    if (!member || !frontier) {
        free(member);
        free(frontier);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *member = (Capturing){stream, capture, frontier};
    LIST_INSERT_HEAD(&capture->members, member, link);
    stream->capturing = member;
    return CUDA_SUCCESS;
}

static void member_free(Capturing *member) {
    member->stream->capturing = NULL;
    frontier_free(member->frontier);
    free(member);
}

/* A graph of its own goes with it, unless `is_whole`. */
static void capture_end(Capture *capture, bool is_whole) {
    Graph *graph = NULL;
    for (Capturing *member = LIST_FIRST(&capture->members), *next = NULL; member; member = next) {
        next = LIST_NEXT(member, link);
        member_free(member);
    }
    if (graph_find(capture->graph, &graph) == CUDA_SUCCESS)
        graph->is_being_captured = false;
    if (capture->owns_graph && !is_whole)
        graph_free(graph);
    LIST_REMOVE(capture, link);
    free(capture);
}

void capture_forget_stream(Stream *stream) {
    Capturing *member = stream->capturing;
    if (member && member->capture->origin == stream) {
        capture_end(member->capture, false);
    } else if (member) {
        LIST_REMOVE(member, link);
        member_free(member);
    }
}

/* With no `graph` it makes its own. */
static CUresult capture_begin(CUstream handle, Graph *graph, Dependencies dependencies, CUstreamCaptureMode mode) {
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    if (mode > CU_STREAM_CAPTURE_MODE_RELAXED)
        return CUDA_ERROR_INVALID_VALUE;
    if (stream == stream->context->streams->legacy)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (stream->capturing)
        return CUDA_ERROR_ILLEGAL_STATE;
    bool owns_graph = !graph;
    Capture *capture = malloc(sizeof *capture);
    if (!capture || (owns_graph && !(graph = graph_new(true)))) {
        free(capture);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *capture = (Capture){++last_id, graph->handle, owns_graph, false, mode, pthread_self(), stream};
    LIST_INSERT_HEAD(&captures, capture, link);
    graph->is_being_captured = true;
    CUresult result = capture_admit(capture, stream);
    if (result == CUDA_SUCCESS)
        result = frontier_extend(stream->capturing->frontier, graph, dependencies);
    if (result != CUDA_SUCCESS)
        capture_end(capture, false);
    return result;
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
    LOCK_STREAMS();
    return capture_begin(handle, NULL, (Dependencies){0}, mode);
}

CUresult cuStreamBeginCapture(CUstream handle) {
    return cuStreamBeginCapture_v2(handle, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph, const CUgraphNode *dependencies,
                                     const CUgraphEdgeData *data, size_t count, CUstreamCaptureMode mode) {
    LOCK_STREAMS();
    Graph *target = NULL;
    CUDA_TRY(graph_find(graph, &target));
    return capture_begin(handle, target, (Dependencies){dependencies, data, count}, mode);
}

/* Whether something waits for the last nodes of each stream that was drawn in, or the origin is about to. */
static bool capture_is_joined(const Capture *capture) {
    const Capturing *member = NULL;
    Node *node = NULL;
    LIST_FOREACH (member, &capture->members, link)
        for (size_t i = 0; i < member->frontier->nodes.count; i++)
            if (node_find(member->frontier->nodes.items[i], &node) == CUDA_SUCCESS && node->after.count == 0 &&
                !frontier_has(capture->origin->capturing->frontier, node->handle))
                return false;
    return true;
}

static CUresult capture_verdict(const Capture *capture) {
    Graph *graph = NULL;
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        return CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    CUDA_TRY(capture_graph(capture->origin, &graph));
    return capture_is_joined(capture) ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    if (graph)
        *graph = NULL;
    if (!stream->capturing)
        return CUDA_ERROR_ILLEGAL_STATE;
    Capture *capture = stream->capturing->capture;
    if (capture->origin != stream)
        return capture_refuse(stream, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    CUresult result = capture_verdict(capture);
    if (graph && result == CUDA_SUCCESS)
        *graph = capture->graph;
    capture_end(capture, result == CUDA_SUCCESS);
    return result;
}

static CUresult capture_status(const Stream *stream, CUstreamCaptureStatus *status) {
    const Capture *capture = NULL;
    if (stream->capturing) {
        bool is_invalidated = stream->capturing->capture->is_invalidated;
        *status = is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
        return CUDA_SUCCESS;
    }
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    LIST_FOREACH (capture, &captures, link)
        if (stream == stream->context->streams->legacy && capture_involves(capture, stream->context, true))
            return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus *status, uint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, const CUgraphEdgeData **data, size_t *count) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    if (!status || (data && !dependencies))
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(capture_status(stream, status));
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return CUDA_SUCCESS;
    const Frontier *frontier = stream->capturing->frontier;
    for (size_t i = 0; dependencies && !data && i < frontier->data.count; i++)
        if (!edge_data_is_plain(frontier->data.items[i]))
            return CUDA_ERROR_LOSSY_QUERY;
    if (id)
        *id = stream->capturing->capture->id;
    if (graph)
        *graph = stream->capturing->capture->graph;
    if (dependencies)
        *dependencies = frontier->nodes.items;
    if (data)
        *data = frontier->data.items;
    if (count)
        *count = frontier->nodes.count;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, uint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, size_t *count) {
    return cuStreamGetCaptureInfo_v3(handle, status, id, graph, dependencies, NULL, count);
}

CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus *status, uint64_t *id) {
    return cuStreamGetCaptureInfo_v2(handle, status, id, NULL, NULL, NULL);
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
    return cuStreamGetCaptureInfo(handle, status, NULL);
}
