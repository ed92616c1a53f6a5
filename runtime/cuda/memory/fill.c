/* fill.c: the memset calls. */
#include "runtime/cuda/memory/block.h"
#include "runtime/cuda/memory/transfer.h"

static CUresult describe(Side *side, Work *work, uint32_t value, uint32_t value_size, size_t width, size_t height) {
    ptxvm_extent extent = {.height = height, .depth = 1};
    if (__builtin_mul_overflow(width, value_size, &extent.width))
        return CUDA_ERROR_INVALID_VALUE;
    if (!extent_is_empty(extent)) {
        if (height == 1)
            side->pitch = 0;
        else if (side->pitch < extent.width)
            return memory_refuse("a fill's rows of %zu bytes do not fit a pitch of %zu", width * value_size,
                                 side->pitch);
        if ((side->address | side->pitch) % value_size)
            return memory_refuse("a fill of %u-byte values needs an address and a pitch that are multiples of %u",
                                 value_size, value_size);
        CUDA_TRY(side_locate(side, extent, PTXVM_ACCESS_READ_WRITE));
    }
    *work = (Work){WORK_FILL, .fill = {side->rows, extent, value, value_size}};
    return CUDA_SUCCESS;
}

CUresult fill_prepare(CUdeviceptr to, size_t pitch, uint32_t value, uint32_t value_size, size_t width, size_t height,
                      Work *work) {
    if (value_size != 1 && value_size != 2 && value_size != 4)
        return CUDA_ERROR_INVALID_VALUE;
    return describe(&(Side){CU_MEMORYTYPE_DEVICE, to, .pitch = pitch}, work, value, value_size, width, height);
}

/* With no stream, it is the default stream's, and waits if the host can see the bytes. */
static CUresult fill(CUdeviceptr to, size_t pitch, uint32_t value, uint32_t value_size, size_t width, size_t height,
                     const CUstream *stream) {
    StreamState state;
    CUDA_TRY(stream_inspect(stream ? *stream : NULL, &state));
    Side side = {CU_MEMORYTYPE_DEVICE, to, .pitch = pitch};
    Work work;
    CUDA_TRY(describe(&side, &work, value, value_size, width, height));
    if (extent_is_empty(work.fill.extent))
        return CUDA_SUCCESS;
    if (!stream && (side.dwelling != DWELLING_DEVICE || side.syncs_memops))
        return stream_submit_and_wait(NULL, &work);
    return stream_submit(stream ? *stream : NULL, &work);
}

CUresult cuMemsetD8_v2(CUdeviceptr to, uint8_t value, size_t count) {
    return fill(to, 0, value, sizeof value, count, 1, NULL);
}

CUresult cuMemsetD8Async(CUdeviceptr to, uint8_t value, size_t count, CUstream stream) {
    return fill(to, 0, value, sizeof value, count, 1, &stream);
}

CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, uint8_t value, size_t width, size_t height) {
    return fill(to, pitch, value, sizeof value, width, height, NULL);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, uint8_t value, size_t width, size_t height, CUstream stream) {
    return fill(to, pitch, value, sizeof value, width, height, &stream);
}

CUresult cuMemsetD16_v2(CUdeviceptr to, uint16_t value, size_t count) {
    return fill(to, 0, value, sizeof value, count, 1, NULL);
}

CUresult cuMemsetD16Async(CUdeviceptr to, uint16_t value, size_t count, CUstream stream) {
    return fill(to, 0, value, sizeof value, count, 1, &stream);
}

CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, uint16_t value, size_t width, size_t height) {
    return fill(to, pitch, value, sizeof value, width, height, NULL);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, uint16_t value, size_t width, size_t height,
                            CUstream stream) {
    return fill(to, pitch, value, sizeof value, width, height, &stream);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, uint32_t value, size_t count) {
    return fill(to, 0, value, sizeof value, count, 1, NULL);
}

CUresult cuMemsetD32Async(CUdeviceptr to, uint32_t value, size_t count, CUstream stream) {
    return fill(to, 0, value, sizeof value, count, 1, &stream);
}

CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, uint32_t value, size_t width, size_t height) {
    return fill(to, pitch, value, sizeof value, width, height, NULL);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, uint32_t value, size_t width, size_t height,
                            CUstream stream) {
    return fill(to, pitch, value, sizeof value, width, height, &stream);
}
