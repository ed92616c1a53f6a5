// Two devices through the runtime. The expected values follow the documentation, as no GPU's were recorded.
// expected: the runtime API reference
// exec: --devices 2
#include "allocations.h"

static const char ADD[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                          ".entry add(.param .u64 p) { .reg .u64 a; ld.param.u64 a, [p]; red.global.add.u32 [a], 1; }";

int main() {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    MUST(cuInit(0));
    MUST(cuLibraryLoadData(&library, ADD, nullptr, nullptr, 0, nullptr, nullptr, 0));
    MUST(cuLibraryGetKernel(&kernel, library, "add"));
    auto add = [&](int *target) {
        void *arguments[] = {&target};
        MUST(cuLaunchKernel(CUfunction(kernel), 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
    };
    int *words[2], *managed, host = 0, can = 0;
    size_t available[2], total;
    for (int device : {1, 0}) {
        MUST(cudaSetDevice(device));
        MUST(cudaMalloc(&words[device], (device + 1) * MB));
        MUST(cudaMemset(words[device], 0, 8));
        MUST(cudaMemGetInfo(&available[device], &total));
        add(words[device]);
    }
    VALUE((available[0] - available[1]) / MB);
    cudaPointerAttributes attributes;
    SHOW_WITH(cudaPointerGetAttributes(&attributes, words[1]), attributes.device);
    SHOW_WITH(cudaDeviceCanAccessPeer(&can, 0, 1), can);
    MUST(cudaMemcpyPeer(words[0] + 1, 0, words[1], 1, 4));
    SHOW_WITH(cudaMemcpy(&host, words[0] + 1, 4, cudaMemcpyDefault), host);

    SHOW(cudaDeviceEnablePeerAccess(1, 0));
    SHOW(cudaDeviceEnablePeerAccess(1, 0));
    add(words[1]);
    SHOW_WITH(cudaMemcpy(&host, words[1], 4, cudaMemcpyDeviceToHost), host);

    MUST(cudaMallocManaged(&managed, 4));
    *managed = 0;
    for (int device : {1, 0}) {
        MUST(cudaSetDevice(device));
        add(managed);
        MUST(cudaDeviceSynchronize());
    }
    VALUE(*managed);

    SHOW(cudaDeviceDisablePeerAccess(1));
    add(words[1]);
    SHOW(cudaDeviceSynchronize());
    MUST(cudaSetDevice(1));
    SHOW_WITH(cudaMemcpy(&host, words[1], 4, cudaMemcpyDeviceToHost), host);
}
