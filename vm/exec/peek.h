/* peek.h: reads a launch's state from outside its instructions, with no fault and no change to it.
 * Lanes are numbered through their group. */
#pragma once

#include "vm/exec/state.h"

/* The join that a lane is beneath, or has arrived at. NULL if it has exited. */
const Join *lane_join(const Group *group, unsigned lane);
/* The call that a lane is in. One that has returned is in its caller, and one that has exited is in the kernel. */
Frame *lane_frame(const Group *group, unsigned lane);

static inline Frame *frame_caller(const Frame *frame) {
    return frame->depth ? frame->bottom->parent->frame : NULL;
}

/* Reads memory as a lane sees it. With no group, only what the whole grid shares. False if any is out of bounds. */
bool peek_memory(const Exec *exec, const Group *group, unsigned lane, Space space, uint64_t address, void *to,
                 size_t size);
