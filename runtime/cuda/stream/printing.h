/* printing.h: when the text that kernels print reaches stdout.
 * As on a GPU it is held back until the program waits, so it follows what the program printed before that. While a
 * thread waits it appears at once, so the output of a kernel that hangs can be seen. */
#pragma once

#include "ptxvm.h"

/* The devices' output: notices go straight to stderr. */
ptxvm_output_fn printing_write;
/* Costs one load if nothing is held. */
void printing_flush(void);
void printing_begin_wait(void);
void printing_end_wait(void);
