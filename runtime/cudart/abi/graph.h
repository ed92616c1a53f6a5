/* graph.h: the calls for graphs and stream capture. Where a struct has the driver's layout, the driver's is used.
 * CUDA 13 gave the plain names to the calls that take edge data, which in CUDA 12 have a suffix. */
#pragma once

#include "runtime/cuda/abi/graph_node.h"
#include "runtime/cudart/abi/memory.h"

typedef struct cudaKernelNodeParams {
    const void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
} cudaKernelNodeParams;

typedef struct cudaGraphNodeParams {
    CUgraphNodeType type;
    int reserved0[3];
    union {
        long long reserved1[29];
        cudaKernelNodeParams kernel;
        struct {
            int flags, reserved[3];
            cudaMemcpy3DParms copyParams;
        } memcpy;
        /* The others are the driver's, less a context at the end. */
    };
    long long reserved2;
} cudaGraphNodeParams;

CUDART_FORWARD(cudaGraphCreate, cuGraphCreate);
CUDART_FORWARD(cudaGraphDestroy, cuGraphDestroy);
CUDART_FORWARD(cudaGraphClone, cuGraphClone);
CUDART_FORWARD(cudaGraphNodeFindInClone, cuGraphNodeFindInClone);
CUDART_FORWARD(cudaGraphDestroyNode, cuGraphDestroyNode);
CUDART_FORWARD(cudaGraphDebugDotPrint, cuGraphDebugDotPrint);
CUDART_FORWARD(cudaGraphGetNodes, cuGraphGetNodes);
CUDART_FORWARD(cudaGraphGetRootNodes, cuGraphGetRootNodes);
CUDART_FORWARD(cudaGraphNodeGetType, cuGraphNodeGetType);

#if CUDART_MAJOR == 12
CUDART_FORWARD(cudaGraphGetEdges, cuGraphGetEdges);
CUDART_FORWARD(cudaGraphGetEdges_v2, cuGraphGetEdges_v2);
CUDART_FORWARD(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies);
CUDART_FORWARD(cudaGraphNodeGetDependencies_v2, cuGraphNodeGetDependencies_v2);
CUDART_FORWARD(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes);
CUDART_FORWARD(cudaGraphNodeGetDependentNodes_v2, cuGraphNodeGetDependentNodes_v2);
CUDART_FORWARD(cudaGraphAddDependencies, cuGraphAddDependencies);
CUDART_FORWARD(cudaGraphAddDependencies_v2, cuGraphAddDependencies_v2);
CUDART_FORWARD(cudaGraphRemoveDependencies, cuGraphRemoveDependencies);
CUDART_FORWARD(cudaGraphRemoveDependencies_v2, cuGraphRemoveDependencies_v2);
CUDART_FORWARD(cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo);
CUDART_FORWARD(cudaStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v2);
CUDART_FORWARD(cudaStreamGetCaptureInfo_v3, cuStreamGetCaptureInfo_v3);
CUDART_FORWARD(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies);
CUDART_FORWARD(cudaStreamUpdateCaptureDependencies_v2, cuStreamUpdateCaptureDependencies_v2);
CUDART_API cudaError_t cudaGraphAddNode(NEW_NODE, cudaGraphNodeParams *parameters);
CUDART_API cudaError_t cudaGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                                           const CUgraphEdgeData *data, size_t count, cudaGraphNodeParams *parameters);
#else
CUDART_FORWARD(cudaGraphGetEdges, cuGraphGetEdges_v2);
CUDART_FORWARD(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2);
CUDART_FORWARD(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2);
CUDART_FORWARD(cudaGraphAddDependencies, cuGraphAddDependencies_v2);
CUDART_FORWARD(cudaGraphRemoveDependencies, cuGraphRemoveDependencies_v2);
CUDART_FORWARD(cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo_v3);
CUDART_FORWARD(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies_v2);
CUDART_API cudaError_t cudaGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                                        const CUgraphEdgeData *data, size_t count, cudaGraphNodeParams *parameters);
#endif

CUDART_FORWARD(cudaStreamBeginCapture, cuStreamBeginCapture_v2);
CUDART_FORWARD(cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph);
CUDART_FORWARD(cudaStreamEndCapture, cuStreamEndCapture);
CUDART_FORWARD(cudaStreamIsCapturing, cuStreamIsCapturing);
CUDART_FORWARD(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode);

CUDART_FORWARD(cudaGraphInstantiate, cuGraphInstantiateWithFlags);
CUDART_FORWARD(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags);
CUDART_FORWARD(cudaGraphInstantiateWithParams, cuGraphInstantiateWithParams);
CUDART_FORWARD(cudaGraphExecDestroy, cuGraphExecDestroy);
CUDART_FORWARD(cudaGraphExecGetFlags, cuGraphExecGetFlags);
CUDART_FORWARD(cudaGraphExecUpdate, cuGraphExecUpdate_v2);
CUDART_FORWARD(cudaGraphUpload, cuGraphUpload);
CUDART_FORWARD(cudaGraphLaunch, cuGraphLaunch);
CUDART_FORWARD(cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled);
CUDART_FORWARD(cudaGraphNodeGetEnabled, cuGraphNodeGetEnabled);

CUDART_FORWARD(cudaUserObjectCreate, cuUserObjectCreate);
CUDART_FORWARD(cudaUserObjectRetain, cuUserObjectRetain);
CUDART_FORWARD(cudaUserObjectRelease, cuUserObjectRelease);
CUDART_FORWARD(cudaGraphRetainUserObject, cuGraphRetainUserObject);
CUDART_FORWARD(cudaGraphReleaseUserObject, cuGraphReleaseUserObject);
CUDART_FORWARD(cudaDeviceGraphMemTrim, cuDeviceGraphMemTrim);
CUDART_FORWARD(cudaDeviceGetGraphMemAttribute, cuDeviceGetGraphMemAttribute);
CUDART_FORWARD(cudaDeviceSetGraphMemAttribute, cuDeviceSetGraphMemAttribute);

CUDART_FORWARD(cudaGraphAddEmptyNode, cuGraphAddEmptyNode);
CUDART_FORWARD(cudaGraphAddHostNode, cuGraphAddHostNode);
CUDART_FORWARD(cudaGraphHostNodeGetParams, cuGraphHostNodeGetParams);
CUDART_FORWARD(cudaGraphHostNodeSetParams, cuGraphHostNodeSetParams);
CUDART_FORWARD(cudaGraphExecHostNodeSetParams, cuGraphExecHostNodeSetParams);
CUDART_FORWARD(cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode);
CUDART_FORWARD(cudaGraphChildGraphNodeGetGraph, cuGraphChildGraphNodeGetGraph);
CUDART_FORWARD(cudaGraphExecChildGraphNodeSetParams, cuGraphExecChildGraphNodeSetParams);
CUDART_FORWARD(cudaGraphAddEventRecordNode, cuGraphAddEventRecordNode);
CUDART_FORWARD(cudaGraphEventRecordNodeGetEvent, cuGraphEventRecordNodeGetEvent);
CUDART_FORWARD(cudaGraphEventRecordNodeSetEvent, cuGraphEventRecordNodeSetEvent);
CUDART_FORWARD(cudaGraphExecEventRecordNodeSetEvent, cuGraphExecEventRecordNodeSetEvent);
CUDART_FORWARD(cudaGraphAddEventWaitNode, cuGraphAddEventWaitNode);
CUDART_FORWARD(cudaGraphEventWaitNodeGetEvent, cuGraphEventWaitNodeGetEvent);
CUDART_FORWARD(cudaGraphEventWaitNodeSetEvent, cuGraphEventWaitNodeSetEvent);
CUDART_FORWARD(cudaGraphExecEventWaitNodeSetEvent, cuGraphExecEventWaitNodeSetEvent);
CUDART_FORWARD(cudaGraphAddMemAllocNode, cuGraphAddMemAllocNode);
CUDART_FORWARD(cudaGraphMemAllocNodeGetParams, cuGraphMemAllocNodeGetParams);
CUDART_FORWARD(cudaGraphAddMemFreeNode, cuGraphAddMemFreeNode);
CUDART_FORWARD(cudaGraphMemFreeNodeGetParams, cuGraphMemFreeNodeGetParams);
CUDART_FORWARD(cudaGraphKernelNodeGetAttribute, cuGraphKernelNodeGetAttribute);
CUDART_FORWARD(cudaGraphKernelNodeSetAttribute, cuGraphKernelNodeSetAttribute);
CUDART_FORWARD(cudaGraphKernelNodeCopyAttributes, cuGraphKernelNodeCopyAttributes);
CUDART_FORWARD(cudaGraphMemsetNodeGetParams, cuGraphMemsetNodeGetParams);
CUDART_FORWARD(cudaGraphMemsetNodeSetParams, cuGraphMemsetNodeSetParams);

CUDART_API cudaError_t cudaGraphNodeSetParams(CUgraphNode node, cudaGraphNodeParams *parameters);
CUDART_API cudaError_t cudaGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, cudaGraphNodeParams *parameters);
CUDART_API cudaError_t cudaGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph,
                                                        unsigned default_value, unsigned flags);

CUDART_API cudaError_t cudaGraphAddKernelNode(NEW_NODE, const cudaKernelNodeParams *kernel);
CUDART_API cudaError_t cudaGraphKernelNodeGetParams(CUgraphNode node, cudaKernelNodeParams *kernel);
CUDART_API cudaError_t cudaGraphKernelNodeSetParams(CUgraphNode node, const cudaKernelNodeParams *kernel);
CUDART_API cudaError_t cudaGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                                        const cudaKernelNodeParams *kernel);

CUDART_API cudaError_t cudaGraphAddMemsetNode(NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *fill);
CUDART_API cudaError_t cudaGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                                        const CUDA_MEMSET_NODE_PARAMS *fill);

#define LINEAR_COPY void *to, const void *from, size_t size, cudaMemcpyKind kind
#define COPY_TO_SYMBOL const void *symbol, const void *from, size_t size, size_t offset, cudaMemcpyKind kind
#define COPY_FROM_SYMBOL void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind

CUDART_API cudaError_t cudaGraphMemcpyNodeGetParams(CUgraphNode node, cudaMemcpy3DParms *copy);
CUDART_API cudaError_t cudaGraphAddMemcpyNode(NEW_NODE, const cudaMemcpy3DParms *copy);
CUDART_API cudaError_t cudaGraphMemcpyNodeSetParams(CUgraphNode node, const cudaMemcpy3DParms *copy);
CUDART_API cudaError_t cudaGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                                        const cudaMemcpy3DParms *copy);
CUDART_API cudaError_t cudaGraphAddMemcpyNode1D(NEW_NODE, LINEAR_COPY);
CUDART_API cudaError_t cudaGraphMemcpyNodeSetParams1D(CUgraphNode node, LINEAR_COPY);
CUDART_API cudaError_t cudaGraphExecMemcpyNodeSetParams1D(CUgraphExec exec, CUgraphNode node, LINEAR_COPY);
CUDART_API cudaError_t cudaGraphAddMemcpyNodeToSymbol(NEW_NODE, COPY_TO_SYMBOL);
CUDART_API cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(CUgraphNode node, COPY_TO_SYMBOL);
CUDART_API cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(CUgraphExec exec, CUgraphNode node, COPY_TO_SYMBOL);
CUDART_API cudaError_t cudaGraphAddMemcpyNodeFromSymbol(NEW_NODE, COPY_FROM_SYMBOL);
CUDART_API cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(CUgraphNode node, COPY_FROM_SYMBOL);
CUDART_API cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(CUgraphExec exec, CUgraphNode node, COPY_FROM_SYMBOL);
