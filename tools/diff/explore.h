/* explore.h: `ptxvm run --explore`, which runs a launch under many seeds and names two whose results differ. */
#pragma once

#include "tools/support/options.h"

extern const OptionGroup explore_options;

Status explore_main(Task *task, const CommandLine *line);
