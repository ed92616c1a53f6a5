/* device.h: the options of every command that runs kernels. Each is an option of the library with the same name, and
 * beats its PTXVM_* variable. */
#pragma once

#include "ptxvm_capture.h"
#include "tools/launch/use.h"
#include "tools/support/options.h"

extern const OptionGroup device_options;

/* `output` may be NULL. The caller destroys the device. */
bool device_open(Task *task, const CommandLine *line, ptxvm_output_fn *output, void *context, ptxvm_device **device);
/* What options and variables may override. */
typedef struct DeviceDefaults {
    LaunchUse use;
    const ptxvm_setting *const *settings; /* NULL, or ends with it; a later one wins */
} DeviceDefaults;

bool device_open_over(Task *task, const CommandLine *line, DeviceDefaults defaults, ptxvm_output_fn *output,
                      void *context, ptxvm_device **device);
/* The words with which the debugger would get a line's options of one group, each after a space; but the checkers'. */
const char *options_spell(Task *task, const CommandLine *line, const OptionGroup *group);
/* The seed that an option or the variable gives, or NULL. */
const char *device_seed(const CommandLine *line);
/* Empties the file that --report names, if any. Devices only add to it. */
bool device_begin_report(Task *task, const CommandLine *line);
/* Checks the options, and puts them in the environment for the drop-in libraries of another program. */
bool device_export_options(Task *task, const CommandLine *line);
