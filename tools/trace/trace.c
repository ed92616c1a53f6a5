#include "tools/trace/trace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/support/shape.h"
#include "tools/support/text.h"
#include "tools/trace/passes.h"

typedef struct Recorder {
    Trace *trace;
    PassCounter passes;
    Row row; /* the latest step, whose outcome shows only once it has executed */
    bool is_pending, is_out_of_memory;
    uint32_t company[PTXVM_WARP_SIZE]; /* for each lane, those that it was last together with */
} Recorder;

bool trace_open(Task *task, const Launch *launch, ptxvm_dim3 block, uint64_t warp, Trace *trace) {
    ptxvm_dim3 grid = launch->request.grid, size = launch->request.block;
    *trace = (Trace){launch, block, {shape_index(grid, block), (uint32_t)warp}};
    if (!task_check(task, ptxvm_session_create(&launch->request, &trace->session)))
        return false;
    ptxvm_session_forget_history(trace->session);
    if (block.x >= grid.x || block.y >= grid.y || block.z >= grid.z)
        return task_fail(task, STATUS_USAGE, "there is no block (%u,%u,%u): the last is (%u,%u,%u)", block.x, block.y,
                         block.z, grid.x - 1, grid.y - 1, grid.z - 1);
    uint32_t threads = size.x * size.y * size.z, last_warp = (threads - 1) / PTXVM_WARP_SIZE;
    if (warp > last_warp)
        return task_fail(task, STATUS_USAGE, "there is no warp %" PRIu64 ": the last in a block of %u thread%s is %u",
                         warp, threads, plural(threads), last_warp);
    trace->lane_count = warp < last_warp ? PTXVM_WARP_SIZE : threads - last_warp * PTXVM_WARP_SIZE;
    return true;
}

void trace_close(Trace *trace) {
    rows_close(&trace->rows);
    free(trace->remaining.items);
    if (trace->session)
        ptxvm_session_destroy(trace->session);
    *trace = (Trace){0};
}

bool trace_owns_fault(const Trace *trace) {
    const ptxvm_fault *fault = trace->fault->fault;
    const ptxvm_launch *request = &trace->launch->request;
    return shape_index(request->grid, fault->block) == trace->warp.block &&
           shape_index(request->block, fault->thread) / PTXVM_WARP_SIZE == trace->warp.index;
}

const char *path_state_name(ptxvm_path_state state) {
    static const char *const names[] = {[PTXVM_PATH_READY] = "ready",
                                        [PTXVM_PATH_SPINNING] = "spinning",
                                        [PTXVM_PATH_AT_BARRIER] = "barrier",
                                        [PTXVM_PATH_AT_COLLECTIVE] = "collective",
                                        [PTXVM_PATH_AT_JOIN] = "join"};
    return names[state];
}

/* A copy from malloc. Without memory for it, the count becomes 0 and the recording fails. */
static void *items_keep(Recorder *recorder, const void *items, uint32_t *count, size_t size) {
    void *copy = *count ? malloc(*count * size) : NULL;
    if (copy)
        return memcpy(copy, items, *count * size);
    recorder->is_out_of_memory |= *count > 0;
    *count = 0;
    return NULL;
}

static PathList paths_keep(Recorder *recorder, PathList paths) {
    paths.items = items_keep(recorder, paths.items, &paths.count, sizeof *paths.items);
    return paths;
}

/* Where some of the warp's lanes are now. */
static PathList paths_read(const Trace *trace, uint32_t lanes, ptxvm_path room[PTXVM_WARP_SIZE]) {
    PathList paths = {0, room};
    size_t count = ptxvm_session_paths(trace->session, trace->warp, room);
    for (size_t i = 0; i < count; i++) {
        room[i].lanes &= lanes;
        if (room[i].lanes)
            room[paths.count++] = room[i];
    }
    return paths;
}

static JoinList stack_keep(Recorder *recorder, uint32_t lane) {
    ptxvm_join room[MOST_STACK_ENTRIES];
    size_t count = ptxvm_session_stack(recorder->trace->session, recorder->trace->warp, lane, room, COUNT_OF(room));
    JoinList stack = {count < COUNT_OF(room) ? count : COUNT_OF(room)};
    stack.omitted = count - stack.count;
    stack.items = items_keep(recorder, room, &stack.count, sizeof *room);
    return stack;
}

static void company_set(Recorder *recorder, uint32_t lanes) {
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        recorder->company[__builtin_ctz(rest)] = lanes;
}

/* Those who were running are taken to be joined by the others. */
static uint32_t lanes_joining(const Recorder *recorder, uint32_t active) {
    uint32_t going_on = active & recorder->row.active;
    return active & ~recorder->company[__builtin_ctz(going_on ? going_on : active)];
}

static void step_begin(Recorder *recorder, const ptxvm_step *step) {
    const Trace *trace = recorder->trace;
    uint32_t joined = lanes_joining(recorder, step->active);
    Row row = {.number = trace->total.steps + 1,
               .tally = {.steps = 1, .active_lanes = __builtin_popcount(step->active), .joins = joined != 0},
               .active = step->active,
               .instruction = step->instruction,
               .position = step->position,
               .passing = step->passing,
               .depth = step->depth,
               .joined = joined,
               .stack = stack_keep(recorder, __builtin_ctz(step->active))};
    ptxvm_path room[PTXVM_WARP_SIZE];
    PathList paths = paths_read(trace, UINT32_MAX, room);
    for (uint32_t i = 0; i < paths.count; i++)
        row.live |= paths.items[i].lanes;
    pass_counter_advance(&recorder->passes, step, row.number, &paths);
    row.nest = recorder->passes.nest;
    if (row.live != row.active)
        row.waiting = paths_keep(recorder, paths_read(trace, ~step->active, room));
    if (joined)
        company_set(recorder, step->active);
    recorder->row = row;
    recorder->is_pending = true;
}

static void step_end(Recorder *recorder) {
    Row *row = &recorder->row;
    ptxvm_path room[PTXVM_WARP_SIZE];
    PathList ways = paths_read(recorder->trace, row->active, room);
    if (ways.count > 1) {
        row->ways = paths_keep(recorder, ways);
        row->tally.splits = 1;
        for (uint32_t i = 0; i < ways.count; i++)
            company_set(recorder, ways.items[i].lanes);
    }
    tally_add(&recorder->trace->total, row->tally);
    rows_add(&recorder->trace->rows, row);
    recorder->is_pending = false;
}

static bool recorder_observe(void *context, const ptxvm_step *step) {
    Recorder *recorder = context;
    if (recorder->is_pending)
        step_end(recorder);
    if (step->warp.block == recorder->trace->warp.block && step->warp.index == recorder->trace->warp.index)
        step_begin(recorder, step);
    return recorder->is_out_of_memory;
}

bool trace_record(Task *task, Trace *trace, Monitor *monitor) {
    Recorder recorder = {trace, pass_counter_create(task, ptxvm_session_listings(trace->session))};
    company_set(&recorder, UINT32_MAX);
    trace->fault =
        monitor_run_session(task, monitor, &trace->launch->request, trace->session, recorder_observe, &recorder);
    if (recorder.is_pending)
        step_end(&recorder);
    rows_fit(&trace->rows);
    ptxvm_path room[PTXVM_WARP_SIZE];
    trace->remaining = paths_keep(&recorder, paths_read(trace, UINT32_MAX, room));
    if (trace->fault && !trace->fault->fault)
        return task_fail(task, STATUS_REJECTED, "%s", trace->fault->message);
    return !recorder.is_out_of_memory || task_fail(task, STATUS_REJECTED, "out of memory");
}
