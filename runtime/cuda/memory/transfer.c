#include "runtime/cuda/memory/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/memory/block.h"
#include "runtime/cuda/texture/array.h"

/* The distance of a byte from the start of some rows. False if it overflows. */
static bool offset_of(const ptxvm_rows *rows, uint64_t x, uint64_t y, uint64_t z, uint64_t *offset) {
    uint64_t down = 0, deep = 0;
    return !__builtin_mul_overflow(y, rows->row_pitch, &down) && !__builtin_mul_overflow(z, rows->slice_pitch, &deep) &&
           !__builtin_add_overflow(down, deep, offset) && !__builtin_add_overflow(*offset, x, offset);
}

static bool fits(uint64_t start, uint64_t length, uint64_t limit) {
    return start <= limit && length <= limit - start;
}

/* Gives the side its rows, and says how many bytes they span. */
static CUresult lay_out(Side *side, ptxvm_extent extent, uint64_t *span) {
    const size_t *origin = side->origin;
    side->pitch = side->pitch ? side->pitch : origin[0] + extent.width;
    side->height = side->height ? side->height : origin[1] + extent.height;
    if (!fits(origin[0], extent.width, side->pitch))
        return memory_refuse("a row of %" PRIu64 " bytes from byte %zu does not fit a pitch of %zu", extent.width,
                             origin[0], side->pitch);
    if (!fits(origin[1], extent.height, side->height))
        return memory_refuse("%" PRIu64 " rows from row %zu do not fit a height of %zu", extent.height, origin[1],
                             side->height);
    ptxvm_rows *rows = &side->rows;
    *rows = (ptxvm_rows){.row_pitch = side->pitch};
    uint64_t start = 0;
    if (((extent.depth > 1 || origin[2]) && __builtin_mul_overflow(side->pitch, side->height, &rows->slice_pitch)) ||
        !offset_of(rows, origin[0], origin[1], origin[2], &start) ||
        !offset_of(rows, extent.width, extent.height - 1, extent.depth - 1, span) ||
        __builtin_add_overflow(side->address, start, &rows->address))
        return memory_refuse("the rows span more bytes than any memory has");
    return CUDA_SUCCESS;
}

static CUresult check_allocated(CUdeviceptr address, uint64_t span, ptxvm_permit access) {
    ptxvm_error *error = ptxvm_memory_check(memory_vm(), address, span, access);
    if (error)
        output_explain("bad %s: %s", access == PTXVM_ACCESS_READ ? "source" : "destination", error->message);
    return result_take(error);
}

/* A mapping is of no use even to a copy until some device has been given access. */
static CUresult check_mapping(CUdeviceptr address, ptxvm_permit access) {
    for (CUdevice device = 0; device < device_count(); device++)
        if (ptxvm_memory_access(device_at(device)->vm, address) >= access)
            return CUDA_SUCCESS;
    return memory_refuse("no device may %s the mapping at %#" PRIx64 ": see cuMemSetAccess",
                         access == PTXVM_ACCESS_READ ? "read" : "write", address);
}

CUresult side_locate(Side *side, ptxvm_extent extent, ptxvm_permit access) {
    static const Dwelling DWELLINGS[] = {[PTXVM_MEMORY_DEVICE] = DWELLING_DEVICE,
                                         [PTXVM_MEMORY_HOST] = DWELLING_PINNED,
                                         [PTXVM_MEMORY_MANAGED] = DWELLING_MANAGED};
    if (side->type < CU_MEMORYTYPE_HOST || side->type > CU_MEMORYTYPE_UNIFIED)
        return CUDA_ERROR_INVALID_VALUE;
    if (side->type == CU_MEMORYTYPE_ARRAY)
        return array_rows(side->array, side->origin, extent, &side->rows);
    uint64_t span = 0;
    CUDA_TRY(lay_out(side, extent, &span));
    CUdeviceptr address = side->rows.address;
    ptxvm_allocation allocation;
    if (allocation_find(address, &allocation)) {
        side->dwelling = DWELLINGS[allocation.kind];
        side->syncs_memops = allocation_syncs_memops(address);
        if (!fits(address - allocation.address, span, allocation.byte_count) || allocation.is_read_only)
            CUDA_TRY(check_allocated(address, span, access));
        return allocation.kind == PTXVM_MEMORY_DEVICE && allocation.host ? check_mapping(address, access)
                                                                         : CUDA_SUCCESS;
    }
    if (!host_range_is_usable(address, span, access))
        return check_allocated(address, span, access);
    if (side->type == CU_MEMORYTYPE_DEVICE)
        return memory_refuse("bad %s: %#" PRIx64 " is the host's memory, where the call needs a device's",
                             access == PTXVM_ACCESS_READ ? "source" : "destination", address);
    side->dwelling = DWELLING_PAGEABLE;
    side->rows.host = (void *)address;
    return CUDA_SUCCESS;
}

CUresult copy_locate(Copy *copy) {
    if (extent_is_empty(copy->extent))
        return CUDA_SUCCESS;
    CUDA_TRY(side_locate(&copy->to, copy->extent, PTXVM_ACCESS_READ_WRITE));
    return side_locate(&copy->from, copy->extent, PTXVM_ACCESS_READ);
}

Work copy_work(const Copy *copy) {
    return (Work){WORK_COPY, .copy = {copy->to.rows, copy->from.rows, copy->extent}};
}

CUresult copy_submit_staged(const Copy *copy, CUstream stream) {
    ptxvm_extent extent = copy->extent;
    Work work = copy_work(copy);
    char *staged = malloc(extent.width * extent.height * extent.depth), *end = staged;
    if (!staged)
        return stream_submit_and_wait(stream, &work);
    const ptxvm_rows *from = &copy->from.rows;
    for (uint64_t z = 0; z < extent.depth; z++)
        for (uint64_t y = 0; y < extent.height; y++)
            end = mempcpy(end, (const char *)from->address + z * from->slice_pitch + y * from->row_pitch, extent.width);
    work.copy.from = (ptxvm_rows){0, staged, extent.width, extent.width * extent.height};
    CUresult result = stream_submit(stream, &work);
    if (result == CUDA_SUCCESS && stream_submit(stream, &(Work){WORK_CHORE, .call = {free, staged}}) == CUDA_SUCCESS)
        return CUDA_SUCCESS;
    if (result == CUDA_SUCCESS)
        result = stream_wait(stream);
    free(staged);
    return result;
}
