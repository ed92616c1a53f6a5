#include "tools/launch/launch.h"

#include "tools/launch/bind.h"
#include "tools/launch/defaults.h"
#include "tools/launch/device.h"
#include "tools/launch/forms.h"
#include "tools/launch/link.h"
#include "tools/launch/names.h"
#include "tools/launch/replay.h"
#include "tools/launch/source.h"
#include "tools/launch/wrapper.h"
#include "tools/support/text.h"

enum { DEFAULT_BLOCK_SIZE = 32 };

const OptionGroup launch_options = {
    "Launch (a '// launch:' line in the file gives the defaults)",
    (const Option[]){
        {"kernel", "NAME", "the kernel or .func, by its PTX or plain C++ name", 'k'},
        {"grid", "X[,Y[,Z]]", "blocks in the grid; by default, 1"},
        {"block", "X[,Y[,Z]]", "threads in a block; by default, .reqntid or 32"},
        {"cluster", "X[,Y[,Z]]", "blocks in a cluster; by default, .reqnctapercluster or no clusters"},
        {"shared", "BYTES", "dynamic shared memory"},
        {"cooperative", NULL, "keep all blocks resident, so that the grid can synchronise"},
        {"var", "NAME=VALUE", "set a module variable to a number, a buffer or a struct"},
        {"result", "TYPE", "how to read what a .func returns"},
        {"type", "BUFFER=TYPE", "how to read a buffer's elements"},
        {"launch", "N", "which of a program's launches, from 0; with -k, of that kernel's"},
        COMPILER_OPTION,
        {"link", "LIBRARY", "let .extern functions call those of a host library, such as libm.so.6"},
        {"signature", "NAME=TYPES", "the C types of a linked function, such as 'frexp=f64(f64, ptr)'"},
        {0},
    },
};

bool dimensions_read(Task *task, const CommandLine *line, const char *option, uint32_t least, ptxvm_dim3 *dimensions) {
    const char *text = command_line_get(line, option);
    if (!text)
        return true;
    uint64_t sizes[] = {least, least, least};
    char *rest = task_format(task, "%s", text);
    for (size_t axis = 0; rest; axis++) {
        if (axis == COUNT_OF(sizes) || !count_parse(task, text_trim(strsep(&rest, ",")), UINT32_MAX, &sizes[axis]) ||
            sizes[axis] < least)
            return task_fail(task, STATUS_USAGE, "--%s takes X, X,Y or X,Y,Z, each from %u to %u, not '%s'", option,
                             least, UINT32_MAX, text);
    }
    *dimensions = (ptxvm_dim3){(uint32_t)sizes[0], (uint32_t)sizes[1], (uint32_t)sizes[2]};
    return true;
}

static bool launch_choose_shape(Task *task, Launch *launch) {
    ptxvm_launch *request = &launch->request;
    request->grid = (ptxvm_dim3){1, 1, 1};
    request->block = request->kernel->reqntid.x ? request->kernel->reqntid : (ptxvm_dim3){DEFAULT_BLOCK_SIZE, 1, 1};
    request->allows_large_cluster = true;
    return launch_read_shape(task, launch);
}

bool launch_read_shape(Task *task, Launch *launch) {
    ptxvm_launch *request = &launch->request;
    request->cooperative |= command_line_get(&launch->line, "cooperative") != NULL;
    const char *shared = command_line_get(&launch->line, "shared");
    uint64_t shared_size = request->shared_size;
    if (shared && !count_parse(task, shared, UINT32_MAX, &shared_size))
        return task_blame(task, "--shared");
    request->shared_size = (uint32_t)shared_size;
    return dimensions_read(task, &launch->line, "grid", 1, &request->grid) &&
           dimensions_read(task, &launch->line, "cluster", 1, &request->cluster) &&
           dimensions_read(task, &launch->line, "block", 1, &request->block);
}

/* The function's signature is known only once the module is loaded, so it is loaded again with the wrapper. */
static bool launch_wrap_function(Task *task, Launch *launch) {
    const char *name = task_format(task, "%s", launch->function->name);
    File *source = &launch->source;
    if (!wrapper_append(task, launch->function, source))
        return false;
    ptxvm_module_unload(launch->module);
    if (!task_check(task,
                    ptxvm_module_load(launch->device, source->path, source->bytes, source->size, &launch->module)))
        return task_blame(task, "cannot make a kernel that calls %s", name);
    launch->function = ptxvm_module_find_function(launch->module, name);
    launch->request.kernel = ptxvm_module_find_function(launch->module, WRAPPER_NAME);
    return true;
}

static bool launch_choose_kernel(Task *task, Launch *launch) {
    launch->function = function_choose(task, launch->module, command_line_get(&launch->line, "kernel"));
    if (!launch->function)
        return task_blame(task, "%s", launch->source.path);
    launch->request.kernel = launch->function;
    return launch->function->is_kernel || launch_wrap_function(task, launch);
}

bool launch_apply_defaults(Task *task, const File *source, CommandLine *line) {
    /* A file's defaults never include a command's own options, so running a stranger's file writes no other file. */
    static const OptionGroup *const default_groups[] = {&launch_options, &device_options, NULL};
    return defaults_apply(task, source, default_groups, line);
}

static bool launch_load(Task *task, LaunchUse use, ptxvm_output_fn *output, void *context, Launch *launch) {
    launch->given = launch->source;
    return device_open_over(task, &launch->line, (DeviceDefaults){use}, output, context, &launch->device) &&
           source_load(task, launch->device, &launch->source, &launch->module) && launch_choose_kernel(task, launch) &&
           link_imports(task, &launch->line, launch->module) && launch_choose_shape(task, launch) &&
           launch_bind(task, launch);
}

bool launch_prepare_source(Task *task, const CommandLine *line, const File *source, ptxvm_output_fn *output,
                           void *context, Launch *launch) {
    *launch = (Launch){.line = *line, .source = *source, .request.size = sizeof launch->request};
    return launch_load(task, USE_RUN, output, context, launch);
}

bool launch_prepare_for(Task *task, const CommandLine *line, LaunchUse use, ptxvm_output_fn *output, void *context,
                        Launch *launch) {
    *launch = (Launch){.line = *line, .request.size = sizeof launch->request};
    File file = {0};
    if (!launch_find(task, use, launch, &file))
        return false;
    if (launch->capture)
        return replay_prepare(task, use, output, context, launch);
    if (launch_load(task, use, output, context, launch))
        return true;
    if (file_is_executable(&file) && task->status == STATUS_USAGE)
        task_record(task, STATUS_USAGE, "%s\nTo take a launch from the running program, put -- before it.",
                    task->problem);
    return false;
}

bool launch_prepare(Task *task, const CommandLine *line, ptxvm_output_fn *output, void *context, Launch *launch) {
    return launch_prepare_for(task, line, USE_RUN, output, context, launch);
}

bool launch_prepare_again(Task *task, const Launch *first, const char *seed, ptxvm_output_fn *output, void *context,
                          Launch *launch) {
    static const Option SEED = {"seed"};
    CommandLine line = first->line;
    line.options = task_alloc(task, line.option_count + 1, sizeof *line.options);
    for (size_t i = 0; i < line.option_count; i++)
        line.options[i] = first->line.options[i];
    line.options[line.option_count++] = (Word){&SEED, seed};
    *launch = (Launch){line,
                       first->given,
                       .request.size = sizeof launch->request,
                       .capture = first->capture,
                       .is_from_program = first->is_from_program,
                       .is_again = true};
    return launch->capture ? replay_prepare(task, USE_RUN, output, context, launch)
                           : launch_load(task, USE_RUN, output, context, launch);
}

void launch_close(Launch *launch) {
    if (launch->device)
        ptxvm_device_destroy(launch->device);
    if (!launch->is_again)
        ptxvm_capture_destroy(launch->capture);
    *launch = (Launch){0};
}
