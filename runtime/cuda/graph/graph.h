/* graph.h: graphs, their nodes and their edges.
 * - A graph that the program sees has handles, and is under the stream lock. A private copy has none, and whoever owns
 *   it may run and free it with no lock.
 * - Nodes are in the order of their making, and `index` is the place in it. Each edge is listed at both of its ends. */
#pragma once

#include "runtime/cuda/graph/action.h"
#include "runtime/cuda/stream/stream.h"

typedef struct Edge {
    struct Node *node; /* the other end */
    CUgraphEdgeData data;
} Edge;

typedef VECTOR(Edge) Edges;

typedef struct Node {
    CUgraphNode handle;
    CUgraphNode original; /* what it is a copy of */
    struct Graph *graph;
    size_t index;
    Action *action;
    Edges before, after;
    VECTOR(struct Graph *) bodies; /* a child graph, or a conditional's */
    Attributes attributes;
    bool is_disabled;
} Node;

typedef struct Hold {
    struct UserObject *object;
    uint64_t count;
} Hold;

typedef struct Graph {
    CUgraph handle;
    Node *parent; /* whose body it is */
    VECTOR(Node *) nodes;
    VECTOR(Hold) holds;
    VECTOR(struct Condition *) conditions;
    CUgraphExec latest_exec;
    bool is_being_captured, has_memory_nodes;
} Graph;

/* Nodes that another is to depend on, as calls give them. `data` may be NULL. */
typedef struct Dependencies {
    const CUgraphNode *nodes;
    const CUgraphEdgeData *data;
    size_t count;
} Dependencies;

/* Sets of node types, for graph_find_type. */
enum {
    MEMORY_TYPES = 1 << CU_GRAPH_NODE_TYPE_MEM_ALLOC | 1 << CU_GRAPH_NODE_TYPE_MEM_FREE,
    UNCOPYABLE_TYPES = MEMORY_TYPES | 1 << CU_GRAPH_NODE_TYPE_CONDITIONAL
};

static inline CUgraphNodeType node_type(const Node *node) {
    return node->action->parameters.type;
}

/* graph.c */
CUresult graph_find(CUgraph handle, Graph **graph);
CUresult node_find(CUgraphNode handle, Node **node);
/* These give NULL if the host has no memory. */
Graph *graph_new(bool is_public);
Graph *graph_copy(const Graph *graph, bool is_public);
/* A node with no edges, which holds a reference of its own to the action. */
Node *node_new(Graph *graph, Action *action);
/* Adds a copy with no edges; false if the host has no memory. */
bool node_copy(Graph *graph, const Node *original);
/* It takes the body, and frees it on failure, which a NULL body is too. */
bool node_adopt(Node *node, Graph *body);
void node_remove(Node *node);
/* It takes NULL too. */
void graph_free(Graph *graph);
/* The first node of one of those types, in bodies too; or NULL. */
Node *graph_find_type(const Graph *graph, unsigned types);
/* The copy of `original`, in bodies too; or NULL. */
Node *graph_find_copy(const Graph *graph, const Node *original);

/* edges.c */
CUresult graph_find_member(const Graph *graph, CUgraphNode handle, Node **node);
/* After an error some may have been added. */
CUresult node_depend(Node *node, Dependencies dependencies);
void node_disconnect(Node *node);
bool edge_data_is_plain(CUgraphEdgeData data);
/* The nodes, each after all that it depends on, from malloc. CUDA_ERROR_INVALID_VALUE if there is a cycle, and then
 * `stuck`, which may be NULL, gets the first node that could never run. */
CUresult graph_sort(const Graph *graph, Node ***order, const Node **stuck);

/* nodes.c */
/* Fills in the fields of `parameters` that are results. */
CUresult graph_add(Graph *graph, Dependencies dependencies, CUgraphNodeParams *parameters, Node **node);
/* It takes the caller's reference to the action, which must need no bodies. */
CUresult graph_add_action(Graph *graph, Dependencies dependencies, Action *action, Node **node);
/* What a node of that type was given, which points into the node. */
CUresult node_read(CUgraphNode handle, CUgraphNodeType type, size_t offset, void *part, size_t size);
/* A kernel node's launch, with its attributes applied. */
KernelWork node_kernel(const Node *node);

/* run.c: queues the nodes. What `queue` gets next waits for them all. */
CUresult graph_enqueue(const Graph *graph, Queue *queue);

/* user_object.c */
bool graph_copy_holds(Graph *copy, const Graph *graph);
void graph_drop_holds(Graph *graph);
