/* exec.h: a graph's instance, which is a private copy of it. Its launches run one after another. */
#pragma once

#include "runtime/cuda/graph/graph.h"

typedef struct Exec {
    CUgraphExec handle;
    Graph *graph;
    uint64_t flags;
    ptxvm_event *latest; /* the end of its latest launch, or NULL */
    Context *latest_context;
} Exec;

CUresult exec_find(CUgraphExec handle, Exec **exec);
/* The checks of an instantiation. */
CUresult graph_check_runs(const Graph *graph, uint64_t flags);
/* Frees a graph of the instance's when the launches so far are done, since they use its memory and its objects. */
void exec_retire(const Exec *exec, Graph *graph);
