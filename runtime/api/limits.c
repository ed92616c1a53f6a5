/* The limits that a program may change, and how many blocks fit on a multiprocessor. */
#include "runtime/api/api.h"

#include <inttypes.h>

static const struct {
    const char *name;
    uint64_t most;
} LIMITS[] = {
    [PTXVM_LIMIT_STACK] = {"a thread's stack", LOCAL_LIMIT},
    [PTXVM_LIMIT_PRINTF] = {"the printf buffer", UINT32_MAX},
    [PTXVM_LIMIT_HEAP] = {"the heap", UINT64_MAX},
};

static ptxvm_error *resize_heap(Memory *memory, uint64_t size) {
    bool fits = size <= memory->size;
    if (fits && !memory_resize_heap(memory, size))
        return error_new(PTXVM_INVALID_ARGUMENT, "the heap cannot change its size while malloc's blocks are in it");
    return fits ? NULL : error_new(PTXVM_OUT_OF_MEMORY, "the device has no room for a heap of %" PRIu64 " bytes", size);
}

ptxvm_error *ptxvm_device_set_limit(ptxvm_device *device, ptxvm_limit limit, uint64_t bytes) {
    if ((unsigned)limit >= LIMIT_COUNT)
        return error_new(PTXVM_INVALID_ARGUMENT, "there is no limit number %d", limit);
    if (bytes > LIMITS[limit].most)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s may have at most %" PRIu64 " bytes, not %" PRIu64,
                         LIMITS[limit].name, LIMITS[limit].most, bytes);
    ptxvm_error *error = limit == PTXVM_LIMIT_HEAP ? resize_heap(&device->machine.memory, bytes) : NULL;
    if (!error)
        device->machine.limits[limit] = bytes;
    return error;
}

uint64_t ptxvm_device_limit(ptxvm_device *device, ptxvm_limit limit) {
    return (unsigned)limit < LIMIT_COUNT ? device->machine.limits[limit] : 0;
}

void ptxvm_device_clear_heap(ptxvm_device *device) {
    Memory *memory = &device->machine.memory;
    Allocation found;
    for (uint64_t at = HEAP_BASE; memory_next(memory, at, &found); at = found.region.base + found.region.size + 1)
        if (found.origin == ORIGIN_HEAP && found.device == memory->device)
            memory_free(memory, found.region.base, ORIGIN_HEAP);
}

ptxvm_error *ptxvm_function_occupancy(const ptxvm_function *kernel, uint32_t block_threads, uint64_t shared_size,
                                      uint32_t *blocks) {
    uint32_t declared = 0;
    ptxvm_error *error = ptxvm_function_shared_size(kernel, &declared);
    bool fits = block_threads && block_threads <= MAX_BLOCK_THREADS && shared_size <= MAX_SHARED_BYTES;
    *blocks = !error && fits ? blocks_per_multiprocessor(block_threads, declared + shared_size) : 0;
    return error;
}
