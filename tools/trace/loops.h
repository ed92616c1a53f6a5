/* loops.h: finds a function's loops, and how they nest.
 * A loop's header is the target of an edge that goes back in a depth-first search, so a branch that merely goes up the
 * page makes none, and a loop with several entries still has one header. */
#pragma once

#include "ptxvm_debug.h"
#include "tools/support/task.h"

typedef struct Loop {
    const ptxvm_instruction *header;
    const struct Loop *outer;
    uint32_t level; /* how many loops are around it */
} Loop;

/* For each of the listing's instructions, the innermost loop that holds it, or NULL. */
const Loop **loops_find(Task *task, const ptxvm_listing *listing);
