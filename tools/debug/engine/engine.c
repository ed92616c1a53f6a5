/* The engine's life, its focus, and the way in to its motions. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/debug/engine/state.h"
#include "tools/support/shape.h"

static void engine_annotate(Engine *engine) {
    const ptxvm_listing *const *listings = ptxvm_session_listings(engine->session);
    size_t count = 0, instruction_count = 0;
    for (; listings[count]; count++)
        instruction_count += listings[count]->instruction_count;
    engine->notable = task_alloc(engine->memory, instruction_count + 1, sizeof *engine->notable);
    engine->annotations = task_alloc(engine->memory, count, sizeof(Annotations));
    for (size_t i = 0; i < count; i++)
        engine->annotations[i] = (Annotations){task_alloc(engine->memory, listings[i]->instruction_count, sizeof(bool)),
                                               registers_infer_types(engine->memory, listings[i])};
    marks_refresh(engine);
}

Engine *engine_open(Task *task, const CommandLine *line, ptxvm_output_fn *output, void *context) {
    Engine *engine = task_alloc(task, 1, sizeof *engine);
    engine->memory = task;
    engine_park(engine);
    if (!launch_prepare_for(task, line, USE_DEBUG, output, context, &engine->launch) ||
        !task_check(task, ptxvm_session_create(&engine->launch.request, &engine->session))) {
        launch_close(&engine->launch);
        return NULL;
    }
    engine->is_checked = ptxvm_device_describe(engine->launch.device)->is_checked;
    engine->finding_shown = PTXVM_NO_POSITION;
    engine->ptx = source_text_split(task, &engine->launch.source);
    engine->sources = sources_create(task, engine->launch.source.path);
    engine_annotate(engine);
    return engine;
}

static void assignments_forget_from(Engine *engine, uint64_t position) {
    while (engine->assignments && engine->assignments->position >= position) {
        Assignment *newest = engine->assignments;
        engine->assignments = newest->earlier;
        free(newest);
    }
}

void engine_close(Engine *engine) {
    while (engine->points)
        engine_delete(engine->memory, engine, engine->points->number);
    leaps_forget_after(engine, 0);
    assignments_forget_from(engine, 0);
    ptxvm_session_destroy(engine->session);
    launch_close(&engine->launch);
}

Launch *engine_launch(Engine *engine) {
    return &engine->launch;
}

const ptxvm_session *engine_session(const Engine *engine) {
    return engine->session;
}

bool engine_has_inputs(const Engine *engine) {
    return engine->has_inputs;
}

void engine_note_input(Engine *engine) {
    engine->has_inputs = true;
    assignments_forget_from(engine, engine_position(engine) + 1);
}

void engine_interrupt(Engine *engine) {
    engine->is_interrupted = true;
}

static bool shape_check(Task *task, const char *noun, ptxvm_dim3 shape, ptxvm_dim3 id) {
    return (id.x < shape.x && id.y < shape.y && id.z < shape.z) ||
           task_fail(task, STATUS_USAGE, "there is no %s %u,%u,%u: the last is %u,%u,%u", noun, id.x, id.y, id.z,
                     shape.x - 1, shape.y - 1, shape.z - 1);
}

ptxvm_dim3 engine_block_id(const Engine *engine, ptxvm_warp warp) {
    return shape_id(engine->launch.request.grid, warp.block);
}

ptxvm_dim3 engine_thread_id(const Engine *engine, Focus focus) {
    return shape_id(engine->launch.request.block, focus.warp.index * LANE_COUNT + focus.lane);
}

unsigned engine_warps_per_block(const Engine *engine) {
    return (unsigned)(shape_size(engine->launch.request.block) + LANE_COUNT - 1) / LANE_COUNT;
}

LaneMask engine_launched_lanes(const Engine *engine, ptxvm_warp warp) {
    uint64_t threads = shape_size(engine->launch.request.block) - warp.index * LANE_COUNT;
    return threads >= LANE_COUNT ? EVERY_LANE : lane_bit((unsigned)threads) - 1;
}

static Focus thread_focus(const Engine *engine, uint64_t block, ptxvm_dim3 thread) {
    unsigned index = (unsigned)shape_index(engine->launch.request.block, thread);
    return (Focus){{block, index / LANE_COUNT}, index % LANE_COUNT};
}

Focus engine_thread_focus(const Engine *engine, ptxvm_dim3 block, ptxvm_dim3 thread) {
    return thread_focus(engine, shape_index(engine->launch.request.grid, block), thread);
}

Focus engine_focus(const Engine *engine) {
    return engine->focus;
}

void engine_focus_among(Engine *engine, ptxvm_warp warp, LaneMask lanes) {
    engine->focus.warp = warp;
    if (!(lanes & lane_bit(engine->focus.lane)))
        engine->focus.lane = lane_first(lanes);
}

bool engine_move_focus(Task *task, Engine *engine, Focus focus) {
    if (focus.warp.block >= shape_size(engine->launch.request.grid))
        return task_fail(task, STATUS_USAGE, "there is no block %" PRIu64, focus.warp.block);
    if (focus.warp.index >= engine_warps_per_block(engine))
        return task_fail(task, STATUS_USAGE, "there is no warp %u: the last is %u", focus.warp.index,
                         engine_warps_per_block(engine) - 1);
    unsigned lanes = lane_count(engine_launched_lanes(engine, focus.warp));
    if (focus.lane >= lanes)
        return task_fail(task, STATUS_USAGE, "there is no lane %u: the last is %u", focus.lane, lanes - 1);
    engine->steers |= !warp_equals(focus.warp, engine->focus.warp);
    engine->focus = focus;
    return true;
}

bool engine_focus_block(Task *task, Engine *engine, ptxvm_dim3 block) {
    Focus focus = engine->focus;
    focus.warp.block = shape_index(engine->launch.request.grid, block);
    return shape_check(task, "block", engine->launch.request.grid, block) && engine_move_focus(task, engine, focus);
}

bool engine_focus_thread(Task *task, Engine *engine, ptxvm_dim3 thread) {
    return shape_check(task, "thread", engine->launch.request.block, thread) &&
           engine_move_focus(task, engine, thread_focus(engine, engine->focus.warp.block, thread));
}

bool engine_seek(Task *task, Engine *engine, uint64_t position) {
    return position == engine_position(engine) || ptxvm_session_seek(engine->session, position) ||
           task_fail(task, STATUS_REJECTED, "not enough memory to go back");
}

bool engine_unpark(Engine *engine, ptxvm_warp warp) {
    for (unsigned i = 0; i < engine->parked_count; i++) {
        if (warp_equals(engine->parked[i], warp)) {
            engine->parked[i] = engine->parked[--engine->parked_count];
            return true;
        }
    }
    return false;
}

void engine_park(Engine *engine) {
    engine_unpark(engine, engine->focus.warp);
    engine->parked_count += engine->parked_count < MOST_PARKED;
    engine->parked[engine->parked_count - 1] = engine->focus.warp;
}

static void engine_settle(Engine *engine) {
    leaps_forget_after(engine, engine_position(engine));
    engine_park(engine);
    if (engine->finding_shown != engine_position(engine))
        engine->finding_shown = PTXVM_NO_POSITION;
}

bool engine_move(Task *task, Engine *engine, Motion motion, uint64_t count, Stop *stop) {
    bool is_by_line = motion == MOTION_STEP_LINE || motion == MOTION_NEXT_LINE || motion == MOTION_BACK_LINE;
    if (is_by_line && !engine_has_line_information(engine))
        return task_fail(task, STATUS_USAGE, "%s", engine_line_advice(engine));
    engine->is_interrupted = false;
    *stop = (Stop){STOP_STEP};
    if (count == 0)
        return true;
    bool has_moved = (motion >= MOTION_BACK ? backward_move : forward_move)(task, engine, motion, count, stop);
    if (has_moved)
        engine_settle(engine);
    return has_moved;
}

static bool watch_for_interrupt(void *context, const ptxvm_step *step) {
    Engine *engine = context;
    engine->focus.warp = step->warp;
    return engine_is_interrupted(engine);
}

bool engine_go_to(Task *task, Engine *engine, uint64_t position, Stop *stop) {
    engine->is_interrupted = false;
    if (position > engine_position(engine))
        ptxvm_session_run(engine->session, position, watch_for_interrupt, engine);
    else if (!engine_seek(task, engine, position))
        return false;
    const ptxvm_step *next = ptxvm_session_next(engine->session);
    ptxvm_warp warp = next ? next->warp : engine->focus.warp;
    engine_focus_among(engine, warp, engine_launched_lanes(engine, warp));
    *stop = !next ? forward_end(engine)
                  : (Stop){engine_is_interrupted(engine) ? STOP_INTERRUPT
                           : position                    ? STOP_STEP
                                                         : STOP_START};
    engine->steers = false;
    engine->parked_count = 0;
    engine_settle(engine);
    return true;
}
