/* condition.h: conditional nodes. A condition's handle is the address of a word of device memory, which the device's
 * cudaGraphSetConditional stores to. */
#pragma once

#include "runtime/cuda/graph/graph.h"

typedef struct Condition {
    atomic_size_t references;
    Context *context;
    CUdeviceptr address;
    bool has_default, is_used;
    uint32_t default_value;
} Condition;

Condition *condition_retain(Condition *condition);
void condition_release(Condition *condition);
/* Queues the stores of the default values, for bodies too. */
CUresult conditions_reset(const Graph *graph, Queue *queue);

/* For a new node: gives it its condition and empty bodies, whose handles are its action's storage. */
CUresult node_complete_conditional(Node *node, const CUgraphNodeParams *parameters);
CUresult conditional_enqueue(const Node *node, Queue *queue);
