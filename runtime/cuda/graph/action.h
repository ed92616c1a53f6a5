/* action.h: what a node does. An action never changes once a node has it, so a graph's copies share it. */
#pragma once

#include "runtime/cuda/abi/graph_node.h"
#include "runtime/cuda/launch/attributes.h"
#include "runtime/cuda/launch/launch.h"

typedef struct Action {
    atomic_size_t references;
    CUgraphNodeParams parameters; /* as the program reads them back */
    Work work;                    /* empty for the types that queue nothing of their own */
    KernelWork kernel;
    void *storage; /* the arrays that the rest points to */
    struct GraphAllocation *allocation;
    struct Condition *condition;
} Action;

/* With nothing checked or copied; NULL if the host has no memory. */
Action *action_new(const CUgraphNodeParams *parameters);
/* Checks and copies what a program gives for a node that is plain work. `attributes` are the node's, or NULL for a
 * new one. It needs the stream lock. */
CUresult action_from_parameters(const CUgraphNodeParams *parameters, const Attributes *attributes, Action **action);
/* For captured work, of any kind but a chore or a callback. */
CUresult action_from_work(Context *context, const Work *work, Action **action);
Action *action_retain(Action *action);
void action_release(Action *action);
