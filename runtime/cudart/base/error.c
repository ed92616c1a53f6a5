#include "runtime/cuda/text.h"
#include "runtime/cudart/base/runtime.h"

static _Thread_local cudaError_t last_error;

cudaError_t runtime_keep_error(cudaError_t error) {
    if (error != cudaSuccess && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return "cudaSuccess";
#define X(name, code) \
    case code: return "cudaError" #name;
        CUDART_ERRORS(X)
#undef X
    default: return "unrecognized error code";
    }
}

const char *cudaGetErrorString(cudaError_t error) {
    return error_text(error, cudaGetErrorName(error));
}
