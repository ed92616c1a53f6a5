/* Motions backwards, as searches of the session's past. */
#include <stdlib.h>
#include <sys/param.h>

#include "tools/debug/engine/state.h"

enum { FIRST_STRETCH = 1 << 12, STRETCH_GROWTH = 4 };

void leaps_forget_after(Engine *engine, uint64_t position) {
    while (engine->leaps && engine->leaps->to > position) {
        Leap *newest = engine->leaps;
        engine->leaps = newest->earlier;
        free(newest);
    }
}

/* Counts a warp's steps, and pauses at the one numbered `wanted`, from 1. */
typedef struct Tally {
    Engine *engine;
    ptxvm_warp warp;
    uint64_t end, count, wanted;
} Tally;

static bool tally_observe(void *context, const ptxvm_step *step) {
    Tally *tally = context;
    return step->position < tally->end && warp_equals(step->warp, tally->warp) && ++tally->count == tally->wanted;
}

static bool tally_take(Task *task, Tally *tally, uint64_t start) {
    ptxvm_session *session = tally->engine->session;
    tally->count = 0;
    if (!engine_seek(task, tally->engine, start))
        return false;
    if (!tally_observe(tally, ptxvm_session_next(session)))
        ptxvm_session_run(session, tally->end, tally_observe, tally);
    return true;
}

/* Undoes `*count` steps of the focused warp, or all those since `floor`, and takes them off the count. */
static bool undo_since(Task *task, Engine *engine, uint64_t floor, uint64_t *count) {
    enum { LONGEST_STRETCH = 1 << 24 }; /* so that an interrupt is heeded soon */
    uint64_t end = engine_position(engine), stretch = MIN(*count, LONGEST_STRETCH) + FIRST_STRETCH;
    while (*count > 0 && end > floor && !engine_is_interrupted(engine)) {
        uint64_t start = end - MIN(stretch, end - floor);
        Tally tally = {engine, engine->focus.warp, end};
        if (!tally_take(task, &tally, start))
            return false;
        if (tally.count >= *count) {
            tally.wanted = tally.count - *count + 1;
            *count = 0;
            return tally_take(task, &tally, start);
        }
        *count -= tally.count;
        end = start;
        stretch = MIN(stretch * STRETCH_GROWTH, LONGEST_STRETCH);
    }
    return engine_seek(task, engine, end);
}

static bool is_focus_step(void *context, const ptxvm_step *step) {
    const Engine *engine = context;
    return warp_equals(step->warp, engine->focus.warp) || engine_is_interrupted(engine);
}

/* The focused warp has no earlier step, so the focus goes to the warp that ran before this position. */
static bool undo_any_step(Task *task, Engine *engine) {
    if (!engine_seek(task, engine, engine_position(engine) - 1))
        return false;
    ptxvm_warp warp = ptxvm_session_next(engine->session)->warp;
    engine_focus_among(engine, warp, engine_launched_lanes(engine, warp));
    return true;
}

static const Leap *latest_leap_to_focus(Engine *engine) {
    leaps_forget_after(engine, engine_position(engine));
    const Leap *leap = engine->leaps;
    while (leap && !warp_equals(leap->warp_after, engine->focus.warp))
        leap = leap->earlier;
    return leap;
}

/* One search finds the usual single step, however long ago it was. */
static bool undo_one(Task *task, Engine *engine) {
    const Leap *leap = latest_leap_to_focus(engine);
    if (!leap || leap->to < engine_position(engine)) {
        bool has_begun = ptxvm_session_block_state(engine->session, engine->focus.warp.block) != PTXVM_BLOCK_UNSTARTED;
        if (!has_begun || !ptxvm_session_find_last(engine->session, is_focus_step, engine))
            return undo_any_step(task, engine);
        if (!leap || engine_position(engine) >= leap->to)
            return true;
    }
    engine->focus = leap->focus_before;
    return engine_seek(task, engine, leap->from);
}

static bool undo_steps(Task *task, Engine *engine, uint64_t count) {
    while (count > 0 && engine_position(engine) > 0 && !engine_is_interrupted(engine)) {
        if (!undo_one(task, engine))
            return false;
        count--;
        const Leap *leap = latest_leap_to_focus(engine);
        if (!undo_since(task, engine, leap ? leap->to : 0, &count))
            return false;
    }
    return true;
}

typedef struct LineSearch {
    Engine *engine;
    const ptxvm_instruction *from;
} LineSearch;

static bool is_on_other_line(void *context, const ptxvm_step *step) {
    const LineSearch *search = context;
    return engine_is_interrupted(search->engine) || (warp_equals(step->warp, search->engine->focus.warp) &&
                                                     source_line_differs(search->from, step->instruction));
}

/* Leaves this line and then the one before, and comes forward into that again. */
static bool undo_line(Task *task, Engine *engine) {
    LineSearch search = {engine, engine_scope(engine).instruction};
    if (!ptxvm_session_find_last(engine->session, is_on_other_line, &search))
        return engine_seek(task, engine, 0);
    uint64_t end = engine_position(engine);
    search.from = ptxvm_session_next(engine->session)->instruction;
    if (!ptxvm_session_find_last(engine->session, is_on_other_line, &search))
        return engine_seek(task, engine, 0);
    search.from = ptxvm_session_next(engine->session)->instruction;
    ptxvm_session_run(engine->session, end, is_on_other_line, &search);
    return true;
}

static bool is_stopping_point(void *context, const ptxvm_step *step) {
    const Engine *engine = context;
    Stop stop;
    return engine_is_interrupted(engine) || (instruction_is_marked(engine, step->instruction) &&
                                             (points_break(engine, step, &stop) || points_watch(engine, step, &stop)));
}

static bool find_stopping_point(Engine *engine) {
    ptxvm_session_narrow(engine->session, engine->notable);
    bool is_found = ptxvm_session_find_last(engine->session, is_stopping_point, engine);
    ptxvm_session_narrow(engine->session, NULL);
    return is_found;
}

typedef struct Write {
    const Engine *engine;
    Scope scope;
} Write;

static bool write_is_complete(void *context, const ptxvm_step *step) {
    (void)step;
    const Write *write = context;
    return !lanes_are_inside(write->engine, write->scope);
}

/* Stops where `continue` would have: just after a watched write, or else at a breakpoint; but only before `end`. */
static bool stop_at_next(Engine *engine, uint64_t end, Stop *stop) {
    ptxvm_step step = *ptxvm_session_next(engine->session);
    Stop watch = {0};
    bool is_watched = points_watch(engine, &step, &watch), is_break = points_break(engine, &step, stop);
    if (is_watched) {
        Write write = {engine, scope_of_step(&step)};
        write.scope.active = watch.lanes;
        ptxvm_session_run(engine->session, end, write_is_complete, &write);
        if (engine_position(engine) < end)
            *stop = watch;
        else if (!ptxvm_session_seek(engine->session, step.position) || !is_break)
            return false;
    } else if (!is_break) {
        *stop = (Stop){STOP_INTERRUPT, .lanes = step.active};
    }
    engine_focus_among(engine, step.warp, stop->lanes);
    return true;
}

static bool reverse_continue(Task *task, Engine *engine, Stop *stop) {
    uint64_t end = engine_position(engine);
    engine->steers = false;
    uint64_t finding = findings_between(engine, 0, end, true);
    bool has_finding = finding != PTXVM_NO_POSITION;
    while (engine->points && find_stopping_point(engine) && (!has_finding || engine_position(engine) >= finding))
        if (stop_at_next(engine, end, stop))
            return true;
    if (has_finding)
        return finding_go_to(task, engine, finding, stop);
    *stop = (Stop){STOP_START};
    engine->focus = (Focus){0};
    return engine_seek(task, engine, 0);
}

bool backward_move(Task *task, Engine *engine, Motion motion, uint64_t count, Stop *stop) {
    engine->parked_count = 0;
    bool has_moved = motion != MOTION_BACK || undo_steps(task, engine, count);
    for (; motion != MOTION_BACK && has_moved && count > 0 && !engine_is_interrupted(engine); count--) {
        has_moved = motion == MOTION_BACK_LINE ? undo_line(task, engine) : reverse_continue(task, engine, stop);
        if (engine_position(engine) == 0)
            break;
    }
    if (stop->kind == STOP_STEP)
        stop->kind = engine_position(engine) == 0    ? STOP_START
                     : engine_is_interrupted(engine) ? STOP_INTERRUPT
                                                     : STOP_STEP;
    return has_moved;
}
