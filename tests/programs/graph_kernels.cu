// What needs compiled kernels: conditions that the device sets, branches that run at once, symbols, and printf's order.
#include <cstdio>
#include <unistd.h>

#include "show.h"

__device__ int digits, flags[2];

__global__ void append(int digit) {
    digits = digits * 10 + digit;
}
__global__ void go_on_below(cudaGraphConditionalHandle handle, int limit) {
    cudaGraphSetConditional(handle, digits < limit);
}
__global__ void say(int number) {
    printf("kernel %d\n", number);
}

__global__ void meet(int me) {
    atomicExch(&flags[me], 1);
    for (int spins = 0; spins < 1 << 22; spins++)
        if (atomicAdd(&flags[1 - me], 0)) {
            atomicAdd(&digits, 1);
            return;
        }
}

static cudaStream_t stream;

static int run(cudaGraph_t graph, int launches = 1) {
    cudaGraphExec_t exec = nullptr;
    int result = 0;
    cudaMemcpyToSymbol(digits, &result, sizeof result);
    if (cudaGraphInstantiate(&exec, graph) != cudaSuccess)
        return -1;
    for (int i = 0; i < launches; i++)
        cudaGraphLaunch(exec, stream);
    cudaGraphExecDestroy(exec);
    cudaMemcpyFromSymbol(&result, digits, sizeof result);
    return result;
}

// Adds a conditional node to the capture, and returns its body.
static cudaGraph_t capture_conditional(cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type) {
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    const cudaGraphNode_t *last;
    size_t count;
    cudaGraphNode_t node;
    cudaGraphNodeParams wanted = {cudaGraphNodeTypeConditional};
    wanted.conditional = {handle, type, 1};
    cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count);
    SHOW(cudaGraphAddNode(&node, graph, last, nullptr, count, &wanted));
    cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies);
    return wanted.conditional.phGraph_out[0];
}

static void capture_into(cudaGraph_t graph) {
    cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
}

// do { append(1); if (digits < 100) append(2); } while (digits < 10000); append(9);
static void loop() {
    cudaGraph_t graph;
    cudaGraphConditionalHandle again, early;
    cudaGraphCreate(&graph, 0);
    SHOW(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
    capture_into(graph);
    cudaGraph_t body = capture_conditional(again, cudaGraphCondTypeWhile);
    append<<<1, 1, 0, stream>>>(9);
    SHOW(cudaStreamEndCapture(stream, nullptr));

    SHOW(cudaGraphConditionalHandleCreate(&early, graph));
    capture_into(body);
    append<<<1, 1, 0, stream>>>(1);
    go_on_below<<<1, 1, 0, stream>>>(early, 100);
    cudaGraph_t inner = capture_conditional(early, cudaGraphCondTypeIf);
    go_on_below<<<1, 1, 0, stream>>>(again, 10000);
    SHOW(cudaStreamEndCapture(stream, nullptr));
    capture_into(inner);
    append<<<1, 1, 0, stream>>>(2);
    SHOW(cudaStreamEndCapture(stream, nullptr));
    SHOW(run(graph));
    SHOW(run(graph, 2));
}

static void branches() {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    int me = 0, seven = 7;
    void *arguments[] = {&me};
    cudaKernelNodeParams wanted = {(void *)meet, 1, 1, 0, arguments}, got = {};
    cudaGraphCreate(&graph, 0);
    for (me = 0; me < 2; me++)
        cudaGraphAddKernelNode(&node, graph, nullptr, 0, &wanted);
    SHOW(run(graph));
    SHOW((cudaGraphKernelNodeGetParams(node, &got), got.func == (void *)meet && *(int *)got.kernelParams[0] == 1));
    cudaGraphCreate(&graph, 0);
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, digits, &seven, 4, 2, cudaMemcpyHostToDevice));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, digits, &seven, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, digits, &seven, 4, 0, cudaMemcpyHostToDevice));
    seven = 8;
    SHOW(run(graph));
}

static void printing() {
    say<<<1, 1, 0, stream>>>(1);
    usleep(20000);
    puts("host, before the wait");
    cudaStreamSynchronize(stream);
    puts("host, after the wait");
    say<<<1, 1, 0, stream>>>(2);
    usleep(20000);
    append<<<1, 1, 0, stream>>>(0);
    puts("host, after a later launch");
    cudaDeviceSynchronize();
    say<<<1, 1, 0, stream>>>(3);
    cudaLaunchHostFunc(
        stream, [](void *) { puts("host function"); }, nullptr);
    cudaDeviceSynchronize();
    say<<<1, 1, 0, stream>>>(4);
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        usleep(100);
    puts("host, after a query");
    say<<<1, 1>>>(5);
    cudaDeviceReset();
    puts("host, after a reset");
}

int main() {
    cudaStreamCreate(&stream);
    loop();
    branches();
    printing();
}
