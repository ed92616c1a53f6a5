/* program.h: `ptxvm exec --profile`. Each of the program's processes leaves its profile in their shared folder. */
#pragma once

#include "tools/support/options.h"

extern const OptionGroup program_profile_options;

bool program_profile_is_wanted(const CommandLine *line);
/* Before the program starts, and after it has ended. */
bool program_profile_begin(Task *task, const CommandLine *line);
bool program_profile_finish(Task *task, const CommandLine *line, const char *shared);
