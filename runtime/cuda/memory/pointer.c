/* pointer.c: what a program can ask about an address. */
#include <string.h>

#include "runtime/cuda/memory/location.h"
#include "runtime/cuda/memory/mapping.h"
#include "runtime/cuda/memory/pool.h"

typedef struct Answer {
    uint64_t value;
    size_t size;       /* 0 for an unknown attribute */
    bool is_undefined; /* for this pointer: asking for it alone fails, and asking among others gives `value` */
} Answer;

static Answer narrow(uint32_t value) {
    return (Answer){value, sizeof value};
}

static Answer wide(uint64_t value) {
    return (Answer){value, sizeof value};
}

static Answer address_if(bool exists, CUdeviceptr address) {
    return (Answer){exists ? address : 0, sizeof address, !exists};
}

/* Variables have no block, but the context that can name one is the current one. */
static Context *context_of(const ptxvm_allocation *allocation) {
    const Block *block = allocation->user;
    return block ? block->resource.owner : allocation->origin == PTXVM_ORIGIN_MODULE ? context_current() : NULL;
}

static CUmemAllocationHandleType handle_types_of(const Block *block) {
    return block->pool       ? block->pool->properties.handleTypes
           : block->physical ? block->physical->properties.requestedHandleTypes
                             : CU_MEM_HANDLE_TYPE_NONE;
}

static Answer answer(CUpointer_attribute attribute, CUdeviceptr address, const ptxvm_allocation *allocation) {
    const Block *block = allocation->user ? allocation->user : &(Block){.id = allocation->address};
    const Device *asker = context_current() ? context_current()->device : device_at((CUdevice)allocation->device);
    const Reservation *reservation = block->physical ? reservation_holding(address) : NULL;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return wide((uintptr_t)context_of(allocation));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return narrow(allocation->kind == PTXVM_MEMORY_HOST ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return address_if(access_of_device(address, asker), address);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return address_if(allocation->kind != PTXVM_MEMORY_DEVICE, address);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return narrow(block->syncs_memops);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return wide(block->id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return narrow(allocation->kind == PTXVM_MEMORY_MANAGED);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return narrow(allocation->device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return wide(reservation ? reservation->address : allocation->address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return wide(reservation ? reservation->size : allocation->byte_count);
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return wide(allocation->address);
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return wide(allocation->byte_count);
    case CU_POINTER_ATTRIBUTE_MAPPED: return narrow(true);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: return wide(handle_types_of(block));
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return narrow(access_of_device(address, asker));
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return wide((uintptr_t)block->pool);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return narrow(false);
    default: return (Answer){0};
    }
}

static Answer answer_for(CUpointer_attribute attribute, CUdeviceptr address) {
    LOCK_RESOURCES();
    ptxvm_allocation allocation = {0};
    if (allocation_find(address, &allocation))
        return answer(attribute, address, &allocation);
    uint64_t value = attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL ? (uint32_t)CU_DEVICE_INVALID
                     : attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER ? address
                                                                      : 0;
    return (Answer){value, answer(attribute, address, &allocation).size, true};
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    CUDA_TRY(device_check_initialised());
    if (attribute == CU_POINTER_ATTRIBUTE_P2P_TOKENS)
        return result_unsupported("tokens for GPUDirect");
    Answer given = answer_for(attribute, address);
    if (!value || !given.size || given.is_undefined)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(value, &given.value, given.size);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, const CUpointer_attribute *attributes, void *const *values,
                                CUdeviceptr address) {
    CUDA_TRY(device_check_initialised());
    if (!count || !attributes || !values)
        return CUDA_ERROR_INVALID_VALUE;
    for (unsigned i = 0; i < count; i++) {
        Answer given = answer_for(attributes[i], address);
        if (!values[i] || !given.size)
            return CUDA_ERROR_INVALID_VALUE;
        bool is_range =
            attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR || attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE;
        if (!is_range || !given.is_undefined) /* as the real driver, which leaves those as they were */
            memcpy(values[i], &given.value, given.size);
    }
    return CUDA_SUCCESS;
}

static atomic_bool has_synced_memops; /* few programs ever do, so a copy need not take the lock */

bool allocation_syncs_memops(CUdeviceptr address) {
    const Context *context = context_current();
    if (context && context->flags & CU_CTX_SYNC_MEMOPS)
        return true;
    if (!has_synced_memops)
        return false;
    LOCK_RESOURCES();
    const Block *block = block_holding(address, ~0u);
    return block && block->syncs_memops;
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    CUDA_TRY(device_check_initialised());
    LOCK_RESOURCES();
    Block *block = block_holding(address, ~0u);
    if (!value || attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS || !block)
        return CUDA_ERROR_INVALID_VALUE;
    block->syncs_memops = *(const unsigned *)value != 0;
    has_synced_memops = true;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    CUDA_TRY(context_check());
    ptxvm_allocation allocation;
    if (!allocation_find(address, &allocation))
        return CUDA_ERROR_NOT_FOUND;
    if (base)
        *base = allocation.address;
    if (size)
        *size = allocation.byte_count;
    return CUDA_SUCCESS;
}
