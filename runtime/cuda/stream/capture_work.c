/* capture_work.c: what becomes of work and events in a stream that is being captured. */
#include "runtime/cuda/stream/capture_state.h"

static Dependencies frontier_dependencies(const Frontier *frontier) {
    return (Dependencies){frontier->nodes.items, frontier->data.items, frontier->nodes.count};
}

bool frontier_has(const Frontier *frontier, CUgraphNode node) {
    for (size_t i = 0; i < frontier->nodes.count; i++)
        if (frontier->nodes.items[i] == node)
            return true;
    return false;
}

CUresult frontier_extend(Frontier *frontier, const Graph *graph, Dependencies dependencies) {
    Node *node = NULL;
    if (dependencies.count > 0 && !dependencies.nodes)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < dependencies.count; i++)
        CUDA_TRY(graph_find_member(graph, dependencies.nodes[i], &node));
    if (!VECTOR_RESERVE(frontier->nodes, dependencies.count) || !VECTOR_RESERVE(frontier->data, dependencies.count))
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < dependencies.count; i++) {
        if (frontier_has(frontier, dependencies.nodes[i]))
            continue;
        frontier->nodes.items[frontier->nodes.count++] = dependencies.nodes[i];
        frontier->data.items[frontier->data.count++] = dependencies.data ? dependencies.data[i] : (CUgraphEdgeData){0};
    }
    return CUDA_SUCCESS;
}

void frontier_free(Frontier *frontier) {
    if (!frontier)
        return;
    free(frontier->nodes.items);
    free(frontier->data.items);
    free(frontier);
}

CUresult capture_graph(const Stream *stream, Graph **graph) {
    const Capture *capture = stream->capturing->capture;
    return capture->is_invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : graph_find(capture->graph, graph);
}

static CUresult capture_advance(Capturing *capturing, const Node *node) {
    Frontier *frontier = capturing->frontier;
    frontier->nodes.count = frontier->data.count = 0;
    return frontier_extend(frontier, node->graph, (Dependencies){&node->handle, NULL, 1});
}

CUresult capture_add_node(Stream *stream, CUgraphNodeParams *parameters) {
    Graph *graph = NULL;
    Node *node = NULL;
    CUDA_TRY(capture_graph(stream, &graph));
    CUDA_TRY(graph_add(graph, frontier_dependencies(stream->capturing->frontier), parameters, &node));
    return capture_advance(stream->capturing, node);
}

static bool kernel_overlaps_earlier(const KernelWork *kernel) {
    for (unsigned i = 0; i < kernel->attribute_count; i++)
        if (kernel->attributes[i].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            return kernel->attributes[i].value.cooperative != 0;
    return false;
}

static void frontier_make_programmatic(Frontier *frontier) {
    Node *node = NULL;
    for (size_t i = 0; i < frontier->nodes.count; i++)
        if (node_find(frontier->nodes.items[i], &node) == CUDA_SUCCESS && node_type(node) == CU_GRAPH_NODE_TYPE_KERNEL)
            frontier->data.items[i] =
                (CUgraphEdgeData){CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
}

CUresult capture_add_work(Stream *stream, const Work *work) {
    Frontier *frontier = stream->capturing->frontier;
    Graph *graph = NULL;
    Action *action = NULL;
    Node *node = NULL;
    CUDA_TRY(capture_graph(stream, &graph));
    if (work->kind == WORK_CHORE || work->kind == WORK_CALLBACK)
        return capture_refuse(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    if (work->kind == WORK_EMPTY)
        return CUDA_SUCCESS;
    CUDA_TRY(action_from_work(stream->context, work, &action));
    if (work->kind == WORK_KERNEL && kernel_overlaps_earlier(work->kernel))
        frontier_make_programmatic(frontier);
    CUDA_TRY(graph_add_action(graph, frontier_dependencies(frontier), action, &node));
    node->attributes = stream->attributes;
    for (unsigned i = 0; work->kind == WORK_KERNEL && i < work->kernel->attribute_count;
         i++) /* those that nodes have */
        attributes_set(&node->attributes, OF_NODE, work->kernel->attributes[i].id, &work->kernel->attributes[i].value);
    return capture_advance(stream->capturing, node);
}

CUresult capture_record(Stream *stream, Frontier **frontier) {
    Graph *graph = NULL;
    CUDA_TRY(capture_graph(stream, &graph));
    Frontier *copy = calloc(1, sizeof *copy);
    CUresult result = copy ? frontier_extend(copy, graph, frontier_dependencies(stream->capturing->frontier))
                           : CUDA_ERROR_OUT_OF_MEMORY;
    if (result != CUDA_SUCCESS) {
        frontier_free(copy);
        return result;
    }
    copy->capture_id = stream->capturing->capture->id;
    *frontier = copy;
    return CUDA_SUCCESS;
}

CUresult capture_await(Stream *stream, const Frontier *frontier) {
    Capture *capture = capture_of(frontier);
    Graph *graph = NULL;
    if (!capture)
        return stream->capturing ? capture_refuse(stream, CUDA_ERROR_INVALID_VALUE) : CUDA_ERROR_INVALID_VALUE;
    if (capture->is_invalidated)
        return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    if (stream == stream->context->streams->legacy)
        return capture_refuse(capture->origin, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    if (stream->capturing && stream->capturing->capture != capture) {
        capture->is_invalidated = true;
        return capture_refuse(stream, CUDA_ERROR_STREAM_CAPTURE_MERGE);
    }
    if (!stream->capturing)
        CUDA_TRY(capture_admit(capture, stream));
    CUDA_TRY(capture_graph(stream, &graph));
    return frontier_extend(stream->capturing->frontier, graph, frontier_dependencies(frontier));
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, const CUgraphNode *dependencies,
                                              const CUgraphEdgeData *data, size_t count, unsigned flags) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    Graph *graph = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    if (flags > CU_STREAM_SET_CAPTURE_DEPENDENCIES)
        return CUDA_ERROR_INVALID_VALUE;
    if (!stream->capturing)
        return CUDA_ERROR_ILLEGAL_STATE;
    CUDA_TRY(capture_graph(stream, &graph));
    /* It is built beside the old one, which the arguments may point into. */
    Frontier *old = stream->capturing->frontier, *fresh = calloc(1, sizeof *fresh);
    CUresult result = fresh ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    if (result == CUDA_SUCCESS && flags == CU_STREAM_ADD_CAPTURE_DEPENDENCIES)
        result = frontier_extend(fresh, graph, frontier_dependencies(old));
    if (result == CUDA_SUCCESS)
        result = frontier_extend(fresh, graph, (Dependencies){dependencies, data, count});
    if (result == CUDA_SUCCESS)
        stream->capturing->frontier = fresh;
    frontier_free(result == CUDA_SUCCESS ? old : fresh);
    return result;
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, const CUgraphNode *dependencies, size_t count,
                                           unsigned flags) {
    return cuStreamUpdateCaptureDependencies_v2(handle, dependencies, NULL, count, flags);
}
