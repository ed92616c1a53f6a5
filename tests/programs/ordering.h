// What the programs about streams and graphs share: two kernels, and a gate that holds up a stream.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <cuda_runtime.h>
#include <thread>
#include <unistd.h>

#include "show.h"

#define RUN(scenario) (printf("-- %s\n", #scenario), scenario(), cudaGetLastError())

// append: *number = *number * 10 + digit. overwrite: *number = digit.
static const char KERNELS[] = R"(.version 8.3
.target sm_90
.address_size 64
.visible .entry append(.param .u64 number, .param .u32 digit) {
    .reg .b64 p; .reg .b32 n, d;
    ld.param.u64 p, [number]; ld.param.u32 d, [digit];
    ld.u32 n, [p]; mad.lo.u32 n, n, 10, d; st.u32 [p], n;
}
.visible .entry overwrite(.param .u64 number, .param .u32 digit) {
    .reg .b64 p; .reg .b32 d;
    ld.param.u64 p, [number]; ld.param.u32 d, [digit]; st.u32 [p], d;
})";

static CUcontext context;
static CUfunction append, overwrite;
static int *number, *pinned;

static inline void start() {
    CUmodule module;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    MUST(cudaMalloc(&number, 1024));
    MUST(cudaMallocHost(&pinned, 1024));
    MUST(cudaMemset(number, 0, 1024));
    MUST(cuCtxGetCurrent(&context));
    MUST(cuModuleLoadData(&module, KERNELS));
    MUST(cuModuleGetFunction(&append, module, "append"));
    MUST(cuModuleGetFunction(&overwrite, module, "overwrite"));
    MUST(cudaDeviceSynchronize());
}

static inline CUresult put(cudaStream_t stream, int digit, int *target = number) {
    void *arguments[] = {&target, &digit};
    return cuLaunchKernel(append, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
}

// The digits so far, which it clears.
static inline int take() {
    int digits = -1;
    MUST(cudaDeviceSynchronize());
    MUST(cudaMemcpy(&digits, number, sizeof digits, cudaMemcpyDeviceToHost));
    MUST(cudaMemset(number, 0, sizeof digits));
    MUST(cudaDeviceSynchronize());
    return digits;
}

static inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
    cudaStream_t stream = nullptr;
    MUST(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static inline cudaEvent_t new_event(unsigned flags = cudaEventDefault) {
    cudaEvent_t event = nullptr;
    MUST(cudaEventCreateWithFlags(&event, flags));
    return event;
}

static inline cudaGraph_t new_graph() {
    cudaGraph_t graph = nullptr;
    MUST(cudaGraphCreate(&graph, 0));
    return graph;
}

static inline void nothing(void *) {}

static inline void gate(void *is_open) {
    for (int ms = 0; ms < 2000 && !*(std::atomic<bool> *)is_open; ms++)
        usleep(1000);
}

// 100 for each node, and 1 for each edge.
static inline size_t shape(cudaGraph_t graph) {
    size_t nodes = 0, edges = 0;
    MUST(cudaGraphGetNodes(graph, nullptr, &nodes));
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    return 100 * nodes + edges;
}

static inline int run_once(cudaGraph_t graph) {
    cudaGraphExec_t exec = nullptr;
    MUST(cudaGraphInstantiate(&exec, graph));
    if (!exec)
        return -1;
    MUST(cudaGraphLaunch(exec, nullptr));
    MUST(cudaGraphExecDestroy(exec));
    return take();
}
