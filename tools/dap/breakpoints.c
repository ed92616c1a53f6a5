/* Breakpoints on lines, on functions and labels, and on writes. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/dap/adapter.h"
#include "tools/support/text.h"

/* No file has these as its path. */
#define FUNCTION_GROUP "/functions/"
#define DATA_GROUP "/data/"

static bool is_same_file(Task *task, const char *a, const char *b) {
    const char *real_a = a ? task_take(task, realpath(a, NULL)) : NULL, *real_b = task_take(task, realpath(b, NULL));
    return real_a && real_b && text_equals(real_a, real_b);
}

/* The name that the PTX has for a file that the editor shows. */
static const char *name_in_ptx(Task *task, Engine *engine, const char *path) {
    const char *tried = NULL;
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(engine_session(engine)); *listing; listing++) {
        for (const ptxvm_instruction *const *at = (*listing)->instructions; *at; at++) {
            if (!(*at)->source_file || (*at)->source_file == tried)
                continue;
            tried = (*at)->source_file;
            if (is_same_file(task, engine_source_path(engine, tried), path))
                return tried;
        }
    }
    return path;
}

static const Point *set_point(Task *task, Adapter *adapter, const Breakpoint *breakpoint, uint32_t *line) {
    Engine *engine = adapter->shell.engine;
    if (text_equals(breakpoint->group, DATA_GROUP))
        return engine_watch(task, engine, breakpoint->location, breakpoint->condition);
    if (text_equals(breakpoint->group, FUNCTION_GROUP))
        return engine_break(task, engine, breakpoint->location, breakpoint->condition);
    bool is_ptx = is_same_file(task, engine_launch(engine)->source.path, breakpoint->group);
    const char *location =
        is_ptx ? breakpoint->location
               : task_format(task, "%s:%s", name_in_ptx(task, engine, breakpoint->group), breakpoint->location);
    const Point *point = engine_break(task, engine, location, breakpoint->condition);
    if (point)
        *line = is_ptx ? point->instructions[0]->line : point->instructions[0]->source_line;
    return point;
}

/* Returns what the client is to be told of it. */
static json_object *breakpoint_bind(Task *task, Adapter *adapter, Breakpoint *breakpoint) {
    uint32_t line = 0;
    bool may_bind = adapter->shell.engine && !adapter->skips_breakpoints;
    const Point *point = may_bind ? set_point(task, adapter, breakpoint, &line) : NULL;
    breakpoint->point = point ? point->number : 0;
    json_object *shown = json_object_new_object();
    json_add_count(shown, "id", (uint64_t)breakpoint->id);
    field_add_flag(shown, "verified", point != NULL);
    if (line)
        json_add_count(shown, "line", line - (uint32_t)adapter->line_offset);
    if (!point)
        json_add_text(shown, "message", may_bind ? task->problem : "no launch is being debugged");
    return shown;
}

void breakpoints_bind_early(Task *task, Adapter *adapter) {
    for (Breakpoint *breakpoint = adapter->breakpoints; breakpoint; breakpoint = breakpoint->next) {
        json_object *body = json_object_new_object();
        json_add_text(body, "reason", "changed");
        json_object_object_add(body, "breakpoint", breakpoint_bind(task, adapter, breakpoint));
        adapter_send_event(adapter, "breakpoint", body);
    }
}

static void clear_group(Task *task, Adapter *adapter, const char *group) {
    for (Breakpoint **link = &adapter->breakpoints; *link;) {
        Breakpoint *breakpoint = *link;
        if (!text_equals(breakpoint->group, group)) {
            link = &breakpoint->next;
            continue;
        }
        if (breakpoint->point)
            engine_delete(task, adapter->shell.engine, breakpoint->point);
        *link = breakpoint->next;
    }
}

/* Each one's location is its member `key`, or its line if that is NULL. */
static bool replace_group(Adapter *adapter, Request *request, const char *group, const char *key) {
    Task *memory = adapter->memory;
    clear_group(request->task, adapter, group);
    json_object *replies = json_add_array(request->body, "breakpoints");
    for (size_t i = 0; i < field_length(request->arguments, "breakpoints"); i++) {
        json_object *asked = field_item(request->arguments, "breakpoints", i);
        const char *name = key ? field_text(asked, key) : NULL, *condition = field_text(asked, "condition");
        Breakpoint *breakpoint = task_alloc(memory, 1, sizeof *breakpoint);
        *breakpoint =
            (Breakpoint){adapter->breakpoints, ++adapter->breakpoint_count, task_format(memory, "%s", group),
                         key ? task_format(memory, "%s", name ? name : "")
                             : task_format(memory, "%" PRId64, field_number(asked, "line", 0) + adapter->line_offset),
                         condition && *condition ? task_format(memory, "%s", condition) : NULL};
        adapter->breakpoints = breakpoint;
        json_object_array_add(replies, breakpoint_bind(request->task, adapter, breakpoint));
    }
    return true;
}

bool serve_set_breakpoints(Adapter *adapter, Request *request) {
    const char *path = field_text(json_object_object_get(request->arguments, "source"), "path");
    return path ? replace_group(adapter, request, path, NULL)
                : task_fail(request->task, STATUS_USAGE, "breakpoints need a source with a path");
}

bool serve_set_function_breakpoints(Adapter *adapter, Request *request) {
    return replace_group(adapter, request, FUNCTION_GROUP, "name");
}

bool serve_set_data_breakpoints(Adapter *adapter, Request *request) {
    return replace_group(adapter, request, DATA_GROUP, "dataId");
}

/* A fault always stops, so there are no filters to set. */
bool serve_set_exception_breakpoints(__attribute__((unused)) Adapter *adapter, Request *request) {
    return json_add_array(request->body, "breakpoints") != NULL;
}

/* What `watch` would take for a variable, or NULL. */
static const char *watch_target(Adapter *adapter, Request *request, const char *name) {
    if (!field_number(request->arguments, "variablesReference", 0))
        return name;
    const Handle *handle = request_handle(adapter, request, "variablesReference");
    if (handle && handle->kind == HANDLE_ELEMENTS) {
        uint64_t index = strtoull(name + (*name == '['), NULL, 10);
        return task_format(request->task, "global %#" PRIx64,
                           handle->buffer->address + index * handle->buffer->array.type->size);
    }
    bool is_focused = handle && thread_of_warp(adapter, handle->scope.warp) ==
                                    thread_of_warp(adapter, engine_focus(adapter->shell.engine).warp);
    return is_focused && handle->kind == HANDLE_REGISTERS ? name : NULL;
}

bool serve_data_breakpoint_info(Adapter *adapter, Request *request) {
    const char *name = field_text(request->arguments, "name");
    const char *target = name ? watch_target(adapter, request, name) : NULL;
    json_object_object_add(request->body, "dataId", target ? json_of_text(target, strlen(target)) : NULL);
    json_add_text(request->body, "description",
                  target ? target : "only a register of the warp that stopped, or a buffer's element, can be watched");
    json_object_array_add(json_add_array(request->body, "accessTypes"), json_object_new_string("write"));
    return true;
}
