// Stream capture: what it records, what it refuses, and with which codes.
#include "ordering.h"

static cudaStream_t origin, side, unblocked;
static cudaEvent_t event;
static cudaGraph_t graph;

static int status(cudaStream_t stream) {
    cudaStreamCaptureStatus value = cudaStreamCaptureStatusNone;
    int result = cudaStreamIsCapturing(stream, &value);
    return result ? result : value;
}

static void begin(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal, cudaStream_t stream = origin) {
    MUST(cudaStreamBeginCapture(stream, mode));
}

static int end(cudaStream_t stream = origin) {
    graph = nullptr;
    return cudaStreamEndCapture(stream, &graph);
}

static void link(cudaStream_t from, cudaStream_t to) {
    MUST(cudaEventRecord(event, from));
    MUST(cudaStreamWaitEvent(to, event));
}

// Prints a call's result inside a capture, and how that capture then ends.
#define DURING(mode, stream, ...)                                                          \
    do {                                                                                   \
        begin(cudaStreamCaptureMode##mode, stream);                                        \
        MUST(put(stream, 1));                                                              \
        int result = (__VA_ARGS__);                                                        \
        printf(#mode " " #stream ", %s: %d, end %d\n", #__VA_ARGS__, result, end(stream)); \
    } while (0)

template <typename Call> static int elsewhere(Call call) {
    int result = -1;
    std::thread([&] { result = (cuCtxSetCurrent(context), call()); }).join();
    return result;
}

static int allocate() {
    void *address = nullptr;
    return cudaMalloc(&address, 4);
}

static int allocate_relaxed() {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    MUST(cudaThreadExchangeStreamCaptureMode(&mode));
    int result = allocate();
    MUST(cudaThreadExchangeStreamCaptureMode(&mode));
    return result;
}

static void refusals() {
    cudaEvent_t outside = new_event(), unrecorded = new_event();
    cudaGraphExec_t exec = nullptr;
    cudaStream_t created = nullptr;
    void *address = nullptr;
    unsigned long long id = 0;
    unsigned flags = 0;
    int host = 0;
    float ms = 0;
    MUST(cudaEventRecord(outside, side));
    MUST(cudaGraphInstantiate(&exec, new_graph()));
    MUST(cudaDeviceSynchronize());
    SHOW(end());
    SHOW(cudaStreamBeginCapture(origin, (cudaStreamCaptureMode)3));
    DURING(Global, origin, cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    DURING(Global, origin, cudaStreamQuery(origin));
    DURING(Global, origin, cudaStreamSynchronize(side));
    DURING(Relaxed, origin, cudaStreamSynchronize(side));
    DURING(Global, origin, cudaStreamQuery(side));
    DURING(Global, origin, cudaEventQuery(outside));
    DURING(Global, origin, cudaEventSynchronize(outside));
    DURING(Global, origin, cudaEventQuery(unrecorded));
    DURING(Global, origin, cudaEventElapsedTime(&ms, outside, outside));
    DURING(Relaxed, origin, cudaEventQuery(outside));
    DURING(Global, origin, cudaDeviceSynchronize());
    DURING(Relaxed, unblocked, cudaDeviceSynchronize());
    DURING(Relaxed, origin, put(nullptr, 0, number + 1));
    DURING(Global, unblocked, put(nullptr, 0, number + 1));
    DURING(Relaxed, origin, cudaStreamSynchronize(nullptr));
    DURING(Relaxed, origin, cudaStreamQuery(nullptr));
    DURING(Relaxed, origin, status(nullptr));
    DURING(Global, unblocked, status(nullptr));
    DURING(Global, origin, cudaMemcpy(&host, number, 4, cudaMemcpyDeviceToHost));
    DURING(Global, unblocked, cudaMemcpy(&host, number, 4, cudaMemcpyDeviceToHost));
    DURING(Global, unblocked, cudaMemset(number + 1, 0, 4));
    DURING(Global, origin, cudaMemcpyAsync(&host, number, 4, cudaMemcpyDeviceToHost, origin));
    DURING(Global, origin, allocate());
    DURING(ThreadLocal, origin, allocate());
    DURING(Relaxed, origin, allocate());
    DURING(Global, origin, allocate_relaxed());
    DURING(Global, origin, elsewhere(allocate));
    DURING(ThreadLocal, origin, elsewhere(allocate));
    DURING(Global, origin, cudaMallocHost(&address, 4));
    DURING(Global, origin, cudaStreamCreate(&created));
    DURING(Global, origin, cudaStreamGetFlags(origin, &flags));
    DURING(Global, origin, cudaStreamGetPriority(origin, &host));
    DURING(Global, origin, cudaStreamGetId(origin, &id));
    DURING(Global, origin, cudaStreamGetDevice(origin, &host));
    DURING(Global, origin,
           cudaStreamAddCallback(
               origin, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0));
    DURING(Global, origin, cudaStreamWaitEvent(origin, outside));
    DURING(Global, origin, cudaStreamWaitEvent(origin, unrecorded));
    DURING(Global, origin, cudaGraphLaunch(exec, origin));
    DURING(Global, origin, cudaGraphUpload(exec, origin));
    DURING(Global, origin, cuLaunchKernel(append, 0, 1, 1, 1, 1, 1, 0, origin, nullptr, nullptr));
    DURING(Global, origin, cudaFreeAsync(number, origin));
    DURING(Relaxed, origin, (cudaEventRecord(event, origin), cudaEventQuery(event)));
    DURING(Relaxed, origin, (cudaEventRecord(event, origin), cudaEventSynchronize(event)));
    DURING(Relaxed, origin, (cudaEventRecord(event, origin), cudaEventElapsedTime(&ms, event, event)));
    DURING(Relaxed, unblocked, (cudaEventRecord(event, unblocked), cudaStreamWaitEvent(nullptr, event)));
    DURING(Global, origin, elsewhere([] { return end(); }));
    DURING(Relaxed, origin, elsewhere([] { return end(); }));
    DURING(Global, origin, (link(origin, side), end(side)));
    DURING(Global, origin, (link(origin, side), 0));
    DURING(Global, origin, (link(origin, side), put(side, 2)));
    SHOW(status(side));
    DURING(Global, origin, cudaStreamEndCapture(origin, nullptr));
    DURING(Global, cudaStreamPerThread, 0);
    SHOW(take());
}

static void invalidated() {
    begin();
    link(origin, side);
    SHOW(cudaStreamQuery(origin));
    SHOW(status(origin));
    SHOW(status(side));
    SHOW(put(origin, 1));
    SHOW(cudaEventRecord(event, origin));
    SHOW(cudaStreamSynchronize(origin));
    SHOW(allocate());
    SHOW(end());
    SHOW(graph == nullptr);
    SHOW(status(side));
}

static void two_captures() {
    begin();
    begin(cudaStreamCaptureModeGlobal, side);
    MUST(put(origin, 1));
    MUST(cudaEventRecord(event, origin));
    SHOW(cudaStreamWaitEvent(side, event));
    SHOW(end(side));
    SHOW(end());
}

static void event_after_capture() {
    begin();
    MUST(put(origin, 1));
    MUST(cudaEventRecord(event, origin));
    MUST(end());
    float ms = 0;
    SHOW(cudaEventQuery(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventElapsedTime(&ms, event, event));
    SHOW(cudaStreamWaitEvent(side, event));
    DURING(Global, origin, cudaStreamWaitEvent(origin, event));
    SHOW(cudaEventRecord(event, origin));
    SHOW(cudaEventSynchronize(event));
}

static void print_types() {
    cudaGraphNode_t nodes[16];
    size_t count = 16;
    MUST(cudaGraphGetNodes(graph, nodes, &count));
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        MUST(cuGraphNodeGetType(nodes[i], &type));
        printf("%d%c", type, i + 1 < count ? ' ' : '\n');
    }
}

static void every_kind() {
    int *scratch = nullptr;
    cudaEvent_t external = new_event();
    begin();
    MUST(cudaMallocAsync(&scratch, 4, origin));
    MUST(cudaMemsetAsync(scratch, 0, 4, origin));
    MUST(put(origin, 3, scratch));
    MUST(cudaEventRecordWithFlags(external, origin, cudaEventRecordExternal));
    MUST(cudaStreamWaitEvent(origin, external, cudaEventWaitExternal));
    MUST(cudaMemcpyAsync(number, scratch, 4, cudaMemcpyDefault, origin));
    MUST(cuStreamWriteValue32(origin, (CUdeviceptr)pinned, 9, 0));
    MUST(cudaLaunchHostFunc(origin, nothing, nullptr));
    MUST(cudaFreeAsync(scratch, origin));
    MUST(end());
    print_types();
    SHOW(run_once(graph));
    SHOW(*pinned);
    SHOW(cudaEventQuery(external));
}

static void dependencies() {
    cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    unsigned long long id = 0, side_id = 0;
    const cudaGraphNode_t *last = nullptr;
    size_t count = 0;
    cudaGraph_t under_way = nullptr, clone = nullptr;
    cudaGraphExec_t exec = nullptr;
    cudaGraphNode_t added = nullptr;
    SHOW(cudaStreamUpdateCaptureDependencies(origin, nullptr, nullptr, 0));
    begin();
    MUST(put(origin, 1));
    link(origin, side);
    MUST(put(side, 2));
    link(side, origin);
    MUST(cudaStreamGetCaptureInfo(side, &state, &side_id));
    MUST(cudaStreamGetCaptureInfo(origin, &state, &id, &under_way, &last, nullptr, &count));
    SHOW(id == side_id);
    SHOW(count);
    MUST(cudaGraphAddEmptyNode(&added, under_way, last, count));
    SHOW(cudaStreamUpdateCaptureDependencies(origin, &added, nullptr, 1, cudaStreamSetCaptureDependencies));
    SHOW(cudaGraphClone(&clone, under_way));
    MUST(put(origin, 3));
    SHOW(end());
    SHOW(graph == under_way);
    SHOW(shape(under_way));
    SHOW(run_once(under_way));

    cudaGraphNode_t nodes[4];
    count = 4;
    MUST(cudaGraphGetNodes(under_way, nodes, &count));
    SHOW(cudaStreamBeginCaptureToGraph(origin, under_way, &nodes[3], nullptr, 1, cudaStreamCaptureModeGlobal));
    MUST(put(origin, 4));
    SHOW(cudaStreamEndCapture(origin, nullptr));
    SHOW(run_once(under_way));
    DURING(Global, origin, cudaStreamUpdateCaptureDependencies(origin, nullptr, nullptr, 0, 1));
    begin();
    MUST(cudaStreamGetCaptureInfo(origin, &state, &id, &under_way));
    SHOW(cudaGraphInstantiate(&exec, under_way));
    SHOW(end());
}

static void programmatic() {
    int digit = 5;
    void *arguments[] = {&number, &digit};
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    attribute.value.programmaticStreamSerializationAllowed = 1;
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, origin, &attribute, 1};
    begin();
    MUST(put(origin, 1));
    MUST(cuLaunchKernelEx(&config, append, arguments, nullptr));
    MUST(end());
    cudaGraphNode_t from = nullptr, to = nullptr;
    cudaGraphEdgeData data = {};
    size_t count = 1;
    SHOW(cudaGraphGetEdges(graph, &from, &to, nullptr, &count));
    SHOW(cudaGraphGetEdges(graph, &from, &to, &data, &count));
    SHOW(data.from_port * 100 + data.to_port * 10 + data.type);
}

int main() {
    start();
    origin = new_stream(), side = new_stream(), unblocked = new_stream(cudaStreamNonBlocking);
    event = new_event();
    RUN(every_kind);
    RUN(refusals);
    RUN(invalidated);
    RUN(two_captures);
    RUN(event_after_capture);
    RUN(programmatic);
    RUN(dependencies);
}
