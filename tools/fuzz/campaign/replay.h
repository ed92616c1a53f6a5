/* replay.h: judges a finding's case again, against the values that it recorded, to see whether a fix works. */
#pragma once

#include "tools/support/options.h"

/* Returns the exit status. */
Status replay_run(Task *task, const CommandLine *line);
