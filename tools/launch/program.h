/* program.h: runs a program on the drop-in libraries, to take one of its launches as a capture.
 * The launch is the one that --kernel and --launch choose; or the first that fails or never ends; or the first.
 * What the program prints goes to stderr, and nothing of it outlives the call. */
#pragma once

#include "tools/launch/use.h"
#include "tools/support/file.h"
#include "tools/support/options.h"

/* `words` ends with NULL, and `name` is what messages call the program. */
bool program_capture(Task *task, const CommandLine *line, LaunchUse use, const char *name, char **words, File *capture);
/* Says how many launches the program made that --kernel matches. `shared` is its PTXVM_EXEC_FOLDER. */
const char *launches_describe(Task *task, const CommandLine *line, const char *shared);
