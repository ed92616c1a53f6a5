/* memory.h: the memory that graphs allocate.
 * - It is there from the making of its node, for as long as a node names it or it is live, so its address is fixed.
 * - It is live from a launch of that node to a free, as they are called: the order of the calls is what is checked. */
#pragma once

#include "runtime/cuda/graph/graph.h"

typedef struct GraphAllocation GraphAllocation;

void graph_allocation_release(GraphAllocation *allocation);

/* Each is for a new node, which has its dependencies. */
CUresult node_complete_allocation(Node *node, const CUgraphNodeParams *parameters);
CUresult node_complete_free(Node *node, const CUgraphNodeParams *parameters);

/* Books what a launch allocates and frees. It refuses, with nothing changed, to allocate what is live (unless
 * `frees_first`) or to free what is not. */
CUresult graph_memory_book(const Graph *graph, bool frees_first);
