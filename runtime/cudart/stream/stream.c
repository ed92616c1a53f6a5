#include "runtime/cudart/abi/stream.h"

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cuStreamCreate(stream, 0);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cuEventCreate(event, 0);
}
