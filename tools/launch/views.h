/* views.h: shows a capture's memory as buffers.
 * - A pointer among the arguments starts a buffer, named as an ARG's would be. It runs to the next such pointer, or to
 *   the end of the allocation.
 * - All other memory, but for the module's, is numbered after the parameters, by address.
 * - Elements have the type that the kernel's C++ name gives the parameter, or else one that is guessed. */
#pragma once

#include "tools/launch/launch.h"

bool views_add(Task *task, Launch *launch);
