// build: -rdc=true -cudart shared
// The device runtime's streams, events, copies, queries and errors; and a programmatic dependent launch.
// expected: worked out from the CUDA Programming Guide
#include "show.h"

// Prints only an error.
#define TELL(...)                                    \
    do {                                             \
        __VA_ARGS__;                                 \
        if (int error = cudaGetLastError())          \
            printf("%s: %d\n", #__VA_ARGS__, error); \
    } while (0)

__global__ void append(int *word, int digit) { *word = *word * 10 + digit; }
__global__ void __launch_bounds__(64) narrow() {}
__global__ void release(void *block) { cudaFree(block); }

__global__ void join_streams(int *words) {
    cudaStream_t first, second;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(words, 5);
    for (int digit = 1; digit <= 3; digit++) append<<<1, 1, 0, first>>>(words, digit);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event, 0);
    append<<<1, 1, 0, second>>>(words, 4);
    cudaEventDestroy(event);
    cudaStreamDestroy(first);
    TELL(cudaStreamDestroy(second));
}

__global__ void copy(int *words) {
    char *block, *bytes = (char *)words;
    TELL(cudaMalloc(&block, 64));
    TELL(cudaMemsetAsync(block, 1, 64));
    TELL(cudaMemset2DAsync(block + 1, 8, 2, 2, 3));
    TELL(cudaMemset3DAsync(cudaPitchedPtr{block + 4, 8, 8, 2}, 3, cudaExtent{1, 1, 2}));
    TELL(cudaMemcpyAsync(bytes, block, 24, cudaMemcpyDeviceToDevice));
    TELL(cudaMemcpy2DAsync(bytes + 24, 2, block + 2, 8, 2, 4, cudaMemcpyDeviceToDevice));
    release<<<1, 1, 0, cudaStreamTailLaunch>>>(block);
}

__global__ void copy_box(int *words) {
    cudaMemcpy3DParms box = {};
    for (int i = 0; i < 16; i++) words[8 + i] = i;
    box.srcPtr = {words + 8, 16, 16, 2};
    box.srcPos = {4, 1, 0};
    box.dstPtr = {words, 8, 8, 1};
    box.dstPos = {0, 0, 1};
    box.extent = {8, 1, 2};
    box.kind = cudaMemcpyDeviceToDevice;
    TELL(cudaMemcpy3DAsync(&box));
}

__global__ void ask(int *) {
    int device = -1, lanes = 0, blocks = 0;
    size_t heap = 0, pending = 0;
    cudaFuncAttributes facts;
    TELL(cudaGetDevice(&device));
    TELL(cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device));
    TELL(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
    TELL(cudaDeviceGetLimit(&pending, cudaLimitDevRuntimePendingLaunchCount));
    TELL(cudaFuncGetAttributes(&facts, narrow));
    TELL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)append, 256, 0));
    printf("%d %d %d %d %d %d\n", device, lanes, (int)heap, (int)pending, facts.maxThreadsPerBlock, blocks);
    printf("%s: %s\n", cudaGetErrorName(cudaErrorInvalidValue), cudaGetErrorString(cudaErrorInvalidValue));
}

__global__ void blunder(int *) {
    cudaStream_t stream;
    cudaEvent_t event;
    void *block;
    TELL(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    TELL(cudaEventCreateWithFlags(&event, cudaEventDefault));
    TELL(cudaMalloc(&block, 1 << 30));
}

__global__ void misshape(int *words) {
    TELL(append<<<1, 1025>>>(words, 1));
    TELL(narrow<<<1, 128>>>());
    TELL(append<<<1, 1, 300000>>>(words, 1));
}

__global__ void lead(int *words) {
    cudaTriggerProgrammaticLaunchCompletion();
    for (int i = 0; i < 100000; i++) atomicAdd(words, 1);
}

__global__ void follow(int *words) {
    cudaGridDependencySynchronize();
    words[1] = words[0];
}

static int *words;

static void show_words(const char *format) {
    int seen[8];
    MUST(cudaMemcpy(seen, words, sizeof seen, cudaMemcpyDeviceToHost));
    for (int word : seen) printf(format, word);
    printf("\n");
    MUST(cudaMemset(words, 0, sizeof seen));
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    MUST(cudaMalloc(&words, 256));
    MUST(cudaMemset(words, 0, 256));
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {1, 1, 0, 0, &early, 1};
    lead<<<1, 1>>>(words);
    MUST(cudaLaunchKernelEx(&config, follow, words));
    show_words(" %d");
    for (auto kernel : {join_streams, copy, copy_box, ask, blunder, misshape}) {
        kernel<<<1, 1>>>(words);
        MUST(cudaDeviceSynchronize());
        show_words(kernel == copy ? " %08x" : " %d");
    }
}
