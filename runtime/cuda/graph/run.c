/* run.c: puts a graph's nodes on queues. A chain stays on one queue, and each branch gets its own, so that branches
 * run at once. All is queued before the launch returns, so later changes to the graph do not reach it. */
#include "runtime/cuda/graph/condition.h"

typedef struct Place {
    Queue *queue;
    ptxvm_event *done; /* made only if another queue may have to wait for the node */
    bool is_followed;  /* a later node took its queue */
    bool owns_queue;
} Place;

typedef struct Run {
    Queue *main;
    bool is_main_taken;
    ptxvm_event *start; /* made only if there may be a branch */
    Place *places;      /* by the nodes' index */
} Run;

/* Only kernels and conditionals are bound to a context. */
static Context *node_context(const Node *node, const Run *run) {
    if (node->action->condition)
        return node->action->condition->context;
    return node_type(node) == CU_GRAPH_NODE_TYPE_KERNEL ? node->action->parameters.kernel.ctx : run->main->context;
}

static CUresult queue_await(const Queue *queue, ptxvm_event *event) {
    return result_take(ptxvm_stream_await(queue->vm, event));
}

static CUresult place_choose(Run *run, const Node *node, Place *place) {
    Context *context = node_context(node, run);
    for (size_t i = 0; i < node->before.count; i++) {
        Place *earlier = &run->places[node->before.items[i].node->index];
        if (!earlier->is_followed && earlier->queue->context == context) {
            earlier->is_followed = true;
            place->queue = earlier->queue;
            return CUDA_SUCCESS;
        }
    }
    if (node->before.count == 0 && !run->is_main_taken && context == run->main->context) {
        run->is_main_taken = true;
        place->queue = run->main;
        return CUDA_SUCCESS;
    }
    if (context != run->main->context)
        CUDA_TRY(streams_open(context));
    CUDA_TRY(queue_open(context, run->main->priority, &place->queue));
    place->owns_queue = true;
    return node->before.count == 0 ? queue_await(place->queue, run->start) : CUDA_SUCCESS;
}

static CUresult node_enqueue(const Node *node, Queue *queue) {
    if (node->is_disabled)
        return CUDA_SUCCESS;
    if (node_type(node) == CU_GRAPH_NODE_TYPE_GRAPH)
        return graph_enqueue(node->bodies.items[0], queue);
    if (node_type(node) == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        return conditional_enqueue(node, queue);
    if (node_type(node) != CU_GRAPH_NODE_TYPE_KERNEL)
        return queue_add(queue, &node->action->work);
    KernelWork kernel = node_kernel(node);
    CUDA_TRY(kernel_check_loaded(&kernel));
    return queue_add(queue, &(Work){WORK_KERNEL, .kernel = &kernel});
}

/* Whether every node that waits for it is sure to be on its queue. */
static bool node_stays_in_line(const Run *run, const Node *node, const Queue *queue) {
    if (node->after.count == 0)
        return true;
    const Node *next = node->after.items[0].node;
    return node->after.count == 1 && next->before.count == 1 && node_context(next, run) == queue->context;
}

static CUresult run_node(Run *run, const Node *node) {
    Place *place = &run->places[node->index];
    CUDA_TRY(place_choose(run, node, place));
    for (size_t i = 0; i < node->before.count; i++) {
        const Place *earlier = &run->places[node->before.items[i].node->index];
        if (earlier->queue != place->queue)
            CUDA_TRY(queue_await(place->queue, earlier->done));
    }
    CUDA_TRY(node_enqueue(node, place->queue));
    return node_stays_in_line(run, node, place->queue) ? CUDA_SUCCESS
                                                       : result_take(ptxvm_stream_mark(place->queue->vm, &place->done));
}

static CUresult run_nodes(Run *run, Node **order, size_t count) {
    bool has_other_root = count > 1 && order[1]->before.count == 0;
    if (has_other_root || node_context(order[0], run) != run->main->context)
        CUDA_TRY(result_take(ptxvm_stream_mark(run->main->vm, &run->start)));
    for (size_t i = 0; i < count; i++)
        CUDA_TRY(run_node(run, order[i]));
    return CUDA_SUCCESS;
}

/* Also after an error, so that nothing runs that the launch's stream does not wait for. */
static CUresult run_end(Run *run, size_t count, CUresult result) {
    for (const Place *place = run->places; place < run->places + count; place++) {
        if (place->done)
            ptxvm_event_release(place->done);
        if (!place->owns_queue)
            continue;
        CUresult joined = queue_follow(run->main, place->queue);
        result = result ? result : joined;
        queue_close(place->queue);
    }
    if (run->start)
        ptxvm_event_release(run->start);
    return result;
}

CUresult graph_enqueue(const Graph *graph, Queue *queue) {
    size_t count = graph->nodes.count;
    Node **order = NULL;
    if (count == 0)
        return CUDA_SUCCESS;
    CUDA_TRY(graph_sort(graph, &order, NULL));
    Run run = {queue, .places = calloc(count, sizeof *run.places)};
    CUresult result = run.places ? run_end(&run, count, run_nodes(&run, order, count)) : CUDA_ERROR_OUT_OF_MEMORY;
    free(run.places);
    free(order);
    return result;
}
