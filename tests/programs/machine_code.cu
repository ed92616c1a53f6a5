// A program with no PTX gets one message, however often it tries.
// expected: the error that the runtime documents for a missing image
// build: -cudart shared -arch=compute_90 -code=sm_90
// stderr: compute_90
#include "show.h"

__device__ int counter;
__global__ void nothing() {}

int main() {
    void *address;
    for (int i = 0; i < 2; i++) {
        nothing<<<1, 1>>>();
        SHOW(cudaGetLastError() == cudaErrorNoKernelImageForDevice);
    }
    SHOW(cudaGetSymbolAddress(&address, counter) == cudaErrorNoKernelImageForDevice);
}
