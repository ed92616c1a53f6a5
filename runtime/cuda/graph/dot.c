/* dot.c: a graph as Graphviz text. A body is a cluster, which a dashed arrow from its node leads into. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/cuda/graph/graph.h"

static const char *const TYPE_NAMES[] = {
    [CU_GRAPH_NODE_TYPE_KERNEL] = "KERNEL",
    [CU_GRAPH_NODE_TYPE_MEMCPY] = "MEMCPY",
    [CU_GRAPH_NODE_TYPE_MEMSET] = "MEMSET",
    [CU_GRAPH_NODE_TYPE_HOST] = "HOST",
    [CU_GRAPH_NODE_TYPE_GRAPH] = "GRAPH",
    [CU_GRAPH_NODE_TYPE_EMPTY] = "EMPTY",
    [CU_GRAPH_NODE_TYPE_WAIT_EVENT] = "EVENT_WAIT",
    [CU_GRAPH_NODE_TYPE_EVENT_RECORD] = "EVENT_RECORD",
    [CU_GRAPH_NODE_TYPE_MEM_ALLOC] = "MEM_ALLOC",
    [CU_GRAPH_NODE_TYPE_MEM_FREE] = "MEM_FREE",
    [CU_GRAPH_NODE_TYPE_BATCH_MEM_OP] = "BATCH_MEM_OP",
    [CU_GRAPH_NODE_TYPE_CONDITIONAL] = "CONDITIONAL",
};

static void write_details(FILE *out, const CUgraphNodeParams *given) {
    const CUDA_KERNEL_NODE_PARAMS *kernel = &given->kernel;
    const CUDA_MEMCPY3D *copy = &given->memcpy.copyParams;
    const CUDA_MEMSET_NODE_PARAMS *fill = &given->memset.rows;
    switch (given->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        fprintf(out, "\\ngrid %u x %u x %u, block %u x %u x %u, %u bytes shared", kernel->gridDimX, kernel->gridDimY,
                kernel->gridDimZ, kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ, kernel->sharedMemBytes);
        break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        fprintf(out, "\\n%zu x %zu x %zu bytes", copy->WidthInBytes, copy->Height, copy->Depth);
        break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        fprintf(out, "\\n%zu x %zu of %#x at %#" PRIx64, fill->width, fill->height, fill->value, fill->dst);
        break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        fprintf(out, "\\n%zu bytes at %#" PRIx64, given->alloc.bytesize, given->alloc.dptr);
        break;
    case CU_GRAPH_NODE_TYPE_MEM_FREE: fprintf(out, "\\n%#" PRIx64, given->freed); break;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: fprintf(out, "\\n%u operations", given->memOp.count); break;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        fprintf(out, "\\n%s", (const char *[]){"if", "while", "switch"}[given->conditional.type]);
        break;
    default: break;
    }
}

static void write_node(FILE *out, const Node *node, bool is_detailed) {
    const Action *action = node->action;
    fprintf(out, "\"%p\" [label=\"%zu %s", (void *)node->handle, node->index, TYPE_NAMES[node_type(node)]);
    if (node_type(node) == CU_GRAPH_NODE_TYPE_KERNEL && !kernel_check_loaded(&action->kernel))
        fprintf(out, "\\n%s", action->kernel.launch.kernel->name); /* a PTX name needs no escapes */
    if (is_detailed)
        write_details(out, &action->parameters);
    fputs("\"];\n", out);
    for (size_t i = 0; i < node->before.count; i++)
        fprintf(out, "\"%p\" -> \"%p\";\n", (void *)node->before.items[i].node->handle, (void *)node->handle);
}

static void write_graph(FILE *out, const Graph *graph, bool is_detailed) {
    fprintf(out, "subgraph \"cluster_%p\" {\n", (void *)graph->handle);
    for (size_t i = 0; i < graph->nodes.count; i++)
        write_node(out, graph->nodes.items[i], is_detailed);
    fputs("}\n", out);
    if (graph->parent && graph->nodes.count > 0)
        fprintf(out, "\"%p\" -> \"%p\" [style=dashed, lhead=\"cluster_%p\"];\n", (void *)graph->parent->handle,
                (void *)graph->nodes.items[0]->handle, (void *)graph->handle);
    for (size_t i = 0; i < graph->nodes.count; i++)
        for (size_t body = 0; body < graph->nodes.items[i]->bodies.count; body++)
            write_graph(out, graph->nodes.items[i]->bodies.items[body], is_detailed);
}

CUresult cuGraphDebugDotPrint(CUgraph handle, const char *path, unsigned flags) {
    LOCK_STREAMS();
    Graph *graph = NULL;
    CUDA_TRY(graph_find(handle, &graph));
    if (!path)
        return CUDA_ERROR_INVALID_VALUE;
    FILE *out = fopen(path, "we");
    if (!out)
        return CUDA_ERROR_OPERATING_SYSTEM;
    fputs("digraph dot {\ncompound=true;\nnode [shape=box];\n", out);
    write_graph(out, graph, flags != 0);
    fputs("}\n", out);
    bool has_failed = ferror(out);
    return fclose(out) != 0 || has_failed ? CUDA_ERROR_OPERATING_SYSTEM : CUDA_SUCCESS;
}
