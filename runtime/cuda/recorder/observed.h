/* observed.h: what the checkers and the profiler have to say of a program. Leaks and the profile come as it exits. */
#pragma once

#include "ptxvm_check.h"

ptxvm_finding_fn observed_take_finding;
