#include "runtime/cuda/graph/graph.h"

#include "runtime/cuda/graph/condition.h"
#include "runtime/cuda/handle.h"

CUresult graph_find(CUgraph handle, Graph **graph) {
    *graph = handle_find(HANDLE_GRAPH, handle);
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult node_find(CUgraphNode handle, Node **node) {
    *node = handle_find(HANDLE_NODE, handle);
    return *node ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

Graph *graph_new(bool is_public) {
    Graph *graph = calloc(1, sizeof *graph);
    if (graph && is_public && !(graph->handle = handle_open(HANDLE_GRAPH, graph))) {
        free(graph);
        return NULL;
    }
    return graph;
}

Node *node_new(Graph *graph, Action *action) {
    Node *node = VECTOR_RESERVE(graph->nodes, 1) ? malloc(sizeof *node) : NULL;
    CUgraphNode handle = node && graph->handle ? handle_open(HANDLE_NODE, node) : NULL;
    if (!node || (graph->handle && !handle)) {
        free(node);
        return NULL;
    }
    *node = (Node){handle, NULL, graph, graph->nodes.count, action_retain(action), .attributes = attributes_default(0)};
    graph->nodes.items[graph->nodes.count++] = node;
    return node;
}

bool node_adopt(Node *node, Graph *body) {
    if (!body || !VECTOR_PUSH(node->bodies, body)) {
        graph_free(body);
        return false;
    }
    body->parent = node;
    return true;
}

static void node_free(Node *node) {
    for (size_t i = 0; i < node->bodies.count; i++)
        graph_free(node->bodies.items[i]);
    handle_close(node->handle);
    action_release(node->action);
    free(node->bodies.items);
    free(node->before.items);
    free(node->after.items);
    free(node);
}

void node_remove(Node *node) {
    Graph *graph = node->graph;
    node_disconnect(node);
    VECTOR_REMOVE(graph->nodes, node->index);
    for (size_t i = node->index; i < graph->nodes.count; i++)
        graph->nodes.items[i]->index = i;
    node_free(node);
}

void graph_free(Graph *graph) {
    if (!graph)
        return;
    for (size_t i = 0; i < graph->nodes.count; i++)
        node_free(graph->nodes.items[i]);
    for (size_t i = 0; i < graph->conditions.count; i++)
        condition_release(graph->conditions.items[i]);
    graph_drop_holds(graph);
    handle_close(graph->handle);
    free(graph->nodes.items);
    free(graph->conditions.items);
    free(graph);
}

bool node_copy(Graph *graph, const Node *original) {
    Node *node = node_new(graph, original->action);
    if (!node)
        return false;
    node->original = original->handle;
    node->attributes = original->attributes;
    node->is_disabled = original->is_disabled;
    for (size_t i = 0; i < original->bodies.count; i++)
        if (!node_adopt(node, graph_copy(original->bodies.items[i], graph->handle != NULL)))
            return false;
    return true;
}

static bool edges_copy(const Graph *graph, Edges *copy, const Edges *edges) {
    for (size_t i = 0; i < edges->count; i++)
        if (!VECTOR_PUSH(*copy, (Edge){graph->nodes.items[edges->items[i].node->index], edges->items[i].data}))
            return false;
    return true;
}

static bool graph_fill_copy(Graph *copy, const Graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!node_copy(copy, graph->nodes.items[i]))
            return false;
    for (size_t i = 0; i < copy->nodes.count; i++)
        if (!edges_copy(copy, &copy->nodes.items[i]->before, &graph->nodes.items[i]->before) ||
            !edges_copy(copy, &copy->nodes.items[i]->after, &graph->nodes.items[i]->after))
            return false;
    for (size_t i = 0; i < graph->conditions.count; i++)
        if (!VECTOR_PUSH(copy->conditions, condition_retain(graph->conditions.items[i])))
            return false;
    return graph_copy_holds(copy, graph);
}

Graph *graph_copy(const Graph *graph, bool is_public) {
    Graph *copy = graph_new(is_public);
    if (copy && graph_fill_copy(copy, graph))
        return copy;
    graph_free(copy);
    return NULL;
}

typedef bool NodeTest(const Node *node, const void *argument);

static Node *graph_search(const Graph *graph, NodeTest *test, const void *argument) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i], *found = test(node, argument) ? node : NULL;
        for (size_t body = 0; body < node->bodies.count && !found; body++)
            found = graph_search(node->bodies.items[body], test, argument);
        if (found)
            return found;
    }
    return NULL;
}

static bool has_type(const Node *node, const void *types) {
    return *(const unsigned *)types >> node_type(node) & 1;
}

static bool is_copy_of(const Node *node, const void *original) {
    return node->original == original;
}

Node *graph_find_type(const Graph *graph, unsigned types) {
    return graph_search(graph, has_type, &types);
}

Node *graph_find_copy(const Graph *graph, const Node *original) {
    if (original->index < graph->nodes.count && is_copy_of(graph->nodes.items[original->index], original->handle))
        return graph->nodes.items[original->index];
    return graph_search(graph, is_copy_of, original->handle);
}

CUresult cuGraphCreate(CUgraph *handle, unsigned flags) {
    LOCK_STREAMS();
    if (!handle || flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    Graph *graph = graph_new(true);
    if (!graph)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *handle = graph->handle;
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph handle) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    CUDA_TRY(graph_find(handle, &graph));
    if (graph->parent)
        return CUDA_ERROR_INVALID_VALUE;
    if (graph->is_being_captured)
        return CUDA_ERROR_ILLEGAL_STATE;
    graph_free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph original) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    CUDA_TRY(graph_find(original, &graph));
    if (!clone)
        return CUDA_ERROR_INVALID_VALUE;
    if (graph_find_type(graph, UNCOPYABLE_TYPES))
        return CUDA_ERROR_NOT_SUPPORTED;
    const Graph *copy = graph_copy(graph, true);
    if (!copy)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *clone = copy->handle;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode original, CUgraph clone) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    Node *node = NULL;
    CUDA_TRY(graph_find(clone, &graph));
    CUDA_TRY(node_find(original, &node));
    const Node *copy = graph_find_copy(graph, node);
    if (!found || !copy)
        return CUDA_ERROR_INVALID_VALUE;
    *found = copy->handle;
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
    LOCK_STREAMS();
    Node *node = NULL;
    CUDA_TRY(node_find(handle, &node));
    if (node->graph->has_memory_nodes)
        return CUDA_ERROR_NOT_SUPPORTED;
    node_remove(node);
    return CUDA_SUCCESS;
}
