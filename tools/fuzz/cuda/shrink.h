/* shrink.h: the simpler variants of a kernel, and the words for what is left of one. */
#pragma once

#include "tools/fuzz/cuda/kernel.h"

/* As `shrink` of a Generator. A variant is well defined, with some threads given others' inputs if it takes that. */
const Kernel *kernel_shrink(Task *task, const Kernel *kernel, size_t index, bool *is_past_end);
/* As `traits` of a Generator. Signed and unsigned types share their words, as they share most instructions. */
const char *kernel_traits(Task *task, const Kernel *kernel);
