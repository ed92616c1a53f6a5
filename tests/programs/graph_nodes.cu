// Each kind of node's parameters can be read, and changed in the graph and in its executable form.
// expected: the documentation of the CUDA APIs
#include <cstring>
#include <cuda.h>
#include <fstream>
#include <string>
#include <unistd.h>

#include "show.h"

__device__ int table[4] = {1, 2, 3, 4};
static int *words;
static cudaGraph_t graph;
static cudaGraphExec_t exec;
static cudaGraphNode_t node;

__global__ void put(int *to, int value) { *to = value; }

static void begin() {
    memset(words, 0, 8 * sizeof *words);
    MUST(cudaGraphCreate(&graph, 0));
}

static bool rerun() { return !cudaGraphLaunch(exec, 0) && !cudaDeviceSynchronize(); }
static bool run() { return !cudaGraphInstantiate(&exec, graph) && rerun(); }

// Whether the graph's picture has a word.
static bool shows(const char *word) {
    char path[] = "/tmp/graph-XXXXXX";
    std::string text;
    close(mkstemp(path));
    MUST(cudaGraphDebugDotPrint(graph, path, cudaGraphDebugDotFlagsVerbose));
    std::getline(std::ifstream(path), text, '\0');
    unlink(path);
    return text.find("digraph") == 0 && strcasestr(text.c_str(), word);
}

static void kernels() {
    int value = 1;
    void *arguments[] = {&words, &value};
    cudaKernelNodeParams parameters = {(void *)put, 1, 1, 0, arguments};
    cudaGraphNodeParams general = {cudaGraphNodeTypeKernel};
    cudaKernelNodeAttrValue attribute = {};
    cudaGraphNode_t second;
    general.kernel.func = (void *)put;
    general.kernel.gridDim = general.kernel.blockDim = dim3(1);
    general.kernel.kernelParams = arguments;
    begin();
    GIVES(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &general), run() && *words == 1);
    GIVES(cudaGraphExecKernelNodeSetParams(exec, node, (value = 2, &parameters)), rerun() && *words == 2);
    GIVES(cudaGraphExecNodeSetParams(exec, node, (value = 3, &general)), rerun() && *words == 3);
    GIVES(cudaGraphKernelNodeSetParams(node, (value = 4, &parameters)), rerun() && *words == 3 && run() && *words == 4);
    GIVES(cudaGraphNodeSetParams(node, (value = 5, &general)), run() && *words == 5);
    MUST(cudaGraphAddKernelNode(&second, graph, &node, 1, &parameters));
    attribute.priority = -1;
    MUST(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePriority, &attribute));
    MUST(cuGraphKernelNodeCopyAttributes(second, node));
    GIVES(cudaGraphKernelNodeGetAttribute(second, cudaKernelNodeAttributePriority, &(attribute = {})), attribute.priority == -1);
    EXPECT(shows("put") && shows("->"));
}

static void copies() {
    int source[] = {5, 6, 7};
    cudaMemcpy3DParms copy = {.srcPtr = {source, 4, 4, 1}, .dstPtr = {words, 4, 4, 1}, .extent = {4, 1, 1}, .kind = cudaMemcpyDefault};
    auto from = [&](int index) { return copy.srcPtr.ptr = source + index, &copy; };
    begin();
    GIVES(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, from(0)), run() && *words == 5);
    GIVES(cudaGraphExecMemcpyNodeSetParams(exec, node, from(1)), rerun() && *words == 6);
    GIVES(cudaGraphMemcpyNodeSetParams(node, from(2)), run() && *words == 7 && shows("memcpy"));
    begin();
    const cudaMemcpyKind kind = cudaMemcpyDefault;
    GIVES(cudaGraphAddMemcpyNodeFromSymbol(&node, graph, nullptr, 0, words, table, 4, 0, kind), run() && *words == 1);
    GIVES(cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, node, words, table, 4, 4, kind), rerun() && *words == 2);
    GIVES(cudaGraphMemcpyNodeSetParamsFromSymbol(node, words, table, 4, 8, kind), run() && *words == 3);
    GIVES(cudaGraphMemcpyNodeSetParamsToSymbol(node, table, source, 4, 0, kind), run());
    GIVES(cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, node, table, source + 2, 4, 4, kind), rerun());
    GIVES(cudaMemcpyFromSymbol(words, table, 12), words[0] == 5 && words[1] == 7 && words[2] == 3);
}

static void fills_and_calls() {
    cudaMemsetParams fill = {words, 0, 8, 4, 1, 1}, fill_back;
    cudaHostNodeParams call = {[](void *word) { *(int *)word += 1; }, words};
    begin();
    MUST(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    fill.value = 9;
    GIVES(cudaGraphMemsetNodeSetParams(node, &fill), run() && *words == 9);
    GIVES(cudaGraphMemsetNodeGetParams(node, &fill_back), fill_back.value == 9 && shows("memset"));
    MUST(cudaGraphAddHostNode(&node, graph, nullptr, 0, &call));
    call.userData = words + 1;
    GIVES(cudaGraphHostNodeSetParams(node, &call), run() && words[1] == 1 && shows("host"));

    CUstreamBatchMemOpParams write = {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, (CUdeviceptr)words, {11}}};
    CUDA_BATCH_MEM_OP_NODE_PARAMS batch = {nullptr, 1, &write}, batch_back;
    MUST(cuCtxGetCurrent(&batch.ctx));
    begin();
    GIVES(cuGraphAddBatchMemOpNode(&node, graph, nullptr, 0, &batch), run() && *words == 11);
    GIVES(cuGraphExecBatchMemOpNodeSetParams(exec, node, (write.writeValue.value = 12, &batch)), rerun() && *words == 12);
    GIVES(cuGraphBatchMemOpNodeSetParams(node, (write.writeValue.value = 13, &batch)), run() && *words == 13);
    GIVES(cuGraphBatchMemOpNodeGetParams(node, &batch_back), batch_back.count == 1 && batch_back.paramArray->writeValue.value == 13);
}

static void events() {
    cudaEvent_t first, second, back;
    cudaGraphNode_t wait;
    MUST(cudaEventCreate(&first));
    MUST(cudaEventCreate(&second));
    begin();
    MUST(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, first));
    MUST(cudaGraphAddEventWaitNode(&wait, graph, &node, 1, first));
    MUST(cudaGraphEventRecordNodeSetEvent(node, second));
    MUST(cudaGraphEventWaitNodeSetEvent(wait, second));
    GIVES(cudaGraphEventRecordNodeGetEvent(node, &back), back == second);
    GIVES(cudaGraphEventWaitNodeGetEvent(wait, &back), back == second && run());
    float elapsed;
    REFUSED(cudaEventElapsedTime(&elapsed, second, first), cudaErrorInvalidResourceHandle);
    MUST(cudaGraphExecEventRecordNodeSetEvent(exec, node, first));
    GIVES(cudaGraphExecEventWaitNodeSetEvent(exec, wait, first), rerun());
    GIVES(cudaEventElapsedTime(&elapsed, second, first), elapsed >= 0);
    cudaGraph_t child = graph;
    begin();
    GIVES(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, child), shows("event"));
}

static void allocations() {
    cudaMemAllocNodeParams wanted = {{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice}}, nullptr, 0, 4096}, back;
    cudaGraphNode_t freeing;
    void *freed;
    begin();
    MUST(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
    GIVES(cudaGraphMemAllocNodeGetParams(node, &back), back.dptr == wanted.dptr && back.bytesize == 4096);
    MUST(cudaGraphAddMemFreeNode(&freeing, graph, &node, 1, wanted.dptr));
    GIVES(cudaGraphMemFreeNodeGetParams(freeing, &freed), freed == wanted.dptr);
    MUST(cudaGraphAddMemAllocNode(&node, graph, &freeing, 1, &wanted));
    EXPECT(shows("alloc") && run());
    MUST(cudaFree(wanted.dptr));
}

int main() {
    MUST(cudaMallocHost(&words, 8 * sizeof *words));
    kernels();
    copies();
    fills_and_calls();
    events();
    allocations();
    puts("done");
}
