/* bind.h: gives a launch its data: the module's variables, an argument for each parameter, and room for results. */
#pragma once

#include "tools/launch/launch.h"

/* Needs the launch's module, function and shape. Fills its buffers and its request's arguments. */
bool launch_bind(Task *task, Launch *launch);
