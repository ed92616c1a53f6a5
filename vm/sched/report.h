/* report.h: says where a block's warps are, and whom they wait for. */
#pragma once

#include "vm/sched/spin.h"

#include <stdio.h>

/* "0-3, 7" for a mask. */
void write_bit_ranges(FILE *out, uint32_t mask);
/* A paragraph for each run of warps that are in the same state. With `is_hung`, all that can run spin. */
void write_warps(FILE *out, const Grid *grid, const Block *block, bool is_hung);

/* Of a list of blocks, the lowest in which lanes are kept waiting by others of their warp; or else the lowest. */
const Block *most_telling_block(const Block *blocks);
/* Says how lockstep keeps lanes of a block from running, if it does. */
void write_lockstep_reason(FILE *out, const Grid *grid, const Block *block);
/* Says what spinning loops keep reading. */
void write_spin_reads(FILE *out, const Grid *grid, const SpinRead *reads, uint32_t count);
