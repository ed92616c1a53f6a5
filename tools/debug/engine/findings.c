/* The checkers' findings, as places to stop. One is known only once its step has run, so a stop goes back to that. */
#include <stdlib.h>

#include "tools/debug/engine/state.h"

typedef struct Search {
    uint64_t from, to;
    bool wants_last;
    uint64_t position;
} Search;

static void search_take(void *context, const ptxvm_finding *finding) {
    Search *search = context;
    uint64_t position = finding->position;
    if (finding->is_fault || position < search->from || position >= search->to)
        return;
    if (search->position == PTXVM_NO_POSITION ||
        (search->wants_last ? position > search->position : position < search->position))
        search->position = position;
}

uint64_t findings_between(Engine *engine, uint64_t from, uint64_t to, bool wants_last) {
    Search search = {from, to, wants_last, PTXVM_NO_POSITION};
    ptxvm_device_visit_findings(engine->launch.device, search_take, &search);
    return search.position;
}

typedef struct Arrival {
    Engine *engine;
    Stop *stop;
} Arrival;

static void arrival_take(void *context, const ptxvm_finding *finding) {
    const Arrival *arrival = context;
    Engine *engine = arrival->engine;
    if (finding->position != engine_position(engine) || finding->is_fault || arrival->stop->finding)
        return;
    arrival->stop->finding = finding->message;
    arrival->stop->finding_json = task_take(engine->memory, ptxvm_finding_json(finding));
    Focus focus = engine_thread_focus(engine, finding->place->block, finding->place->thread);
    if (warp_equals(focus.warp, engine->focus.warp))
        engine->focus = focus;
}

bool finding_go_to(Task *task, Engine *engine, uint64_t position, Stop *stop) {
    if (!engine_seek(task, engine, position))
        return false;
    const ptxvm_step *step = ptxvm_session_next(engine->session);
    if (step)
        engine_focus_among(engine, step->warp, step->active);
    *stop = (Stop){STOP_FINDING};
    ptxvm_device_visit_findings(engine->launch.device, arrival_take, &(Arrival){engine, stop});
    engine->finding_shown = position;
    return true;
}
