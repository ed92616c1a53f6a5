/* report.h: says where a block's warps are, and whom they wait for. */
#pragma once

#include "vm/exec/state.h"

#include <stdio.h>

/* "0-3, 7" for a mask. */
void write_bit_ranges(FILE *out, uint32_t mask);
/* A paragraph for each run of warps that are in the same state. */
void write_warps(FILE *out, const Grid *grid, const Block *block);
