/* typed_nodes.c: the calls for one type of node, which all come down to those for any type. */
#include "runtime/cuda/graph/graph.h"

/* A node's parameters, with one field copied from the program's; NULL if it gave none. */
#define FROM(type, field, given) ((given) ? &(CUgraphNodeParams){CU_GRAPH_NODE_TYPE_##type, .field = *(given)} : NULL)
#define WITH(type, field, value) (&(CUgraphNodeParams){CU_GRAPH_NODE_TYPE_##type, .field = (value)})
#define READ(type, field, part) \
    node_read(node, CU_GRAPH_NODE_TYPE_##type, offsetof(CUgraphNodeParams, field), part, sizeof *(part))

enum { FIRST_KERNEL_SIZE = offsetof(CUDA_KERNEL_NODE_PARAMS, kern) };

static const CUDA_KERNEL_NODE_PARAMS *kernel_widen(const CUDA_KERNEL_NODE_PARAMS *first,
                                                   CUDA_KERNEL_NODE_PARAMS *whole) {
    return first ? memcpy(whole, first, FIRST_KERNEL_SIZE) : NULL;
}

CUresult cuGraphAddKernelNode(NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return cuGraphAddKernelNode_v2(node, graph, dependencies, count,
                                   kernel_widen(kernel, &(CUDA_KERNEL_NODE_PARAMS){0}));
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *kernel) {
    return node_read(node, CU_GRAPH_NODE_TYPE_KERNEL, offsetof(CUgraphNodeParams, kernel), kernel, FIRST_KERNEL_SIZE);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return cuGraphKernelNodeSetParams_v2(node, kernel_widen(kernel, &(CUDA_KERNEL_NODE_PARAMS){0}));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return cuGraphExecKernelNodeSetParams_v2(exec, node, kernel_widen(kernel, &(CUDA_KERNEL_NODE_PARAMS){0}));
}

CUresult cuGraphAddKernelNode_v2(NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return cuGraphAddNode(node, graph, dependencies, count, FROM(KERNEL, kernel, kernel));
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *kernel) {
    return READ(KERNEL, kernel, kernel);
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return cuGraphNodeSetParams(node, FROM(KERNEL, kernel, kernel));
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return cuGraphExecNodeSetParams(exec, node, FROM(KERNEL, kernel, kernel));
}

CUresult cuGraphAddMemcpyNode(NEW_NODE, const CUDA_MEMCPY3D *copy, CUcontext context) {
    (void)context; /* every context reaches the same addresses */
    return cuGraphAddNode(node, graph, dependencies, count, FROM(MEMCPY, memcpy.copyParams, copy));
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *copy) {
    return READ(MEMCPY, memcpy.copyParams, copy);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *copy) {
    return cuGraphNodeSetParams(node, FROM(MEMCPY, memcpy.copyParams, copy));
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *copy,
                                        CUcontext context) {
    (void)context;
    return cuGraphExecNodeSetParams(exec, node, FROM(MEMCPY, memcpy.copyParams, copy));
}

CUresult cuGraphAddMemsetNode(NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context) {
    (void)context;
    return cuGraphAddNode(node, graph, dependencies, count, FROM(MEMSET, memset.rows, fill));
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill) {
    return READ(MEMSET, memset.rows, fill);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill) {
    return cuGraphNodeSetParams(node, FROM(MEMSET, memset.rows, fill));
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill,
                                        CUcontext context) {
    (void)context;
    return cuGraphExecNodeSetParams(exec, node, FROM(MEMSET, memset.rows, fill));
}

CUresult cuGraphAddHostNode(NEW_NODE, const CUDA_HOST_NODE_PARAMS *call) {
    return cuGraphAddNode(node, graph, dependencies, count, FROM(HOST, host, call));
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS *call) {
    return READ(HOST, host, call);
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
    return cuGraphNodeSetParams(node, FROM(HOST, host, call));
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
    return cuGraphExecNodeSetParams(exec, node, FROM(HOST, host, call));
}

CUresult cuGraphAddBatchMemOpNode(NEW_NODE, const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
    return cuGraphAddNode(node, graph, dependencies, count, FROM(BATCH_MEM_OP, memOp, batch));
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
    return READ(BATCH_MEM_OP, memOp, batch);
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode node, const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
    return cuGraphNodeSetParams(node, FROM(BATCH_MEM_OP, memOp, batch));
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
    return cuGraphExecNodeSetParams(exec, node, FROM(BATCH_MEM_OP, memOp, batch));
}

CUresult cuGraphAddEventRecordNode(NEW_NODE, CUevent event) {
    return cuGraphAddNode(node, graph, dependencies, count, WITH(EVENT_RECORD, event, event));
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent *event) {
    return READ(EVENT_RECORD, event, event);
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
    return cuGraphNodeSetParams(node, WITH(EVENT_RECORD, event, event));
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
    return cuGraphExecNodeSetParams(exec, node, WITH(EVENT_RECORD, event, event));
}

CUresult cuGraphAddEventWaitNode(NEW_NODE, CUevent event) {
    return cuGraphAddNode(node, graph, dependencies, count, WITH(WAIT_EVENT, event, event));
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent *event) {
    return READ(WAIT_EVENT, event, event);
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
    return cuGraphNodeSetParams(node, WITH(WAIT_EVENT, event, event));
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
    return cuGraphExecNodeSetParams(exec, node, WITH(WAIT_EVENT, event, event));
}

CUresult cuGraphAddChildGraphNode(NEW_NODE, CUgraph child) {
    return cuGraphAddNode(node, graph, dependencies, count, WITH(GRAPH, graph.graph, child));
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *child) {
    return READ(GRAPH, graph.graph, child);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraph child) {
    return cuGraphExecNodeSetParams(exec, node, WITH(GRAPH, graph.graph, child));
}

CUresult cuGraphAddEmptyNode(NEW_NODE) {
    return cuGraphAddNode(node, graph, dependencies, count, &(CUgraphNodeParams){CU_GRAPH_NODE_TYPE_EMPTY});
}

CUresult cuGraphAddMemAllocNode(NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS *allocation) {
    if (!allocation)
        return CUDA_ERROR_INVALID_VALUE;
    CUgraphNodeParams parameters = {CU_GRAPH_NODE_TYPE_MEM_ALLOC, .alloc = *allocation};
    CUDA_TRY(cuGraphAddNode(node, graph, dependencies, count, &parameters));
    allocation->dptr = parameters.alloc.dptr;
    return CUDA_SUCCESS;
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *allocation) {
    return READ(MEM_ALLOC, alloc, allocation);
}

CUresult cuGraphAddMemFreeNode(NEW_NODE, CUdeviceptr address) {
    return cuGraphAddNode(node, graph, dependencies, count, WITH(MEM_FREE, freed, address));
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr *address) {
    return READ(MEM_FREE, freed, address);
}
