/* reference.h: a second opinion on a kernel's right answer, which shares nothing with our evaluator. The same source is
 * built by the host's C++ compiler, with traps for undefined behaviour, and run with a host thread for each thread. */
#pragma once

#include "tools/fuzz/cuda/kernel.h"

typedef enum Opinion { OPINION_AGREES, OPINION_DIFFERS, OPINION_NONE } Opinion;

/* The first host compiler on the PATH that is one of ours, or NULL. */
const char *reference_compiler(Task *task);
/* One opinion for each kernel, through files in `folder`. There is none if the compiler does not build them. */
bool reference_consult(Task *task, const char *compiler, const char *folder, const Kernel *const *kernels, size_t count,
                       Opinion *opinions);
