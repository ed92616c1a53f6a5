#include "runtime/cuda/memory/block.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/cuda/memory/pool.h"
#include "runtime/cuda/stream/submit.h"

bool allocation_find(CUdeviceptr address, ptxvm_allocation *allocation) {
    allocation->size = sizeof *allocation;
    return ptxvm_memory_find(memory_vm(), address, allocation);
}

Block *block_holding(CUdeviceptr address, unsigned uses) {
    ptxvm_allocation allocation;
    Block *block = allocation_find(address, &allocation) ? allocation.user : NULL;
    return block && block->use & uses ? block : NULL;
}

static void release(Resource *resource) {
    Block *block = (Block *)resource;
    if (block->pool)
        pool_remove_block(block);
    advice_forget(block->address);
    result_take(ptxvm_memory_free(memory_vm(), block->address));
    free(block);
}

CUresult block_create(Device *device, Context *owner, BlockUse use, ptxvm_allocation allocation, Block **block) {
    static uint64_t last_id;
    Block *made = malloc(sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    allocation.size = sizeof allocation;
    allocation.user = made;
    CUresult result = result_take(ptxvm_memory_create(device->vm, &allocation));
    if (result != CUDA_SUCCESS) {
        free(made);
        return result;
    }
    *made = (Block){{.destroy = release}, use, allocation.address, allocation.byte_count, ++last_id};
    if (owner)
        resource_adopt(owner, &made->resource);
    advice_forget(made->address); /* of a managed variable that was there */
    *block = made;
    return CUDA_SUCCESS;
}

void block_destroy(Block *block) {
    if (block->resource.owner)
        resource_destroy(&block->resource);
    else
        release(&block->resource);
}

static const char *maker_of(const ptxvm_allocation *allocation) {
    const Block *block = allocation->user;
    if (!block)
        return allocation->origin == PTXVM_ORIGIN_HEAP     ? "a block from a kernel's malloc()"
               : allocation->origin == PTXVM_ORIGIN_MODULE ? "a module's variable"
                                                           : "an array or a graph's memory";
    switch (block->use) {
    case BLOCK_DEVICE: return "device memory";
    case BLOCK_MANAGED: return "managed memory";
    case BLOCK_PINNED: return "pinned host memory";
    case BLOCK_REGISTERED: return "registered host memory";
    case BLOCK_POOLED: return "a pool's memory";
    case BLOCK_MAPPED: break;
    }
    return "a mapping";
}

CUresult block_claim(CUdeviceptr address, unsigned uses, Block **block) {
    ptxvm_allocation allocation;
    if (!allocation_find(address, &allocation) || allocation.address != address) {
        ptxvm_error *error = ptxvm_memory_free(memory_vm(), address); /* which fails, and says what lies there */
        if (error)
            output_explain("cannot free: %s", error->message);
        ptxvm_error_free(error);
        return CUDA_ERROR_INVALID_VALUE;
    }
    Block *found = allocation.user;
    if (!found || !(found->use & uses))
        return memory_refuse("cannot free %#" PRIx64 " with this call: it is %s", address, maker_of(&allocation));
    if (found->is_claimed)
        return memory_refuse("cannot free %#" PRIx64 ": a free of it is already waiting for its turn", address);
    found->is_claimed = true;
    if (found->pool)
        pool_note_claim(found);
    *block = found;
    return CUDA_SUCCESS;
}

void allocation_wait(CUdeviceptr address, Context *owner) {
    if (owner)
        streams_wait(owner);
    for (CUdevice ordinal = 0; ordinal < device_count(); ordinal++) {
        Device *device = device_at(ordinal);
        if ((!owner || device != owner->device) && ptxvm_memory_access(device->vm, address))
            ptxvm_device_wait(device->vm);
    }
}

CUresult block_free(CUdeviceptr address, unsigned uses) {
    Block *block = NULL;
    resources_lock();
    CUresult result = block_claim(address, uses, &block);
    Block claimed = block ? *block : (Block){0};
    resources_unlock();
    CUDA_TRY(result);
    if (claimed.use != BLOCK_POOLED)
        allocation_wait(address, claimed.resource.owner);
    LOCK_RESOURCES();
    block = block_holding(address, uses); /* its context may have been destroyed meanwhile */
    if (block && block->id == claimed.id)
        block_destroy(block);
    return context_current() ? context_check() : CUDA_SUCCESS;
}

static bool can_populate;

/* Linux before 5.14 refuses this advice and qemu ignores it. They can only say whether pages are mapped. */
static void try_populating(void) {
    can_populate = madvise(NULL, 1, MADV_POPULATE_READ) != 0 && errno == ENOMEM;
}

bool host_range_is_usable(uint64_t address, uint64_t size, ptxvm_permit access) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint64_t skew = address % (uint64_t)getpagesize();
    void *start = (void *)(address - skew);
    if (size > PTRDIFF_MAX || address + size < address)
        return false;
    pthread_once(&once, try_populating);
    if (!can_populate)
        return msync(start, size + skew, MS_ASYNC) == 0;
    return madvise(start, size + skew, access == PTXVM_ACCESS_READ ? MADV_POPULATE_READ : MADV_POPULATE_WRITE) == 0;
}
