/* Puts a capture's memory and module on a device. */
#include "runtime/capture/capture.h"
#include "vm/check/inspector.h"
#include "vm/link/link.h"

#include <inttypes.h>
#include <sys/param.h>

static ptxvm_error *place_region(Memory *memory, const Stored *stored) {
    const ptxvm_region *region = &stored->shown;
    Allocation allocation = {.region = {region->address, region->size},
                             .freed_at = stored->is_freed,
                             .origin = (Origin)region->origin,
                             .residence = (Residence)region->kind};
    allocation_name(&allocation, region->name);
    Placing placing = memory_place(memory, &allocation, 1);
    if (placing == PLACING_TAKEN)
        return error_new(PTXVM_INVALID_ARGUMENT, "the capture needs the address %#" PRIx64 ", which is in use",
                         region->address);
    if (placing != PLACED)
        return error_new(PTXVM_OUT_OF_MEMORY, "the %s has no room for the capture's %" PRIu64 " bytes at %#" PRIx64,
                         placing == PLACING_HOST_FULL ? "host" : "device", region->size, region->address);
    if (stored->permit != PERMIT_WRITE)
        memory_set_permit(memory, region->address, stored->permit);
    return NULL;
}

/* The last bits may lie past the end of the allocation. */
static Region written_bytes(Memory *memory, const Run *run) {
    Region whole = memory_span(memory, run->address, 1, false);
    return (Region){run->address, whole.size ? MIN(run->bytes.size * 8, whole.base + whole.size - run->address) : 0};
}

static ptxvm_error *restore_memory(const Index *index, ptxvm_device *device) {
    Memory *memory = &device->machine.memory;
    ptxvm_error *error = ptxvm_device_set_limit(device, PTXVM_LIMIT_STACK, index->stack_limit);
    if (!error && index->heap_limit != ptxvm_device_limit(device, PTXVM_LIMIT_HEAP))
        error = ptxvm_device_set_limit(device, PTXVM_LIMIT_HEAP, index->heap_limit);
    VEC_EACH (stored, index->regions)
        error = error ? error : place_region(memory, stored);
    if (error)
        return error;
    VEC_EACH (stored, index->regions)
        inspector_copy(&device->machine, stored->shown.address, 0, stored->is_freed ? 0 : stored->shown.size);
    VEC_EACH (run, index->written)
        inspector_set_written(&device->machine, written_bytes(&device->machine.memory, run),
                              (const uint8_t *)run->bytes.start);
    VEC_EACH (run, index->contents)
        memory_write(memory, run->address, run->bytes.start, run->bytes.size);
    memory_set_cursors(memory, index->cursors);
    return NULL;
}

ptxvm_error *ptxvm_capture_restore(const ptxvm_capture *capture, ptxvm_device *device, ptxvm_module **module,
                                   ptxvm_launch *launch) {
    const Index *index = &capture->index;
    size_t size = launch->size;
    *module = NULL;
    if (size < offsetof(ptxvm_launch, allows_large_cluster) + sizeof launch->allows_large_cluster)
        return error_new(PTXVM_INVALID_ARGUMENT, "a launch needs its `size`");
    ptxvm_error *error = restore_memory(index, device);
    Placement placement = {index->serial, index->variables.items, index->variables.count};
    error = error ? error
                  : module_load(device, index->info.name, index->info.text, index->info.text_size, &placement, module);
    if (error)
        return error;
    const ptxvm_function *kernel = ptxvm_module_find_function(*module, index->info.kernel);
    if (!kernel || !kernel->is_kernel || kernel->parameter_size != index->argument_size)
        return error_new(PTXVM_INVALID_ARGUMENT, "the capture is damaged: its launch fits no kernel of its PTX");
    memcpy(launch, &index->launch, size < sizeof *launch ? size : sizeof *launch);
    launch->size = size;
    launch->kernel = kernel;
    return NULL;
}
