/* use.h: what a launch is wanted for. One that is to be traced or debugged keeps its branches if it has to be compiled,
 * and has the seed 0 unless something gives another. A debugger keeps stdin for its commands. */
#pragma once

typedef enum LaunchUse { USE_RUN, USE_TRACE, USE_DEBUG } LaunchUse;
