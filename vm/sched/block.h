/* block.h: makes blocks, and picks the path of a block that runs next.
 * - Every ready path runs eventually, and lanes at a join go on alone once nothing else in the block can move, so a
 *   lock held anywhere in the block is released. In lockstep a warp runs only the path on top of its stack.
 * - A pick depends only on the seed and on earlier steps, never on a clock. */
#pragma once

#include "vm/exec/state.h"

static inline Dim3 block_id(const Grid *grid, uint64_t index) {
    return dim3_place(grid->size, index);
}

/* The lanes that a block's warp starts with: none if it has no such warp. */
static inline uint32_t warp_lanes(const Grid *grid, uint64_t warp) {
    uint64_t threads = warp * WARP_SIZE < grid->block_threads ? grid->block_threads - warp * WARP_SIZE : 0;
    return threads >= WARP_SIZE ? UINT32_MAX : (1U << threads) - 1;
}

/* A block of exec->grid, in the exec's store. It can serve any number of the grid's blocks, one after another. */
Block *block_new(Exec *exec, const Code *code, struct Cluster *cluster, uint32_t rank);
void block_start(Exec *exec, Block *block, uint64_t index);

typedef enum BlockState {
    BLOCK_DONE,
    BLOCK_RUNNING,    /* its turn is over */
    BLOCK_SPINNING,   /* it waits for something from outside */
    BLOCK_DEADLOCKED, /* unless another block of its cluster wakes it */
    BLOCK_STOPPED,    /* see exec->outcome */
} BlockState;

/* Runs a block for a turn of exec->budget, with a dispatch loop. `turn` is the whole turn's length.
 * After OUTCOME_PAUSED it goes on with the same path. */
BlockState block_run(Exec *exec, Block *block, uint32_t turn, void (*run)(Exec *));
/* Makes the paths that were found spinning ready again. Returns whether there were any. */
bool block_wake_spinners(Block *block);
