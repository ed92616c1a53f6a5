/* Registers, lanes and buffers as variables; expressions; and the debug console. */
#include <ctype.h>
#include <inttypes.h>

#include "tools/dap/adapter.h"
#include "tools/debug/shell/draw.h"
#include "tools/debug/shell/examine.h"
#include "tools/support/text.h"

enum { MOST_ELEMENTS = 10000 }; /* in one answer */

static json_object *add_variable(const Request *request, const char *name, const char *value) {
    json_object *variable = json_append_object(json_object_object_get(request->body, "variables"));
    json_add_text(variable, "name", name);
    json_add_text(variable, "value", value);
    json_add_count(variable, "variablesReference", 0);
    return variable;
}

static Radix radix_of(const LaneValues *values) {
    return values->known && value_suits_hex(values, lane_first(values->known)) ? RADIX_HEX : RADIX_DECIMAL;
}

/* The lanes folded on one line, under `key`. Lanes that differ are its children. */
static void describe_values(Task *task, Adapter *adapter, Scope scope, const Printed *printed, json_object *object,
                            const char *key) {
    const LaneValues *values = &printed->values;
    Folds folds = values_fold(task, values, printed->radix);
    bool differ = false;
    EACH_LANE (lane, values->known)
        differ |= values->bits[lane] != values->bits[lane_first(values->known)];
    Handle lanes = {.kind = HANDLE_LANES, .scope = scope, .expression = printed->expression};
    json_add_text(object, key, folds_text(task, &folds, engine_place(adapter->shell.engine, scope.warp).launched));
    json_add_text(object, "type", values->type->name);
    json_add_count(object, "variablesReference", differ ? (uint64_t)handle_add(adapter, lanes) : 0);
}

static bool describe_expression(Adapter *adapter, Request *request, Scope scope, const char *text, const char *key) {
    Printed printed = {text};
    if (!engine_evaluate(request->task, adapter->shell.engine, scope, text, &printed.values))
        return false;
    printed.radix = radix_of(&printed.values);
    describe_values(request->task, adapter, scope, &printed, request->body, key);
    return true;
}

static void list_registers(Adapter *adapter, const Request *request, Scope scope) {
    for (const ptxvm_register *const *reg = scope.instruction->listing->registers; *reg; reg++) {
        if (scope.instruction->index < (*reg)->first || scope.instruction->index >= (*reg)->end)
            continue;
        Printed printed = printed_register(&adapter->shell, scope, *reg);
        json_object *variable = add_variable(request, (*reg)->name, "");
        describe_values(request->task, adapter, scope, &printed, variable, "value");
        json_add_text(variable, "evaluateName", (*reg)->name);
    }
}

static bool list_lanes(const Adapter *adapter, const Request *request, const Handle *handle) {
    LaneValues values;
    if (!engine_evaluate(request->task, adapter->shell.engine, handle->scope, handle->expression, &values))
        return false;
    EACH_LANE (lane, values.known)
        add_variable(request, task_format(request->task, "lane %u", lane),
                     value_text(request->task, values.type, values.bits[lane], radix_of(&values)));
    return true;
}

static void list_divergence(const Adapter *adapter, const Request *request, ptxvm_warp warp) {
    Task *task = request->task;
    const Engine *engine = adapter->shell.engine;
    Place place = engine_place(engine, warp);
    add_variable(request, "active", lanes_phrase(task, place.active));
    if (place.guarded_off)
        add_variable(request, "guarded off", lanes_phrase(task, place.guarded_off));
    if (place.launched & ~place.live)
        add_variable(request, "exited", lanes_phrase(task, place.launched & ~place.live));
    for (const Waiting *waiting = place.waiting; waiting < place.waiting + place.waiting_count; waiting++)
        add_variable(request, lanes_phrase(task, waiting->lanes), waiting_text(task, waiting));
    size_t count = 0;
    const ptxvm_join *joins = engine_stack(task, engine, &place, &count);
    for (size_t i = 0; i < count; i++)
        add_variable(request, task_format(task, "stack #%zu", i),
                     task_format(task, "%s, from the %s at line %u, join at line %u",
                                 lanes_phrase(task, joins[i].expected), joins[i].is_call ? "call" : "branch",
                                 joins[i].origin->line, joins[i].instruction->line));
    add_variable(request, "step", task_format(task, "%" PRIu64, ptxvm_session_position(engine_session(engine))));
}

static void list_buffers(Adapter *adapter, const Request *request, Scope scope) {
    for (const Buffer *buffer = engine_launch(adapter->shell.engine)->buffers.first; buffer; buffer = buffer->next) {
        json_object *variable =
            add_variable(request, buffer->name,
                         task_format(request->task, "%s[%zu] at %#" PRIx64, buffer->array.type->name,
                                     buffer->array.count, buffer->address));
        Handle elements = {.kind = HANDLE_ELEMENTS, .scope = scope, .buffer = buffer};
        json_add_count(variable, "variablesReference", (uint64_t)handle_add(adapter, elements));
        json_add_count(variable, "indexedVariables", buffer->array.count);
    }
}

static bool list_elements(const Adapter *adapter, const Request *request, const Buffer *buffer) {
    const ValueType *type = buffer->array.type;
    const char *filter = field_text(request->arguments, "filter");
    if (filter && text_equals(filter, "named"))
        return true;
    size_t first = (size_t)field_number(request->arguments, "start", 0);
    size_t count = (size_t)field_number(request->arguments, "count", 0);
    count = count && count < MOST_ELEMENTS ? count : MOST_ELEMENTS;
    for (size_t i = first; i < buffer->array.count && i - first < count; i++) {
        uint64_t bits = 0;
        Extent extent = {PTXVM_GLOBAL, buffer->address + i * type->size, type->size};
        if (!engine_read_memory(request->task, adapter->shell.engine, extent, &bits))
            return false;
        add_variable(request, task_format(request->task, "[%zu]", i),
                     value_text(request->task, type, bits, RADIX_DECIMAL));
    }
    return true;
}

bool serve_variables(Adapter *adapter, Request *request) {
    const Handle *handle = request_handle(adapter, request, "variablesReference");
    if (!handle)
        return false;
    json_add_array(request->body, "variables");
    switch (handle->kind) {
    case HANDLE_LANES: return list_lanes(adapter, request, handle);
    case HANDLE_ELEMENTS: return list_elements(adapter, request, handle->buffer);
    case HANDLE_REGISTERS: list_registers(adapter, request, handle->scope); break;
    case HANDLE_DIVERGENCE: list_divergence(adapter, request, handle->scope.warp); break;
    case HANDLE_BUFFERS: list_buffers(adapter, request, handle->scope); break;
    case HANDLE_FRAME: break;
    }
    return true;
}

static bool set_lane(Adapter *adapter, Request *request, const Handle *handle, const char *number, const char *value) {
    uint64_t lane = 0;
    Scope scope = handle->scope;
    LaneValues values;
    if (!count_parse(request->task, number, LANE_COUNT - 1, &lane))
        return false;
    scope.active = lane_bit((unsigned)lane);
    if (!engine_set(request->task, adapter->shell.engine, scope, handle->expression, value) ||
        !engine_evaluate(request->task, adapter->shell.engine, scope, handle->expression, &values))
        return false;
    json_add_text(request->body, "value", value_text(request->task, values.type, values.bits[lane], radix_of(&values)));
    return true;
}

bool serve_set_variable(Adapter *adapter, Request *request) {
    const Handle *handle = request_handle(adapter, request, "variablesReference");
    const char *name = field_text(request->arguments, "name"), *value = field_text(request->arguments, "value");
    if (!handle)
        return false;
    if (name && value && handle->kind == HANDLE_LANES && text_after(name, "lane "))
        return set_lane(adapter, request, handle, text_after(name, "lane "), value);
    if (!name || !value || handle->kind != HANDLE_REGISTERS)
        return task_fail(request->task, STATUS_USAGE, "only a register, or one lane of it, can be given a value");
    return engine_set(request->task, adapter->shell.engine, handle->scope, name, value) &&
           describe_expression(adapter, request, handle->scope, name, "value");
}

static bool is_command(const char *text) {
    Task task = task_open();
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '-')
        length++;
    bool is_found = length && verb_find(&task, task_copy(&task, text, length));
    task_close(&task);
    return is_found;
}

/* The command is about the warp and the frame that the editor has selected. */
static bool obey_command(Adapter *adapter, Request *request, Scope scope, const char *text) {
    Shell *shell = &adapter->shell;
    if (adapter->has_motion)
        return task_fail(request->task, STATUS_USAGE, "the launch is running; pause it first");
    if (thread_of_warp(adapter, scope.warp) != thread_of_warp(adapter, engine_focus(shell->engine).warp) &&
        !engine_move_focus(request->task, shell->engine, (Focus){scope.warp}))
        return false;
    uint32_t depth = engine_scope(shell->engine).depth;
    shell->frame = depth > scope.depth ? depth - scope.depth : 0;
    bool is_obeyed = shell_obey(shell, text) != NULL;
    char *answer = wire_take_printed(request->task);
    if (!is_obeyed)
        return task_fail(request->task, STATUS_USAGE, "%s", adapter->console_problem);
    if (!adapter->has_stop &&
        thread_of_warp(adapter, scope.warp) != thread_of_warp(adapter, engine_focus(shell->engine).warp)) {
        adapter->stop = (Stop){STOP_STEP};
        adapter->has_stop = true;
    }
    json_add_text(request->body, "result", answer);
    json_add_count(request->body, "variablesReference", 0);
    return true;
}

bool serve_evaluate(Adapter *adapter, Request *request) {
    const char *text = field_text(request->arguments, "expression"),
               *context = field_text(request->arguments, "context");
    if (!text)
        return task_fail(request->task, STATUS_USAGE, "there is no expression to evaluate");
    Scope scope = engine_scope(adapter->shell.engine);
    if (field_number(request->arguments, "frameId", 0)) {
        const Handle *frame = request_handle(adapter, request, "frameId");
        if (!frame)
            return false;
        scope = frame->scope;
    }
    text += strspn(text, " \t");
    if (describe_expression(adapter, request, scope, text, "result"))
        return true;
    return context && text_equals(context, "repl") && is_command(text) && obey_command(adapter, request, scope, text);
}
