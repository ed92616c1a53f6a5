/* fill.c: the memset calls. Where a stream is given by pointer, NULL means a synchronous call. */
#include "runtime/cudart/abi/memory.h"
#include "runtime/cudart/base/runtime.h"

cudaError_t cudaMemset(CUdeviceptr to, int value, size_t size) {
    return cuMemsetD8_v2(to, (uint8_t)value, size);
}

cudaError_t cudaMemsetAsync(CUdeviceptr to, int value, size_t size, cudaStream_t stream) {
    return cuMemsetD8Async(to, (uint8_t)value, size, stream);
}

cudaError_t cudaMemset2D(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height) {
    return cuMemsetD2D8_v2(to, pitch, (uint8_t)value, width, height);
}

cudaError_t cudaMemset2DAsync(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return cuMemsetD2D8Async(to, pitch, (uint8_t)value, width, height, stream);
}

static cudaError_t fill_rows(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height,
                             const cudaStream_t *stream) {
    return stream ? cudaMemset2DAsync(to, pitch, value, width, height, *stream)
                  : cudaMemset2D(to, pitch, value, width, height);
}

static cudaError_t fill_box(cudaPitchedPtr volume, int value, cudaExtent extent, const cudaStream_t *stream) {
    CUdeviceptr to = (uintptr_t)volume.ptr;
    if (extent.width && extent.depth && volume.ysize && extent.height > volume.ysize)
        return cudaErrorInvalidValue;
    if (!extent.width || !extent.height || extent.depth <= 1)
        return fill_rows(to, volume.pitch, value, extent.width, extent.height * extent.depth, stream);
    size_t rows = 0, size = 0;
    if (extent.width > volume.pitch || !volume.ysize || __builtin_mul_overflow(volume.ysize, extent.depth, &rows) ||
        __builtin_mul_overflow(rows, volume.pitch, &size))
        return cudaErrorInvalidValue;
    if (extent.height == volume.ysize)
        return fill_rows(to, volume.pitch, value, extent.width, rows, stream);
    /* One row of every slice at a time. The last goes first, so a box that is too large is refused before any write. */
    for (size_t y = extent.height; y-- > 0;)
        CUDA_TRY(
            fill_rows(to + y * volume.pitch, volume.pitch * volume.ysize, value, extent.width, extent.depth, stream));
    return cudaSuccess;
}

cudaError_t cudaMemset3D(cudaPitchedPtr volume, int value, cudaExtent extent) {
    return fill_box(volume, value, extent, NULL);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr volume, int value, cudaExtent extent, cudaStream_t stream) {
    return fill_box(volume, value, extent, &stream);
}
