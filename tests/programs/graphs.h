// What the programs that build graphs share.
#pragma once

#include "ordering.h"

struct Append : CUDA_KERNEL_NODE_PARAMS {
    int *target, digit;
    void *arguments[2] = {&target, &digit};
    explicit Append(int given, int *to = number, CUfunction function = append)
        : CUDA_KERNEL_NODE_PARAMS{function, 1, 1, 1, 1, 1, 1}, target(to), digit(given) {
        kernelParams = arguments;
    }
    operator CUDA_KERNEL_NODE_PARAMS *() {
        return this;
    }
};

static inline cudaGraphNode_t add(cudaGraph_t graph, int digit, cudaGraphNode_t after = nullptr, int *target = number) {
    cudaGraphNode_t node = nullptr;
    MUST(cuGraphAddKernelNode(&node, graph, &after, after != nullptr, Append(digit, target)));
    return node;
}

static inline cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
    cudaGraphExec_t exec = nullptr;
    MUST(cudaGraphInstantiate(&exec, graph, flags));
    return exec;
}

static inline int run(cudaGraphExec_t exec) {
    MUST(cudaGraphLaunch(exec, nullptr));
    return take();
}

// The call's code, then the update's result, then whether it names a node.
static inline int update(cudaGraphExec_t exec, cudaGraph_t graph) {
    cudaGraphExecUpdateResultInfo info = {};
    int result = cudaGraphExecUpdate(exec, graph, &info);
    return result * 100 + info.result * 10 + (info.errorNode != nullptr);
}
