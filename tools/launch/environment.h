/* environment.h: the variables that put another program, and its children, on the drop-in libraries.
 * docs/captures.md and docs/commands.md list those that a user may also set by hand. */
#pragma once

#include "runtime/cuda/exec_folder.h"
#include "tools/support/options.h"

bool environment_set(Task *task, const char *variable, const char *value);
/* Makes the folder that the program's processes share; the caller removes it. */
const char *environment_share_folder(Task *task);
/* The loader's path, and the execution options. */
bool environment_export(Task *task, const CommandLine *line);
/* Has the launches that --kernel and --launch choose written to a folder, which exists. */
bool environment_export_capture(Task *task, const CommandLine *line, const char *folder, bool takes_range);
