/* passes.h: follows a warp through loops, and says which pass of which loops each step is in.
 * A loop lasts while any lane is inside it, or in a call made from it. So what the first lanes to leave do while the
 * others are still inside belongs to the pass that they left. A pass begins whenever some lanes execute the header. */
#pragma once

#include "tools/trace/loops.h"
#include "tools/trace/rows.h"

typedef struct OpenLoop {
    const Loop *loop;
    uint32_t depth; /* of calls */
    uint32_t lanes; /* inside it */
} OpenLoop;

typedef struct PassCounter {
    const Loop ***innermost; /* by listing, then by instruction */
    Nest nest;               /* of the latest step */
    OpenLoop open[MOST_NESTED_LOOPS];
} PassCounter;

PassCounter pass_counter_create(Task *task, const ptxvm_listing *const *listings);
/* `number` is the step's, and `paths` are all of the warp's just before it. */
void pass_counter_advance(PassCounter *counter, const ptxvm_step *step, uint64_t number, const PathList *paths);
