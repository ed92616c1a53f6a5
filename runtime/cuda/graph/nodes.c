/* nodes.c: adds nodes of any type, and reads and changes what they do. */
#include "runtime/cuda/graph/condition.h"
#include "runtime/cuda/graph/memory.h"

/* The caller's reference goes to the node. */
static CUresult node_add(Graph *graph, Dependencies dependencies, Action *action, Node **node) {
    *node = node_new(graph, action);
    action_release(action);
    return *node ? node_depend(*node, dependencies) : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult node_keep_unless(CUresult result, Node *node) {
    if (result != CUDA_SUCCESS && node)
        node_remove(node);
    return result;
}

CUresult graph_add_action(Graph *graph, Dependencies dependencies, Action *action, Node **node) {
    CUresult result = node_add(graph, dependencies, action, node);
    return node_keep_unless(result, *node);
}

static bool graph_is_within(const Graph *graph, const Graph *outer) {
    while (graph != outer && graph->parent)
        graph = graph->parent->graph;
    return graph == outer;
}

/* Its body is to be the last of the node's. */
static CUresult node_add_child(Node *node, const CUgraphNodeParams *parameters) {
    Graph *child = NULL;
    CUDA_TRY(graph_find(parameters->graph.graph, &child));
    bool is_moved = parameters->graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE;
    if (parameters->graph.ownership > CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE || (is_moved && child->parent) ||
        graph_is_within(node->graph, child))
        return CUDA_ERROR_INVALID_VALUE;
    if (graph_find_type(child, is_moved ? UNCOPYABLE_TYPES & ~MEMORY_TYPES : UNCOPYABLE_TYPES))
        return CUDA_ERROR_NOT_SUPPORTED;
    return VECTOR_RESERVE(node->bodies, 1) && node_adopt(node, is_moved ? child : graph_copy(child, true))
               ? CUDA_SUCCESS
               : CUDA_ERROR_OUT_OF_MEMORY;
}

typedef CUresult NodeCompletion(Node *node, const CUgraphNodeParams *parameters);

/* The types that are not plain work: each is completed when its node is in the graph. */
static NodeCompletion *completion_of(CUgraphNodeType type) {
    switch (type) {
    case CU_GRAPH_NODE_TYPE_GRAPH: return node_add_child;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return node_complete_allocation;
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return node_complete_free;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return node_complete_conditional;
    default: return NULL;
    }
}

CUresult graph_add(Graph *graph, Dependencies dependencies, CUgraphNodeParams *parameters, Node **node) {
    NodeCompletion *complete = completion_of(parameters->type);
    Action *action = NULL;
    if (!complete)
        CUDA_TRY(action_from_parameters(parameters, NULL, &action));
    else if (!(action = action_new(parameters)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUDA_TRY(graph_add_action(graph, dependencies, action, node));
    if (!complete)
        return CUDA_SUCCESS;
    CUDA_TRY(node_keep_unless(complete(*node, parameters), *node));
    if (parameters->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        parameters->alloc.dptr = (*node)->action->parameters.alloc.dptr;
    if (parameters->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        parameters->conditional.phGraph_out = (*node)->action->storage;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                           const CUgraphEdgeData *data, size_t count, CUgraphNodeParams *parameters) {
    LOCK_STREAMS();
    Graph *owner = NULL;
    Node *added = NULL;
    CUDA_TRY(graph_find(graph, &owner));
    if (!node || !parameters)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(graph_add(owner, (Dependencies){dependencies, data, count}, parameters, &added));
    *node = added->handle;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddNode(NEW_NODE, CUgraphNodeParams *parameters) {
    return cuGraphAddNode_v2(node, graph, dependencies, NULL, count, parameters);
}

static CUresult node_find_typed(CUgraphNode handle, CUgraphNodeType type, Node **node) {
    CUDA_TRY(node_find(handle, node));
    return node_type(*node) == type ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *parameters) {
    LOCK_STREAMS();
    Node *target = NULL;
    Action *action = NULL;
    if (!parameters)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(node_find_typed(node, parameters->type, &target));
    if (parameters->type == CU_GRAPH_NODE_TYPE_GRAPH) {
        CUDA_TRY(node_add_child(target, parameters));
        graph_free(target->bodies.items[0]);
        VECTOR_REMOVE(target->bodies, 0);
        return CUDA_SUCCESS;
    }
    if (completion_of(parameters->type))
        return CUDA_ERROR_NOT_SUPPORTED;
    CUDA_TRY(action_from_parameters(parameters, &target->attributes, &action));
    action_release(target->action);
    target->action = action;
    return CUDA_SUCCESS;
}

CUresult node_read(CUgraphNode handle, CUgraphNodeType type, size_t offset, void *part, size_t size) {
    LOCK_STREAMS();
    Node *node = NULL;
    CUDA_TRY(node_find_typed(handle, type, &node));
    if (!part)
        return CUDA_ERROR_INVALID_VALUE;
    CUgraphNodeParams parameters = node->action->parameters;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH)
        parameters.graph.graph = node->bodies.items[0]->handle;
    memcpy(part, (const char *)&parameters + offset, size);
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
    LOCK_STREAMS();
    Node *found = NULL;
    CUDA_TRY(node_find(node, &found));
    if (!type)
        return CUDA_ERROR_INVALID_VALUE;
    *type = node_type(found);
    return CUDA_SUCCESS;
}

KernelWork node_kernel(const Node *node) {
    KernelWork kernel = node->action->kernel;
    CUlaunchAttributeValue value;
    attributes_get(&node->attributes, OF_NODE, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value);
    kernel.launch.cooperative = value.cooperative != 0;
    attributes_get(&node->attributes, OF_NODE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &value);
    if (value.clusterDim.x)
        kernel.launch.cluster = (ptxvm_dim3){value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    return kernel;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUlaunchAttributeID id, CUlaunchAttributeValue *value) {
    LOCK_STREAMS();
    Node *found = NULL;
    CUDA_TRY(node_find_typed(node, CU_GRAPH_NODE_TYPE_KERNEL, &found));
    return attributes_get(&found->attributes, OF_NODE, id, value);
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUlaunchAttributeID id, const CUlaunchAttributeValue *value) {
    LOCK_STREAMS();
    Node *found = NULL;
    CUDA_TRY(node_find_typed(node, CU_GRAPH_NODE_TYPE_KERNEL, &found));
    return attributes_set(&found->attributes, OF_NODE, id, value);
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
    LOCK_STREAMS();
    Node *target = NULL, *source = NULL;
    CUDA_TRY(node_find_typed(to, CU_GRAPH_NODE_TYPE_KERNEL, &target));
    CUDA_TRY(node_find_typed(from, CU_GRAPH_NODE_TYPE_KERNEL, &source));
    target->attributes = source->attributes;
    return CUDA_SUCCESS;
}
