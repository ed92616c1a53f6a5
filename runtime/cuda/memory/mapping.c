/* mapping.c: reserved addresses, and what is mapped to them. */
#include "runtime/cuda/memory/mapping.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/cuda/memory/location.h"
#include "runtime/cuda/stream/host.h"

/* Above the VM's own addresses and below the host's usual ones, so that a stray pointer is taken for neither. */
#define RESERVATION_BASE UINT64_C(0x410000000000)
#define RESERVATION_END UINT64_C(0x540000000000)

static LIST_HEAD(, Reservation) reservations;

Reservation *reservation_holding(CUdeviceptr address) {
    Reservation *each = LIST_FIRST(&reservations);
    while (each && address - each->address >= each->size)
        each = LIST_NEXT(each, link);
    return each;
}

static char *map_nothing(CUdeviceptr address, size_t size, int flags) {
    return mmap((void *)address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

/* At `wanted` if that is free, and else wherever there is room; 0 if there is none. */
static CUdeviceptr reserve_range(size_t size, size_t alignment, CUdeviceptr wanted) {
    char *exact = map_nothing(wanted, size, 0);
    if (exact == MAP_FAILED)
        return 0;
    if ((uintptr_t)exact % alignment == 0)
        return (uintptr_t)exact;
    munmap(exact, size);
    char *wider = map_nothing(0, size + alignment, 0);
    if (wider == MAP_FAILED)
        return 0;
    size_t skew = -(uintptr_t)wider % alignment;
    if (skew)
        munmap(wider, skew);
    munmap(wider + skew + size, alignment - skew);
    return (uintptr_t)(wider + skew);
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
    static CUdeviceptr next = RESERVATION_BASE;
    CUDA_TRY(device_check_initialised());
    if (!address || !size || flags || alignment & (alignment - 1))
        return CUDA_ERROR_INVALID_VALUE;
    if (size % MAPPING_GRAIN || wanted % MAPPING_GRAIN)
        return memory_refuse("cuMemAddressReserve needs a size and an address that are multiples of %d", MAPPING_GRAIN);
    alignment = alignment > MAPPING_GRAIN ? alignment : MAPPING_GRAIN;
    LOCK_RESOURCES();
    Reservation *reservation = malloc(sizeof *reservation);
    CUdeviceptr base = reservation ? reserve_range(size, alignment, wanted ? wanted : round_up(next, alignment)) : 0;
    if (!base) {
        free(reservation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    if (base >= next)
        next = base + size < RESERVATION_END ? base + size + MAPPING_GRAIN : RESERVATION_BASE;
    *reservation = (Reservation){.address = base, .size = size};
    LIST_INSERT_HEAD(&reservations, reservation, link);
    *address = base;
    return CUDA_SUCCESS;
}

static bool has_allocation(CUdeviceptr address, size_t size) {
    ptxvm_allocation next = {sizeof next};
    return ptxvm_memory_next(memory_vm(), address, &next) && next.address < address + size;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
    CUDA_TRY(device_check_initialised());
    LOCK_RESOURCES();
    Reservation *reservation = reservation_holding(address);
    if (!reservation || reservation->address != address || reservation->size != size)
        return memory_refuse("no reservation is the %zu bytes at %#" PRIx64, size, address);
    if (has_allocation(address, size))
        return memory_refuse("the reservation at %#" PRIx64 " still has a mapping", address);
    LIST_REMOVE(reservation, link);
    munmap((void *)address, size);
    free(reservation);
    return CUDA_SUCCESS;
}

/* Adjacent reservations count as one. */
static CUresult check_reserved(CUdeviceptr address, size_t size) {
    if (!size || (address | size) % MAPPING_GRAIN)
        return memory_refuse("a mapping's address and size must be multiples of %d, and its size not 0", MAPPING_GRAIN);
    for (CUdeviceptr at = address; at - address < size;) {
        const Reservation *reservation = reservation_holding(at);
        if (!reservation)
            return memory_refuse("%#" PRIx64 " is not reserved", at);
        at = reservation->address + reservation->size;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
    CUDA_TRY(device_check_initialised());
    LOCK_RESOURCES();
    Physical *physical = physical_find(handle);
    if (!physical || flags)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(check_reserved(address, size));
    if (offset || size != physical->size) {
        output_explain("cuMemMap takes the whole of a handle's %zu bytes, from offset 0", physical->size);
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    if (has_allocation(address, size))
        return memory_refuse("part of the %zu bytes at %#" PRIx64 " is already mapped", size, address);
    if (mremap(physical->pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, (void *)address) == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUmemLocation location = physical->properties.location;
    ptxvm_memory_kind kind = location.type == CU_MEM_LOCATION_TYPE_DEVICE ? PTXVM_MEMORY_DEVICE : PTXVM_MEMORY_HOST;
    ptxvm_allocation wanted = {.byte_count = size, .kind = kind, .host = (void *)address};
    Block *block = NULL;
    CUresult result = block_create(location_device(location), NULL, BLOCK_MAPPED, wanted, &block);
    if (result != CUDA_SUCCESS) {
        map_nothing(address, size, MAP_FIXED);
        return result;
    }
    block->physical = physical;
    physical->mappings++;
    for (CUdevice device = 0; device < device_count(); device++)
        access_give(address, device_at(device), CU_MEM_ACCESS_FLAGS_PROT_NONE);
    return CUDA_SUCCESS;
}

/* Each mapping in the range must lie wholly in it. */
static CUresult check_whole(CUdeviceptr address, size_t size) {
    CUDA_TRY(check_reserved(address, size));
    const Block *first = block_holding(address, BLOCK_MAPPED), *last = block_holding(address + size - 1, BLOCK_MAPPED);
    if ((first && first->address != address) || (last && last->address + last->size != address + size))
        return memory_refuse("the %zu bytes at %#" PRIx64 " take in only part of a mapping", size, address);
    return CUDA_SUCCESS;
}

static Block *next_mapping(CUdeviceptr address, CUdeviceptr end) {
    ptxvm_allocation next = {sizeof next};
    return ptxvm_memory_next(memory_vm(), address, &next) && next.address < end ? next.user : NULL;
}

/* Takes a range from the kernels. Its pages stay, for those that are still running. */
static CUresult withdraw(CUdeviceptr address, size_t size) {
    LOCK_RESOURCES();
    CUDA_TRY(check_whole(address, size));
    for (Block *block; (block = next_mapping(address, address + size));) {
        Physical *physical = block->physical;
        block_destroy(block);
        physical->mappings--;
        physical_free_if_unused(physical);
    }
    return CUDA_SUCCESS;
}

static void wait_for_devices(void) {
    for (CUdevice device = 0; device < device_count(); device++)
        ptxvm_device_wait(device_at(device)->vm);
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
    CUDA_TRY(device_check_initialised());
    CUDA_TRY(host_function_refuse());
    wait_for_devices();
    CUDA_TRY(withdraw(address, size));
    wait_for_devices(); /* another thread may have launched meanwhile */
    map_nothing(address, size, MAP_FIXED);
    return CUDA_SUCCESS;
}

static CUresult check_mapped(CUdeviceptr address, size_t size, bool for_host) {
    CUDA_TRY(check_whole(address, size));
    for (CUdeviceptr at = address; at < address + size;) {
        const Block *block = block_holding(at, BLOCK_MAPPED);
        if (!block)
            return memory_refuse("nothing is mapped at %#" PRIx64, at);
        if (for_host && block->physical->properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE)
            return CUDA_ERROR_NOT_SUPPORTED;
        at += block->size;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *accesses, size_t count) {
    CUDA_TRY(device_check_initialised());
    CUDA_TRY(count ? accesses_check(accesses, count) : CUDA_ERROR_INVALID_VALUE);
    bool for_host = false;
    for (size_t i = 0; i < count; i++)
        for_host |= accesses[i].location.type != CU_MEM_LOCATION_TYPE_DEVICE;
    LOCK_RESOURCES();
    CUDA_TRY(check_mapped(address, size, for_host));
    CUdeviceptr end = address + size;
    for (Block *block = next_mapping(address, end); block; block = next_mapping(block->address + block->size, end)) {
        for (const CUmemAccessDesc *access = accesses; access < accesses + count; access++) {
            if (access->location.type == CU_MEM_LOCATION_TYPE_DEVICE)
                access_give(block->address, device_at(access->location.id), access->flags);
            else
                block->host_access = access->flags;
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address) {
    CUDA_TRY(device_check_initialised());
    CUDA_TRY(location ? location_check(*location) : CUDA_ERROR_INVALID_VALUE);
    LOCK_RESOURCES();
    const Block *block = block_holding(address, BLOCK_MAPPED);
    if (!block)
        return CUDA_ERROR_INVALID_VALUE;
    return GIVE(flags, location->type == CU_MEM_LOCATION_TYPE_DEVICE
                           ? access_of_device(address, device_at(location->id))
                           : block->host_access);
}
