/* Devices. */
#include "runtime/api/observers.h"
#include "runtime/include/ptxvm_memory.h"
#include "runtime/nested/calls.h"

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

static ptxvm_error *device_start(ptxvm_device *device, ptxvm_device *sibling) {
    if (!memory_join(&device->machine.memory, sibling ? &sibling->machine.memory : NULL))
        return sibling ? error_new(PTXVM_INVALID_ARGUMENT, "at most %d devices can share addresses", MAX_DEVICES)
                       : error_out_of_host_memory();
    ptxvm_error *error = observers_join(device, sibling);
    if (!error && !(device->pool = pool_create(&device->machine)))
        error = error_out_of_host_memory();
    return error;
}

ptxvm_error *ptxvm_device_create(const ptxvm_options *options, ptxvm_device **device) {
    return ptxvm_device_create_beside(options, NULL, device);
}

ptxvm_error *ptxvm_device_create_beside(const ptxvm_options *options, ptxvm_device *sibling, ptxvm_device **device) {
    ptxvm_device *made = *device = calloc(1, sizeof *made);
    if (!made)
        return error_out_of_host_memory();
    made->options = options ? *options : options_default();
    Settings settings = made->options.settings;
    settings.threads = settings.threads ? settings.threads : usable_cores();
    if (*made->options.report && !settings.checks)
        settings.checks = ALL_CHECKS;
    machine_init(&made->machine, settings, pass_output, &made->options);
    made->machine.runtime_service = runtime_service_named;
    pthread_mutex_init(&made->lock, NULL);
    ptxvm_error *error = device_start(made, sibling);
    if (error) {
        ptxvm_device_destroy(made);
        *device = NULL;
    }
    return error;
}

void ptxvm_device_destroy(ptxvm_device *device) {
    if (!device)
        return;
    if (device->pool)
        pool_destroy(device->pool);
    while (device->modules)
        ptxvm_module_unload(device->modules);
    wordmap_clear(&device->texts);
    observers_leave(device);
    machine_destroy(&device->machine);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

const ptxvm_device_info *ptxvm_device_describe(ptxvm_device *device) {
    Machine *machine = &device->machine;
    device->info = (ptxvm_device_info){cpu_level_name(machine->settings.level),
                                       machine->settings.threads,
                                       (uint32_t)machine->settings.multiprocessors,
                                       machine->memory.size,
                                       memory_used(&machine->memory),
                                       machine->settings.checks != 0,
                                       machine->settings.is_profiled};
    return &device->info;
}
