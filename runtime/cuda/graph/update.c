/* update.c: changes to an instance. They reach only the launches that come after. */
#include "runtime/cuda/graph/exec.h"

typedef CUgraphExecUpdateResultInfo Outcome;

static bool action_may_become(const Action *old, const Action *fresh) {
    const CUgraphNodeParams *was = &old->parameters, *is = &fresh->parameters;
    switch (was->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return was->kernel.ctx == is->kernel.ctx;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        return was->memset.rows.height == is->memset.rows.height &&
               (is->memset.rows.height == 1 || was->memset.rows.width == is->memset.rows.width);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        return was->conditional.type == is->conditional.type && was->conditional.size == is->conditional.size;
    default: return true;
    }
}

/* `node` is in a copy of the program's graph. */
static CUresult outcome_fail(Outcome *outcome, CUgraphExecUpdateResult why, const Node *node, const Node *from) {
    *outcome = (Outcome){why, node ? node->original : NULL, from ? from->original : NULL};
    return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
}

/* As the manual has it, the nodes that nothing depends on pair in the order of their making, and the others in the
 * order of the edges that lead from them. `partners` is by the fresh nodes' index. */
static CUresult graphs_pair(const Graph *old, const Graph *fresh, Node **order, const Node **partners,
                            Outcome *outcome) {
    size_t count = fresh->nodes.count;
    for (size_t i = 0, next = 0; i < count; i++) {
        if (fresh->nodes.items[i]->after.count > 0)
            continue;
        while (next < count && old->nodes.items[next]->after.count > 0)
            next++;
        if (next == count)
            return outcome_fail(outcome, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, fresh->nodes.items[i], NULL);
        partners[i] = old->nodes.items[next++];
    }
    for (size_t i = count; i-- > 0;) {
        const Node *node = order[i], *partner = partners[node->index];
        if (node->before.count != partner->before.count || node->after.count != partner->after.count)
            return outcome_fail(outcome, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, node, NULL);
        for (size_t edge = 0; edge < node->before.count; edge++) {
            const Node *from = node->before.items[edge].node, *wanted = partner->before.items[edge].node;
            if (partners[from->index] && partners[from->index] != wanted)
                return outcome_fail(outcome, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, node, from);
            partners[from->index] = wanted;
        }
    }
    return CUDA_SUCCESS;
}

static CUresult graph_inherit(const Graph *old, Graph *fresh, Outcome *outcome);

static CUresult node_inherit(const Node *old, Node *fresh, Outcome *outcome) {
    if (node_type(old) != node_type(fresh))
        return outcome_fail(outcome, CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, fresh, NULL);
    if (!action_may_become(old->action, fresh->action))
        return outcome_fail(outcome, CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, fresh, NULL);
    if (node_type(old) == CU_GRAPH_NODE_TYPE_KERNEL &&
        node_kernel(old).launch.cooperative != node_kernel(fresh).launch.cooperative)
        return outcome_fail(outcome, CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED, fresh, NULL);
    for (size_t i = 0; i < fresh->bodies.count; i++)
        CUDA_TRY(graph_inherit(old->bodies.items[i], fresh->bodies.items[i], outcome));
    fresh->original = old->original;
    fresh->is_disabled = old->is_disabled;
    return CUDA_SUCCESS;
}

/* Checks that the fresh graph may take the old one's place, and has its nodes answer to the old ones' handles. */
static CUresult graph_inherit(const Graph *old, Graph *fresh, Outcome *outcome) {
    size_t count = fresh->nodes.count;
    Node **order = NULL;
    if (count != old->nodes.count)
        return outcome_fail(outcome, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, NULL, NULL);
    CUDA_TRY(graph_sort(fresh, &order, NULL));
    const Node **partners = calloc(count + 1, sizeof *partners);
    CUresult result = partners ? graphs_pair(old, fresh, order, partners, outcome) : CUDA_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = node_inherit(partners[i], fresh->nodes.items[i], outcome);
    free(partners);
    free(order);
    return result;
}

/* `slot` holds the instance's graph, or a body within it. */
static CUresult exec_replace(const Exec *exec, Graph **slot, CUgraph source, Outcome *outcome) {
    Graph *graph = NULL;
    CUDA_TRY(graph_find(source, &graph));
    CUDA_TRY(graph_check_runs(graph, exec->flags));
    Graph *fresh = graph_copy(graph, false);
    CUresult result = fresh ? graph_inherit(*slot, fresh, outcome) : CUDA_ERROR_OUT_OF_MEMORY;
    if (result != CUDA_SUCCESS) {
        graph_free(fresh);
        return result;
    }
    fresh->parent = (*slot)->parent;
    exec_retire(exec, *slot);
    *slot = fresh;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo *info) {
    LOCK_STREAMS();
    Exec *exec = NULL;
    if (!info)
        return CUDA_ERROR_INVALID_VALUE;
    *info = (Outcome){CU_GRAPH_EXEC_UPDATE_ERROR};
    CUDA_TRY(exec_find(handle, &exec));
    CUDA_TRY(exec_replace(exec, &exec->graph, graph, info));
    info->result = CU_GRAPH_EXEC_UPDATE_SUCCESS;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphNode *culprit, CUgraphExecUpdateResult *outcome) {
    Outcome info = {CU_GRAPH_EXEC_UPDATE_ERROR};
    CUresult result = cuGraphExecUpdate_v2(handle, graph, &info);
    if (culprit)
        *culprit = info.errorNode;
    if (outcome)
        *outcome = info.result;
    return result;
}

/* The instance's copy of a node of the graph that it was made from. */
static CUresult exec_find_node(CUgraphExec handle, CUgraphNode original, Exec **exec, Node **node) {
    CUDA_TRY(exec_find(handle, exec));
    CUDA_TRY(node_find(original, node));
    *node = graph_find_copy((*exec)->graph, *node);
    return *node ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams *parameters) {
    LOCK_STREAMS();
    Exec *instance = NULL;
    Node *target = NULL;
    Action *action = NULL;
    CUDA_TRY(exec_find_node(exec, node, &instance, &target));
    if (!parameters || parameters->type != node_type(target))
        return CUDA_ERROR_INVALID_VALUE;
    if (parameters->type == CU_GRAPH_NODE_TYPE_GRAPH)
        return exec_replace(instance, &target->bodies.items[0], parameters->graph.graph, &(Outcome){0});
    CUDA_TRY(action_from_parameters(parameters, &target->attributes, &action));
    bool is_allowed = action_may_become(target->action, action);
    action_release(is_allowed ? target->action : action);
    if (!is_allowed)
        return CUDA_ERROR_INVALID_VALUE;
    target->action = action;
    return CUDA_SUCCESS;
}

static CUresult exec_find_switchable(CUgraphExec handle, CUgraphNode original, Node **node) {
    Exec *exec = NULL;
    CUDA_TRY(exec_find_node(handle, original, &exec, node));
    return node_type(*node) <= CU_GRAPH_NODE_TYPE_MEMSET ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphNodeSetEnabled(CUgraphExec exec, CUgraphNode node, unsigned is_enabled) {
    LOCK_STREAMS();
    Node *target = NULL;
    CUDA_TRY(exec_find_switchable(exec, node, &target));
    target->is_disabled = !is_enabled;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetEnabled(CUgraphExec exec, CUgraphNode node, unsigned *is_enabled) {
    LOCK_STREAMS();
    Node *target = NULL;
    CUDA_TRY(exec_find_switchable(exec, node, &target));
    if (!is_enabled)
        return CUDA_ERROR_INVALID_VALUE;
    *is_enabled = !target->is_disabled;
    return CUDA_SUCCESS;
}
