/* nodes.c: the parameters of nodes, where the runtime's differ from the driver's. */
#include <string.h>

#include "runtime/cuda/abi/context.h"
#include "runtime/cudart/abi/graph.h"
#include "runtime/cudart/memory/copy.h"
#include "runtime/cudart/registry/registry.h"

static cudaError_t kernel_translate(const cudaKernelNodeParams *given, CUDA_KERNEL_NODE_PARAMS *kernel) {
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    dim3 grid = given->gridDim, block = given->blockDim;
    *kernel = (CUDA_KERNEL_NODE_PARAMS){
        NULL,        grid.x, grid.y, grid.z, block.x, block.y, block.z, given->sharedMemBytes, given->kernelParams,
        given->extra};
    return registry_function(given->func, &kernel->func);
}

static cudaError_t node_translate(const cudaGraphNodeParams *given, CUgraphNodeParams *node) {
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(node, given, sizeof *node);
    switch (given->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return kernel_translate(&given->kernel, &node->kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        CUDA_TRY(copy_translate(&given->memcpy.copyParams, &node->memcpy.copyParams));
        return cuCtxGetCurrent(&node->memcpy.copyCtx);
    case CU_GRAPH_NODE_TYPE_MEMSET: return cuCtxGetCurrent(&node->memset.ctx);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return cuCtxGetCurrent(&node->conditional.ctx);
    default: return CUDA_SUCCESS;
    }
}

static cudaError_t node_add(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                            const CUgraphEdgeData *data, size_t count, cudaGraphNodeParams *parameters) {
    CUgraphNodeParams translated;
    CUDA_TRY(node_translate(parameters, &translated));
    CUDA_TRY(cuGraphAddNode_v2(node, graph, dependencies, data, count, &translated));
    CUgraphNodeParams *results = (CUgraphNodeParams *)parameters;
    if (translated.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        results->alloc.dptr = translated.alloc.dptr;
    if (translated.type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        results->conditional.phGraph_out = translated.conditional.phGraph_out;
    return CUDA_SUCCESS;
}

#if CUDART_MAJOR == 12
cudaError_t cudaGraphAddNode(NEW_NODE, cudaGraphNodeParams *parameters) {
    return node_add(node, graph, dependencies, NULL, count, parameters);
}

cudaError_t cudaGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                                const CUgraphEdgeData *data, size_t count, cudaGraphNodeParams *parameters) {
    return node_add(node, graph, dependencies, data, count, parameters);
}
#else
cudaError_t cudaGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                             const CUgraphEdgeData *data, size_t count, cudaGraphNodeParams *parameters) {
    return node_add(node, graph, dependencies, data, count, parameters);
}
#endif

cudaError_t cudaGraphNodeSetParams(CUgraphNode node, cudaGraphNodeParams *parameters) {
    CUgraphNodeParams translated;
    CUDA_TRY(node_translate(parameters, &translated));
    return cuGraphNodeSetParams(node, &translated);
}

cudaError_t cudaGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, cudaGraphNodeParams *parameters) {
    CUgraphNodeParams translated;
    CUDA_TRY(node_translate(parameters, &translated));
    return cuGraphExecNodeSetParams(exec, node, &translated);
}

cudaError_t cudaGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph, unsigned default_value,
                                             unsigned flags) {
    CUcontext context = NULL;
    CUDA_TRY(cuCtxGetCurrent(&context));
    return cuGraphConditionalHandleCreate(handle, graph, context, default_value, flags);
}

cudaError_t cudaGraphAddKernelNode(NEW_NODE, const cudaKernelNodeParams *kernel) {
    CUDA_KERNEL_NODE_PARAMS translated;
    CUDA_TRY(kernel_translate(kernel, &translated));
    return cuGraphAddKernelNode_v2(node, graph, dependencies, count, &translated);
}

cudaError_t cudaGraphKernelNodeGetParams(CUgraphNode node, cudaKernelNodeParams *kernel) {
    CUDA_KERNEL_NODE_PARAMS got;
    if (!kernel)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(cuGraphKernelNodeGetParams_v2(node, &got));
    *kernel = (cudaKernelNodeParams){registry_stub(got.func),
                                     {got.gridDimX, got.gridDimY, got.gridDimZ},
                                     {got.blockDimX, got.blockDimY, got.blockDimZ},
                                     got.sharedMemBytes,
                                     got.kernelParams,
                                     got.extra};
    return CUDA_SUCCESS;
}

cudaError_t cudaGraphKernelNodeSetParams(CUgraphNode node, const cudaKernelNodeParams *kernel) {
    CUDA_KERNEL_NODE_PARAMS translated;
    CUDA_TRY(kernel_translate(kernel, &translated));
    return cuGraphKernelNodeSetParams_v2(node, &translated);
}

cudaError_t cudaGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node, const cudaKernelNodeParams *kernel) {
    CUDA_KERNEL_NODE_PARAMS translated;
    CUDA_TRY(kernel_translate(kernel, &translated));
    return cuGraphExecKernelNodeSetParams_v2(exec, node, &translated);
}

cudaError_t cudaGraphAddMemsetNode(NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *fill) {
    CUcontext context = NULL;
    CUDA_TRY(cuCtxGetCurrent(&context));
    return cuGraphAddMemsetNode(node, graph, dependencies, count, fill, context);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill) {
    CUcontext context = NULL;
    CUDA_TRY(cuCtxGetCurrent(&context));
    return cuGraphExecMemsetNodeSetParams(exec, node, fill, context);
}
