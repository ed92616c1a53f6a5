/* Allocations, and the host's access to them. */
#include "runtime/api/api.h"
#include "runtime/include/ptxvm_memory.h"
#include "vm/check/inspector.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

_Static_assert((int)PTXVM_MEMORY_MANAGED == (int)RESIDENCE_MANAGED && (int)PTXVM_ORIGIN_HEAP == (int)ORIGIN_HEAP &&
                   (int)PTXVM_ACCESS_READ_WRITE == (int)PERMIT_WRITE && (int)PTXVM_MAX_DEVICES == (int)MAX_DEVICES &&
                   (int)PTXVM_ALLOCATION_NAME_SIZE == (int)ALLOCATION_NAME_SIZE,
               "the public lists are the VM's");

static ptxvm_error *place(ptxvm_device *device, Allocation *allocation) {
    Region wanted = allocation->region;
    Placing placing = memory_place(&device->machine.memory, allocation, 1);
    if (placing == PLACED)
        return NULL;
    if (placing == PLACING_TAKEN)
        return error_new(PTXVM_INVALID_ARGUMENT,
                         "the %" PRIu64 " bytes at %#" PRIx64 " overlap an allocation, or are no global addresses",
                         wanted.size, wanted.base ? wanted.base : (uintptr_t)wanted.host);
    return error_new(PTXVM_OUT_OF_MEMORY, "the %s has no room for %" PRIu64 " bytes",
                     placing == PLACING_DEVICE_FULL ? "device" : "host", wanted.size);
}

ptxvm_error *ptxvm_memory_alloc(ptxvm_device *device, size_t size, const char *name, ptxvm_address *address) {
    Allocation allocation = {.region.size = size};
    allocation_name(&allocation, name);
    ptxvm_error *error = place(device, &allocation);
    *address = allocation.region.base;
    return error;
}

static void show(const Allocation *allocation, ptxvm_allocation *shown) {
    bool has_pointer = allocation->is_borrowed || allocation->residence != RESIDENCE_DEVICE;
    *shown = (ptxvm_allocation){
        .size = shown->size,
        .address = allocation->region.base,
        .byte_count = allocation->region.size,
        .kind = (ptxvm_memory_kind)allocation->residence,
        .origin = (ptxvm_memory_origin)allocation->origin,
        .host = has_pointer ? allocation->region.host : NULL,
        .user = allocation->user,
        .device = allocation->device,
        .is_read_only = allocation->is_read_only,
    };
    memcpy(shown->name, allocation->name, sizeof shown->name);
}

ptxvm_error *ptxvm_memory_create(ptxvm_device *device, ptxvm_allocation *allocation) {
    if (allocation->size < sizeof *allocation)
        return error_new(PTXVM_INVALID_ARGUMENT, "the allocation's `size` is not sizeof(ptxvm_allocation)");
    if ((unsigned)allocation->kind > PTXVM_MEMORY_MANAGED || (unsigned)allocation->origin > PTXVM_ORIGIN_HEAP)
        return error_new(PTXVM_INVALID_ARGUMENT, "the allocation's kind or origin is unknown");
    if (allocation->origin == PTXVM_ORIGIN_HEAP && (allocation->host || allocation->kind != PTXVM_MEMORY_DEVICE))
        return error_new(PTXVM_INVALID_ARGUMENT, "a block of the heap must be the device's own memory");
    if (allocation->host && allocation->address && (allocation->address ^ (uintptr_t)allocation->host) % 16)
        return error_new(PTXVM_INVALID_ARGUMENT, "an address and its host pointer must differ by a multiple of 16");
    Allocation made = {
        .region = {allocation->address, allocation->byte_count, allocation->host},
        .origin = (Origin)allocation->origin,
        .residence = (Residence)allocation->kind,
        .is_read_only = allocation->is_read_only,
        .user = allocation->user,
    };
    allocation_name(&made, allocation->name);
    ptxvm_error *error = place(device, &made);
    if (!error)
        show(&made, allocation);
    return error;
}

bool ptxvm_memory_next(ptxvm_device *device, ptxvm_address address, ptxvm_allocation *allocation) {
    Allocation next;
    bool found = allocation->size >= sizeof *allocation && memory_next(&device->machine.memory, address, &next);
    if (found)
        show(&next, allocation);
    return found;
}

/* Live or freed. */
static bool find_holder(Memory *memory, ptxvm_address address, Allocation *holder) {
    return memory_nearest(memory, address, holder) &&
           (holder->region.base == address || region_holds(&holder->region, address, 1));
}

bool ptxvm_memory_find(ptxvm_device *device, ptxvm_address address, ptxvm_allocation *allocation) {
    Allocation holder;
    bool found = allocation->size >= sizeof *allocation && find_holder(&device->machine.memory, address, &holder) &&
                 !holder.freed_at;
    if (found)
        show(&holder, allocation);
    return found;
}

/* Adds what lies at an address, if anything does, to the reason why it cannot be used. */
static ptxvm_error *refuse(Memory *memory, ptxvm_address address, const char *reason) {
    Allocation holder;
    if (!find_holder(memory, address, &holder))
        return error_new(PTXVM_INVALID_ARGUMENT, "%s %#" PRIx64, reason, address);
    char title[ALLOCATION_TITLE_SIZE];
    allocation_title(&holder, title);
    return error_new(PTXVM_INVALID_ARGUMENT, "%s %#" PRIx64 ": that is byte %" PRIu64 " of %s (%" PRIu64 " bytes)%s",
                     reason, address, address - holder.region.base, title, holder.region.size,
                     holder.freed_at       ? ", which was freed"
                     : holder.is_read_only ? ", which is read-only"
                                           : "");
}

ptxvm_error *ptxvm_memory_free(ptxvm_device *device, ptxvm_address address) {
    if (memory_free(&device->machine.memory, address, ORIGIN_HOST))
        return NULL;
    return refuse(&device->machine.memory, address, "no allocation starts at");
}

ptxvm_error *error_of_range(Memory *memory, ptxvm_address address, uint64_t size) {
    char reason[80];
    bool is_held = memory_span(memory, address, size, false).size != 0;
    snprintf(reason, sizeof reason, "%s the %" PRIu64 " bytes at", is_held ? "cannot write" : "no allocation holds",
             size);
    return refuse(memory, address, reason);
}

ptxvm_error *ptxvm_memory_check(ptxvm_device *device, ptxvm_address address, uint64_t byte_count, ptxvm_permit access) {
    if (!byte_count || memory_span(&device->machine.memory, address, byte_count, access > PTXVM_ACCESS_READ).size)
        return NULL;
    return error_of_range(&device->machine.memory, address, byte_count);
}

ptxvm_error *ptxvm_memory_write(ptxvm_device *device, ptxvm_address to, const void *from, size_t size) {
    pool_note_write(device->pool);
    if (size && !memory_write(&device->machine.memory, to, from, size))
        return error_of_range(&device->machine.memory, to, size);
    inspector_copy(&device->machine, to, 0, size);
    return NULL;
}

ptxvm_error *ptxvm_memory_read(ptxvm_device *device, void *to, ptxvm_address from, size_t size) {
    if (size && !memory_read(&device->machine.memory, to, from, size))
        return error_of_range(&device->machine.memory, from, size);
    inspector_copy(&device->machine, 0, from, size);
    return NULL;
}

ptxvm_error *ptxvm_device_set_peer_access(ptxvm_device *device, ptxvm_device *peer, bool reaches) {
    if (device == peer || device->machine.memory.family != peer->machine.memory.family)
        return error_new(PTXVM_INVALID_ARGUMENT, "a peer is another device that was made beside this one");
    memory_set_peer(&device->machine.memory, &peer->machine.memory, reaches);
    return NULL;
}

ptxvm_error *ptxvm_memory_set_access(ptxvm_device *device, ptxvm_address address, ptxvm_permit access) {
    if ((unsigned)access > PTXVM_ACCESS_READ_WRITE)
        return error_new(PTXVM_INVALID_ARGUMENT, "%d is no kind of access", access);
    if (memory_set_permit(&device->machine.memory, address, (Permit)access))
        return NULL;
    return refuse(&device->machine.memory, address, "no allocation starts at");
}

ptxvm_permit ptxvm_memory_access(ptxvm_device *device, ptxvm_address address) {
    Region region;
    return (ptxvm_permit)memory_reach(&device->machine.memory, address, 1, &region);
}
