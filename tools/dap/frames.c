/* Warps as threads, their calls as frames, and the handles that name them. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/dap/adapter.h"
#include "tools/launch/names.h"

int64_t handle_add(Adapter *adapter, Handle handle) {
    Handle *kept = task_alloc(&adapter->stop_memory, 1, sizeof *kept);
    *kept = handle;
    kept->earlier = adapter->handles;
    kept->id = ++adapter->handle_count;
    kept->expression = handle.expression ? task_format(&adapter->stop_memory, "%s", handle.expression) : NULL;
    adapter->handles = kept;
    return kept->id;
}

const Handle *request_handle(const Adapter *adapter, const Request *request, const char *key) {
    int64_t id = field_number(request->arguments, key, 0);
    const Handle *handle = adapter->handles;
    while (handle && handle->id != id)
        handle = handle->earlier;
    if (!handle)
        task_record(request->task, STATUS_USAGE, "the %s %" PRId64 " is not one of this stop", key, id);
    return handle;
}

void handles_forget(Adapter *adapter) {
    task_close(&adapter->stop_memory);
    adapter->stop_memory = task_open();
    adapter->handles = NULL;
}

int64_t thread_of_warp(const Adapter *adapter, ptxvm_warp warp) {
    return (int64_t)(warp.block * engine_warps_per_block(adapter->shell.engine) + warp.index + 1);
}

bool request_warp(const Adapter *adapter, const Request *request, ptxvm_warp *warp) {
    Engine *engine = adapter->shell.engine;
    ptxvm_dim3 grid = engine_launch(engine)->request.grid;
    int64_t id = field_number(request->arguments, "threadId", thread_of_warp(adapter, engine_focus(engine).warp));
    uint64_t index = (uint64_t)id - 1, count = engine_warps_per_block(engine);
    *warp = (ptxvm_warp){index / count, (uint32_t)(index % count)};
    return (id > 0 && warp->block < (uint64_t)grid.x * grid.y * grid.z) ||
           task_fail(request->task, STATUS_USAGE, "there is no thread %" PRId64, id);
}

static void add_thread(Task *task, const Adapter *adapter, json_object *threads, ptxvm_warp warp) {
    Place place = engine_place(adapter->shell.engine, warp);
    json_object *thread = json_append_object(threads);
    json_add_count(thread, "id", (uint64_t)thread_of_warp(adapter, warp));
    json_add_text(thread, "name",
                  task_format(task, "block (%u,%u,%u) warp %u: %s", place.block.x, place.block.y, place.block.z,
                              warp.index, place.instruction ? lanes_phrase(task, place.active) : "exited"));
}

/* The resident warps, and the focused one even if its block is not resident. */
bool serve_threads(Adapter *adapter, Request *request) {
    json_object *threads = json_add_array(request->body, "threads");
    const Engine *engine = adapter->shell.engine;
    if (!engine)
        return true;
    size_t count = 0;
    const ptxvm_warp *warps = engine_warps(request->task, engine, &count), focus = engine_focus(engine).warp;
    bool has_focus = false;
    for (const ptxvm_warp *warp = warps; warp < warps + count; warp++) {
        add_thread(request->task, adapter, threads, *warp);
        has_focus |= thread_of_warp(adapter, *warp) == thread_of_warp(adapter, focus);
    }
    if (!has_focus)
        add_thread(request->task, adapter, threads, focus);
    return true;
}

const char *source_shown(const Adapter *adapter, const ptxvm_instruction *instruction) {
    if (!adapter->shows_source || !instruction->source_file)
        return NULL;
    return engine_source_path(adapter->shell.engine, instruction->source_file);
}

static void add_source(Task *task, json_object *frame, const char *path) {
    const char *real = task_take(task, realpath(path, NULL)), *slash = strrchr(path, '/');
    json_object *source = json_object_new_object();
    json_add_text(source, "name", slash ? slash + 1 : path);
    json_add_text(source, "path", real ? real : path);
    json_object_object_add(frame, "source", source);
}

static void describe_frame(Task *task, Adapter *adapter, Scope scope, json_object *frame) {
    const ptxvm_instruction *at = scope.instruction;
    const char *path = source_shown(adapter, at), *name = name_plain(task, at->listing->function->name);
    uint32_t line = path ? at->source_line : at->line, column = path && at->source_column ? at->source_column : 1;
    json_add_count(frame, "id", (uint64_t)handle_add(adapter, (Handle){.kind = HANDLE_FRAME, .scope = scope}));
    json_add_text(frame, "name", path ? task_format(task, "%s, PTX line %u", name, at->line) : name);
    json_add_count(frame, "line", line - (uint32_t)adapter->line_offset);
    json_add_count(frame, "column", column - (uint32_t)adapter->column_offset);
    add_source(task, frame, path ? path : engine_launch(adapter->shell.engine)->source.path);
}

bool serve_stack_trace(Adapter *adapter, Request *request) {
    ptxvm_warp warp;
    if (!request_warp(adapter, request, &warp))
        return false;
    Place place = engine_place(adapter->shell.engine, warp);
    size_t count = 0;
    const Scope *scopes = engine_backtrace(request->task, adapter->shell.engine, &place, &count);
    size_t first = (size_t)field_number(request->arguments, "startFrame", 0);
    size_t levels = (size_t)field_number(request->arguments, "levels", 0);
    json_object *frames = json_add_array(request->body, "stackFrames");
    for (size_t i = first; i < count && (!levels || i - first < levels); i++)
        describe_frame(request->task, adapter, scopes[i], json_append_object(frames));
    json_add_count(request->body, "totalFrames", count);
    return true;
}

bool serve_scopes(Adapter *adapter, Request *request) {
    static const struct {
        const char *name;
        HandleKind kind;
    } kinds[] = {{"Registers", HANDLE_REGISTERS}, {"Divergence", HANDLE_DIVERGENCE}, {"Buffers", HANDLE_BUFFERS}};
    const Handle *frame = request_handle(adapter, request, "frameId");
    if (!frame)
        return false;
    json_object *scopes = json_add_array(request->body, "scopes");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        json_object *scope = json_append_object(scopes);
        json_add_text(scope, "name", kinds[i].name);
        json_add_count(scope, "variablesReference",
                       (uint64_t)handle_add(adapter, (Handle){.kind = kinds[i].kind, .scope = frame->scope}));
        field_add_flag(scope, "expensive", false);
    }
    return true;
}
