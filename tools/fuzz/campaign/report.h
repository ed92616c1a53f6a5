/* report.h: a finding's README, which a compiler's maintainer can act on without ptxvm. */
#pragma once

#include "tools/fuzz/campaign/finding.h"

const char *report_compose(Task *task, const Finding *finding);
