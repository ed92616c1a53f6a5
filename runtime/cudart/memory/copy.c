/* copy.c: the memcpy calls. Where a stream is given by pointer, NULL means a synchronous call. */
#include "runtime/cudart/memory/copy.h"

#include "runtime/cudart/texture/channels.h"

cudaError_t copy_read_kind(cudaMemcpyKind kind, CUmemorytype *to, CUmemorytype *from) {
    if (kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    bool is_unified = kind == cudaMemcpyDefault;
    *to = is_unified                      ? CU_MEMORYTYPE_UNIFIED
          : kind & cudaMemcpyHostToDevice ? CU_MEMORYTYPE_DEVICE
                                          : CU_MEMORYTYPE_HOST;
    *from = is_unified                      ? CU_MEMORYTYPE_UNIFIED
            : kind & cudaMemcpyDeviceToHost ? CU_MEMORYTYPE_DEVICE
                                            : CU_MEMORYTYPE_HOST;
    return cudaSuccess;
}

/* In bytes: that of the arrays' elements, or 1 if no array takes part. */
static cudaError_t element_size_of(const cudaMemcpy3DParms *given, size_t *size) {
    size_t from = 1, to = 1;
    if (given->srcArray)
        CUDA_TRY(array_measure(given->srcArray, &from, NULL));
    if (given->dstArray)
        CUDA_TRY(array_measure(given->dstArray, &to, NULL));
    *size = given->srcArray ? from : to;
    return given->srcArray && given->dstArray && from != to ? cudaErrorInvalidValue : cudaSuccess;
}

static bool is_too_narrow(cudaPitchedPtr rows, const CUDA_MEMCPY3D *copy) {
    return ((copy->Height > 1 || copy->Depth > 1) && copy->WidthInBytes > rows.pitch) ||
           (copy->Depth > 1 && copy->Height > rows.ysize);
}

static cudaError_t check_end(cudaArray_t array, cudaPitchedPtr rows, CUmemorytype *type, const CUDA_MEMCPY3D *copy) {
    if (!array == !rows.ptr)
        return cudaErrorInvalidValue;
    if (!array)
        return is_too_narrow(rows, copy) ? cudaErrorInvalidPitchValue : cudaSuccess;
    if (*type == CU_MEMORYTYPE_HOST)
        return cudaErrorInvalidMemcpyDirection;
    *type = CU_MEMORYTYPE_ARRAY;
    return cudaSuccess;
}

cudaError_t copy_translate(const cudaMemcpy3DParms *given, CUDA_MEMCPY3D *copy) {
    if (!given)
        return cudaErrorInvalidValue;
    *copy = (CUDA_MEMCPY3D){
        .srcY = given->srcPos.y,
        .srcZ = given->srcPos.z,
        .srcHost = given->srcPtr.ptr,
        .srcDevice = (uintptr_t)given->srcPtr.ptr,
        .srcArray = given->srcArray,
        .srcPitch = given->srcPtr.pitch,
        .srcHeight = given->srcPtr.ysize,
        .dstY = given->dstPos.y,
        .dstZ = given->dstPos.z,
        .dstHost = given->dstPtr.ptr,
        .dstDevice = (uintptr_t)given->dstPtr.ptr,
        .dstArray = given->dstArray,
        .dstPitch = given->dstPtr.pitch,
        .dstHeight = given->dstPtr.ysize,
        .Height = given->extent.height,
        .Depth = given->extent.depth,
    };
    CUDA_TRY(copy_read_kind(given->kind, &copy->dstMemoryType, &copy->srcMemoryType));
    size_t size = 0;
    CUDA_TRY(element_size_of(given, &size));
    if (__builtin_mul_overflow(given->extent.width, size, &copy->WidthInBytes) ||
        __builtin_mul_overflow(given->srcPos.x, given->srcArray ? size : 1, &copy->srcXInBytes) ||
        __builtin_mul_overflow(given->dstPos.x, given->dstArray ? size : 1, &copy->dstXInBytes))
        return cudaErrorInvalidValue;
    if (!copy->WidthInBytes || !copy->Height || !copy->Depth)
        return cudaSuccess;
    CUDA_TRY(check_end(given->srcArray, given->srcPtr, &copy->srcMemoryType, copy));
    return check_end(given->dstArray, given->dstPtr, &copy->dstMemoryType, copy);
}

static cudaError_t run(const cudaMemcpy3DParms *given, const cudaStream_t *stream) {
    CUDA_MEMCPY3D copy;
    CUDA_TRY(copy_translate(given, &copy));
    return stream ? cuMemcpy3DAsync_v2(&copy, *stream) : cuMemcpy3D_v2(&copy);
}

static cudaError_t run_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                          cudaMemcpyKind kind, const cudaStream_t *stream) {
    cudaMemcpy3DParms copy = {.srcPtr = {(void *)from, from_pitch, width, height},
                              .dstPtr = {to, to_pitch, width, height},
                              .extent = {width, height, 1},
                              .kind = kind};
    return run(&copy, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return run_2d(to, size, from, size, size, 1, size ? kind : cudaMemcpyDefault, NULL);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
    return run_2d(to, size, from, size, size, 1, size ? kind : cudaMemcpyDefault, &stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return run_2d(to, to_pitch, from, from_pitch, width, height, kind, NULL);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return run_2d(to, to_pitch, from, from_pitch, width, height, kind, &stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) {
    return run(copy, NULL);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream) {
    return run(copy, &stream);
}

static cudaError_t run_between(const cudaMemcpy3DPeerParms *given, const cudaStream_t *stream) {
    if (!given)
        return cudaErrorInvalidValue;
    CUcontext to = NULL, from = NULL;
    CUDA_TRY(runtime_primary_context(given->dstDevice, &to));
    CUDA_TRY(runtime_primary_context(given->srcDevice, &from));
    cudaMemcpy3DParms plain = {given->srcArray, given->srcPos, given->srcPtr, given->dstArray,
                               given->dstPos,   given->dstPtr, given->extent, cudaMemcpyDeviceToDevice};
    union {
        CUDA_MEMCPY3D plain;
        CUDA_MEMCPY3D_PEER peer;
    } copy;
    CUDA_TRY(copy_translate(&plain, &copy.plain));
    copy.peer.dstContext = to;
    copy.peer.srcContext = from;
    return stream ? cuMemcpy3DPeerAsync(&copy.peer, *stream) : cuMemcpy3DPeer(&copy.peer);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *copy) {
    return run_between(copy, NULL);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *copy, cudaStream_t stream) {
    return run_between(copy, &stream);
}

static cudaError_t run_line_between(CUdeviceptr to, int to_device, CUdeviceptr from, int from_device, size_t size,
                                    const cudaStream_t *stream) {
    cudaMemcpy3DPeerParms copy = {.srcPtr = {(void *)from, size},
                                  .srcDevice = from_device,
                                  .dstPtr = {(void *)to, size},
                                  .dstDevice = to_device,
                                  .extent = {size, 1, 1}};
    return run_between(&copy, stream);
}

cudaError_t cudaMemcpyPeer(CUdeviceptr to, int to_device, CUdeviceptr from, int from_device, size_t size) {
    return run_line_between(to, to_device, from, from_device, size, NULL);
}

cudaError_t cudaMemcpyPeerAsync(CUdeviceptr to, int to_device, CUdeviceptr from, int from_device, size_t size,
                                cudaStream_t stream) {
    return run_line_between(to, to_device, from, from_device, size, &stream);
}
