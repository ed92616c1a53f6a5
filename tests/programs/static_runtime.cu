// A program built with nvcc's defaults gets one message, and errors that it can handle.
// build: -cudart static
// stderr: -cudart shared
#include "show.h"

__global__ void nothing() {}

int main() {
    void *memory;
    SHOW(cudaMalloc(&memory, 4) != cudaSuccess);
    nothing<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize() != cudaSuccess);
}
