/* memory.c: device allocations, copies and fills. A copy or a fill that is refused has written nothing. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/abi/memory.h"
#include "runtime/cuda/context/context.h"

typedef struct Allocation {
    Resource resource;
    ptxvm_address address;
} Allocation;

static void *allocations; /* a tsearch tree of every context's, under the resource lock */

static int allocation_compare(const void *a, const void *b) {
    ptxvm_address left = ((const Allocation *)a)->address, right = ((const Allocation *)b)->address;
    return (left > right) - (left < right);
}

static void allocation_destroy(Resource *resource) {
    Allocation *allocation = (Allocation *)resource;
    tdelete(allocation, &allocations, allocation_compare);
    result_take(ptxvm_memory_free(resource->owner->device->vm, allocation->address));
    free(allocation);
}

static bool allocation_record(Context *owner, ptxvm_address address) {
    Allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return false;
    *allocation = (Allocation){.resource.destroy = allocation_destroy, .address = address};
    resources_lock();
    bool is_recorded = tsearch(allocation, &allocations, allocation_compare) != NULL;
    if (is_recorded)
        resource_adopt(owner, &allocation->resource);
    else
        free(allocation);
    resources_unlock();
    return is_recorded;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    if (!address || size == 0)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(result_take(ptxvm_memory_alloc(context_current()->device->vm, size, NULL, address)));
    if (allocation_record(context, *address))
        return CUDA_SUCCESS;
    result_take(ptxvm_memory_free(context_current()->device->vm, *address));
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    CUDA_TRY(context_check());
    resources_lock();
    Allocation **entry = tfind(&(Allocation){.address = address}, &allocations, allocation_compare);
    if (entry)
        resource_destroy(&(*entry)->resource);
    resources_unlock();
    return entry || address == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
    CUDA_TRY(context_check());
    if (size == 0)
        return CUDA_SUCCESS;
    return from ? result_take(ptxvm_memory_write(context_current()->device->vm, to, from, size))
                : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
    CUDA_TRY(context_check());
    if (size == 0)
        return CUDA_SUCCESS;
    return to ? result_take(ptxvm_memory_read(context_current()->device->vm, to, from, size))
              : CUDA_ERROR_INVALID_VALUE;
}

/* Host memory in which to prepare `size` bytes for `to`. The last byte is probed first, so that an absurd size is an
 * invalid value and takes no memory. */
static CUresult staging_create(CUdeviceptr to, size_t size, char **staging) {
    char last = 0;
    if (size > UINT64_MAX - to)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(cuMemcpyDtoH_v2(&last, to + size - 1, 1));
    *staging = malloc(size);
    return *staging ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
    if (size == 0)
        return context_check();
    char *staging = NULL;
    CUDA_TRY(staging_create(to, size, &staging));
    CUresult result = cuMemcpyDtoH_v2(staging, from, size);
    if (result == CUDA_SUCCESS)
        result = cuMemcpyHtoD_v2(to, staging, size);
    free(staging);
    return result;
}

static CUresult memory_fill(CUdeviceptr to, const void *element, size_t element_size, size_t count) {
    if (count == 0)
        return context_check();
    size_t size = 0;
    if (to % element_size != 0 || __builtin_mul_overflow(count, element_size, &size))
        return CUDA_ERROR_INVALID_VALUE;
    char *staging = NULL;
    CUDA_TRY(staging_create(to, size, &staging));
    memcpy(staging, element, element_size);
    for (size_t filled = element_size; filled < size; filled *= 2)
        memcpy(staging + filled, staging, filled < size - filled ? filled : size - filled);
    CUresult result = cuMemcpyHtoD_v2(to, staging, size);
    free(staging);
    return result;
}

CUresult cuMemsetD8_v2(CUdeviceptr to, uint8_t value, size_t count) {
    return memory_fill(to, &value, sizeof value, count);
}

CUresult cuMemsetD16_v2(CUdeviceptr to, uint16_t value, size_t count) {
    return memory_fill(to, &value, sizeof value, count);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, uint32_t value, size_t count) {
    return memory_fill(to, &value, sizeof value, count);
}
