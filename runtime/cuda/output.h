/* output.h: all that the drop-in prints. Kernels print to the program's stdout; explanations go to its stderr. */
#pragma once

#include "ptxvm.h"

ptxvm_output_fn output_write;
/* Flushes stdout if a kernel has printed since the last call, and otherwise costs one load. */
void output_flush(void);
__attribute__((format(printf, 1, 2))) void output_explain(const char *format, ...);
