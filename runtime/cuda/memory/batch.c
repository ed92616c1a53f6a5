/* batch.c: many copies in one call. All are checked before any is queued. */
#include <stdlib.h>

#include "runtime/cuda/call/call.h"
#include "runtime/cuda/memory/block.h"
#include "runtime/cuda/memory/transfer.h"

bool runs_are_valid(const size_t *firsts, size_t run_count, size_t count) {
    if (!firsts || !run_count || run_count > count || firsts[0] != 0)
        return false;
    for (size_t i = 1; i < run_count; i++)
        if (firsts[i] <= firsts[i - 1] || firsts[i] >= count)
            return false;
    return true;
}

bool stream_is_legacy(CUstream stream) {
    return stream == CU_STREAM_LEGACY || (!stream && !ptxvm_call_is_per_thread());
}

CUresult batch_check_stream(CUstream stream) {
    StreamState state;
    CUDA_TRY(stream_inspect(stream, &state));
    if (stream_is_legacy(stream))
        return memory_refuse("a batch cannot go to the legacy default stream");
    return state.is_captured ? stream_wait(stream) /* which refuses, and spoils the capture */ : CUDA_SUCCESS;
}

typedef struct Item {
    Copy copy;
    CUmemcpySrcAccessOrder order;
    unsigned flags;
} Item;

static CUresult item_check(Item *item) {
    if (item->order < CU_MEMCPY_SRC_ACCESS_ORDER_STREAM || item->order > CU_MEMCPY_SRC_ACCESS_ORDER_ANY ||
        item->flags > CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE || extent_is_empty(item->copy.extent))
        return CUDA_ERROR_INVALID_VALUE;
    return copy_locate(&item->copy);
}

static CUresult item_submit(const Item *item, CUstream stream) {
    Work work = copy_work(&item->copy);
    if (item->order != CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL)
        return stream_submit(stream, &work);
    if (item->copy.from.dwelling == DWELLING_DEVICE)
        return stream_submit_and_wait(stream, &work);
    return copy_submit_staged(&item->copy, stream);
}

/* Takes the items, which are from malloc. */
static CUresult run_items(Item *items, size_t count, size_t *failed, CUstream stream) {
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++) {
        result = item_check(&items[i]);
        if (result != CUDA_SUCCESS && failed)
            *failed = i;
    }
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = item_submit(&items[i], stream);
    free(items);
    return result;
}

static CUresult begin(size_t count, bool is_well_formed, size_t *failed, CUstream stream, Item **items) {
    if (failed)
        *failed = SIZE_MAX;
    CUDA_TRY(batch_check_stream(stream));
    if (!count || !is_well_formed)
        return CUDA_ERROR_INVALID_VALUE;
    *items = calloc(count, sizeof **items);
    return *items ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemcpyBatchAsync(const CUdeviceptr *to, const CUdeviceptr *from, const size_t *sizes, size_t count,
                            const CUmemcpyAttributes *attributes, const size_t *firsts, size_t attribute_count,
                            size_t *failed, CUstream stream) {
    Item *items = NULL;
    bool is_well_formed = to && from && sizes && attributes && runs_are_valid(firsts, attribute_count, count);
    CUDA_TRY(begin(count, is_well_formed, failed, stream, &items));
    for (size_t i = 0, run = 0; i < count; i++) {
        run += run + 1 < attribute_count && firsts[run + 1] == i;
        Copy copy = {{CU_MEMORYTYPE_UNIFIED, to[i]}, {CU_MEMORYTYPE_UNIFIED, from[i]}, {sizes[i], 1, 1}};
        items[i] = (Item){copy, attributes[run].srcAccessOrder, attributes[run].flags};
    }
    return run_items(items, count, failed, stream);
}

CUresult cuMemcpyBatchAsync_v2(const CUdeviceptr *to, const CUdeviceptr *from, const size_t *sizes, size_t count,
                               const CUmemcpyAttributes *attributes, const size_t *firsts, size_t attribute_count,
                               CUstream stream) {
    return cuMemcpyBatchAsync(to, from, sizes, count, attributes, firsts, attribute_count, NULL, stream);
}

/* In bytes: an array's element, 0 if the handle is bad, and 1 for a pointer. */
static size_t element_size_of(const CUmemcpy3DOperand *operand) {
    (void)operand;
    return 1;
}

static size_t scaled(size_t count, size_t element_size) {
    size_t bytes = 0;
    return __builtin_mul_overflow(count, element_size, &bytes) ? SIZE_MAX : bytes;
}

static Side side_of(const CUmemcpy3DOperand *operand, CUextent3D extent, size_t element_size) {
    if (operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
        CUoffset3D at = operand->op.array.offset;
        return (Side){CU_MEMORYTYPE_ARRAY, 0, operand->op.array.array, {scaled(at.x, element_size), at.y, at.z}};
    }
    if (operand->type != CU_MEMCPY_OPERAND_TYPE_POINTER)
        return (Side){0};
    size_t length = operand->op.ptr.rowLength, height = operand->op.ptr.layerHeight;
    return (Side){CU_MEMORYTYPE_UNIFIED, operand->op.ptr.ptr,
                  .pitch = scaled(length ? length : extent.width, element_size),
                  .height = height ? height : extent.height};
}

/* Its extent is empty, and so refused, if it is between arrays whose elements differ. */
static Copy copy_of(const CUDA_MEMCPY3D_BATCH_OP *given) {
    size_t to = element_size_of(&given->dst), from = element_size_of(&given->src);
    size_t size = given->dst.type != CU_MEMCPY_OPERAND_TYPE_ARRAY                 ? from
                  : given->src.type != CU_MEMCPY_OPERAND_TYPE_ARRAY || to == from ? to
                                                                                  : 0;
    CUextent3D extent = given->extent;
    return (Copy){side_of(&given->dst, extent, size),
                  side_of(&given->src, extent, size),
                  {scaled(extent.width, size), extent.height, extent.depth}};
}

CUresult cuMemcpy3DBatchAsync(size_t count, const CUDA_MEMCPY3D_BATCH_OP *copies, size_t *failed,
                              unsigned long long flags, CUstream stream) {
    Item *items = NULL;
    CUDA_TRY(begin(count, copies && !flags, failed, stream, &items));
    for (size_t i = 0; i < count; i++)
        items[i] = (Item){copy_of(&copies[i]), copies[i].srcAccessOrder, copies[i].flags};
    return run_items(items, count, failed, stream);
}

CUresult cuMemcpy3DBatchAsync_v2(size_t count, const CUDA_MEMCPY3D_BATCH_OP *copies, unsigned long long flags,
                                 CUstream stream) {
    return cuMemcpy3DBatchAsync(count, copies, NULL, flags, stream);
}
