/* Devices and their memory. */
#include "runtime/api/api.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

const char *ptxvm_version(void) {
    return PTXVM_VERSION;
}

static uint32_t usable_cores(void) {
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (uint32_t)count : 1;
}

static void pass_output(void *context, Channel channel, const char *text, size_t length) {
    const ptxvm_options *options = context;
    if (options->output)
        options->output(options->output_context, channel == CHANNEL_PRINTF ? PTXVM_PRINTF : PTXVM_NOTICE, text, length);
}

ptxvm_error *ptxvm_device_create(const ptxvm_options *options, ptxvm_device **device) {
    ptxvm_device *made = *device = calloc(1, sizeof *made);
    if (!made)
        return error_out_of_host_memory();
    made->options = options ? *options : options_default();
    Settings settings = made->options.settings;
    settings.threads = settings.threads ? settings.threads : usable_cores();
    machine_init(&made->machine, settings, pass_output, &made->options);
    pthread_mutex_init(&made->lock, NULL);
    made->pool = pool_create(made->machine.settings.threads);
    if (made->pool)
        return NULL;
    ptxvm_device_destroy(made);
    *device = NULL;
    return error_out_of_host_memory();
}

void ptxvm_device_destroy(ptxvm_device *device) {
    if (!device)
        return;
    while (device->modules)
        ptxvm_module_unload(device->modules);
    if (device->pool)
        pool_destroy(device->pool);
    machine_destroy(&device->machine);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

const ptxvm_device_info *ptxvm_device_describe(ptxvm_device *device) {
    Machine *machine = &device->machine;
    device->info = (ptxvm_device_info){cpu_level_name(machine->settings.level), machine->settings.threads,
                                       (uint32_t)machine->settings.multiprocessors, machine->memory.size,
                                       memory_used(&machine->memory)};
    return &device->info;
}

ptxvm_error *ptxvm_memory_alloc(ptxvm_device *device, size_t size, const char *name, ptxvm_address *address) {
    Memory *memory = &device->machine.memory;
    *address = memory_alloc(memory, size, ORIGIN_HOST, name).base;
    if (*address)
        return NULL;
    return error_new(PTXVM_OUT_OF_MEMORY, "the %s has no room for %zu bytes",
                     size > memory->size - memory_used(memory) ? "device" : "host", size);
}

ptxvm_error *ptxvm_memory_free(ptxvm_device *device, ptxvm_address address) {
    if (memory_free(&device->machine.memory, address, ORIGIN_HOST))
        return NULL;
    return error_new(PTXVM_INVALID_ARGUMENT, "no allocation starts at %#" PRIx64, address);
}

static ptxvm_error *refuse_range(ptxvm_address address, size_t size) {
    return error_new(PTXVM_INVALID_ARGUMENT, "no allocation holds the %zu bytes at %#" PRIx64, size, address);
}

ptxvm_error *ptxvm_memory_write(ptxvm_device *device, ptxvm_address to, const void *from, size_t size) {
    return !size || memory_write(&device->machine.memory, to, from, size) ? NULL : refuse_range(to, size);
}

ptxvm_error *ptxvm_memory_read(ptxvm_device *device, void *to, ptxvm_address from, size_t size) {
    return !size || memory_read(&device->machine.memory, to, from, size) ? NULL : refuse_range(from, size);
}
