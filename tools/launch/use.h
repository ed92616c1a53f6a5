/* use.h: what a launch is wanted for. One that is to be traced or debugged keeps its branches if it has to be compiled,
 * and has the seed 0 unless something gives another. One that is only profiled is compiled as for a run. A debugger
 * keeps stdin for its commands. */
#pragma once

#include <stdbool.h>

typedef enum LaunchUse { USE_RUN, USE_PROFILE, USE_TRACE, USE_DEBUG } LaunchUse;

static inline bool use_is_stepwise(LaunchUse use) {
    return use >= USE_TRACE;
}
