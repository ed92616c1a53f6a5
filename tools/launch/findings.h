/* findings.h: what the checkers found in a command's launch. The device has explained each as it came. */
#pragma once

#include <json.h>

#include "ptxvm_check.h"
#include "tools/launch/launch.h"

/* Once the launch has ended and its buffers are back: looks for leaks, unless it faulted, and counts the findings. */
size_t findings_settle(const Launch *launch, bool has_faulted);
/* Says on stderr how many there are, if any, and how to open them in the debugger. `typed` is the user's own line. */
void findings_sum_up(Task *task, const CommandLine *typed, const Launch *launch);
/* Adds "findings" to a report, if the launch was checked. */
void findings_add_json(json_object *report, const Launch *launch);
