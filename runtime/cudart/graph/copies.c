/* copies.c: the many ways in which the runtime describes a copy's node. */
#include "runtime/cuda/abi/context.h"
#include "runtime/cudart/abi/graph.h"
#include "runtime/cudart/memory/copy.h"
#include "runtime/cudart/registry/registry.h"

static cudaError_t node_of_copy(const cudaMemcpy3DParms *copy, CUgraphNodeParams *node) {
    *node = (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_MEMCPY};
    CUDA_TRY(copy_translate(copy, &node->memcpy.copyParams));
    return cuCtxGetCurrent(&node->memcpy.copyCtx);
}

static cudaError_t node_of_linear(LINEAR_COPY, CUgraphNodeParams *node) {
    cudaMemcpy3DParms copy = {
        .srcPtr = {(void *)from, size, size, 1}, .dstPtr = {to, size, size, 1}, .extent = {size, 1, 1}, .kind = kind};
    return node_of_copy(&copy, node);
}

static cudaError_t node_to_symbol(COPY_TO_SYMBOL, CUgraphNodeParams *node) {
    CUdeviceptr to = 0;
    CUDA_TRY(registry_variable_range(symbol, offset, size, &to));
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost)
        return cudaErrorInvalidMemcpyDirection;
    return node_of_linear((void *)to, from, size, kind, node);
}

static cudaError_t node_from_symbol(COPY_FROM_SYMBOL, CUgraphNodeParams *node) {
    CUdeviceptr from = 0;
    CUDA_TRY(registry_variable_range(symbol, offset, size, &from));
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice)
        return cudaErrorInvalidMemcpyDirection;
    return node_of_linear(to, (const void *)from, size, kind, node);
}

static cudaMemcpyKind kind_between(CUmemorytype to, CUmemorytype from) {
    if (to == CU_MEMORYTYPE_UNIFIED || from == CU_MEMORYTYPE_UNIFIED)
        return cudaMemcpyDefault;
    if (from == CU_MEMORYTYPE_HOST)
        return to == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
    return to == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

static cudaPitchedPtr side_pointer(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch,
                                   size_t height) {
    if (type == CU_MEMORYTYPE_ARRAY)
        return (cudaPitchedPtr){0};
    return (cudaPitchedPtr){type == CU_MEMORYTYPE_HOST ? (void *)host : (void *)device, pitch, 0, height};
}

/* The bytes of what the runtime counts in: an array's elements, or with no array bytes. */
static cudaError_t unit_of(cudaArray_t array, size_t *unit) {
    CUDA_MEMCPY3D one = {.WidthInBytes = 1};
    cudaMemcpy3DParms copy = {.srcArray = array, .dstArray = array, .extent = {1, 1, 1}, .kind = cudaMemcpyDefault};
    if (array)
        CUDA_TRY(copy_translate(&copy, &one));
    *unit = one.WidthInBytes;
    return CUDA_SUCCESS;
}

cudaError_t cudaGraphMemcpyNodeGetParams(CUgraphNode node, cudaMemcpy3DParms *copy) {
    CUDA_MEMCPY3D got;
    size_t from_unit = 1, to_unit = 1;
    if (!copy)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(cuGraphMemcpyNodeGetParams(node, &got));
    cudaArray_t from = got.srcMemoryType == CU_MEMORYTYPE_ARRAY ? got.srcArray : NULL;
    cudaArray_t to = got.dstMemoryType == CU_MEMORYTYPE_ARRAY ? got.dstArray : NULL;
    CUDA_TRY(unit_of(from, &from_unit));
    CUDA_TRY(unit_of(to, &to_unit));
    *copy =
        (cudaMemcpy3DParms){from,
                            {got.srcXInBytes / from_unit, got.srcY, got.srcZ},
                            side_pointer(got.srcMemoryType, got.srcHost, got.srcDevice, got.srcPitch, got.srcHeight),
                            to,
                            {got.dstXInBytes / to_unit, got.dstY, got.dstZ},
                            side_pointer(got.dstMemoryType, got.dstHost, got.dstDevice, got.dstPitch, got.dstHeight),
                            {got.WidthInBytes / (from ? from_unit : to_unit), got.Height, got.Depth},
                            kind_between(got.dstMemoryType, got.srcMemoryType)};
    return CUDA_SUCCESS;
}

cudaError_t cudaGraphAddMemcpyNode(NEW_NODE, const cudaMemcpy3DParms *copy) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_of_copy(copy, &parameters));
    return cuGraphAddNode(node, graph, dependencies, count, &parameters);
}

cudaError_t cudaGraphMemcpyNodeSetParams(CUgraphNode node, const cudaMemcpy3DParms *copy) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_of_copy(copy, &parameters));
    return cuGraphNodeSetParams(node, &parameters);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const cudaMemcpy3DParms *copy) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_of_copy(copy, &parameters));
    return cuGraphExecNodeSetParams(exec, node, &parameters);
}

cudaError_t cudaGraphAddMemcpyNode1D(NEW_NODE, LINEAR_COPY) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_of_linear(to, from, size, kind, &parameters));
    return cuGraphAddNode(node, graph, dependencies, count, &parameters);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(CUgraphNode node, LINEAR_COPY) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_of_linear(to, from, size, kind, &parameters));
    return cuGraphNodeSetParams(node, &parameters);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(CUgraphExec exec, CUgraphNode node, LINEAR_COPY) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_of_linear(to, from, size, kind, &parameters));
    return cuGraphExecNodeSetParams(exec, node, &parameters);
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(NEW_NODE, COPY_TO_SYMBOL) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_to_symbol(symbol, from, size, offset, kind, &parameters));
    return cuGraphAddNode(node, graph, dependencies, count, &parameters);
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(CUgraphNode node, COPY_TO_SYMBOL) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_to_symbol(symbol, from, size, offset, kind, &parameters));
    return cuGraphNodeSetParams(node, &parameters);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(CUgraphExec exec, CUgraphNode node, COPY_TO_SYMBOL) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_to_symbol(symbol, from, size, offset, kind, &parameters));
    return cuGraphExecNodeSetParams(exec, node, &parameters);
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(NEW_NODE, COPY_FROM_SYMBOL) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_from_symbol(to, symbol, size, offset, kind, &parameters));
    return cuGraphAddNode(node, graph, dependencies, count, &parameters);
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(CUgraphNode node, COPY_FROM_SYMBOL) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_from_symbol(to, symbol, size, offset, kind, &parameters));
    return cuGraphNodeSetParams(node, &parameters);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(CUgraphExec exec, CUgraphNode node, COPY_FROM_SYMBOL) {
    CUgraphNodeParams parameters;
    CUDA_TRY(node_from_symbol(to, symbol, size, offset, kind, &parameters));
    return cuGraphExecNodeSetParams(exec, node, &parameters);
}
