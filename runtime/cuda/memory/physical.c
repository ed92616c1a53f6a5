/* physical.c: the memory behind cuMemCreate's handles. */
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/cuda/memory/location.h"
#include "runtime/cuda/memory/mapping.h"

static void *physicals; /* a tsearch tree */

static int compare_pointers(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

Physical *physical_find(CUmemGenericAllocationHandle handle) {
    Physical *physical = (Physical *)(uintptr_t)handle;
    return physical && tfind(physical, &physicals, compare_pointers) && physical->handles ? physical : NULL;
}

void physical_free_if_unused(Physical *physical) {
    if (physical->handles || physical->mappings)
        return;
    tdelete(physical, &physicals, compare_pointers);
    if (physical->pages != MAP_FAILED)
        munmap(physical->pages, physical->size);
    if (physical->charge)
        result_take(ptxvm_memory_free(memory_vm(), physical->charge));
    free(physical);
}

static CUresult check_properties(const CUmemAllocationProp *properties) {
    CUDA_TRY(device_check_initialised());
    if (!properties || properties->type != CU_MEM_ALLOCATION_TYPE_PINNED)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(location_check(properties->location));
    return handle_types_check(properties->requestedHandleTypes, properties->location);
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties, unsigned option) {
    CUDA_TRY(device_check_initialised());
    if (!properties || option > CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)
        return CUDA_ERROR_INVALID_VALUE;
    return GIVE(granularity, MAPPING_GRAIN);
}

static CUresult provide(Physical *physical) {
    CUmemLocation location = physical->properties.location;
    if (location.type == CU_MEM_LOCATION_TYPE_DEVICE)
        CUDA_TRY(result_take(
            ptxvm_memory_alloc(location_device(location)->vm, physical->size, "cuMemCreate", &physical->charge)));
    physical->pages =
        mmap(NULL, physical->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return physical->pages != MAP_FAILED && tsearch(physical, &physicals, compare_pointers) ? CUDA_SUCCESS
                                                                                            : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
    CUDA_TRY(check_properties(properties));
    if (!handle || !size || flags)
        return CUDA_ERROR_INVALID_VALUE;
    if (size % MAPPING_GRAIN)
        return memory_refuse("cuMemCreate needs a multiple of %d bytes, not %zu", MAPPING_GRAIN, size);
    Physical *physical = malloc(sizeof *physical);
    if (!physical)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *physical = (Physical){*properties, size, MAP_FAILED};
    physical->properties.allocFlags.compressionType = 0; /* a wish, which the program reads back */
    LOCK_RESOURCES();
    CUresult result = provide(physical);
    if (result == CUDA_SUCCESS) {
        physical->handles = 1;
        *handle = (uintptr_t)physical;
    }
    physical_free_if_unused(physical);
    return result;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    CUDA_TRY(device_check_initialised());
    LOCK_RESOURCES();
    Physical *physical = physical_find(handle);
    if (!physical)
        return CUDA_ERROR_INVALID_VALUE;
    physical->handles--;
    physical_free_if_unused(physical);
    return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
    CUDA_TRY(device_check_initialised());
    LOCK_RESOURCES();
    const Block *block = block_holding((uintptr_t)address, BLOCK_MAPPED);
    if (!block || !handle)
        return CUDA_ERROR_INVALID_VALUE;
    block->physical->handles++;
    *handle = (uintptr_t)block->physical;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle) {
    CUDA_TRY(device_check_initialised());
    LOCK_RESOURCES();
    const Physical *physical = physical_find(handle);
    return physical ? GIVE(properties, physical->properties) : CUDA_ERROR_INVALID_VALUE;
}
