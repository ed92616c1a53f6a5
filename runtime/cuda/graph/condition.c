#include "runtime/cuda/graph/condition.h"

/* A conditional node of a launch. It has its own copy of the bodies, as it reads them only when its turn comes. */
typedef struct Branch {
    Context *context;
    int priority;
    Graph *holder; /* of the node's copy alone */
} Branch;

Condition *condition_retain(Condition *condition) {
    condition->references++;
    return condition;
}

void condition_release(Condition *condition) {
    if (--condition->references > 0)
        return;
    ptxvm_error_free(ptxvm_memory_free(condition->context->device->vm, condition->address));
    free(condition);
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph, CUcontext context,
                                        unsigned default_value, unsigned flags) {
    LOCK_STREAMS();
    Graph *owner = NULL;
    CUDA_TRY(graph_find(graph, &owner));
    if (!handle || !context || flags > CU_GRAPH_COND_ASSIGN_DEFAULT)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(context->state);
    ptxvm_device *vm = context->device->vm;
    CUDA_TRY(result_take(ptxvm_memory_alloc(vm, sizeof(uint32_t), "a graph's condition", handle)));
    Condition *condition = malloc(sizeof *condition);
    if (!condition || !VECTOR_PUSH(owner->conditions, condition)) {
        ptxvm_error_free(ptxvm_memory_free(vm, *handle));
        free(condition);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *condition = (Condition){1, context, *handle, flags != 0, false, default_value};
    return result_take(ptxvm_memory_write(vm, *handle, &(uint32_t){0}, sizeof(uint32_t)));
}

CUresult conditions_reset(const Graph *graph, Queue *queue) {
    for (size_t i = 0; i < graph->conditions.count; i++) {
        const Condition *condition = graph->conditions.items[i];
        Work store = {WORK_FILL, .fill = {{condition->address}, {4, 1, 1}, condition->default_value, 4}};
        if (condition->has_default)
            CUDA_TRY(queue_add(queue, &store));
    }
    for (size_t i = 0; i < graph->nodes.count; i++)
        for (size_t body = 0; body < graph->nodes.items[i]->bodies.count; body++)
            CUDA_TRY(conditions_reset(graph->nodes.items[i]->bodies.items[body], queue));
    return CUDA_SUCCESS;
}

/* In the graph, or in one that it lies within. */
static Condition *condition_find(const Graph *graph, CUgraphConditionalHandle handle) {
    for (; graph; graph = graph->parent ? graph->parent->graph : NULL)
        for (size_t i = 0; i < graph->conditions.count; i++)
            if (graph->conditions.items[i]->address == handle)
                return graph->conditions.items[i];
    return NULL;
}

static bool conditional_is_valid(const CUDA_CONDITIONAL_NODE_PARAMS *given) {
    switch (given->type) {
    case CU_GRAPH_COND_TYPE_IF: return given->size == 1 || given->size == 2;
    case CU_GRAPH_COND_TYPE_WHILE: return given->size == 1;
    default: return given->type == CU_GRAPH_COND_TYPE_SWITCH && given->size > 0;
    }
}

CUresult node_complete_conditional(Node *node, const CUgraphNodeParams *parameters) {
    const CUDA_CONDITIONAL_NODE_PARAMS *given = &parameters->conditional;
    Condition *condition = condition_find(node->graph, given->handle);
    if (!condition || condition->is_used || given->ctx != condition->context || !conditional_is_valid(given))
        return CUDA_ERROR_INVALID_VALUE;
    CUgraph *handles = node->action->storage = calloc(given->size, sizeof *handles);
    for (unsigned i = 0; i < given->size; i++) {
        if (!handles || !node_adopt(node, graph_new(true)))
            return CUDA_ERROR_OUT_OF_MEMORY;
        handles[i] = node->bodies.items[i]->handle;
    }
    node->action->condition = condition_retain(condition);
    condition->is_used = true;
    return CUDA_SUCCESS;
}

/* The body that the condition's value picks, or NULL. */
static CUresult conditional_choose(const Node *node, const Graph **body) {
    const Condition *condition = node->action->condition;
    uint32_t value = 0;
    CUDA_TRY(result_take(ptxvm_memory_read(condition->context->device->vm, &value, condition->address, sizeof value)));
    size_t index = node->action->parameters.conditional.type == CU_GRAPH_COND_TYPE_SWITCH ? value : value == 0;
    *body = index < node->bodies.count ? node->bodies.items[index] : NULL;
    return CUDA_SUCCESS;
}

static CUresult conditional_run(const Node *node, Queue *queue) {
    const Graph *body = NULL;
    do {
        CUDA_TRY(queue->context->state);
        CUDA_TRY(conditional_choose(node, &body));
        CUresult result = body ? graph_enqueue(body, queue) : CUDA_SUCCESS;
        ptxvm_error_free(ptxvm_stream_wait(queue->vm));
        CUDA_TRY(result);
    } while (body && node->action->parameters.conditional.type == CU_GRAPH_COND_TYPE_WHILE);
    return CUDA_SUCCESS;
}

static void branch_run(void *queued) {
    Branch *branch = queued;
    Queue *queue = NULL;
    CUresult result = queue_open(branch->context, branch->priority, &queue);
    if (result == CUDA_SUCCESS)
        result = conditional_run(branch->holder->nodes.items[0], queue);
    if (result != CUDA_SUCCESS)
        context_fail(branch->context, result);
    queue_close(queue);
    graph_free(branch->holder);
    free(branch);
}

CUresult conditional_enqueue(const Node *node, Queue *queue) {
    Branch *branch = malloc(sizeof *branch);
    Graph *holder = graph_new(false);
    CUresult result = CUDA_ERROR_OUT_OF_MEMORY;
    if (branch && holder && node_copy(holder, node)) {
        *branch = (Branch){queue->context, queue->priority, holder};
        result = result_take(ptxvm_stream_call(queue->vm, branch_run, branch));
    }
    if (result != CUDA_SUCCESS) {
        graph_free(holder);
        free(branch);
    }
    return result;
}
