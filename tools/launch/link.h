/* link.h: `--link`, which binds a module's imports to the functions of host libraries.
 * Only what the user typed counts, so that a stranger's file can never choose host code to run. */
#pragma once

#include "ptxvm.h"
#include "tools/support/options.h"

/* The libraries stay loaded until the process ends. */
bool link_imports(Task *task, const CommandLine *line, ptxvm_module *module);
