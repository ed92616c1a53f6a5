/* current.c: a thread's device is that of its current context. With none, the runtime gives it a primary context. */
#include <pthread.h>

#include "runtime/cuda/device/device.h"
#include "runtime/cudart/abi/device.h"
#include "runtime/cudart/base/runtime.h"

static pthread_mutex_t primaries_mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(CUcontext) primaries[DEVICE_LIMIT]; /* the runtime retains each once */
static _Thread_local int first_choice;

/* After a reset, retaining it starts it again. */
static CUresult primary_start(int device) {
    unsigned flags = 0;
    int is_active = 0;
    CUcontext primary = NULL;
    CUDA_TRY(cuDevicePrimaryCtxGetState(device, &flags, &is_active));
    if (is_active && primaries[device])
        return CUDA_SUCCESS;
    if (primaries[device])
        cuDevicePrimaryCtxRelease_v2(device);
    CUDA_TRY(cuDevicePrimaryCtxRetain(&primary, device));
    primaries[device] = primary;
    return CUDA_SUCCESS;
}

cudaError_t runtime_primary_context(int device, CUcontext *context) {
    pthread_mutex_lock(&primaries_mutex);
    CUresult result = primary_start(device);
    pthread_mutex_unlock(&primaries_mutex);
    return result == CUDA_SUCCESS ? GIVE(context, primaries[device]) : result;
}

cudaError_t cudaGetDevice(int *device) {
    CUcontext current = NULL;
    CUresult result = cuCtxGetDevice(device);
    if (result == CUDA_SUCCESS)
        return cudaSuccess;
    CUDA_TRY(cuCtxGetCurrent(&current));
    if (!current)
        return GIVE(device, first_choice);
    for (int each = 0; each < DEVICE_LIMIT; each++) /* one that was reset cannot be asked */
        if (primaries[each] == current)
            return GIVE(device, each);
    return result;
}

cudaError_t cudaSetDevice(int device) {
    CUcontext primary = NULL;
    CUDA_TRY(runtime_primary_context(device, &primary));
    return cuCtxSetCurrent(primary);
}

cudaError_t runtime_start_context(void) {
    int device = 0;
    if (cuCtxGetDevice(&device) == CUDA_SUCCESS)
        return cudaSuccess;
    CUDA_TRY(runtime_start_driver());
    CUDA_TRY(cudaGetDevice(&device));
    return cudaSetDevice(device);
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    CUcontext primary = NULL;
    if (flags & cudaInitDeviceFlagsAreValid)
        CUDA_TRY(cuDevicePrimaryCtxSetFlags_v2(device, device_flags & ~cudaDeviceMapHost));
    return runtime_primary_context(device, &primary);
}

cudaError_t cudaSetValidDevices(const int *devices, int count) {
    if (count < 0 || (count && !devices))
        return cudaErrorInvalidValue;
    for (int i = 0; i < count; i++)
        CUDA_TRY(cuDeviceGet(&(int){0}, devices[i]));
    first_choice = count ? devices[0] : 0;
    return cudaSuccess;
}

/* Host memory can always be mapped, though a GPU does not say so just after a reset. */
cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    int device = 0, is_active = 0;
    unsigned found = 0;
    CUDA_TRY(cudaGetDevice(&device));
    CUresult state = cuCtxGetFlags(&found);
    if (state != CUDA_SUCCESS)
        CUDA_TRY(cuDevicePrimaryCtxGetState(device, &found, &is_active));
    return GIVE(flags, state == CUDA_ERROR_CONTEXT_IS_DESTROYED ? found : found | cudaDeviceMapHost);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    int device = 0;
    CUDA_TRY(cudaGetDevice(&device));
    return cudaInitDevice(device, flags, cudaInitDeviceFlagsAreValid);
}

cudaError_t cudaDeviceReset(void) {
    int device = 0;
    CUDA_TRY(cudaGetDevice(&device));
    return cuDevicePrimaryCtxReset_v2(device);
}
