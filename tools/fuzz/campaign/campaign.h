/* campaign.h: runs a plan's cases in jobs, each a process of its own, until a limit or Ctrl-C.
 * - A job that dies is replaced, and costs one case. When the campaign dies, so do its jobs and their compilers. */
#pragma once

#include "tools/fuzz/campaign/plan.h"

/* Returns the exit status. */
Status campaign_run(Task *task, const Plan *plan);
