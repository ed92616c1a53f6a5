#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/text.h"
#include "runtime/cudart/base/error_name.h"
#include "runtime/cudart/base/runtime.h"

static _Thread_local cudaError_t last_error;
static _Atomic cudaError_t start_error; /* reading it does not clear it */

cudaError_t runtime_start_driver(void) {
    CUresult result = cuInit(0);
    if (result != CUDA_SUCCESS)
        start_error = result;
    return result;
}

cudaError_t runtime_keep_error(cudaError_t error) {
    if (error != cudaSuccess && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error ? last_error : start_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
    return runtime_error_name(error);
}

const char *cudaGetErrorString(cudaError_t error) {
    return error_text(error, cudaGetErrorName(error));
}
