/* barrier.h: a block's numbered barriers.
 * - A warp arrives when all its live lanes wait at that number, at whatever instructions. In lockstep, any path of it
 *   arrives for the whole warp, as on Pascal.
 * - The sources of a barrier are its number, its thread count and the predicate of `bar.red`. */
#pragma once

#include "vm/exec/state.h"

enum { BARRIER_NUMBER, BARRIER_THREADS, BARRIER_VOTE };

Handler op_barrier;
/* Has each warp wait for the rest of its warpgroup, at a barrier that has no number in PTX. */
Handler op_warpgroup_barrier;
/* The short way for a `bar.sync` with no count, whose number is in Insn.immediate, when the running path holds all
 * its group's live lanes. `warps` are its warps, numbered through the block. */
const Insn *barrier_arrive_whole(Exec *exec, const Insn *insn, uint32_t warps);
/* The same where they are all that is left of the block, so that it only tells observers. */
const Insn *barrier_pass_alone(Exec *exec, const Insn *insn, uint32_t warps);

/* Opens the barriers that were waiting for lanes of exec->group which have just exited. */
void barriers_recheck(Exec *exec);
