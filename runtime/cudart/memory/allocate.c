/* allocate.c: where the runtime's allocations, pointers and peers differ from the driver's. No bytes are no error. */

#include "runtime/cudart/abi/memory.h"
#include "runtime/cudart/base/runtime.h"

cudaError_t cudaMalloc(CUdeviceptr *address, size_t size) {
    CUDA_TRY(GIVE(address, 0));
    return size ? cuMemAlloc_v2(address, size) : cuMemFree_v2(0) /* which reports a sticky fault */;
}

cudaError_t cudaMallocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    CUDA_TRY(cudaMalloc(address, 0));
    return size ? cuMemAllocManaged(address, size, flags) : cudaSuccess;
}

cudaError_t cudaMallocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height) {
    CUDA_TRY(GIVE(pitch, 0));
    CUDA_TRY(cudaMalloc(address, 0));
    return width && height ? cuMemAllocPitch_v2(address, pitch, width, height, 4) : cudaSuccess;
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *volume, cudaExtent extent) {
    CUdeviceptr address = 0;
    size_t pitch = 0, rows = 0;
    if (!volume)
        return cudaErrorInvalidValue;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        return cudaErrorInvalidValue;
    CUDA_TRY(cudaMallocPitch(&address, &pitch, extent.width, rows));
    *volume = (cudaPitchedPtr){(void *)address, pitch, extent.width, extent.height};
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    static const CUpointer_attribute WANTED[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                 CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
                                                 CU_POINTER_ATTRIBUTE_IS_MANAGED};
    cudaPointerAttributes found = {0};
    unsigned is_managed = 0;
    void *values[] = {&found.type, &found.device, (void *)&found.devicePointer, (void *)&found.hostPointer,
                      &is_managed};
    CUDA_TRY(cuPointerGetAttributes(sizeof WANTED / sizeof *WANTED, WANTED, values, (uintptr_t)pointer));
    if (is_managed)
        found.type = cudaMemoryTypeManaged;
    return GIVE(attributes, found);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    CUcontext context = NULL;

    CUDA_TRY(runtime_primary_context(peer, &context));
    return cuCtxEnablePeerAccess(context, flags);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    CUcontext context = NULL;
    CUDA_TRY(runtime_primary_context(peer, &context));
    return cuCtxDisablePeerAccess(context);
}
