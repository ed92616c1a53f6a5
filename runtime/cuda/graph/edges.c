/* edges.c: dependencies between nodes. Ports and types are checked and kept, but every edge waits for the whole node.
 */
#include "runtime/cuda/graph/graph.h"

CUresult graph_find_member(const Graph *graph, CUgraphNode handle, Node **node) {
    CUDA_TRY(node_find(handle, node));
    return (*node)->graph == graph ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

bool edge_data_is_plain(CUgraphEdgeData data) {
    return memcmp(&data, &(CUgraphEdgeData){0}, sizeof data) == 0;
}

static CUgraphEdgeData edge_data_at(const CUgraphEdgeData *data, size_t index) {
    return data ? data[index] : (CUgraphEdgeData){0};
}

static bool edge_data_suits(CUgraphEdgeData data, const Node *from, const Node *to) {
    bool is_programmatic = data.type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
    if (data.from_port > CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER ||
        (data.from_port == CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC && !is_programmatic))
        return false;
    if (node_type(from) == CU_GRAPH_NODE_TYPE_KERNEL) {
        data.from_port = 0;
        if (is_programmatic && node_type(to) == CU_GRAPH_NODE_TYPE_KERNEL)
            data.type = 0;
    }
    return edge_data_is_plain(data);
}

/* The count if there is none. It looks from the end, where the edges that were added last are. */
static size_t edges_find(const Edges *edges, const Node *node) {
    for (size_t i = edges->count; i-- > 0;)
        if (edges->items[i].node == node)
            return i;
    return edges->count;
}

static bool nodes_are_joined(const Node *from, const Node *to) {
    return from->after.count < to->before.count ? edges_find(&from->after, to) < from->after.count
                                                : edges_find(&to->before, from) < to->before.count;
}

static CUresult edge_add(Node *from, Node *to, CUgraphEdgeData data) {
    if (from == to || nodes_are_joined(from, to) || !edge_data_suits(data, from, to))
        return CUDA_ERROR_INVALID_VALUE;
    if (!VECTOR_RESERVE(from->after, 1) || !VECTOR_PUSH(to->before, (Edge){from, data}))
        return CUDA_ERROR_OUT_OF_MEMORY;
    from->after.items[from->after.count++] = (Edge){to, data};
    return CUDA_SUCCESS;
}

static void edges_drop(Edges *edges, const Node *node) {
    size_t index = edges_find(edges, node);
    if (index < edges->count)
        VECTOR_REMOVE(*edges, index);
}

static void edge_remove(Node *from, Node *to) {
    edges_drop(&from->after, to);
    edges_drop(&to->before, from);
}

CUresult node_depend(Node *node, Dependencies dependencies) {
    if (dependencies.count > 0 && !dependencies.nodes)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < dependencies.count; i++) {
        Node *from = NULL;
        CUDA_TRY(graph_find_member(node->graph, dependencies.nodes[i], &from));
        CUDA_TRY(edge_add(from, node, edge_data_at(dependencies.data, i)));
    }
    return CUDA_SUCCESS;
}

void node_disconnect(Node *node) {
    while (node->before.count > 0)
        edge_remove(node->before.items[node->before.count - 1].node, node);
    while (node->after.count > 0)
        edge_remove(node, node->after.items[node->after.count - 1].node);
}

CUresult graph_sort(const Graph *graph, Node ***order, const Node **stuck) {
    size_t count = graph->nodes.count, sorted = 0;
    Node **nodes = calloc(count + 1, sizeof *nodes + sizeof(size_t));
    if (!nodes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    size_t *met = (size_t *)(nodes + count); /* how many of each node's dependencies are sorted */
    for (size_t i = 0; i < count; i++)
        if (graph->nodes.items[i]->before.count == 0)
            nodes[sorted++] = graph->nodes.items[i];
    for (size_t done = 0; done < sorted; done++)
        for (size_t i = 0; i < nodes[done]->after.count; i++) {
            Node *next = nodes[done]->after.items[i].node;
            if (++met[next->index] == next->before.count)
                nodes[sorted++] = next;
        }
    if (sorted < count) {
        for (size_t i = count; stuck && i-- > 0;)
            if (met[i] < graph->nodes.items[i]->before.count)
                *stuck = graph->nodes.items[i];
        free(nodes);
        return CUDA_ERROR_INVALID_VALUE;
    }
    *order = nodes;
    return CUDA_SUCCESS;
}

/* Finds the graph, and checks that all the ends are its nodes. */
static CUresult graph_find_with_ends(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to, size_t count,
                                     Graph **graph) {
    Node *node = NULL;
    CUDA_TRY(graph_find(handle, graph));
    if (count > 0 && (!from || !to))
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < count; i++) {
        CUDA_TRY(graph_find_member(*graph, from[i], &node));
        CUDA_TRY(graph_find_member(*graph, to[i], &node));
    }
    return CUDA_SUCCESS;
}

static Node *node_known(CUgraphNode handle) {
    Node *node = NULL;
    node_find(handle, &node);
    return node;
}

CUresult cuGraphAddDependencies_v2(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *data, size_t count) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    CUDA_TRY(graph_find_with_ends(handle, from, to, count, &graph));
    for (size_t added = 0; added < count; added++) {
        CUresult result = edge_add(node_known(from[added]), node_known(to[added]), edge_data_at(data, added));
        if (result == CUDA_SUCCESS)
            continue;
        while (added-- > 0)
            edge_remove(node_known(from[added]), node_known(to[added]));
        return result;
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphRemoveDependencies_v2(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                      const CUgraphEdgeData *data, size_t count) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    CUDA_TRY(graph_find_with_ends(handle, from, to, count, &graph));
    if (count > 0 && graph->has_memory_nodes)
        return CUDA_ERROR_NOT_SUPPORTED;
    (void)data; /* a GPU's driver does not compare it */
    for (size_t i = 0; i < count; i++)
        if (!nodes_are_joined(node_known(from[i]), node_known(to[i])))
            return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < count; i++)
        edge_remove(node_known(from[i]), node_known(to[i]));
    return CUDA_SUCCESS;
}

CUresult cuGraphAddDependencies(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
    return cuGraphAddDependencies_v2(handle, from, to, NULL, count);
}

CUresult cuGraphRemoveDependencies(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
    return cuGraphRemoveDependencies_v2(handle, from, to, NULL, count);
}
