/* block.h: what the driver knows of an allocation, beyond the VM's list.
 * - A Block is its allocation's `user`. Variables, arrays and graphs' memory have none.
 * - Blocks are found and used under the resource lock. Pooled and mapped ones outlive contexts, and have no owner. */
#pragma once

#include "ptxvm_memory.h"
#include "runtime/cuda/abi/pool.h"
#include "runtime/cuda/context/context.h"
#include "runtime/cuda/output.h"

typedef enum BlockUse {
    BLOCK_DEVICE = 1,
    BLOCK_MANAGED = 2,
    BLOCK_PINNED = 4,
    BLOCK_REGISTERED = 8,
    BLOCK_POOLED = 16,
    BLOCK_MAPPED = 32
} BlockUse;

typedef struct Block {
    Resource resource;
    BlockUse use;
    CUdeviceptr address;
    size_t size;
    uint64_t id;
    unsigned flags;    /* of host memory */
    bool syncs_memops; /* CU_POINTER_ATTRIBUTE_SYNC_MEMOPS */
    bool is_claimed;   /* by a free that waits for its turn */
    CUmemoryPool pool;
    LIST_ENTRY(Block) in_pool;
    struct Physical *physical;
    CUmemAccess_flags host_access; /* of a mapping */
} Block;

static inline void resources_unlock_at_exit(const char *unused) {
    (void)unused;
    resources_unlock();
}

/* Holds the resource lock to the end of the scope. */
#define LOCK_RESOURCES() \
    __attribute__((cleanup(resources_unlock_at_exit), unused)) const char resources_held = (resources_lock(), 0)

/* A device through which the host reaches all memory. */
static inline ptxvm_device *memory_vm(void) {
    return device_at(0)->vm;
}

static inline uint64_t round_up(uint64_t size, uint64_t grain) {
    return (size + grain - 1) / grain * grain;
}

/* Says why on stderr, and gives CUDA_ERROR_INVALID_VALUE. */
#define memory_refuse(...) (output_explain(__VA_ARGS__), CUDA_ERROR_INVALID_VALUE)

/* The allocation that holds an address. This alone needs no lock, unless `user` is followed. */
bool allocation_find(CUdeviceptr address, ptxvm_allocation *allocation);
/* The block of one of these uses that holds an address, or NULL. */
Block *block_holding(CUdeviceptr address, unsigned uses);
/* Makes the allocation on a device, and its block, which dies with `owner` unless that is NULL. */
CUresult block_create(Device *device, Context *owner, BlockUse use, ptxvm_allocation allocation, Block **block);
void block_destroy(Block *block);
/* For a free: the block of one of these uses that starts at the address, which no other free can then claim. */
CUresult block_claim(CUdeviceptr address, unsigned uses, Block **block);

/* These two are called without the lock. The first waits for each kernel that could be using the allocation. */
void allocation_wait(CUdeviceptr address, Context *owner);
/* A whole synchronous free. */
CUresult block_free(CUdeviceptr address, unsigned uses);

/* Whether the process can read, or write, all of these bytes. */
bool host_range_is_usable(uint64_t address, uint64_t size, ptxvm_permit access);

/* pointer.c: needs no lock. */
bool allocation_syncs_memops(CUdeviceptr address);

/* advice.c: forgets what was said of the managed allocation that starts there. */
void advice_forget(CUdeviceptr address);
