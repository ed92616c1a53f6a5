/* print.h: writes a kernel as plain CUDA C++. */
#pragma once

#include <stdio.h>

#include "tools/fuzz/cuda/kernel.h"

/* The names of its types, tables and callees start with `name`, so that many kernels fit in one file. */
void kernel_print(Task *task, FILE *out, const Kernel *kernel, const char *name);
