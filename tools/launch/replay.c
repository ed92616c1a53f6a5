#include "tools/launch/replay.h"

#include <inttypes.h>

#include "tools/launch/bind.h"
#include "tools/launch/device.h"
#include "tools/launch/link.h"
#include "tools/launch/names.h"
#include "tools/launch/source.h"
#include "tools/launch/views.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

/* Enough to reach most endless loops, in about a second. */
#define STEPS_FOR_ENDLESS "10000000"

bool file_is_capture(const File *file) {
    return path_has_extension(file->path, ".ptxcap") || text_after(file->bytes, PTXVM_CAPTURE_MAGIC);
}

bool capture_open(Task *task, const File *file, ptxvm_capture **capture) {
    return task_check(task, ptxvm_capture_read(file->bytes, file->size, capture)) ||
           task_fail(task, STATUS_REJECTED, "%s: %s", file->path, task->problem);
}

File capture_source(const ptxvm_capture *capture) {
    const ptxvm_capture_info *info = ptxvm_capture_describe(capture);
    return (File){info->name, (char *)info->text, info->text_size};
}

static const ptxvm_setting *const *settings_list(Task *task, const Launch *launch, LaunchUse use) {
    static const ptxvm_setting step_limit = {"max-steps", STEPS_FOR_ENDLESS};
    const ptxvm_capture_info *info = ptxvm_capture_describe(launch->capture);
    size_t count = 0;
    while (info->settings[count])
        count++;
    const ptxvm_setting **list = task_alloc(task, count + 2, sizeof *list);
    bool needs_limit = !info->has_ended && (use == USE_TRACE || (!use_is_stepwise(use) && launch->is_from_program));
    if (needs_limit)
        *list = &step_limit;
    memcpy(list + needs_limit, info->settings, count * sizeof *list);
    return list;
}

static void replay_introduce(Task *task, const Launch *launch) {
    const ptxvm_capture_info *info = ptxvm_capture_describe(launch->capture);
    ptxvm_dim3 grid = launch->request.grid, block = launch->request.block;
    terminal_print(stderr, STYLE_DIM, "ptxvm: %s<<<(%u,%u,%u), (%u,%u,%u)>>>%s%s\n", name_plain(task, info->kernel),
                   grid.x, grid.y, grid.z, block.x, block.y, block.z, *info->origin ? ", " : "", info->origin);
    if (info->caveat)
        fprintf(stderr, "ptxvm: note: this launch may not replay, as %s\n", info->caveat);
}

static bool replay_check_line(Task *task, const Launch *launch) {
    const char *kernel = command_line_get(&launch->line, "kernel");
    const char *captured = ptxvm_capture_describe(launch->capture)->kernel;
    if (launch->line.operand_count)
        return task_fail(task, STATUS_USAGE, "a capture has its own arguments, so it takes no ARG such as '%s'",
                         launch->line.operands[0].text);
    return !kernel || ptxvm_name_matches(captured, kernel) ||
           task_fail(task, STATUS_USAGE, "the capture is a launch of %s, not of %s", name_plain(task, captured),
                     kernel);
}

bool replay_prepare(Task *task, LaunchUse use, ptxvm_output_fn *output, void *context, Launch *launch) {
    DeviceDefaults defaults = {use, settings_list(task, launch, use)};
    launch->source = capture_source(launch->capture);
    if (!replay_check_line(task, launch) ||
        !device_open_over(task, &launch->line, defaults, output, context, &launch->device))
        return false;
    if (!source_check_error(task, launch->source.path,
                            ptxvm_capture_restore(launch->capture, launch->device, &launch->module, &launch->request)))
        return task_fail(task, STATUS_REJECTED, "%s", task->problem);
    launch->function = launch->request.kernel;
    launch->buffers = (Buffers){launch->device};
    if (!link_imports(task, &launch->line, launch->module) || !launch_read_shape(task, launch) ||
        !views_add(task, launch) || !launch_bind_variables(task, launch))
        return false;
    if (!launch->is_again)
        replay_introduce(task, launch);
    return true;
}

static bool line_alters_launch(const CommandLine *line) {
    static const char *const names[] = {"grid", "block", "cluster", "shared", "var"};
    bool alters = false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        alters |= command_line_get(line, names[i]) != NULL;
    return alters;
}

static const char *region_name(Task *task, const Buffers *buffers, const ptxvm_region *region) {
    for (const Buffer *buffer = buffers->first; buffer; buffer = buffer->next)
        if (buffer->address - region->address < region->size)
            return buffer_title(task, buffer);
    return *region->name ? region->name : task_format(task, "the memory at %#" PRIx64, region->address);
}

static Likeness memory_compare(Task *task, const Launch *launch) {
    enum { MOST_NAMED = 4 };
    const char *names = NULL;
    size_t count = 0;
    for (const ptxvm_region *const *region = ptxvm_capture_describe(launch->capture)->regions; *region; region++)
        if (!ptxvm_capture_agrees(launch->capture, launch->device, *region) && count++ < MOST_NAMED)
            names = task_join(task, names, region_name(task, &launch->buffers, *region));
    if (!count)
        return (Likeness){true, true, "the memory is the same as the launch left in its program"};
    return (Likeness){true, false,
                      task_format(task,
                                  "the launch left other values in its program, in %s%s; it may depend on the order "
                                  "of its threads, which --seed fixes, or on the clock",
                                  names,
                                  count > MOST_NAMED ? task_format(task, " and %zu more", count - MOST_NAMED) : "")};
}

Likeness replay_compare(Task *task, const Launch *launch, const ptxvm_error *fault) {
    const ptxvm_capture_info *info = launch->capture ? ptxvm_capture_describe(launch->capture) : NULL;
    bool is_stopped =
        fault && (fault->fault->kind == PTXVM_FAULT_INTERRUPTED || fault->fault->kind == PTXVM_FAULT_UNSUPPORTED);
    if (!info || !info->has_ended || is_stopped || line_alters_launch(&launch->line))
        return (Likeness){0};
    if (!info->fault)
        return fault ? (Likeness){true, false, "in its program, the launch ended with no fault"}
                     : memory_compare(task, launch);
    if (fault && text_equals(ptxvm_fault_kind_name(fault->fault->kind), info->fault_kind))
        return (Likeness){true, true, "the launch failed in the same way in its program"};
    return (Likeness){true, false,
                      task_format(task,
                                  "in its program, the launch failed as follows; another --seed may repeat it\n%s",
                                  info->fault)};
}
