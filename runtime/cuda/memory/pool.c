#include "runtime/cuda/memory/pool.h"

#include <stdlib.h>

#include "runtime/cuda/memory/location.h"

enum { POOL_CHUNK = 32 << 20 };

static LIST_HEAD(, MemoryPool) pools;
static atomic_bool may_have_spare;

#define EACH_POOL(pool) for (MemoryPool *pool = LIST_FIRST(&pools); pool; pool = LIST_NEXT(pool, link))

CUresult pool_check(const MemoryPool *pool) {
    CUDA_TRY(device_check_initialised());
    EACH_POOL (each)
        if (each == pool)
            return CUDA_SUCCESS;
    return CUDA_ERROR_INVALID_VALUE;
}

static bool serves(const MemoryPool *pool, CUmemLocation location, CUmemAllocationType type) {
    CUmemLocation own = pool->properties.location;
    bool has_id = own.type == CU_MEM_LOCATION_TYPE_DEVICE || own.type == CU_MEM_LOCATION_TYPE_HOST_NUMA;
    return pool->properties.allocType == type && own.type == location.type && (!has_id || own.id == location.id);
}

static ptxvm_memory_kind kind_of(const MemoryPool *pool) {
    return pool->properties.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED    ? PTXVM_MEMORY_MANAGED
           : pool->properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE ? PTXVM_MEMORY_DEVICE
                                                                           : PTXVM_MEMORY_HOST;
}

static bool always_reaches(const MemoryPool *pool, CUdevice device) {
    return kind_of(pool) == PTXVM_MEMORY_MANAGED ||
           (kind_of(pool) == PTXVM_MEMORY_DEVICE && device == pool->properties.location.id);
}

static CUresult check_place(const CUmemLocation *location, CUmemAllocationType type) {
    CUDA_TRY(device_check_initialised());
    if (!location || (type != CU_MEM_ALLOCATION_TYPE_PINNED && type != CU_MEM_ALLOCATION_TYPE_MANAGED))
        return CUDA_ERROR_INVALID_VALUE;
    bool is_anywhere = type == CU_MEM_ALLOCATION_TYPE_MANAGED && location->type == CU_MEM_LOCATION_TYPE_NONE;
    return is_anywhere || location_check(*location) == CUDA_SUCCESS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult create(CUmemPoolProps properties, MemoryPool **pool) {
    MemoryPool *made = *pool = malloc(sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *made = (MemoryPool){.properties = properties, .reuse_policies = {1, 1, 1}};
    if (kind_of(made) == PTXVM_MEMORY_DEVICE)
        made->accesses[properties.location.id] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    LIST_INSERT_HEAD(&pools, made, link);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    if (!pool || !properties)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(check_place(&properties->location, properties->allocType));
    CUDA_TRY(handle_types_check(properties->handleTypes, properties->location));
    LOCK_RESOURCES();
    return create(*properties, pool);
}

static void free_if_unused(MemoryPool *pool) {
    if (pool->is_destroyed && LIST_EMPTY(&pool->blocks))
        free(pool);
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    LOCK_RESOURCES();
    CUDA_TRY(pool_check(pool));
    if (pool->is_default)
        return CUDA_ERROR_INVALID_VALUE;
    LIST_REMOVE(pool, link);
    pool->is_destroyed = true;
    free_if_unused(pool);
    return CUDA_SUCCESS;
}

/* The default pool, unless another `may_be_current` and is. */
static CUresult find(const CUmemLocation *location, CUmemAllocationType type, bool may_be_current, MemoryPool **pool) {
    CUDA_TRY(check_place(location, type));
    MemoryPool *found = NULL;
    EACH_POOL (each)
        if (serves(each, *location, type) && ((each->is_default && !found) || (each->is_current && may_be_current)))
            found = each;
    if (!found) {
        CUDA_TRY(create((CUmemPoolProps){type, .location = *location}, &found));
        found->is_default = true;
    }
    return GIVE(pool, found);
}

CUresult pool_of_device(CUdevice device, MemoryPool **pool) {
    return find(&(CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device}, CU_MEM_ALLOCATION_TYPE_PINNED, true, pool);
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool *pool, const CUmemLocation *location, CUmemAllocationType type) {
    LOCK_RESOURCES();
    return find(location, type, false, pool);
}

CUresult cuMemGetMemPool(CUmemoryPool *pool, const CUmemLocation *location, CUmemAllocationType type) {
    LOCK_RESOURCES();
    return find(location, type, true, pool);
}

CUresult cuMemSetMemPool(const CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool) {
    CUDA_TRY(check_place(location, type));
    LOCK_RESOURCES();
    CUDA_TRY(pool_check(pool));
    if (!serves(pool, *location, type))
        return CUDA_ERROR_INVALID_VALUE;
    EACH_POOL (each)
        if (serves(each, *location, type))
            each->is_current = each == pool;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
    CUDA_TRY(device_check(device));
    return cuMemGetDefaultMemPool(pool, &(CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device},
                                  CU_MEM_ALLOCATION_TYPE_PINNED);
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
    LOCK_RESOURCES();
    return pool_of_device(device, pool);
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
    return cuMemSetMemPool(&(CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device}, CU_MEM_ALLOCATION_TYPE_PINNED, pool);
}

static void gauge_raise(Gauge *gauge, uint64_t level) {
    gauge->current = level > gauge->current ? level : gauge->current;
    gauge->high = level > gauge->high ? level : gauge->high;
}

CUresult pool_allocate(MemoryPool *pool, size_t size, CUdeviceptr *address) {
    uint64_t limit = pool->properties.maxSize;
    if (limit && limit <= PTRDIFF_MAX && size > round_up(limit, POOL_CHUNK) - pool->used.current)
        return CUDA_ERROR_OUT_OF_MEMORY;
    Block *block = NULL;
    ptxvm_allocation wanted = {.byte_count = size, .kind = kind_of(pool)};
    CUDA_TRY(block_create(location_device(pool->properties.location), NULL, BLOCK_POOLED, wanted, &block));
    block->pool = pool;
    LIST_INSERT_HEAD(&pool->blocks, block, in_pool);
    for (CUdevice device = 0; device < device_count(); device++)
        if (!always_reaches(pool, device))
            access_give(block->address, device_at(device), pool->accesses[device]);
    gauge_raise(&pool->used, pool->used.current + size);
    gauge_raise(&pool->reserved, round_up(pool->used.current, POOL_CHUNK));
    *address = block->address;
    return CUDA_SUCCESS;
}

void pool_note_claim(const Block *block) {
    block->pool->used.current -= block->size;
    may_have_spare = true;
}

void pool_remove_block(Block *block) {
    LIST_REMOVE(block, in_pool);
    free_if_unused(block->pool);
}

static void trim(MemoryPool *pool, uint64_t bytes_to_keep) {
    uint64_t kept = bytes_to_keep > pool->used.current ? bytes_to_keep : pool->used.current;
    if (kept < pool->reserved.current)
        pool->reserved.current = round_up(kept, POOL_CHUNK);
}

void pools_note_wait(void) {
    if (!may_have_spare)
        return;
    LOCK_RESOURCES();
    may_have_spare = false;
    EACH_POOL (pool)
        trim(pool, pool->release_threshold / POOL_CHUNK * POOL_CHUNK);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes_to_keep) {
    LOCK_RESOURCES();
    CUDA_TRY(pool_check(pool));
    trim(pool, bytes_to_keep);
    return CUDA_SUCCESS;
}

static bool is_policy(CUmemPool_attribute attribute) {
    return attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
           attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    LOCK_RESOURCES();
    CUDA_TRY(pool_check(pool));
    uint64_t *figure = value;
    switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: return GIVE(figure, pool->release_threshold);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: return GIVE(figure, pool->reserved.current);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: return GIVE(figure, pool->reserved.high);
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: return GIVE(figure, pool->used.current);
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: return GIVE(figure, pool->used.high);
    default:
        return is_policy(attribute) ? GIVE((int *)value, pool->reuse_policies[attribute - 1])
                                    : CUDA_ERROR_INVALID_VALUE;
    }
}

static CUresult gauge_reset(Gauge *gauge, const uint64_t *zero) {
    if (*zero)
        return CUDA_ERROR_INVALID_VALUE;
    gauge->high = gauge->current;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, const void *value) {
    LOCK_RESOURCES();
    CUDA_TRY(pool_check(pool));
    if (!value)
        return CUDA_ERROR_INVALID_VALUE;
    switch (attribute) {
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: return gauge_reset(&pool->reserved, value);
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: return gauge_reset(&pool->used, value);
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
        pool->release_threshold = *(const uint64_t *)value;
        may_have_spare = true;
        return CUDA_SUCCESS;
    default:
        if (!is_policy(attribute))
            return CUDA_ERROR_INVALID_VALUE;
        pool->reuse_policies[attribute - 1] = *(const int *)value != 0;
        return CUDA_SUCCESS;
    }
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, const CUmemLocation *location) {
    LOCK_RESOURCES();
    CUDA_TRY(pool_check(pool));
    if (!location || location_check(*location) != CUDA_SUCCESS)
        return CUDA_ERROR_INVALID_VALUE;
    if (location->type == CU_MEM_LOCATION_TYPE_DEVICE)
        return GIVE(flags, pool->accesses[location->id]);
    return GIVE(flags, kind_of(pool) == PTXVM_MEMORY_DEVICE ? CU_MEM_ACCESS_FLAGS_PROT_NONE
                                                            : CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
}

static CUresult check_access(const MemoryPool *pool, CUmemAccessDesc access) {
    bool is_full = access.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    if (access.location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return is_full && kind_of(pool) != PTXVM_MEMORY_DEVICE ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    if (access.flags == CU_MEM_ACCESS_FLAGS_PROT_READ)
        return CUDA_ERROR_NOT_SUPPORTED;
    return is_full || !always_reaches(pool, access.location.id) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *accesses, size_t count) {
    LOCK_RESOURCES();
    CUDA_TRY(pool_check(pool));
    CUDA_TRY(accesses_check(accesses, count));
    for (size_t i = 0; i < count; i++)
        CUDA_TRY(check_access(pool, accesses[i]));
    for (const CUmemAccessDesc *access = accesses; access < accesses + count; access++) {
        if (access->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
            continue;
        pool->accesses[access->location.id] = access->flags;
        for (const Block *block = LIST_FIRST(&pool->blocks); block; block = LIST_NEXT(block, in_pool))
            access_give(block->address, device_at(access->location.id), access->flags);
    }
    return CUDA_SUCCESS;
}
