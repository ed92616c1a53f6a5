/* copy.c: the memcpy calls, and when each waits. Where a stream is given by pointer, NULL means a synchronous call. */
#include "runtime/cuda/memory/block.h"
#include "runtime/cuda/memory/transfer.h"

enum { SMALL_COPY = 64 << 10, MOST_STAGED = 4 << 20 };

static bool is_on_host(const Side *side) {
    return side->dwelling == DWELLING_PINNED || side->dwelling == DWELLING_PAGEABLE;
}

/* A small copy is not worth a place in the queue, unless an observer wants to see it there. */
static CUresult copy_and_wait(const Copy *copy, CUstream stream) {
    ptxvm_extent extent = copy->extent;
    const ptxvm_rows *to = &copy->to.rows, *from = &copy->from.rows;
    if (extent.width > SMALL_COPY || extent.height > 1 || extent.depth > 1 || !to->host == !from->host ||
        device_at(0)->is_observed) {
        Work work = copy_work(copy);
        return stream_submit_and_wait(stream, &work);
    }
    CUDA_TRY(stream_wait(stream));
    return result_explain(from->host ? ptxvm_memory_write(memory_vm(), to->address, from->host, extent.width)
                                     : ptxvm_memory_read(memory_vm(), to->host, from->address, extent.width));
}

static bool must_wait(const Copy *copy, bool is_synchronous) {
    const Side *to = &copy->to, *from = &copy->from;
    if (is_synchronous)
        return to->dwelling != DWELLING_DEVICE || from->dwelling != DWELLING_DEVICE || to->syncs_memops ||
               from->syncs_memops;
    return to->dwelling == DWELLING_PAGEABLE || (is_on_host(to) && is_on_host(from));
}

/* The program may change the source as soon as the call returns. */
static CUresult copy_from_pageable(const Copy *copy, CUstream stream) {
    uint64_t size = copy->extent.width * copy->extent.height * copy->extent.depth;
    bool waits = size > MOST_STAGED || (size > SMALL_COPY && stream_is_clear(stream));
    return waits ? copy_and_wait(copy, stream) : copy_submit_staged(copy, stream);
}

static CUresult run(Copy *copy, const CUstream *given) {
    CUstream stream = given ? *given : NULL;
    StreamState state;
    CUDA_TRY(stream_inspect(stream, &state));
    CUDA_TRY(copy_locate(copy));
    if (extent_is_empty(copy->extent))
        return CUDA_SUCCESS;
    if ((!given || !state.is_captured) && must_wait(copy, !given))
        return copy_and_wait(copy, stream);
    if (copy->from.dwelling == DWELLING_PAGEABLE && !state.is_captured)
        return copy_from_pageable(copy, stream);
    Work work = copy_work(copy);
    return stream_submit(stream, &work);
}

static CUresult run_line(CUmemorytype to_type, CUdeviceptr to, CUmemorytype from_type, CUdeviceptr from, size_t size,
                         const CUstream *stream) {
    return run(&(Copy){{to_type, to}, {from_type, from}, {size, 1, 1}}, stream);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return run_line(CU_MEMORYTYPE_UNIFIED, to, CU_MEMORYTYPE_UNIFIED, from, size, NULL);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return run_line(CU_MEMORYTYPE_UNIFIED, to, CU_MEMORYTYPE_UNIFIED, from, size, &stream);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
    return run_line(CU_MEMORYTYPE_DEVICE, to, CU_MEMORYTYPE_HOST, (uintptr_t)from, size, NULL);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return run_line(CU_MEMORYTYPE_DEVICE, to, CU_MEMORYTYPE_HOST, (uintptr_t)from, size, &stream);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
    return run_line(CU_MEMORYTYPE_HOST, (uintptr_t)to, CU_MEMORYTYPE_DEVICE, from, size, NULL);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return run_line(CU_MEMORYTYPE_HOST, (uintptr_t)to, CU_MEMORYTYPE_DEVICE, from, size, &stream);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return run_line(CU_MEMORYTYPE_DEVICE, to, CU_MEMORYTYPE_DEVICE, from, size, NULL);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return run_line(CU_MEMORYTYPE_DEVICE, to, CU_MEMORYTYPE_DEVICE, from, size, &stream);
}

/* The fields of one end, which have the same names in all three descriptions. */
#define SIDE_OF(copy, end, z, slice_height)                                                                     \
    (Side) {                                                                                                    \
        (copy)->end##MemoryType,                                                                                \
            (copy)->end##MemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)(copy)->end##Host : (copy)->end##Device, \
            (copy)->end##Array, {(copy)->end##XInBytes, (copy)->end##Y, z}, (copy)->end##Pitch, slice_height    \
    }

static CUresult run_2d(const CUDA_MEMCPY2D *copy, const CUstream *stream) {
    if (!copy)
        return CUDA_ERROR_INVALID_VALUE;
    return run(&(Copy){SIDE_OF(copy, dst, 0, 0), SIDE_OF(copy, src, 0, 0), {copy->WidthInBytes, copy->Height, 1}},
               stream);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy) {
    return run_2d(copy, NULL);
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy) {
    return run_2d(copy, NULL);
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
    return run_2d(copy, &stream);
}

#define COPY_OF_3D(copy)                                                                                            \
    (Copy) {                                                                                                        \
        SIDE_OF(copy, dst, (copy)->dstZ, (copy)->dstHeight), SIDE_OF(copy, src, (copy)->srcZ, (copy)->srcHeight), { \
            (copy)->WidthInBytes, (copy)->Height, (copy)->Depth                                                     \
        }                                                                                                           \
    }

CUresult copy_prepare(const CUDA_MEMCPY3D *described, Work *work) {
    if (!described)
        return CUDA_ERROR_INVALID_VALUE;
    Copy copy = COPY_OF_3D(described);
    CUDA_TRY(copy_locate(&copy));
    *work = copy_work(&copy);
    return CUDA_SUCCESS;
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy) {
    return copy ? run(&COPY_OF_3D(copy), NULL) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) {
    return copy ? run(&COPY_OF_3D(copy), &stream) : CUDA_ERROR_INVALID_VALUE;
}

/* The addresses say whose memory each is. A synchronous copy is also ordered with both contexts' work. */
static CUresult run_between(Copy *copy, Context *to, Context *from, const CUstream *stream) {
    CUDA_TRY(context_check());
    CUDA_TRY(context_choose(to, &to));
    CUDA_TRY(context_choose(from, &from));
    if (stream || (to == from && to == context_current()))
        return run(copy, stream);
    CUDA_TRY(streams_wait(from));
    CUDA_TRY(streams_wait(to));
    CUDA_TRY(run(copy, NULL));
    return stream_wait(NULL);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size) {
    return run_between(&(Copy){{CU_MEMORYTYPE_DEVICE, to}, {CU_MEMORYTYPE_DEVICE, from}, {size, 1, 1}}, to_context,
                       from_context, NULL);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size,
                           CUstream stream) {
    return run_between(&(Copy){{CU_MEMORYTYPE_DEVICE, to}, {CU_MEMORYTYPE_DEVICE, from}, {size, 1, 1}}, to_context,
                       from_context, &stream);
}

static CUresult run_3d_between(const CUDA_MEMCPY3D_PEER *copy, const CUstream *stream) {
    if (!copy)
        return CUDA_ERROR_INVALID_VALUE;
    return run_between(&COPY_OF_3D(copy), copy->dstContext, copy->srcContext, stream);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy) {
    return run_3d_between(copy, NULL);
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
    return run_3d_between(copy, &stream);
}
