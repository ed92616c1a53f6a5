/* allocate.c: the allocations that a context owns: device, managed, pinned and registered memory. */
#include "runtime/cuda/memory/block.h"
#include "runtime/cuda/stream/host.h"
#include "runtime/cuda/stream/submit.h"

enum { PITCH_GRAIN = 512 };

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    LOCK_RESOURCES(); /* the description lasts until the next */
    const ptxvm_device_info *info = ptxvm_device_describe(context->device->vm);
    if (available)
        *available = info->memory_size - info->memory_used;
    if (total)
        *total = info->memory_size;
    return CUDA_SUCCESS;
}

static CUresult allocate(BlockUse use, ptxvm_allocation wanted, unsigned flags, CUdeviceptr *address) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    CUDA_TRY(GIVE(address, 0));
    if (!wanted.byte_count)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(capture_check_unsafe_call());
    LOCK_RESOURCES();
    Block *block = NULL;
    CUDA_TRY(block_create(context->device, context, use, wanted, &block));
    block->flags = flags;
    block->syncs_memops = use == BLOCK_MANAGED;
    *address = block->address;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return allocate(BLOCK_DEVICE, (ptxvm_allocation){.byte_count = size}, 0, address);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element_size) {
    CUDA_TRY(context_check());
    if (!pitch || (element_size != 4 && element_size != 8 && element_size != 16))
        return CUDA_ERROR_INVALID_VALUE;
    size_t size = 0;
    if (width > PTRDIFF_MAX || __builtin_mul_overflow(round_up(width, PITCH_GRAIN), height, &size))
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(cuMemAlloc_v2(address, size));
    *pitch = round_up(width, PITCH_GRAIN);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    CUDA_TRY(context_check());
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST)
        return CUDA_ERROR_INVALID_VALUE;
    return allocate(BLOCK_MANAGED, (ptxvm_allocation){.byte_count = size, .kind = PTXVM_MEMORY_MANAGED},
                    CU_MEMHOSTALLOC_DEVICEMAP, address);
}

static CUresult check_free(void) {
    CUDA_TRY(context_current() ? context_check() : device_check_initialised());
    CUDA_TRY(host_function_refuse());
    return capture_check_unsafe_call();
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    if (!address)
        return context_current() ? context_check() : device_check_initialised();
    CUDA_TRY(check_free());
    if (graph_memory_owns(address))
        return graph_memory_free(address, NULL);
    return block_free(address, BLOCK_DEVICE | BLOCK_MANAGED | BLOCK_POOLED);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    CUDA_TRY(context_check());
    CUDA_TRY(GIVE(pointer, NULL));
    if (flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED))
        return CUDA_ERROR_INVALID_VALUE;
    CUdeviceptr address = 0;
    if (size)
        CUDA_TRY(allocate(BLOCK_PINNED, (ptxvm_allocation){.byte_count = size, .kind = PTXVM_MEMORY_HOST},
                          flags | CU_MEMHOSTALLOC_DEVICEMAP, &address));
    *pointer = (void *)address;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **pointer, size_t size) {
    return cuMemHostAlloc(pointer, size, 0);
}

CUresult cuMemFreeHost(void *pointer) {
    CUDA_TRY(check_free());
    return pointer ? block_free((uintptr_t)pointer, BLOCK_PINNED) : CUDA_SUCCESS;
}

static CUresult check_unregistered(CUdeviceptr address, size_t size) {
    LOCK_RESOURCES();
    ptxvm_allocation next = {sizeof next};
    if (!ptxvm_memory_next(memory_vm(), address, &next) || (next.address > address && next.address - address >= size))
        return CUDA_SUCCESS;
    return block_holding(next.address, BLOCK_REGISTERED) ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                                         : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags) {
    CUDA_TRY(context_check());
    if (!pointer || !size || flags >= 2 * CU_MEMHOSTREGISTER_READ_ONLY)
        return CUDA_ERROR_INVALID_VALUE;
    if (flags & CU_MEMHOSTREGISTER_IOMEMORY)
        return result_unsupported("registrations of I/O memory");
    CUdeviceptr address = (uintptr_t)pointer;
    CUDA_TRY(check_unregistered(address, size));
    bool is_read_only = flags & CU_MEMHOSTREGISTER_READ_ONLY;
    if (!host_range_is_usable(address, size, is_read_only ? PTXVM_ACCESS_READ : PTXVM_ACCESS_READ_WRITE))
        return memory_refuse("cannot register the %zu bytes at %p: the program cannot %s them all", size, pointer,
                             is_read_only ? "read" : "write");
    ptxvm_allocation wanted = {
        .byte_count = size, .kind = PTXVM_MEMORY_HOST, .host = pointer, .is_read_only = is_read_only};
    return allocate(BLOCK_REGISTERED, wanted, (flags & CU_MEMHOSTREGISTER_PORTABLE) | CU_MEMHOSTALLOC_DEVICEMAP,
                    &address);
}

CUresult cuMemHostUnregister(void *pointer) {
    CUDA_TRY(check_free());
    ptxvm_allocation allocation;
    if (!allocation_find((uintptr_t)pointer, &allocation))
        return pointer ? CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED : CUDA_ERROR_INVALID_VALUE;
    return block_free((uintptr_t)pointer, BLOCK_REGISTERED);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *pointer, unsigned flags) {
    CUDA_TRY(context_check());
    ptxvm_allocation allocation;
    if (flags || !allocation_find((uintptr_t)pointer, &allocation) || allocation.kind != PTXVM_MEMORY_HOST)
        return CUDA_ERROR_INVALID_VALUE;
    return GIVE(address, (uintptr_t)pointer);
}

CUresult cuMemHostGetFlags(unsigned *flags, void *pointer) {
    CUDA_TRY(context_check());
    LOCK_RESOURCES();
    const Block *block = block_holding((uintptr_t)pointer, BLOCK_PINNED | BLOCK_REGISTERED | BLOCK_MANAGED);
    return block ? GIVE(flags, block->flags) : CUDA_ERROR_INVALID_VALUE;
}
