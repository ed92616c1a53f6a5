#include "tools/trace/document.h"

#include <printbuf.h>

#include "tools/launch/names.h"
#include "tools/report/json.h"
#include "tools/support/sources.h"

static void place_describe(json_object *object, const ptxvm_instruction *instruction) {
    json_add_count(object, "line", instruction->line);
    json_add_count(object, "function", instruction->listing->index);
    json_add_count(object, "index", instruction->index);
}

static void tally_describe(json_object *object, Tally tally) {
    json_add_count(object, "steps", tally.steps);
    json_add_count(object, "active_lanes", tally.active_lanes);
    json_add_count(object, "splits", tally.splits);
    json_add_count(object, "joins", tally.joins);
}

static void paths_describe(json_object *array, const PathList *paths) {
    for (uint32_t i = 0; i < paths->count; i++) {
        json_object *path = json_append_object(array);
        place_describe(path, paths->items[i].instruction);
        json_add_mask(path, "mask", paths->items[i].lanes);
        json_add_text(path, "state", path_state_name(paths->items[i].state));
    }
}

static void stack_describe(json_object *array, const JoinList *stack) {
    for (uint32_t i = 0; i < stack->count; i++) {
        const ptxvm_join *join = &stack->items[i];
        json_object *entry = json_append_object(array);
        json_add_text(entry, "kind", join->is_call ? "call" : "branch");
        json_add_count(entry, "from", join->origin->line);
        place_describe(entry, join->instruction);
        json_add_mask(entry, "mask", join->expected);
        json_add_mask(entry, "arrived", join->arrived);
    }
}

static void nest_describe(json_object *array, const Nest *nest) {
    for (const Passes *passes = nest->loops; passes < nest->loops + nest->count; passes++) {
        json_object *loop = json_append_object(array);
        json_add_count(loop, "line", passes->header->line);
        json_add_count(loop, "entered", passes->run);
        json_add_count(loop, "pass", passes->first);
        if (passes->last != passes->first)
            json_add_count(loop, "last_pass", passes->last);
        json_add_count(loop, "passes", passes->count);
    }
}

static void step_describe(json_object *object, const Row *row) {
    place_describe(object, row->instruction);
    json_add_count(object, "position", row->position);
    json_add_count(object, "depth", row->depth);
    json_add_mask(object, "guarded_off", row->active & ~row->passing);
    paths_describe(json_add_array(object, "waiting"), &row->waiting);
    if (row->joined)
        json_add_mask(object, "joined", row->joined);
    if (row->ways.count > 0)
        paths_describe(json_add_array(object, "split"), &row->ways);
    stack_describe(json_add_array(object, "stack"), &row->stack);
    if (row->stack.omitted > 0)
        json_add_count(object, "stack_omitted", row->stack.omitted);
}

static json_object *json_of_row(const Trace *trace, const Row *row) {
    static const char *const kinds[] = {[ROW_STEP] = "step", [ROW_FOLD] = "fold", [ROW_CUT] = "cut"};
    json_object *object = json_object_new_object();
    json_add_text(object, "kind", kinds[row->kind]);
    json_add_count(object, "step", row->number);
    json_add_mask(object, "mask", row->active);
    json_add_mask(object, "gone", ~row->live & (UINT32_MAX >> (PTXVM_WARP_SIZE - trace->lane_count)));
    if (row->kind == ROW_STEP)
        step_describe(object, row);
    else
        tally_describe(object, row->tally);
    nest_describe(json_add_array(object, "loops"), &row->nest);
    return object;
}

/* One row at a time, since their objects together would take thirty times the memory of their text. */
static int rows_serialise(json_object *array, struct printbuf *out, int level, int flags) {
    (void)level;
    const Trace *trace = json_object_get_userdata(array);
    bool has_room = printbuf_strappend(out, "[") >= 0;
    for (size_t i = 0; has_room && i < trace->rows.count; i++) {
        json_object *row = json_of_row(trace, &trace->rows.items[i]);
        const char *text = json_object_to_json_string_ext(row, flags);
        has_room = text && sprintbuf(out, "%s%s", i ? "," : "", text) >= 0;
        json_object_put(row);
    }
    return has_room ? printbuf_strappend(out, "]") : -1;
}

static void instruction_describe(Task *task, json_object *object, const ptxvm_instruction *instruction,
                                 Sources *sources) {
    static const char *const flows[] = {
        [PTXVM_FLOW_ON] = "on",         [PTXVM_FLOW_BRANCH] = "branch", [PTXVM_FLOW_CALL] = "call",
        [PTXVM_FLOW_RETURN] = "return", [PTXVM_FLOW_EXIT] = "exit",     [PTXVM_FLOW_TRAP] = "trap"};
    json_add_count(object, "line", instruction->line);
    json_add_text(object, "text", instruction->text);
    json_add_text(object, "flow", flows[instruction->flow]);
    if (instruction->guard)
        json_add_text(object, "guard",
                      task_format(task, "%s%s", instruction->guard_negated ? "!" : "", instruction->guard->name));
    if (instruction->flow == PTXVM_FLOW_BRANCH) {
        json_object *targets = json_add_array(object, "targets");
        for (const ptxvm_instruction *const *target = instruction->targets; *target; target++)
            json_object_array_add(targets, json_object_new_uint64((*target)->index));
    }
    if (instruction->join)
        json_add_count(object, "join", instruction->join->index);
    if (instruction->source_file) {
        json_object *source = json_add_object(object, "source");
        json_add_text(source, "file", instruction->source_file);
        json_add_count(source, "line", instruction->source_line);
        const char *text = sources_line(sources, instruction->source_file, instruction->source_line);
        if (text)
            json_add_text(source, "text", text);
    }
}

static void listing_describe(Task *task, json_object *object, const ptxvm_listing *listing, Sources *sources) {
    json_add_text(object, "name", name_plain(task, listing->function->name));
    json_object *instructions = json_add_array(object, "instructions"), *labels = json_add_array(object, "labels");
    for (uint32_t i = 0; i < listing->instruction_count; i++)
        instruction_describe(task, json_append_object(instructions), listing->instructions[i], sources);
    for (const ptxvm_label *const *label = listing->labels; *label; label++) {
        json_object *entry = json_append_object(labels);
        json_add_text(entry, "name", (*label)->name);
        json_add_count(entry, "index", (*label)->instruction->index);
    }
}

json_object *document_create(Task *task, const Trace *trace) {
    json_object *document = json_object_new_object();
    json_add_text(document, "status", trace->fault ? "fault" : "ok");
    if (trace->fault) {
        json_object *fault = json_of_fault(trace->fault);
        json_object_object_add(fault, "in_this_warp", json_object_new_boolean(trace_owns_fault(trace)));
        json_object_object_add(document, "fault", fault);
    }
    json_add_text(document, "file", trace->launch->source.path);
    json_add_text(document, "kernel", name_plain(task, trace->launch->function->name));
    json_object_object_add(document, "block", json_of_dimensions(trace->block));
    json_add_count(document, "warp", trace->warp.index);
    json_add_count(document, "lanes", trace->lane_count);
    tally_describe(document, trace->total);
    json_object_set_serializer(json_add_array(document, "rows"), rows_serialise, (void *)trace, NULL);
    paths_describe(json_add_array(document, "remaining"), &trace->remaining);

    Sources sources = sources_create(task, trace->launch->source.path);
    json_object *functions = json_add_array(document, "functions");
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(trace->session); *listing; listing++)
        listing_describe(task, json_append_object(functions), *listing, &sources);
    return document;
}
