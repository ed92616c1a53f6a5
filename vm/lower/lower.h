/* lower.h: from a checked function to its Code. The stages are in draft.h. */
#pragma once

#include "vm/exec/program.h"

#include <stdio.h>

/* The Code goes into the program's arena, whose lock the caller holds. NULL if the host has no memory. */
const Code *lower_function(const Kernel *kernel, uint32_t function);

/* Lists the IR for people. */
void code_print(FILE *out, const Module *module, const Code *code);
