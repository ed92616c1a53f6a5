/* device.h: the options of every command that runs kernels. Each is an option of the library with the same name, and
 * beats its PTXVM_* variable. */
#pragma once

#include "tools/support/options.h"

extern const OptionGroup device_options;

/* `output` may be NULL. The caller destroys the device. */
bool device_open(Task *task, const CommandLine *line, ptxvm_output_fn *output, void *context, ptxvm_device **device);
/* Checks the options, and puts them in the environment for the drop-in libraries of another program. */
bool device_export_options(Task *task, const CommandLine *line);
/* Makes the seed 0 for the devices opened from now on, unless an option or the variable gives another. */
bool device_default_seed(Task *task);
