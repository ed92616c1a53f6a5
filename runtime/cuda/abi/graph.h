/* graph.h: the calls for whole graphs, their edges, their instances, and stream capture. */
#pragma once

#include "runtime/cuda/abi/stream.h"

typedef struct GraphHandle *CUgraph;
typedef struct NodeHandle *CUgraphNode;
typedef struct ExecHandle *CUgraphExec;
typedef struct UserObjectHandle *CUuserObject;

enum { CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC = 1 };
enum { CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC = 1, CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER };

typedef struct CUgraphEdgeData {
    unsigned char from_port, to_port, type, reserved[5];
} CUgraphEdgeData;

CUDA_API CUresult cuGraphCreate(CUgraph *handle, unsigned flags);
CUDA_API CUresult cuGraphDestroy(CUgraph handle);
CUDA_API CUresult cuGraphClone(CUgraph *clone, CUgraph original);
CUDA_API CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode original, CUgraph clone);
CUDA_API CUresult cuGraphDestroyNode(CUgraphNode handle);
CUDA_API CUresult cuGraphDebugDotPrint(CUgraph handle, const char *path, unsigned flags);

CUDA_API CUresult cuGraphGetNodes(CUgraph handle, CUgraphNode *nodes, size_t *count);
CUDA_API CUresult cuGraphGetRootNodes(CUgraph handle, CUgraphNode *nodes, size_t *count);
CUDA_API CUresult cuGraphGetEdges(CUgraph handle, CUgraphNode *from, CUgraphNode *to, size_t *count);
CUDA_API CUresult cuGraphGetEdges_v2(CUgraph handle, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *data,
                                     size_t *count);
CUDA_API CUresult cuGraphNodeGetDependencies(CUgraphNode handle, CUgraphNode *nodes, size_t *count);
CUDA_API CUresult cuGraphNodeGetDependencies_v2(CUgraphNode handle, CUgraphNode *nodes, CUgraphEdgeData *data,
                                                size_t *count);
CUDA_API CUresult cuGraphNodeGetDependentNodes(CUgraphNode handle, CUgraphNode *nodes, size_t *count);
CUDA_API CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode handle, CUgraphNode *nodes, CUgraphEdgeData *data,
                                                  size_t *count);
CUDA_API CUresult cuGraphAddDependencies(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to, size_t count);
CUDA_API CUresult cuGraphAddDependencies_v2(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                            const CUgraphEdgeData *data, size_t count);
CUDA_API CUresult cuGraphRemoveDependencies(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                            size_t count);
CUDA_API CUresult cuGraphRemoveDependencies_v2(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                               const CUgraphEdgeData *data, size_t count);

/* ---- Instances ---- */

enum {
    CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH = 1,
    CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD = 2,
    CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH = 4,
    CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY = 8
};

typedef enum CUgraphInstantiateResult {
    CUDA_GRAPH_INSTANTIATE_SUCCESS,
    CUDA_GRAPH_INSTANTIATE_ERROR,
    CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE,
    CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED,
    CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED,
    CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED
} CUgraphInstantiateResult;

typedef struct CUDA_GRAPH_INSTANTIATE_PARAMS {
    uint64_t flags;
    CUstream hUploadStream;
    CUgraphNode hErrNode_out;
    CUgraphInstantiateResult result_out;
} CUDA_GRAPH_INSTANTIATE_PARAMS;

typedef enum CUgraphExecUpdateResult {
    CU_GRAPH_EXEC_UPDATE_SUCCESS,
    CU_GRAPH_EXEC_UPDATE_ERROR,
    CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED,
    CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED,
    CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED = 5,
    CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED = 8
} CUgraphExecUpdateResult;

typedef struct CUgraphExecUpdateResultInfo {
    CUgraphExecUpdateResult result;
    CUgraphNode errorNode, errorFromNode;
} CUgraphExecUpdateResultInfo;

CUDA_API CUresult cuGraphInstantiate_v2(CUgraphExec *handle, CUgraph graph, CUgraphNode *culprit, char *log,
                                        size_t log_size);
CUDA_API CUresult cuGraphInstantiateWithFlags(CUgraphExec *handle, CUgraph graph, unsigned long long flags);
CUDA_API CUresult cuGraphInstantiateWithParams(CUgraphExec *handle, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *how);
CUDA_API CUresult cuGraphExecDestroy(CUgraphExec handle);
CUDA_API CUresult cuGraphExecGetFlags(CUgraphExec handle, uint64_t *flags);
CUDA_API CUresult cuGraphUpload(CUgraphExec handle, CUstream stream);
CUDA_API CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream);
CUDA_API CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphNode *culprit,
                                    CUgraphExecUpdateResult *outcome);
CUDA_API CUresult cuGraphExecUpdate_v2(CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo *info);
CUDA_API CUresult cuGraphNodeSetEnabled(CUgraphExec exec, CUgraphNode node, unsigned is_enabled);
CUDA_API CUresult cuGraphNodeGetEnabled(CUgraphExec exec, CUgraphNode node, unsigned *is_enabled);

/* ---- What graphs own ---- */

enum { CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1, CU_GRAPH_USER_OBJECT_MOVE = 1 };

CUDA_API CUresult cuUserObjectCreate(CUuserObject *handle, void *argument, CUhostFn destroy, unsigned count,
                                     unsigned flags);
CUDA_API CUresult cuUserObjectRetain(CUuserObject handle, unsigned count);
CUDA_API CUresult cuUserObjectRelease(CUuserObject handle, unsigned count);
CUDA_API CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject handle, unsigned count, unsigned flags);
CUDA_API CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject handle, unsigned count);

typedef enum CUgraphMem_attribute {
    CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT,
    CU_GRAPH_MEM_ATTR_USED_MEM_HIGH,
    CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT,
    CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH
} CUgraphMem_attribute;

CUDA_API CUresult cuDeviceGraphMemTrim(CUdevice device);
CUDA_API CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, uint64_t *value);
CUDA_API CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, const uint64_t *value);

/* ---- Stream capture ---- */

typedef enum CUstreamCaptureMode {
    CU_STREAM_CAPTURE_MODE_GLOBAL,
    CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
    CU_STREAM_CAPTURE_MODE_RELAXED
} CUstreamCaptureMode;

typedef enum CUstreamCaptureStatus {
    CU_STREAM_CAPTURE_STATUS_NONE,
    CU_STREAM_CAPTURE_STATUS_ACTIVE,
    CU_STREAM_CAPTURE_STATUS_INVALIDATED
} CUstreamCaptureStatus;

enum { CU_STREAM_ADD_CAPTURE_DEPENDENCIES, CU_STREAM_SET_CAPTURE_DEPENDENCIES };

CUDA_API CUresult cuStreamBeginCapture(CUstream handle);
CUDA_API CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode);
CUDA_API CUresult cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph, const CUgraphNode *dependencies,
                                              const CUgraphEdgeData *data, size_t count, CUstreamCaptureMode mode);
CUDA_API CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph);
CUDA_API CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode);
CUDA_API CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status);
CUDA_API CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus *status, uint64_t *id);
CUDA_API CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, uint64_t *id,
                                            CUgraph *graph, const CUgraphNode **dependencies, size_t *count);
CUDA_API CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus *status, uint64_t *id,
                                            CUgraph *graph, const CUgraphNode **dependencies,
                                            const CUgraphEdgeData **data, size_t *count);
CUDA_API CUresult cuStreamUpdateCaptureDependencies(CUstream handle, const CUgraphNode *dependencies, size_t count,
                                                    unsigned flags);
CUDA_API CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, const CUgraphNode *dependencies,
                                                       const CUgraphEdgeData *data, size_t count, unsigned flags);
