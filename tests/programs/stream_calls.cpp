// Streams, events, values in memory and launch attributes: results and error codes. It ends with a fault.
#include "ordering.h"

static void properties() {
    cudaStream_t stream = nullptr;
    int least = 9, greatest = 9, priority = 9, device = 9;
    unsigned flags = 9;
    unsigned long long ids[4] = {};
    CUcontext owner = nullptr;
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    SHOW(least);
    SHOW(greatest);
    SHOW(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
    SHOW(cudaStreamCreateWithFlags(&stream, 2));
    SHOW(cudaStreamCreate(nullptr));
    SHOW(cudaStreamCreateWithPriority(&stream, 0, 7));
    SHOW((cudaStreamGetPriority(stream, &priority), priority));
    SHOW((cudaStreamGetFlags(nullptr, &flags), flags));
    SHOW((cudaStreamGetFlags(cudaStreamPerThread, &flags), flags));
    SHOW(cudaStreamGetFlags(stream, nullptr));
    SHOW((cudaStreamGetDevice(stream, &device), device));
    SHOW((cuStreamGetCtx(stream, &owner), owner == context));
    cudaStream_t all[] = {nullptr, cudaStreamLegacy, cudaStreamPerThread, stream};
    for (int i = 0; i < 4; i++)
        MUST(cudaStreamGetId(all[i], &ids[i]));
    SHOW(ids[0] == ids[1] && ids[1] != ids[2] && ids[2] != ids[3]);
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaStreamDestroy(cudaStreamLegacy));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
    SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
    SHOW(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
    SHOW(cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 1));
}

static void attributes() {
    cudaStream_t stream = new_stream(), other = new_stream();
    for (int id = 0; id < 18; id++) {
        cudaStreamAttrValue value = {};
        int got = cudaStreamGetAttribute(stream, (cudaStreamAttrID)id, &value);
        int set = cudaStreamSetAttribute(stream, (cudaStreamAttrID)id, &value);
        printf("stream attribute %d: get %d, set %d, value %#x\n", id, got, set, value.priority);
    }
    cudaStreamAttrValue value = {};
    value.syncPolicy = cudaSyncPolicyYield;
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    value.priority = -2;
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value));
    SHOW((cudaStreamGetPriority(stream, &value.priority), value.priority));
    SHOW(cudaStreamCopyAttributes(other, stream));
    SHOW((cudaStreamGetPriority(other, &value.priority), value.priority));
    SHOW((cudaStreamGetAttribute(other, cudaStreamAttributeSynchronizationPolicy, &value), value.syncPolicy));
    value.priority = 77;
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeMemSyncDomain, &value));
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value));
    value.accessPolicyWindow = {number, 1024, 2.f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    value.accessPolicyWindow.hitRatio = .5f;
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    value.accessPolicyWindow.missProp = cudaAccessPropertyPersisting;
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
}

static void events() {
    cudaEvent_t event = nullptr, fresh = new_event(), timed = new_event(), untimed = new_event(cudaEventDisableTiming);
    cudaStream_t stream = new_stream();
    float ms = 0;
    SHOW(cudaEventCreateWithFlags(&event, 8));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    SHOW(cudaEventCreate(nullptr));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventQuery(nullptr));
    SHOW(cudaEventSynchronize(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    SHOW(cudaStreamWaitEvent(stream, nullptr));
    SHOW(cudaEventSynchronize(fresh));
    SHOW(cudaStreamWaitEvent(stream, fresh));
    SHOW(cudaStreamWaitEvent(stream, fresh, cudaEventWaitExternal));
    SHOW(cudaStreamWaitEvent(stream, fresh, 2));
    SHOW(cudaEventRecordWithFlags(timed, stream, cudaEventRecordExternal));
    SHOW(cudaEventRecordWithFlags(timed, stream, 2));
    MUST(cudaEventRecord(timed, stream));
    MUST(cudaEventRecord(untimed, stream));
    MUST(cudaEventSynchronize(untimed));
    SHOW(cudaEventElapsedTime(&ms, timed, fresh));
    SHOW(cudaEventElapsedTime(&ms, timed, nullptr));
    SHOW(cudaEventElapsedTime(nullptr, timed, timed));
    SHOW((cudaEventElapsedTime(&ms, timed, timed), ms == 0));
    MUST(cudaLaunchHostFunc(
        stream, [](void *) { usleep(3000); }, nullptr));
    MUST(cudaEventRecord(fresh, stream));
    MUST(cudaEventSynchronize(fresh));
    SHOW((cudaEventElapsedTime(&ms, timed, fresh), ms > 2));
    SHOW((cudaEventElapsedTime(&ms, fresh, timed), ms < -2));

    CUcontext second = nullptr;
    MUST(cuCtxCreate(&second, nullptr, 0, 0));
    cudaStream_t foreign = new_stream();
    SHOW(cuEventRecord(timed, foreign));
    SHOW(cuStreamWaitEvent(foreign, timed, 0));
    SHOW(cuEventRecord(timed, stream));
    SHOW(put(foreign, 1));
    SHOW(put(nullptr, 1));
    SHOW(put(stream, 2));
    SHOW(cuCtxRecordEvent(second, timed));
    SHOW(cuCtxWaitEvent(second, timed));
    MUST(cuCtxDestroy(second));
    SHOW(take());

    std::atomic<bool> is_open{false};
    MUST(cudaLaunchHostFunc(stream, gate, &is_open));
    SHOW(cudaStreamQuery(nullptr));
    SHOW(cudaStreamQuery(cudaStreamPerThread));
    SHOW(cuCtxRecordEvent(context, untimed));
    SHOW(cudaEventQuery(untimed));
    is_open = true;
    MUST(cudaDeviceSynchronize());
    is_open = false;
    MUST(cudaLaunchHostFunc(nullptr, gate, &is_open));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaStreamQuery(cudaStreamPerThread));
    is_open = true;
    MUST(cudaDeviceSynchronize());
}

static void host_functions() {
    static cudaStream_t stream = new_stream();
    static cudaEvent_t event = new_event();
    auto inside = [](void *) {
        SHOW(cudaStreamQuery(stream));
        SHOW(cudaEventQuery(event));
        SHOW(put(stream, 1));
    };
    MUST(cudaLaunchHostFunc(stream, inside, nullptr));
    auto callback = [](cudaStream_t given, cudaError_t status, void *want) { SHOW(given == want && !status); };
    MUST(cudaStreamAddCallback(stream, callback, stream, 0));
    MUST(cudaStreamAddCallback(nullptr, callback, nullptr, 0));
    MUST(cudaDeviceSynchronize());
}

static void values() {
    cudaStream_t waiting = new_stream(cudaStreamNonBlocking), writing = new_stream(cudaStreamNonBlocking);
    CUdeviceptr flag = (CUdeviceptr)pinned;
    volatile unsigned *seen = (unsigned *)pinned;
    const unsigned rows[][4] = {{CU_STREAM_WAIT_VALUE_GEQ, 0xfffffff0, 0xffffffe0, 3},
                                {CU_STREAM_WAIT_VALUE_EQ, 5, 6, 5},
                                {CU_STREAM_WAIT_VALUE_AND, 6, 9, 2},
                                {CU_STREAM_WAIT_VALUE_NOR, 0xfffffff0, 15, 14}};
    for (const unsigned *row : rows) {
        *seen = row[2];
        MUST(cuStreamWaitValue32(waiting, flag, row[1], row[0]));
        usleep(3000);
        SHOW(cudaStreamQuery(waiting));
        *seen = row[3];
        SHOW(cudaStreamSynchronize(waiting));
    }
    SHOW(cuStreamWriteValue64(writing, flag + 8, 0x700000008, 0));
    SHOW(cudaStreamSynchronize(writing));
    SHOW(seen[2] * 10 + seen[3]);
    SHOW(cuStreamWriteValue32(writing, flag + 2, 0, 0));
    SHOW(cuStreamWriteValue64(writing, flag + 4, 0, 0));
    SHOW(cuStreamWriteValue32(writing, 0, 0, 0));
    SHOW(cuStreamWriteValue32(writing, flag, 0, 64));
    CUstreamBatchMemOpParams batch[3] = {};
    batch[0].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, (CUdeviceptr)number, {42}};
    batch[1].operation = CU_STREAM_MEM_OP_BARRIER;
    batch[2].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, (CUdeviceptr)number, {42}};
    SHOW(cuStreamBatchMemOp(writing, 3, batch, 0));
    SHOW(cuStreamBatchMemOp(writing, 0, batch, 0));
    SHOW(cuStreamBatchMemOp(writing, 1, batch, 1));
    batch[1].operation = (CUstreamBatchMemOpType)9;
    SHOW(cuStreamBatchMemOp(writing, 1, batch + 1, 0));
    batch[1].operation = CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES;
    SHOW(cuStreamBatchMemOp(writing, 1, batch + 1, 0));
    SHOW(take());
}

static void launches() {
    struct {
        int *target;
        int digit;
    } packed = {number, 7};
    size_t size = 12;
    void *arguments[] = {&packed.target, &packed.digit};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    SHOW(cuLaunchKernel(append, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    SHOW(cuLaunchKernel(append, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra));
    SHOW(cuLaunchKernel(append, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    SHOW(cudaLaunchKernel(nullptr, 1, 1, arguments, 0, nullptr));
    SHOW(cudaLaunchKernel((void *)append, 1, 1, arguments, 0, nullptr));
    size = 16;
    SHOW(cuLaunchKernel(append, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    SHOW(take());
    cudaEvent_t timed = new_event(), untimed = new_event(cudaEventDisableTiming);
    CUlaunchAttribute attribute = {};
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, nullptr, &attribute, 1};
    for (int id = 0; id < 18; id++) {
        attribute.id = (CUlaunchAttributeID)id;
        if (id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT && id != CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
            printf("launch attribute %d: %d\n", id, cuLaunchKernelEx(&config, overwrite, arguments, nullptr));
    }
    for (CUlaunchAttributeID id :
         {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT, CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT}) {
        attribute.id = id;
        attribute.value.programmaticEvent.event = timed;
        SHOW(cuLaunchKernelEx(&config, overwrite, arguments, nullptr));
        attribute.value.programmaticEvent.event = untimed;
        SHOW(cuLaunchKernelEx(&config, overwrite, arguments, nullptr));
        SHOW(cudaEventSynchronize(untimed));
    }
    SHOW(take());
}

static void fault() {
    cudaStream_t stream = new_stream(), other = new_stream(cudaStreamNonBlocking);
    cudaEvent_t before = new_event(), after = new_event();
    cudaGraph_t graph = nullptr;
    static std::atomic<int> status{-1}, calls{0};
    std::atomic<bool> is_open{false};
    unsigned flags = 0;
    float ms = 0;
    MUST(cudaEventRecord(before, stream));
    MUST(cudaLaunchHostFunc(stream, gate, &is_open));
    MUST(put(stream, 1, nullptr));
    MUST(cudaLaunchHostFunc(
        stream, [](void *) { calls++; }, nullptr));
    MUST(cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t given, void *) { status = given; }, nullptr, 0));
    MUST(cudaEventRecord(after, stream));
    is_open = true;
    SHOW(cudaEventSynchronize(after));
    for (int waited = 0; waited < 500 && status == -1; waited++)
        usleep(1000);
    SHOW(status.load());
    SHOW(calls.load());
    SHOW(cudaStreamQuery(other));
    SHOW(cudaStreamSynchronize(other));
    SHOW(cudaEventQuery(before));
    SHOW(cudaEventElapsedTime(&ms, before, before));
    SHOW(cudaEventRecord(before, other));
    SHOW(cudaStreamGetFlags(other, &flags));
    SHOW(cudaStreamCreate(&stream));
    SHOW(cudaGraphCreate(&graph, 0));
    SHOW(cudaEventDestroy(before));
    SHOW(cudaStreamDestroy(other));
}

int main() {
    start();
    RUN(properties);
    RUN(attributes);
    RUN(events);
    RUN(host_functions);
    RUN(values);
    RUN(launches);
    RUN(fault);
}
