#include "runtime/cuda/graph/exec.h"

#include <stdio.h>

#include "runtime/cuda/graph/condition.h"
#include "runtime/cuda/graph/memory.h"
#include "runtime/cuda/handle.h"
#include "runtime/cuda/stream/capture.h"

enum {
    ALL_FLAGS = 15,
    KEPT_FLAGS = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH | CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH,
    /* What a conditional's body cannot hold, and neither can a graph for the device to launch. */
    HOST_TYPES = MEMORY_TYPES | 1 << CU_GRAPH_NODE_TYPE_HOST | 1 << CU_GRAPH_NODE_TYPE_WAIT_EVENT |
                 1 << CU_GRAPH_NODE_TYPE_EVENT_RECORD
};

typedef CUDA_GRAPH_INSTANTIATE_PARAMS Request;

CUresult exec_find(CUgraphExec handle, Exec **exec) {
    *exec = handle_find(HANDLE_EXEC, handle);
    return *exec ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult request_refuse(Request *request, CUgraphInstantiateResult why, const Node *culprit, CUresult result) {
    request->result_out = why;
    request->hErrNode_out = culprit ? culprit->handle : NULL;
    return result;
}

static CUresult graph_check(const Graph *graph, const Context *only, Request *request);

/* `only` is the context of the conditional that it lies within, or NULL. */
static CUresult node_check(const Node *node, const Context *only, Request *request) {
    bool is_on_device = only || (request->flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
    if (is_on_device && (HOST_TYPES >> node_type(node) & 1))
        return request_refuse(request, CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED, node,
                              CUDA_ERROR_INVALID_VALUE);
    if (node_type(node) == CU_GRAPH_NODE_TYPE_KERNEL) {
        KernelWork kernel = node_kernel(node);
        Context *context = node->action->parameters.kernel.ctx;
        if (only && context != only)
            return request_refuse(request, CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED, node,
                                  CUDA_ERROR_INVALID_VALUE);
        CUDA_TRY(kernel_check_loaded(&kernel));
        CUDA_TRY(result_explain(ptxvm_launch_check(&kernel.launch)));
    }
    for (size_t i = 0; i < node->bodies.count; i++)
        CUDA_TRY(graph_check(node->bodies.items[i], node->action->condition ? node->action->condition->context : only,
                             request));
    return CUDA_SUCCESS;
}

static CUresult graph_check(const Graph *graph, const Context *only, Request *request) {
    Node **order = NULL;
    const Node *stuck = NULL;
    CUresult result = graph_sort(graph, &order, &stuck);
    free(order);
    if (result != CUDA_SUCCESS)
        return request_refuse(request, CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, stuck, result);
    for (size_t i = 0; i < graph->conditions.count; i++)
        if (!graph->conditions.items[i]->is_used)
            return request_refuse(request, CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED, NULL,
                                  CUDA_ERROR_INVALID_VALUE);
    for (size_t i = 0; i < graph->nodes.count; i++)
        CUDA_TRY(node_check(graph->nodes.items[i], only, request));
    return CUDA_SUCCESS;
}

CUresult graph_check_runs(const Graph *graph, uint64_t flags) {
    return graph_check(graph, NULL, &(Request){flags});
}

static CUresult exec_create(CUgraphExec *handle, CUgraph source, Request *request) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    CUDA_TRY(context_check());
    CUDA_TRY(graph_find(source, &graph));
    CUDA_TRY(capture_check_graph_use(source));
    if (!handle || request->flags > ALL_FLAGS)
        return CUDA_ERROR_INVALID_VALUE;
    if (handle_find(HANDLE_EXEC, graph->latest_exec) && graph_find_type(graph, UNCOPYABLE_TYPES))
        return CUDA_ERROR_NOT_SUPPORTED;
    CUDA_TRY(graph_check(graph, NULL, request));
    Exec *exec = malloc(sizeof *exec);
    Graph *copy = graph_copy(graph, false);
    *handle = exec && copy ? handle_open(HANDLE_EXEC, exec) : NULL;
    if (!*handle) {
        graph_free(copy);
        free(exec);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *exec = (Exec){*handle, copy, request->flags & KEPT_FLAGS};
    graph->latest_exec = *handle;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *handle, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *how) {
    if (!how)
        return CUDA_ERROR_INVALID_VALUE;
    how->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    how->hErrNode_out = NULL;
    if (how->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD)
        CUDA_TRY(stream_inspect(how->hUploadStream, &(StreamState){0}));
    CUDA_TRY(exec_create(handle, graph, how));
    how->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *handle, CUgraph graph, unsigned long long flags) {
    return flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD ? CUDA_ERROR_INVALID_VALUE
                                                      : exec_create(handle, graph, &(Request){flags});
}

CUresult cuGraphInstantiate_v2(CUgraphExec *handle, CUgraph graph, CUgraphNode *culprit, char *log, size_t log_size) {
    Request request = {0};
    const char *text = "";
    CUresult result = exec_create(handle, graph, &request);
    if (result != CUDA_SUCCESS)
        cuGetErrorString(result, &text);
    if (culprit)
        *culprit = request.hErrNode_out;
    if (log)
        snprintf(log, log_size, "%s", text);
    return result;
}

static void graph_free_in_turn(void *graph) {
    graph_free(graph);
}

void exec_retire(const Exec *exec, Graph *graph) {
    if (!exec->latest || ptxvm_event_has_happened(exec->latest)) {
        graph_free(graph);
        return;
    }
    /* If the host has no memory for this, the graph is left for good. */
    const Queue *queue = exec->latest_context->streams->joiner->queue;
    if (result_take(ptxvm_stream_await(queue->vm, exec->latest)) == CUDA_SUCCESS)
        ptxvm_error_free(ptxvm_stream_chore(queue->vm, graph_free_in_turn, graph));
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
    LOCK_STREAMS();
    Exec *exec = NULL;
    CUDA_TRY(exec_find(handle, &exec));
    handle_close(handle);
    exec_retire(exec, exec->graph);
    if (exec->latest)
        ptxvm_event_release(exec->latest);
    free(exec);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecGetFlags(CUgraphExec handle, uint64_t *flags) {
    LOCK_STREAMS();
    Exec *exec = NULL;
    CUDA_TRY(exec_find(handle, &exec));
    if (!flags)
        return CUDA_ERROR_INVALID_VALUE;
    *flags = exec->flags;
    return CUDA_SUCCESS;
}

/* Begins a call that puts the instance in a stream's order. */
static CUresult exec_enter(CUgraphExec handle, CUstream stream, Exec **exec, Queue **queue) {
    Stream *target = NULL;
    CUDA_TRY(exec_find(handle, exec));
    CUDA_TRY(stream_find(stream, &target));
    *queue = target->queue;
    if (target->capturing)
        return capture_refuse(target, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    CUDA_TRY(stream_prepare(target));
    return (*exec)->latest ? result_take(ptxvm_stream_await(target->queue->vm, (*exec)->latest)) : CUDA_SUCCESS;
}

static CUresult exec_leave(Exec *exec, const Queue *queue) {
    ptxvm_event *end = NULL;
    CUDA_TRY(result_take(ptxvm_stream_mark(queue->vm, &end)));
    if (exec->latest)
        ptxvm_event_release(exec->latest);
    exec->latest = end;
    exec->latest_context = queue->context;
    return CUDA_SUCCESS;
}

/* Nothing has to be moved, so only its place in the order is left. */
CUresult cuGraphUpload(CUgraphExec handle, CUstream stream) {
    LOCK_STREAMS();
    Exec *exec = NULL;
    Queue *queue = NULL;
    CUDA_TRY(exec_enter(handle, stream, &exec, &queue));
    return exec_leave(exec, queue);
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream) {
    LOCK_STREAMS();
    Exec *exec = NULL;
    Queue *queue = NULL;
    CUDA_TRY(exec_enter(handle, stream, &exec, &queue));
    if (graph_find_type(exec->graph, MEMORY_TYPES))
        CUDA_TRY(graph_memory_book(exec->graph, exec->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH));
    CUDA_TRY(conditions_reset(exec->graph, queue));
    CUresult result = graph_enqueue(exec->graph, queue);
    CUDA_TRY(exec_leave(exec, queue));
    return result;
}
