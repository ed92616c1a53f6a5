/* lists.c: the calls that list nodes and edges into a program's arrays, or count them where it gives none. */
#include "runtime/cuda/graph/graph.h"

typedef struct Listing {
    CUgraphNode *nodes, *others; /* for edges, where they start and end */
    CUgraphEdgeData *data;
    size_t *count; /* the arrays' length, and in the end how much of them is used */
    size_t seen;
    bool has_lost_data;
} Listing;

static CUresult listing_check(const Listing *listing) {
    return !listing->count || (listing->nodes ? *listing->count == 0 : listing->data != NULL) ? CUDA_ERROR_INVALID_VALUE
                                                                                              : CUDA_SUCCESS;
}

static void listing_add(Listing *listing, CUgraphNode node, CUgraphNode other, CUgraphEdgeData data) {
    size_t index = listing->seen++;
    if (!listing->nodes || index >= *listing->count)
        return;
    listing->nodes[index] = node;
    if (listing->others)
        listing->others[index] = other;
    if (listing->data)
        listing->data[index] = data;
    else if (!edge_data_is_plain(data))
        listing->has_lost_data = true;
}

static CUresult listing_end(Listing *listing) {
    size_t total = listing->seen;
    while (listing->nodes && listing->seen < *listing->count)
        listing_add(listing, NULL, NULL, (CUgraphEdgeData){0});
    if (!listing->nodes || total < *listing->count)
        *listing->count = total;
    return listing->has_lost_data ? CUDA_ERROR_LOSSY_QUERY : CUDA_SUCCESS;
}

static CUresult list_nodes(CUgraph handle, bool only_roots, Listing listing) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    CUDA_TRY(graph_find(handle, &graph));
    CUDA_TRY(listing_check(&listing));
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!only_roots || graph->nodes.items[i]->before.count == 0)
            listing_add(&listing, graph->nodes.items[i]->handle, NULL, (CUgraphEdgeData){0});
    return listing_end(&listing);
}

static void listing_add_edges(Listing *listing, const Edges *edges, const Node *node) {
    for (size_t i = 0; i < edges->count; i++)
        listing_add(listing, edges->items[i].node->handle, node->handle, edges->items[i].data);
}

static CUresult list_neighbours(CUgraphNode handle, bool are_before, Listing listing) {
    LOCK_STREAMS();
    Node *node = NULL;
    CUDA_TRY(node_find(handle, &node));
    CUDA_TRY(listing_check(&listing));
    listing_add_edges(&listing, are_before ? &node->before : &node->after, node);
    return listing_end(&listing);
}

CUresult cuGraphGetEdges_v2(CUgraph handle, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *data, size_t *count) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    Listing listing = {from, to, data, count};
    CUDA_TRY(graph_find(handle, &graph));
    CUDA_TRY(listing_check(&listing));
    if (!from != !to)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < graph->nodes.count; i++)
        listing_add_edges(&listing, &graph->nodes.items[i]->before, graph->nodes.items[i]);
    return listing_end(&listing);
}

CUresult cuGraphGetEdges(CUgraph handle, CUgraphNode *from, CUgraphNode *to, size_t *count) {
    return cuGraphGetEdges_v2(handle, from, to, NULL, count);
}

CUresult cuGraphGetNodes(CUgraph handle, CUgraphNode *nodes, size_t *count) {
    return list_nodes(handle, false, (Listing){nodes, .count = count});
}

CUresult cuGraphGetRootNodes(CUgraph handle, CUgraphNode *nodes, size_t *count) {
    return list_nodes(handle, true, (Listing){nodes, .count = count});
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode handle, CUgraphNode *nodes, CUgraphEdgeData *data, size_t *count) {
    return list_neighbours(handle, true, (Listing){nodes, NULL, data, count});
}

CUresult cuGraphNodeGetDependencies(CUgraphNode handle, CUgraphNode *nodes, size_t *count) {
    return cuGraphNodeGetDependencies_v2(handle, nodes, NULL, count);
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode handle, CUgraphNode *nodes, CUgraphEdgeData *data, size_t *count) {
    return list_neighbours(handle, false, (Listing){nodes, NULL, data, count});
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode handle, CUgraphNode *nodes, size_t *count) {
    return cuGraphNodeGetDependentNodes_v2(handle, nodes, NULL, count);
}
