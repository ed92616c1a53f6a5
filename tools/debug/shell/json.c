/* Answers as JSON: one object, on one line, for each command. */
#include "tools/report/json.h"

#include "tools/debug/shell/shell.h"

static void reply_send(Shell *shell, json_object *reply) {
    size_t size = 0;
    const char *output = shell_take_output(shell, &size);
    if (size > 0)
        json_object_object_add(reply, "stdout", json_of_text(output, size));
    if (!json_print(shell->task, stdout, reply))
        puts("{\"error\": \"the answer is too large\"}");
}

static void json_add_line(json_object *object, const char *key, const ptxvm_instruction *instruction) {
    json_object_object_add(object, key, instruction ? json_object_new_uint64(instruction->line) : NULL);
}

static void json_add_origin(json_object *object, const ptxvm_instruction *instruction) {
    if (!instruction)
        return;
    json_add_text(object, "function", instruction->listing->function->name);
    json_add_text(object, "instruction", instruction->text);
    if (instruction->source_file)
        json_add_source(object, instruction->source_file, instruction->source_line);
}

static void json_add_place(json_object *object, const Place *place) {
    static const char *const state_names[] = {[PTXVM_PATH_READY] = "ready",
                                              [PTXVM_PATH_SPINNING] = "spinning",
                                              [PTXVM_PATH_AT_BARRIER] = "barrier",
                                              [PTXVM_PATH_AT_COLLECTIVE] = "collective",
                                              [PTXVM_PATH_AT_JOIN] = "join"};
    json_add_line(object, "line", place->instruction);
    json_add_mask(object, "mask", place->active);
    json_object_object_add(object, "block", json_of_dimensions(place->block));
    json_add_count(object, "warp", place->warp.index);
    json_object *list = json_add_array(object, "waiting"), *held = NULL;
    for (const Waiting *waiting = place->waiting; waiting < place->waiting + place->waiting_count; waiting++) {
        json_object *item = json_append_object(list);
        json_add_line(item, "line", waiting->resume);
        json_add_mask(item, "mask", waiting->lanes);
        if (!waiting->holder)
            continue;
        item = json_append_object(held ? held : (held = json_add_array(object, "held")));
        json_add_line(item, "line", waiting->holder);
        json_add_mask(item, "mask", waiting->lanes);
        json_add_text(item, "by", state_names[waiting->state]);
    }
    if (place->holder)
        json_add_line(object, "held_at", place->holder);
}

static void json_add_focus(Shell *shell, json_object *reply) {
    Focus focus = engine_focus(shell->engine);
    Place place = engine_place(shell->engine, focus.warp);
    json_add_place(reply, &place);
    json_add_count(reply, "lane", focus.lane);
    json_object_object_add(reply, "thread", json_of_dimensions(engine_thread_id(shell->engine, focus)));
    json_add_mask(reply, "guarded_off", place.guarded_off);
    json_add_count(reply, "position", ptxvm_session_position(engine_session(shell->engine)));
    json_add_origin(reply, place.instruction);
}

static void present_stop(Shell *shell, const Stop *stop) {
    static const char *const names[] = {[STOP_STEP] = "step",         [STOP_BREAKPOINT] = "breakpoint",
                                        [STOP_WATCH] = "watch",       [STOP_DIVERGE] = "diverge",
                                        [STOP_JOIN] = "join",         [STOP_FAULT] = "fault",
                                        [STOP_DEADLOCK] = "deadlock", [STOP_START] = "start",
                                        [STOP_EXIT] = "exit",         [STOP_INTERRUPT] = "step",
                                        [STOP_FINDING] = "finding"};
    json_object *reply = json_object_new_object();
    json_add_text(reply, "stop", names[stop->kind]);
    json_add_focus(shell, reply);
    if (stop->point) {
        json_add_count(reply, "number", stop->point);
        json_add_mask(reply, "hit", stop->lanes);
    }
    if (stop->writer)
        json_add_line(reply, "written_at", stop->writer);
    if (stop->fault && stop->fault->fault)
        json_object_object_add(reply, "fault", json_of_fault(stop->fault));
    if (stop->finding_json)
        json_object_object_add(reply, "finding", json_tokener_parse(stop->finding_json));
    if (stop->kind == STOP_INTERRUPT)
        json_object_object_add(reply, "interrupted", json_object_new_boolean(true));
    reply_send(shell, reply);
}

static void present_place(Shell *shell) {
    json_object *reply = json_object_new_object();
    json_add_focus(shell, reply);
    reply_send(shell, reply);
}

static void json_add_values(json_object *object, const LaneValues *values) {
    json_object *list = json_add_array(object, "values");
    for (unsigned lane = 0; lane < LANE_COUNT; lane++)
        json_object_array_add(list,
                              values->known & lane_bit(lane) ? json_of_value(values->type, values->bits[lane]) : NULL);
    json_add_text(object, "type", values->type->name);
}

static void present_values(Shell *shell, const Printed *printed) {
    json_object *reply = json_object_new_object();
    json_add_values(reply, &printed->values);
    reply_send(shell, reply);
}

static void present_registers(Shell *shell, const Printed *registers, size_t count) {
    json_object *reply = json_object_new_object(), *list = json_add_array(reply, "registers");
    for (size_t i = 0; i < count; i++) {
        json_object *item = json_append_object(list);
        json_add_text(item, "name", registers[i].expression);
        json_add_values(item, &registers[i].values);
    }
    reply_send(shell, reply);
}

static void present_memory(Shell *shell, const Examined *examined) {
    json_object *reply = json_object_new_object();
    json_object_object_add(reply, "values", json_of_array(&examined->array));
    json_add_text(reply, "type", examined->array.type->name);
    json_add_text(reply, "space", ptxvm_space_name(examined->extent.space));
    json_add_count(reply, "address", examined->extent.address);
    reply_send(shell, reply);
}

static void json_add_point(json_object *object, const Point *point) {
    json_add_count(object, point->kind == POINT_BREAK ? "breakpoint" : "watchpoint", point->number);
    json_add_text(object, "text", point->text);
    if (point->condition)
        json_add_text(object, "condition", point->condition_text);
    if (point->kind == POINT_BREAK)
        json_add_line(object, "line", point->instructions[0]);
}

static void present_point(Shell *shell, const Point *point) {
    json_object *reply = json_object_new_object();
    json_add_point(reply, point);
    reply_send(shell, reply);
}

static void present_points(Shell *shell) {
    json_object *reply = json_object_new_object(), *list = json_add_array(reply, "points");
    for (const Point *point = engine_points(shell->engine); point; point = point->next)
        json_add_point(json_append_object(list), point);
    reply_send(shell, reply);
}

static void present_stack(Shell *shell) {
    Place place = engine_place(shell->engine, engine_focus(shell->engine).warp);
    size_t count = 0;
    const ptxvm_join *joins = engine_stack(shell->task, shell->engine, &place, &count);
    json_object *reply = json_object_new_object(), *list = json_add_array(reply, "stack");
    for (const ptxvm_join *join = joins; join < joins + count; join++) {
        json_object *item = json_append_object(list);
        json_add_line(item, join->is_call ? "call" : "branch", join->origin);
        json_add_line(item, "join", join->instruction);
        json_add_mask(item, "mask", join->expected);
        json_add_mask(item, "arrived", join->arrived);
    }
    reply_send(shell, reply);
}

static void present_backtrace(Shell *shell) {
    Place place = engine_place(shell->engine, engine_focus(shell->engine).warp);
    size_t count = 0;
    const Scope *calls = engine_backtrace(shell->task, shell->engine, &place, &count);
    json_object *reply = json_object_new_object(), *list = json_add_array(reply, "frames");
    for (const Scope *call = calls; call < calls + count && place.live; call++) {
        json_object *item = json_append_object(list);
        json_add_line(item, "line", call->instruction);
        json_add_mask(item, "mask", call->active);
        json_add_origin(item, call->instruction);
    }
    json_add_count(reply, "frame", shell->frame);
    reply_send(shell, reply);
}

static void present_warps(Shell *shell) {
    size_t count = 0;
    const ptxvm_warp *warps = engine_warps(shell->task, shell->engine, &count);
    json_object *reply = json_object_new_object(), *list = json_add_array(reply, "warps");
    for (size_t i = 0; i < count; i++) {
        Place place = engine_place(shell->engine, warps[i]);
        json_add_place(json_append_object(list), &place);
    }
    reply_send(shell, reply);
}

static void json_add_warps(json_object *object, const char *key, uint32_t warps) {
    json_object *list = json_add_array(object, key);
    EACH_LANE (warp, warps)
        json_object_array_add(list, json_object_new_uint64(warp));
}

static void present_barriers(Shell *shell) {
    const ptxvm_session *session = engine_session(shell->engine);
    uint64_t block = engine_focus(shell->engine).warp.block;
    ptxvm_barrier barriers[PTXVM_BARRIER_COUNT];
    size_t count = ptxvm_session_barriers(session, block, barriers);
    json_object *reply = json_object_new_object(), *list = json_add_array(reply, "barriers");
    for (const ptxvm_barrier *barrier = barriers; barrier < barriers + count; barrier++) {
        json_object *item = json_append_object(list);
        json_add_count(item, "barrier", barrier->number);
        json_add_count(item, "threads", barrier->expected_threads);
        json_add_warps(item, "arrived", barrier->arrived_warps);
        json_add_warps(item, "waiting", barrier->waiting_warps);
        json_add_warps(item, "absent", barrier->absent_warps);
    }
    const char *description = task_take(shell->task, ptxvm_session_describe_block(session, block));
    json_add_text(reply, "message", description ? description : "");
    reply_send(shell, reply);
}

static void present_code(Shell *shell, Excerpt excerpt) {
    json_object *reply = json_object_new_object(), *list = json_add_array(reply, "lines");
    json_add_text(reply, "file", excerpt.file ? excerpt.file : engine_launch(shell->engine)->source.path);
    for (uint32_t line = excerpt.first; line <= excerpt.last; line++) {
        json_object *item = json_append_object(list);
        json_add_count(item, "line", line);
        json_add_text(item, "text", engine_line_text(shell->engine, excerpt.file, line));
    }
    reply_send(shell, reply);
}

static void json_add_cause(Shell *shell, json_object *object, const Cause *cause) {
    static const char *const names[] = {
        [CAUSE_NONE] = "none", [CAUSE_BRANCH] = "branch", [CAUSE_GUARD] = "guard", [CAUSE_EXIT] = "exit",
        [CAUSE_WAIT] = "wait", [CAUSE_WRITE] = "write",   [CAUSE_STORE] = "store", [CAUSE_SET] = "set"};
    json_add_line(object, "line", cause->instruction);
    json_add_text(object, "cause", names[cause->kind]);
    json_add_text(object, "message", cause->text);
    if (cause->inputs)
        json_add_text(object, "inputs", cause->inputs);
    json_object_object_add(object, "block", json_of_dimensions(engine_block_id(shell->engine, cause->thread.warp)));
    json_object_object_add(object, "thread", json_of_dimensions(engine_thread_id(shell->engine, cause->thread)));
    if (cause->instruction)
        json_add_count(object, "position", cause->position);
    json_add_origin(object, cause->instruction);
}

static void present_causes(Shell *shell, const Cause *causes) {
    json_object *reply = json_object_new_object();
    json_add_cause(shell, reply, causes);
    json_object *list = json_add_array(reply, "because");
    for (const Cause *cause = causes->next; cause; cause = cause->next)
        json_add_cause(shell, json_append_object(list), cause);
    reply_send(shell, reply);
}

static void reply_with_text(Shell *shell, const char *key, const char *text) {
    json_object *reply = json_object_new_object();
    json_add_text(reply, key, text);
    reply_send(shell, reply);
}

static void present_message(Shell *shell, const char *text) {
    reply_with_text(shell, "message", text);
}

static void present_error(Shell *shell, const char *text) {
    reply_with_text(shell, "error", text);
}

const Presenter json_presenter = {
    .stop = present_stop,
    .place = present_place,
    .lane = present_place,
    .values = present_values,
    .registers = present_registers,
    .memory = present_memory,
    .point = present_point,
    .points = present_points,
    .stack = present_stack,
    .backtrace = present_backtrace,
    .warps = present_warps,
    .barriers = present_barriers,
    .code = present_code,
    .causes = present_causes,
    .message = present_message,
    .error = present_error,
};
