// Graphs built node by node: editing, updating, memory, user objects, and the error codes.
#include "graphs.h"

static void editing() {
    cudaGraph_t graph = new_graph(), other = new_graph(), clone = nullptr;
    cudaGraphNode_t a = add(graph, 1), b = add(graph, 2, a), c = add(graph, 3, b), stranger = add(other, 4), node;
    cudaGraphNode_t twice[] = {a, a}, list[5] = {a, a, a, a, a};
    size_t count = 5;
    SHOW(cudaGraphCreate(&clone, 1));
    SHOW(cudaGraphDestroy(nullptr));
    SHOW(cudaGraphExecDestroy(nullptr));
    SHOW(cudaGraphLaunch(nullptr, nullptr));
    SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    SHOW(cudaGraphAddEmptyNode(&node, graph, &stranger, 1));
    SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &stranger, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0));
    SHOW(cudaGraphRemoveDependencies(graph, &a, &c, nullptr, 1));
    SHOW(shape(graph));
    SHOW(cudaGraphGetNodes(graph, list, &count));
    SHOW(count == 3 && list[0] == a && list[2] == c && !list[3] && !list[4]);
    SHOW((count = 2, cudaGraphGetNodes(graph, list, &count), count));
    SHOW((count = 0, cudaGraphGetNodes(graph, list, &count)));
    SHOW(count);
    SHOW((count = 5, cudaGraphGetEdges(graph, list, nullptr, nullptr, &count)));
    SHOW((count = 5, cudaGraphNodeGetDependentNodes(a, list, nullptr, &count), count == 1 && list[0] == b));
    SHOW(cudaGraphAddDependencies(graph, &c, &a, nullptr, 1));
    cudaGraphExec_t exec = nullptr;
    cudaGraphInstantiateParams how = {};
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
    SHOW(how.result_out * 10 + (how.errNode_out != nullptr));
    SHOW(cudaGraphRemoveDependencies(graph, &c, &a, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, graph, 16));
    SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagUpload));
    how.flags = cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagUseNodePriority;
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
    SHOW((cudaGraphExecGetFlags(exec, &how.flags), how.flags));
    MUST(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphNodeFindInClone(&node, stranger, clone));
    SHOW(cudaGraphNodeFindInClone(&node, b, clone));
    SHOW(cuGraphKernelNodeSetParams(node, Append(7)));
    SHOW(run_once(clone));
    SHOW(cudaGraphDestroyNode(c));
    SHOW(shape(graph));
    SHOW(run_once(graph));
    SHOW(run_once(new_graph()));
    cudaGraphEdgeData data = {cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
    MUST(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
    SHOW(cudaGraphAddDependencies(graph, &node, &b, &data, 1));
    SHOW(cudaGraphAddDependencies(graph, &b, &node, &data, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &a, &b, &data, 1));
    SHOW(cudaGraphDebugDotPrint(graph, "/no/such/folder/graph.dot", 0));
}

static void parameters() {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t kernel = add(graph, 6), node = nullptr;
    CUDA_KERNEL_NODE_PARAMS got = {};
    cudaHostNodeParams call = {};
    SHOW(cuGraphKernelNodeGetParams(kernel, &got));
    SHOW(got.func == append && *(int *)got.kernelParams[1] == 6 && !got.extra);
    SHOW(got.ctx == context);
    SHOW(cudaGraphHostNodeGetParams(kernel, &call));
    SHOW(cudaGraphAddHostNode(&node, graph, nullptr, 0, &call));
    got.blockDimX = 2000;
    SHOW(cuGraphAddKernelNode(&node, graph, nullptr, 0, &got));
    got.blockDimX = 1, got.gridDimX = 0;
    SHOW(cuGraphAddKernelNode(&node, graph, nullptr, 0, &got));
    got.gridDimX = 1, got.sharedMemBytes = 50000;
    SHOW(cuGraphAddKernelNode(&node, graph, nullptr, 0, &got));
    got.sharedMemBytes = 0, got.func = nullptr, got.kern = nullptr;
    SHOW(cuGraphAddKernelNode(&node, graph, nullptr, 0, &got));
    for (int id = 0; id < 18; id++) {
        cudaKernelNodeAttrValue value = {};
        int result = cudaGraphKernelNodeGetAttribute(kernel, (cudaKernelNodeAttrID)id, &value);
        printf("node attribute %d: get %d, value %#x\n", id, result, value.priority);
    }
    for (cudaMemsetParams fill : {cudaMemsetParams{number, 0, 1, 3, 1, 1},
                                  {number, 0, 1, 4, 0, 1},
                                  {number, 0, 1, 4, 1, 0},
                                  {number, 4, 1, 4, 2, 2},
                                  {number, 0, 256, 1, 1, 1},
                                  {nullptr, 0, 1, 4, 1, 1}})
        SHOW(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    SHOW(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, pinned, number, 0, cudaMemcpyDefault));
    SHOW(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, pinned, number, 8, cudaMemcpyDeviceToHost));
    cudaMemcpy3DParms copy = {};
    SHOW(cudaGraphMemcpyNodeGetParams(node, &copy));
    SHOW(copy.srcPtr.ptr == number && copy.dstPtr.ptr == pinned);
    printf("extent %zu %zu %zu, kind %d\n", copy.extent.width, copy.extent.height, copy.extent.depth, copy.kind);
    SHOW(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
}

static void children() {
    cudaGraph_t graph = new_graph(), child = new_graph(), inner = nullptr;
    cudaGraphNode_t first = add(graph, 1), node = nullptr, inside = nullptr;
    cudaGraphNode_t original = add(child, 2);
    MUST(cudaGraphAddChildGraphNode(&node, graph, &first, 1, child));
    add(graph, 4, node);
    MUST(cudaGraphChildGraphNodeGetGraph(node, &inner));
    size_t count = 1;
    MUST(cudaGraphGetNodes(inner, &inside, &count));
    add(inner, 3, inside);
    cudaGraphExec_t exec = instantiate(graph);
    SHOW(run(exec));
    SHOW(cuGraphExecKernelNodeSetParams(exec, inside, Append(8)));
    SHOW(run(exec));
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, node, child));
    add(child, 9, original);
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, node, child));
    SHOW(run(exec));
    SHOW(cudaGraphNodeSetEnabled(exec, node, 0));
}

static void updates() {
    cudaGraph_t graph = new_graph(), same = new_graph(), longer = new_graph(), loose = new_graph(), mixed = new_graph();
    cudaGraphNode_t a = add(graph, 1), b = add(graph, 2, a), node = nullptr;
    unsigned is_enabled = 9;
    cudaGraphNode_t last = add(same, 4, add(same, 3));
    add(longer, 1, add(longer, 1, add(longer, 1)));
    add(loose, 1), add(loose, 1);
    node = add(mixed, 1);
    MUST(cudaGraphAddEmptyNode(&node, mixed, &node, 1));
    cudaGraphExec_t exec = instantiate(graph);
    SHOW(update(exec, longer));
    SHOW(update(exec, loose));
    SHOW(update(exec, mixed));
    SHOW(run(exec));
    SHOW(cudaGraphNodeSetEnabled(exec, a, 0));
    SHOW(update(exec, same));
    SHOW((cudaGraphNodeGetEnabled(exec, a, &is_enabled), is_enabled));
    SHOW(run(exec));
    SHOW(cudaGraphNodeSetEnabled(exec, a, 1));
    SHOW(cuGraphExecKernelNodeSetParams(exec, last, Append(5)));
    SHOW(cuGraphExecKernelNodeSetParams(exec, b, Append(6, number, overwrite)));
    SHOW(run(exec));
    cudaHostNodeParams call = {nothing, nullptr};
    SHOW(cudaGraphExecHostNodeSetParams(exec, a, &call));
    SHOW(cuGraphExecKernelNodeSetParams(exec, add(graph, 1), Append(6)));

    graph = new_graph();
    cudaMemsetParams fill = {number, 64, 7, 4, 2, 2};
    MUST(cudaGraphAddMemsetNode(&a, graph, nullptr, 0, &fill));
    MUST(cudaGraphAddMemcpyNode1D(&b, graph, &a, 1, pinned, number, 4, cudaMemcpyDefault));
    exec = instantiate(graph);
    SHOW((fill.value = 8, cudaGraphExecMemsetNodeSetParams(exec, a, &fill)));
    SHOW((fill.height = 3, cudaGraphExecMemsetNodeSetParams(exec, a, &fill)));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, b, pinned + 1, number, 8, cudaMemcpyDefault));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, b, number + 8, number, 8, cudaMemcpyDefault));
    SHOW(run(exec));
    SHOW(pinned[2]);
    MUST(cudaGraphMemcpyNodeSetParams1D(b, number + 8, number, 8, cudaMemcpyDefault));
    SHOW(update(exec, graph));
}

static cudaGraphNode_t add_allocation(cudaGraph_t graph, int **address) {
    cudaMemAllocNodeParams wanted = {};
    cudaGraphNode_t node = nullptr;
    wanted.poolProps.allocType = cudaMemAllocationTypePinned;
    wanted.poolProps.location.type = cudaMemLocationTypeDevice;
    wanted.bytesize = 4096;
    MUST(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
    *address = (int *)wanted.dptr;
    return node;
}

static void memory() {
    cudaGraph_t graph = new_graph(), freeing = new_graph(), clone = nullptr;
    int *address = nullptr, value = 0;
    cudaGraphNode_t allocation = add_allocation(graph, &address), node = nullptr;
    cudaMemsetParams fill = {address, 0, 5, 4, 1, 1};
    MUST(cudaGraphAddMemsetNode(&node, graph, &allocation, 1, &fill));
    cudaGraphExec_t exec = instantiate(graph), second = nullptr;
    uint64_t used = 0;
    SHOW(cudaGraphInstantiate(&second, graph));
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphDestroyNode(node));
    SHOW(cudaGraphRemoveDependencies(graph, &allocation, &node, nullptr, 1));
    SHOW(cudaGraphAddChildGraphNode(&node, freeing, nullptr, 0, graph));
    SHOW(cudaGraphLaunch(exec, nullptr));
    SHOW((cudaMemcpy(&value, address, 4, cudaMemcpyDeviceToHost), value));
    SHOW((cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used), used >= 4096));
    SHOW(cudaGraphLaunch(exec, nullptr));
    SHOW(cudaFree(address));
    SHOW(cudaFree(address));
    SHOW(cudaGraphLaunch(exec, nullptr));
    SHOW(cudaFreeAsync(address, nullptr));
    SHOW(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, number));
    SHOW(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, address));
    SHOW(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, address));
    second = instantiate(freeing);
    SHOW(cudaGraphLaunch(exec, nullptr));
    SHOW(cudaGraphLaunch(second, nullptr));
    SHOW(cudaGraphLaunch(second, nullptr));
    MUST(cudaGraphExecDestroy(exec));
    exec = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    SHOW(cudaGraphLaunch(exec, nullptr));
    SHOW(cudaGraphLaunch(exec, nullptr));
    MUST(cudaGraphExecDestroy(exec));
    MUST(cudaGraphDestroy(graph));
    SHOW((value = 0, cudaMemcpy(&value, address, 4, cudaMemcpyDeviceToHost), value));
    SHOW(cudaFree(address));
    SHOW(cudaDeviceGraphMemTrim(0));
    SHOW((cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &used), used));
    SHOW((used = 1, cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &used)));
    SHOW((used = 0, cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &used)));
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
    graph = new_graph();
    allocation = add_allocation(graph, &address);
    SHOW(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, address));
    SHOW(cudaGraphAddMemFreeNode(&node, new_graph(), nullptr, 0, address));
}

static void user_objects() {
    static std::atomic<bool> is_destroyed{false};
    auto destroy = [](void *) { is_destroyed = true; };
    cudaUserObject_t object = nullptr;
    cudaGraph_t graph = new_graph(), clone = nullptr;
    SHOW(cudaUserObjectCreate(&object, nullptr, +destroy, 1, 0));
    SHOW(cudaUserObjectCreate(&object, nullptr, +destroy, 0, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectCreate(&object, nullptr, +destroy, 2, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectRetain(object, 0));
    SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    SHOW(cudaGraphRetainUserObject(graph, object, 2, 0));
    SHOW(cudaGraphReleaseUserObject(graph, object, 1));
    SHOW(cudaUserObjectRelease(object, 1));
    add(graph, 1);
    MUST(cudaGraphClone(&clone, graph));
    cudaGraphExec_t exec = instantiate(clone);
    MUST(cudaGraphDestroy(graph));
    MUST(cudaGraphDestroy(clone));
    SHOW(run(exec));
    SHOW(is_destroyed.load());
    MUST(cudaGraphExecDestroy(exec));
    gate(&is_destroyed);
    SHOW(is_destroyed.load());
}

static int add_conditional(cudaGraph_t graph, cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
                           unsigned size, cudaGraph_t **bodies) {
    cudaGraphNodeParams wanted = {cudaGraphNodeTypeConditional};
    cudaGraphNode_t node = nullptr;
    wanted.conditional = {handle, type, size};
    int result = cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &wanted);
    *bodies = wanted.conditional.phGraph_out;
    return result;
}

static void conditionals() {
    cudaGraphConditionalHandle handle = 0;
    cudaGraph_t *bodies = nullptr, graph = nullptr, clone = nullptr;
    for (cudaGraphConditionalNodeType type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch})
        for (unsigned value = 0; value < 3; value++) {
            graph = new_graph();
            MUST(cudaGraphConditionalHandleCreate(&handle, graph, value, cudaGraphCondAssignDefault));
            MUST(add_conditional(graph, handle, type, 2, &bodies));
            add(bodies[0], 1), add(bodies[1], 2);
            printf("type %d, value %u: %d\n", type, value, run_once(graph));
        }
    cudaGraphExec_t exec = instantiate(graph);
    SHOW(update(exec, graph));
    SHOW(cudaGraphInstantiate(&exec, graph));
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(add_conditional(graph, handle, cudaGraphCondTypeIf, 1, &bodies));
    SHOW(add_conditional(new_graph(), handle, cudaGraphCondTypeIf, 1, &bodies));
    graph = new_graph();
    SHOW(cudaGraphConditionalHandleCreate(&handle, graph, 0, 2));
    MUST(cudaGraphConditionalHandleCreate(&handle, graph, 0, cudaGraphCondAssignDefault));
    cudaGraphInstantiateParams how = {};
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
    SHOW(how.result_out);
    SHOW(add_conditional(graph, handle, cudaGraphCondTypeIf, 3, &bodies));
    SHOW(add_conditional(graph, handle, cudaGraphCondTypeWhile, 2, &bodies));
    SHOW(add_conditional(graph, handle, cudaGraphCondTypeWhile, 1, &bodies));
    cudaGraphNode_t node = nullptr;
    cudaHostNodeParams call = {nothing, nullptr};
    SHOW(cudaGraphAddHostNode(&node, bodies[0], nullptr, 0, &call));
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
    SHOW(how.result_out);
}

int main() {
    start();
    RUN(editing);
    RUN(parameters);
    RUN(updates);
    RUN(memory);
    RUN(user_objects);
    RUN(conditionals);
    RUN(children);
}
