/* trace.h: what one warp did in a launch, and how the launch ended.
 * The whole launch runs, unsteered, so it takes the course that `ptxvm run` takes with the same seed. */
#pragma once

#include "tools/launch/launch.h"
#include "tools/launch/monitor.h"
#include "tools/trace/rows.h"

typedef struct Trace {
    const Launch *launch;
    ptxvm_dim3 block;
    ptxvm_warp warp;
    uint32_t lane_count; /* the last warp of a block may have fewer than 32 */
    ptxvm_session *session;
    Rows rows;
    Tally total;
    PathList remaining;       /* the lanes that had not exited when the launch ended */
    const ptxvm_error *fault; /* of any warp, or NULL */
} Trace;

/* Chooses the warp. Call trace_close whether or not this succeeds. */
bool trace_open(Task *task, const Launch *launch, ptxvm_dim3 block, uint64_t warp, Trace *trace);
/* Runs the launch into `rows`, which must be open. A fault is no failure of this call. */
bool trace_record(Task *task, Trace *trace, Monitor *monitor);
void trace_close(Trace *trace);

/* Whether the fault names a thread of the traced warp. */
bool trace_owns_fault(const Trace *trace);
/* "ready", "spinning", "barrier", "collective" or "join". */
const char *path_state_name(ptxvm_path_state state);
