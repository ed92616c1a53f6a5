/* bind.h: gives a launch its data: the module's variables, an argument for each parameter, and room for results. */
#pragma once

#include "tools/launch/launch.h"

/* Needs the launch's module, function and shape. Fills its buffers and its request's arguments. */
bool launch_bind(Task *task, Launch *launch);
/* Only what concerns the variables, for a launch that has its other buffers. */
bool launch_bind_variables(Task *task, Launch *launch);
