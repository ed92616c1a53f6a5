/* forms.h: tells which form of LAUNCH a command line has, and brings each down to PTX or to a capture. */
#pragma once

#include "tools/launch/launch.h"

/* Needs the launch's line, which it leaves with the file's defaults and with only ARGs as operands. Gives it its
 * `source` or its `capture`. `file` gets the first operand's file, if there is one. */
bool launch_find(Task *task, LaunchUse use, Launch *launch, File *file);
