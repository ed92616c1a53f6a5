/* kernel.h: programs as the text of kernels, and as the launches that test them.
 * - Kernel i is called t<i>. It takes its inputs in the order of their nodes, then a buffer for each output.
 * - Memory holds only whole bytes, so other types are cut from an input with noise in its upper bits, and extended.
 * - Pointers are typed, which LLVM 14 needs and later versions read. */
#pragma once

#include "tools/fuzz/kit/trial.h"
#include "tools/fuzz/llvm/program.h"

/* For the host they are plain functions, and each program must have one lane. */
const char *kernels_print(Task *task, const Program *const *programs, size_t count, bool is_for_host);
Trial kernel_make_trial(Task *task, const Program *program, size_t index);
