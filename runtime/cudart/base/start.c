#include <pthread.h>

#include "runtime/cuda/context/context.h"
#include "runtime/cudart/base/runtime.h"

static pthread_mutex_t primaries_mutex = PTHREAD_MUTEX_INITIALIZER;
static CUcontext primaries[DEVICE_LIMIT];

cudaError_t runtime_start_driver(void) {
    return cuInit(0);
}

cudaError_t runtime_primary_context(int device, CUcontext *context) {
    CUDA_TRY(cuDeviceGet(&device, device));
    pthread_mutex_lock(&primaries_mutex);
    CUresult result = primaries[device] ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&primaries[device], device);
    *context = primaries[device];
    pthread_mutex_unlock(&primaries_mutex);
    return result;
}

cudaError_t runtime_start_context(void) {
    CUcontext context = NULL;
    if (cuCtxGetCurrent(&context) == CUDA_SUCCESS && context)
        return cudaSuccess;
    CUDA_TRY(runtime_start_driver());
    CUDA_TRY(runtime_primary_context(0, &context));
    return cuCtxSetCurrent(context);
}
