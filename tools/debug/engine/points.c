/* Breakpoints and watchpoints: making them, and telling whether one stops at a step. */
#include "tools/debug/engine/state.h"

static bool point_concerns(const Point *point, const ptxvm_instruction *instruction) {
    if (point->kind == POINT_WATCH_MEMORY)
        return instruction->effects & PTXVM_STORES;
    if (point->kind == POINT_WATCH_REGISTER)
        return instruction_writes(instruction, point->reg);
    for (const ptxvm_instruction *const *at = point->instructions; *at; at++)
        if (*at == instruction)
            return true;
    return false;
}

void marks_refresh(Engine *engine) {
    const ptxvm_instruction **notable = engine->notable;
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(engine->session); *listing; listing++) {
        bool *is_marked = engine->annotations[(*listing)->index].is_marked;
        for (uint32_t i = 0; i < (*listing)->instruction_count; i++) {
            is_marked[i] = false;
            for (const Point *point = engine->points; point; point = point->next)
                is_marked[i] |= point_concerns(point, (*listing)->instructions[i]);
            if (is_marked[i] || (*listing)->instructions[i]->flow == PTXVM_FLOW_EXIT)
                *notable++ = (*listing)->instructions[i];
        }
    }
    *notable = NULL;
}

/* A condition that names what is out of scope at this step holds in every lane, so that the user gets to see it. */
static LaneMask condition_lanes(const Engine *engine, const Point *point, const ptxvm_step *step) {
    if (!point->condition)
        return EVERY_LANE;
    LaneValues values;
    bool is_valid = condition_evaluate(engine->memory, engine, scope_of_step(step), point->condition, &values);
    return is_valid ? values_truth(&values) : EVERY_LANE;
}

static LaneMask point_lanes(const Engine *engine, const Point *point, const ptxvm_step *step) {
    if (!point_concerns(point, step->instruction))
        return 0;
    if (point->kind == POINT_WATCH_MEMORY)
        return step_stores_to(engine, step, &point->extent);
    if (point->kind == POINT_WATCH_REGISTER)
        return warp_equals(step->warp, point->extent.owner.warp) ? step->passing : 0;
    return step->active;
}

static bool points_test(const Engine *engine, StopKind kind, const ptxvm_step *step, Stop *stop) {
    for (const Point *point = engine->points; point; point = point->next) {
        LaneMask lanes =
            (point->kind == POINT_BREAK) == (kind == STOP_BREAKPOINT) ? point_lanes(engine, point, step) : 0;
        if (lanes && (lanes &= condition_lanes(engine, point, step))) {
            *stop = (Stop){kind, point->number, lanes, kind == STOP_WATCH ? step->instruction : NULL};
            return true;
        }
    }
    return false;
}

bool points_break(const Engine *engine, const ptxvm_step *step, Stop *stop) {
    return points_test(engine, STOP_BREAKPOINT, step, stop);
}

bool points_watch(const Engine *engine, const ptxvm_step *step, Stop *stop) {
    return points_test(engine, STOP_WATCH, step, stop);
}

/* Evaluating a condition once, where it will be tested, finds the names that are wrong. */
static bool point_read_condition(Point *point, const Engine *engine, const char *condition) {
    Task *memory = &point->memory;
    point->condition_text = task_format(memory, "%s", condition);
    point->condition = expression_parse(memory, condition);
    Scope scope = engine_scope(engine);
    if (point->kind == POINT_BREAK)
        scope.instruction = point->instructions[0];
    LaneValues values;
    return point->condition && expression_evaluate(memory, engine, scope, point->condition, &values);
}

typedef bool PointReader(Point *point, const Engine *engine);

static const Point *point_add(Task *task, Engine *engine, PointReader *read, const char *text, const char *condition) {
    Point draft = {.memory = task_open()};
    draft.text = task_format(&draft.memory, "%s", text);
    if (!read(&draft, engine) || (condition && !point_read_condition(&draft, engine, condition))) {
        task_record(task, draft.memory.status, "%s", draft.memory.problem);
        task_close(&draft.memory);
        return NULL;
    }
    draft.number = ++engine->points_made;
    Point **link = &engine->points;
    while (*link)
        link = &(*link)->next;
    *link = task_alloc(&draft.memory, 1, sizeof draft);
    **link = draft;
    marks_refresh(engine);
    return *link;
}

static bool breakpoint_read(Point *point, const Engine *engine) {
    point->kind = POINT_BREAK;
    point->instructions = engine_locate(&point->memory, engine, point->text);
    return point->instructions != NULL;
}

static bool watchpoint_read(Point *point, const Engine *engine) {
    point->reg = register_lookup(engine_scope(engine), point->text);
    point->kind = point->reg ? POINT_WATCH_REGISTER : POINT_WATCH_MEMORY;
    point->extent.owner = engine->focus;
    if (point->reg)
        return true;
    if (!engine_find_address(&point->memory, engine, engine_scope(engine), point->text, &point->extent,
                             &point->element))
        return false;
    uint64_t bits = 0;
    bool may_appear = point->extent.space == PTXVM_LOCAL || /* in a later call, or once the block has started */
                      ptxvm_session_block_state(engine->session, engine->focus.warp.block) != PTXVM_BLOCK_RESIDENT;
    return may_appear || engine_read_memory(&point->memory, engine, point->extent, &bits);
}

const Point *engine_break(Task *task, Engine *engine, const char *location, const char *condition) {
    return point_add(task, engine, breakpoint_read, location, condition);
}

const Point *engine_watch(Task *task, Engine *engine, const char *target, const char *condition) {
    return point_add(task, engine, watchpoint_read, target, condition);
}

bool engine_delete(Task *task, Engine *engine, unsigned number) {
    Point **link = &engine->points;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    if (!*link)
        return task_fail(task, STATUS_USAGE, "there is no breakpoint or watchpoint %u", number);
    Point deleted = **link;
    *link = deleted.next;
    task_close(&deleted.memory);
    marks_refresh(engine);
    return true;
}

const Point *engine_points(const Engine *engine) {
    return engine->points;
}
