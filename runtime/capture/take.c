/* Writes down a launch that is about to run. */
#include "runtime/capture/capture.h"
#include "vm/check/inspector.h"
#include "vm/exec/title.h"
#include "vm/link/link.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { GRAIN = 4096 }; /* a run of this many zeros is left out */

typedef struct Taking {
    Writer *writer;
    Machine *machine;
    bool reaches_host;
} Taking;

static void write_module(Writer *writer, const ptxvm_module *module, const Placement *placement) {
    section_open(writer, "MODL");
    write_text(writer, module->checked->source.name);
    write_bytes(writer, module->checked->source.text, module->checked->source.size);
    write_number(writer, placement->serial);
    write_number(writer, placement->count);
    for (size_t i = 0; i < placement->count; i++)
        write_number(writer, placement->addresses[i]);
    section_close(writer);
}

static void write_dimensions(Writer *writer, ptxvm_dim3 dimensions) {
    write_number(writer, dimensions.x);
    write_number(writer, dimensions.y);
    write_number(writer, dimensions.z);
}

static void write_launch(Writer *writer, const ptxvm_launch *launch, Roots arguments) {
    section_open(writer, "LNCH");
    write_text(writer, launch->kernel->name);
    write_dimensions(writer, launch->grid);
    write_dimensions(writer, launch->block);
    write_dimensions(writer, launch->cluster);
    write_number(writer, launch->shared_size);
    write_number(writer, launch->cooperative * LAUNCH_IS_COOPERATIVE |
                             launch->allows_large_cluster * LAUNCH_ALLOWS_LARGE_CLUSTER);
    write_bytes(writer, arguments.bytes, arguments.size);
    section_close(writer);
}

static void write_setting(Writer *writer, const char *name, const char *value) {
    section_open(writer, "OPTN");
    write_text(writer, name);
    write_text(writer, value);
    section_close(writer);
}

static void write_numeric_setting(Writer *writer, const char *name, uint64_t value) {
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, value);
    write_setting(writer, name, text);
}

static void write_device(Writer *writer, ptxvm_device *device) {
    const Settings *settings = &device->machine.settings;
    Cursors cursors = memory_cursors(&device->machine.memory);
    section_open(writer, "DEVC");
    write_number(writer, cursors.next);
    write_number(writer, cursors.next_in_heap);
    write_number(writer, ptxvm_device_limit(device, PTXVM_LIMIT_STACK));
    write_number(writer, ptxvm_device_limit(device, PTXVM_LIMIT_HEAP));
    section_close(writer);
    write_numeric_setting(writer, "multiprocessors", settings->multiprocessors);
    write_numeric_setting(writer, "memory", settings->memory_size);
    if (settings->is_seeded)
        write_numeric_setting(writer, "seed", settings->seed);
    if (settings->max_steps)
        write_numeric_setting(writer, "max-steps", settings->max_steps);
    if (settings->is_lockstep)
        write_setting(writer, "model", "lockstep");
    if (settings->is_lenient)
        write_setting(writer, "lenient", "1");
}

static bool grain_is_zero(Region region, uint64_t at) {
    static const char ZEROS[GRAIN];
    return memcmp(region.host + at, ZEROS, MIN(GRAIN, region.size - at)) == 0;
}

static void write_contents(Writer *writer, Region region) {
    for (uint64_t start = 0, end = 0; start < region.size; start = end + GRAIN) {
        for (end = start; end < region.size && !grain_is_zero(region, end);)
            end += GRAIN;
        if (end == start)
            continue;
        section_open(writer, "DATA");
        write_number(writer, start);
        write_bytes(writer, region.host + start, MIN(end, region.size) - start);
        section_close(writer);
    }
}

/* Only the checkers know which bytes have been written. */
static void write_written(Taking *taking, Region region) {
    enum { CHUNK = 8 * GRAIN };
    for (uint64_t start = 0; taking->machine->inspector && start < region.size; start += CHUNK) {
        uint8_t bits[CHUNK / 8] = {0};
        Region run = {region.base + start, MIN(CHUNK, region.size - start)};
        if (!inspector_get_written(taking->machine, run, bits))
            continue;
        section_open(taking->writer, "init");
        write_number(taking->writer, start);
        write_bytes(taking->writer, bits, (run.size + 7) / 8);
        section_close(taking->writer);
    }
}

static void write_allocation(void *context, const Allocation *allocation, Permit permit) {
    Taking *taking = context;
    Writer *writer = taking->writer;
    section_open(writer, "ALOC");
    write_number(writer, allocation->region.base);
    write_number(writer, allocation->region.size);
    write_number(writer, allocation->residence);
    write_number(writer, allocation->origin);
    write_number(writer, permit);
    write_number(writer, allocation->freed_at != 0);
    write_text(writer, allocation->name);
    section_close(writer);
    if (allocation->freed_at)
        return;
    write_contents(writer, allocation->region);
    write_written(taking, allocation->region);
    taking->reaches_host |= allocation->residence != RESIDENCE_DEVICE;
}

static bool op_may_talk_to_host(const Op *op) {
    Mods mods = op->mnemonic->mods;
    return mods.space <= SPACE_GLOBAL && (mods.order == ORDER_VOLATILE || mods.scope == SCOPE_SYS);
}

static void write_caveats(Taking *taking, const Kernel *kernel) {
    bool may_talk = false;
    for (const Routine *routine = kernel->routines; routine < kernel->routines + kernel->routine_count; routine++) {
        const Function *function = &kernel->program->module->functions.items[routine->function];
        char reason[TITLE_SIZE + 64];
        if (!function->has_body && routine->service == SERVICE_NONE) {
            snprintf(reason, sizeof reason, "it can call %s, which is not in its PTX",
                     symbol_title(function->name).text);
            write_caveat(taking->writer, reason);
        }
        VEC_EACH (op, function->ops)
            may_talk |= op_may_talk_to_host(op);
    }
    if (may_talk && taking->reaches_host)
        write_caveat(taking->writer,
                     "it can talk to the host, by volatile or system-wide accesses to memory that they share");
}

static bool write_sections(Writer *writer, const ptxvm_launch *launch, Roots arguments, const Placement *placement) {
    ptxvm_module *module = ((const FunctionHandle *)launch->kernel)->module;
    const Kernel *kernel = function_kernel(launch->kernel);
    const Roots roots[] = {arguments, {placement->addresses, placement->count * sizeof *placement->addresses}};
    Taking taking = {writer, &module->device->machine};
    write_module(writer, module, placement);
    write_launch(writer, launch, arguments);
    write_device(writer, module->device);
    inspector_hold(taking.machine);
    bool is_surveyed = kernel && memory_survey(&taking.machine->memory, roots, 2, write_allocation, &taking);
    inspector_let_go(taking.machine);
    if (!is_surveyed)
        return false;
    write_caveats(&taking, kernel);
    return true;
}

static bool write_state(Writer *writer, const ptxvm_launch *launch) {
    char *arguments = malloc(launch->kernel->parameter_size + 1);
    Placement placement = program_placement(((const FunctionHandle *)launch->kernel)->module->program);
    if (arguments)
        launch_pack_arguments(launch, arguments);
    bool is_written = arguments && placement.addresses &&
                      write_sections(writer, launch, (Roots){arguments, launch->kernel->parameter_size}, &placement);
    free(placement.addresses);
    free(arguments);
    return is_written;
}

ptxvm_error *ptxvm_capture_take(const ptxvm_launch *launch, const char *origin, ptxvm_capture **capture) {
    *capture = NULL;
    ptxvm_error *error = ptxvm_launch_check(launch);
    if (error)
        return error;
    ptxvm_capture *made = calloc(1, sizeof *made);
    if (!made)
        return error_out_of_host_memory();
    if (origin) {
        section_open(&made->sections, "orig");
        write_text(&made->sections, origin);
        section_close(&made->sections);
    }
    error = write_state(&made->sections, launch) ? capture_commit(made, 0) : error_out_of_host_memory();
    if (error)
        ptxvm_capture_destroy(made);
    else
        *capture = made;
    return error;
}
