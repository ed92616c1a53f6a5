/* Motions forwards. Each is a pursuit of a goal, which an observer tests as the focused warp comes to an instruction.
 */
#include <stdlib.h>
#include <string.h>

#include "tools/debug/engine/state.h"

enum { STEERING_RENEWAL = 1 << 19 }; /* in steps; well within the time that steering lasts */

typedef struct Pursuit {
    Engine *engine;
    Motion motion;
    uint64_t remaining; /* times that the goal has yet to be reached */
    Stop stop;
    bool is_over, wants_steering;
    uint64_t steer_from; /* the position from which steering has to be renewed */

    bool has_begun;       /* the focused warp has executed an instruction */
    bool focus_ran_last;  /* so it may have just exited */
    ptxvm_step origin;    /* the first of its instructions since the goal was last reached */
    ptxvm_step previous;  /* the latest */
    uint64_t leap_from;   /* where the user saw it before that one */
    ptxvm_join join;      /* for MOTION_JOIN; `expected` loses the lanes that get past */
    ptxvm_warp last_warp; /* of any step */

    bool is_writing; /* a watched write has begun, and is reported when it is complete */
    Scope write;
    Stop write_stop;

    uint64_t unseen_from, finding; /* where findings begin to count; the position of the first that does */
    size_t finding_count;
} Pursuit;

bool source_line_differs(const ptxvm_instruction *from, const ptxvm_instruction *to) {
    return to->source_file && to->source_line &&
           (to->source_line != from->source_line || !from->source_file ||
            strcmp(to->source_file, from->source_file) != 0);
}

/* Whether lanes that were together are now in more than one place. */
static bool lanes_have_split(const Engine *engine, const ptxvm_step *before) {
    ptxvm_path paths[LANE_COUNT];
    size_t count = ptxvm_session_paths(engine->session, before->warp, paths), parts = 0;
    for (size_t i = 0; i < count; i++)
        parts += (paths[i].lanes & before->active) != 0;
    return parts > 1;
}

/* Lanes that cannot wait for the rest go past a join alone, so it is over when the last has come. */
static bool join_is_complete(Pursuit *pursuit, const ptxvm_step *step) {
    ptxvm_join *join = &pursuit->join;
    if (step->instruction != join->instruction || step->depth != join->depth || !(step->active & join->expected))
        return false;
    join->expected &= ~step->active;
    return !(join->expected & engine_place(pursuit->engine, step->warp).live);
}

static bool goal_is_reached(Pursuit *pursuit, const ptxvm_step *step) {
    const ptxvm_step *origin = &pursuit->origin;
    switch (pursuit->motion) {
    case MOTION_NEXT: return step->depth <= origin->depth || !(step->active & origin->active);
    case MOTION_STEP_LINE: return source_line_differs(origin->instruction, step->instruction);
    case MOTION_NEXT_LINE:
        return step->depth <= origin->depth && source_line_differs(origin->instruction, step->instruction);
    case MOTION_FINISH: return step->depth < origin->depth && step->active & origin->active;
    case MOTION_DIVERGE:
        return step->active != pursuit->previous.active && lanes_have_split(pursuit->engine, &pursuit->previous);
    case MOTION_JOIN: return join_is_complete(pursuit, step);
    default: return true;
    }
}

/* Without memory for the record, `back` still goes to an earlier instruction. */
static void leap_record(Engine *engine, uint64_t from, Focus focus_before) {
    Leap *leap = malloc(sizeof *leap);
    if (!leap)
        return;
    *leap = (Leap){engine->leaps, from, engine_position(engine), focus_before, engine->focus.warp};
    engine->leaps = leap;
}

static bool pursuit_end(Pursuit *pursuit, StopKind kind) {
    pursuit->stop.kind = kind;
    return pursuit->is_over = true;
}

/* True if a watched write has just been completed. */
static bool pursuit_report_write(Pursuit *pursuit) {
    if (!pursuit->is_writing || lanes_are_inside(pursuit->engine, pursuit->write))
        return false;
    pursuit->stop = pursuit->write_stop;
    engine_focus_among(pursuit->engine, pursuit->write.warp, pursuit->stop.lanes);
    return pursuit_end(pursuit, STOP_WATCH);
}

static bool pursuit_test_points(Pursuit *pursuit, const ptxvm_step *step, bool may_break) {
    Engine *engine = pursuit->engine;
    if (may_break && points_break(engine, step, &pursuit->stop)) {
        engine_focus_among(engine, step->warp, pursuit->stop.lanes);
        return pursuit_end(pursuit, STOP_BREAKPOINT);
    }
    if (!pursuit->is_writing && points_watch(engine, step, &pursuit->write_stop)) {
        pursuit->is_writing = true;
        pursuit->write = scope_of_step(step);
        pursuit->write.active = pursuit->write_stop.lanes;
    }
    return false;
}

/* Whether the step that raises a finding has run. */
static bool pursuit_passed_finding(Pursuit *pursuit, uint64_t position) {
    size_t count = ptxvm_device_finding_count(pursuit->engine->launch.device);
    if (count != pursuit->finding_count || pursuit->engine->has_inputs)
        pursuit->finding = findings_between(pursuit->engine, pursuit->unseen_from, PTXVM_END, false);
    pursuit->finding_count = count;
    return pursuit->finding < position;
}

static bool continue_observe(void *context, const ptxvm_step *step) {
    Pursuit *pursuit = context;
    Engine *engine = pursuit->engine;
    if (engine->is_checked && pursuit_passed_finding(pursuit, step->position))
        return pursuit_end(pursuit, STOP_FINDING);
    pursuit->last_warp = step->warp;
    bool was_shown = engine_unpark(engine, step->warp);
    if (pursuit_report_write(pursuit) ||
        (instruction_is_marked(engine, step->instruction) && pursuit_test_points(pursuit, step, !was_shown)))
        return true;
    if (pursuit->is_writing)
        ptxvm_session_narrow(engine->session, NULL);
    if (!engine_is_interrupted(engine))
        return false;
    engine_focus_among(engine, step->warp, step->active);
    return pursuit_end(pursuit, STOP_INTERRUPT);
}

/* The focused warp has come to an instruction, having executed another or been handed the focus. */
static bool pursuit_arrive(Pursuit *pursuit, const ptxvm_step *step, Focus focus_before) {
    static const StopKind kinds[MOTION_CONTINUE] = {[MOTION_DIVERGE] = STOP_DIVERGE, [MOTION_JOIN] = STOP_JOIN};
    bool is_handed_over = !warp_equals(focus_before.warp, step->warp);
    if (is_handed_over || pursuit->leap_from != pursuit->previous.position)
        leap_record(pursuit->engine, pursuit->leap_from, focus_before);
    pursuit->leap_from = step->position;
    if (is_handed_over && pursuit->motion != MOTION_STEP)
        return pursuit->motion != MOTION_DIVERGE && pursuit_end(pursuit, STOP_STEP);
    if (!goal_is_reached(pursuit, step))
        return false;
    pursuit->origin = *step;
    return --pursuit->remaining == 0 && pursuit_end(pursuit, kinds[pursuit->motion]);
}

static bool pursuit_observe_other(Pursuit *pursuit, const ptxvm_step *step) {
    Engine *engine = pursuit->engine;
    pursuit->wants_steering = engine->steers && step->position >= pursuit->steer_from;
    if (pursuit->wants_steering)
        return true;
    engine_unpark(engine, step->warp);
    return pursuit_report_write(pursuit) || (engine_is_interrupted(engine) && pursuit_end(pursuit, STOP_INTERRUPT));
}

static bool pursuit_observe(void *context, const ptxvm_step *step) {
    Pursuit *pursuit = context;
    Engine *engine = pursuit->engine;
    Focus focus = engine->focus;
    if (!warp_equals(step->warp, focus.warp)) {
        bool has_exited = pursuit->focus_ran_last && !engine_place(engine, focus.warp).live;
        pursuit->focus_ran_last = false;
        if (!has_exited)
            return pursuit_observe_other(pursuit, step);
        engine_focus_among(engine, step->warp, engine_launched_lanes(engine, step->warp));
        pursuit->stop.warp_exited = true;
        engine->steers = false;
    }
    engine_unpark(engine, step->warp);
    bool has_begun = pursuit->has_begun;
    if (!has_begun)
        pursuit->origin = *step;
    else if (pursuit_arrive(pursuit, step, focus) || pursuit_report_write(pursuit))
        return true;
    if (pursuit->motion != MOTION_STEP && instruction_is_marked(engine, step->instruction) &&
        pursuit_test_points(pursuit, step, has_begun))
        return true;
    pursuit->previous = *step;
    pursuit->has_begun = pursuit->focus_ran_last = true;
    return engine_is_interrupted(engine) && pursuit_end(pursuit, STOP_INTERRUPT);
}

static void pursuit_steer(Pursuit *pursuit) {
    Engine *engine = pursuit->engine;
    if (ptxvm_session_steer(engine->session, engine->focus.warp))
        engine_note_input(engine);
    pursuit->steer_from = engine_position(engine) + STEERING_RENEWAL;
    pursuit->wants_steering = false;
}

static void pursuit_run(Pursuit *pursuit, ptxvm_observer_fn *observe) {
    ptxvm_session *session = pursuit->engine->session;
    while (!pursuit->is_over && ptxvm_session_next(session)) {
        if (!observe(pursuit, ptxvm_session_next(session)))
            ptxvm_session_run(session, PTXVM_END, observe, pursuit);
        if (pursuit->wants_steering)
            pursuit_steer(pursuit);
    }
}

Stop forward_end(Engine *engine) {
    const ptxvm_error *error = ptxvm_session_fault(engine->session);
    if (!error)
        return (Stop){STOP_EXIT};
    if (error->fault)
        engine->focus = engine_thread_focus(engine, error->fault->block, error->fault->thread);
    return (Stop){error->fault && error->fault->kind == PTXVM_FAULT_DEADLOCK ? STOP_DEADLOCK : STOP_FAULT,
                  .fault = error};
}

/* A warp that stands anywhere else will leave unseen. */
static void parked_keep_marked(Engine *engine) {
    for (unsigned i = engine->parked_count; i-- > 0;) {
        const ptxvm_instruction *at = engine_place(engine, engine->parked[i]).instruction;
        if (!at || !instruction_is_marked(engine, at))
            engine_unpark(engine, engine->parked[i]);
    }
}

static bool forward_continue(Task *task, Engine *engine, uint64_t count, Stop *stop) {
    Pursuit pursuit;
    engine->steers = false;
    do {
        uint64_t start = engine_position(engine);
        pursuit = (Pursuit){engine, MOTION_CONTINUE, .unseen_from = start + (engine->finding_shown == start),
                            .finding = PTXVM_NO_POSITION};
        parked_keep_marked(engine);
        ptxvm_session_narrow(engine->session, engine->is_checked ? NULL : engine->notable);
        pursuit_run(&pursuit, continue_observe);
        ptxvm_session_narrow(engine->session, NULL);
        if (engine->is_checked && pursuit_passed_finding(&pursuit, engine_position(engine)) &&
            !(pursuit.is_over = finding_go_to(task, engine, pursuit.finding, &pursuit.stop)))
            return false;
        engine_park(engine);
    } while (--count > 0 && pursuit.is_over && pursuit.stop.kind != STOP_INTERRUPT);
    if (!pursuit.is_over)
        engine_focus_among(engine, pursuit.last_warp, engine_launched_lanes(engine, pursuit.last_warp));
    *stop = pursuit.is_over ? pursuit.stop : forward_end(engine);
    return true;
}

/* A call is a split too, if some of its lanes are elsewhere. */
static bool join_find(Task *task, const Engine *engine, const Place *place, ptxvm_join *join) {
    size_t count = 0;
    const ptxvm_join *joins = engine_stack(task, engine, place, &count);
    for (size_t i = 0; i < count; i++) {
        if (!joins[i].is_call || joins[i].expected != place->active) {
            *join = joins[i];
            return true;
        }
    }
    return task_fail(task, STATUS_USAGE, "%s",
                     place->waiting_count ? "these lanes will not join the others before they exit"
                                          : "the warp is not split; 'diverge' runs until it is");
}

bool forward_move(Task *task, Engine *engine, Motion motion, uint64_t count, Stop *stop) {
    if (!ptxvm_session_next(engine->session)) {
        *stop = forward_end(engine);
        return true;
    }
    if (motion == MOTION_CONTINUE)
        return forward_continue(task, engine, count, stop);
    Place place = engine_place(engine, engine->focus.warp);
    if (!place.live)
        return task_fail(task, STATUS_USAGE, "this warp has exited; 'warps' lists the others, and 'back' revives it");
    if (motion == MOTION_FINISH && place.depth == 0)
        return task_fail(task, STATUS_USAGE, "the warp is in the kernel itself, so there is no call to finish");
    Pursuit pursuit = {engine, motion, count, .leap_from = engine_position(engine)};
    if (motion == MOTION_JOIN && !join_find(task, engine, &place, &pursuit.join))
        return false;
    pursuit_run(&pursuit, pursuit_observe);
    Focus focus = engine->focus;
    *stop = pursuit.is_over ? pursuit.stop : forward_end(engine);
    if (!pursuit.is_over && pursuit.leap_from < engine_position(engine))
        leap_record(engine, pursuit.leap_from, focus);
    return true;
}
