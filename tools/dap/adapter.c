/* Takes the client's requests in turn, and answers each. */
#include "tools/dap/adapter.h"

#include "tools/support/text.h"

/* How long a request waits for a motion before it interrupts that. */
enum { SHORT_WAIT_MS = 500, LONG_WAIT_MS = 30000 };

void adapter_send_event(Adapter *adapter, const char *name, json_object *body) {
    json_object *event = json_object_new_object();
    json_object_object_add(event, "type", json_object_new_string("event"));
    json_object_object_add(event, "event", json_object_new_string(name));
    json_object_object_add(event, "body", body ? body : json_object_new_object());
    wire_send(&adapter->wire, event);
}

void adapter_send_output(Adapter *adapter, const char *category, const char *text, size_t length) {
    if (!length)
        return;
    json_object *body = json_object_new_object();
    json_add_text(body, "category", category);
    json_object_object_add(body, "output", json_of_text(text, length));
    adapter_send_event(adapter, "output", body);
}

static bool counts_from_zero(json_object *arguments, const char *key) {
    return json_object_is_type(json_object_object_get(arguments, key), json_type_boolean) &&
           !field_flag(arguments, key);
}

static bool serve_initialize(Adapter *adapter, Request *request) {
    static const char *const capabilities[] = {
        "supportsConfigurationDoneRequest", "supportsStepBack",
        "supportsSteppingGranularity",      "supportsConditionalBreakpoints",
        "supportsFunctionBreakpoints",      "supportsDataBreakpoints",
        "supportsEvaluateForHovers",        "supportsSetVariable",
        "supportsExceptionInfoRequest",     "supportsTerminateRequest",
    };
    const char *format = field_text(request->arguments, "pathFormat");
    if (format && !text_equals(format, "path"))
        return task_fail(request->task, STATUS_USAGE, "the path format '%s' is not supported; only 'path' is", format);
    adapter->line_offset = counts_from_zero(request->arguments, "linesStartAt1");
    adapter->column_offset = counts_from_zero(request->arguments, "columnsStartAt1");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        field_add_flag(request->body, capabilities[i], true);
    return true;
}

static const struct Service {
    const char *command;
    RequestHandler *handler;
    bool needs_launch;
} services[] = {
    {"initialize", serve_initialize},
    {"launch", serve_launch},
    {"configurationDone", serve_configuration_done},
    {"terminate", serve_terminate},
    {"disconnect", serve_disconnect},
    {"setBreakpoints", serve_set_breakpoints},
    {"setFunctionBreakpoints", serve_set_function_breakpoints},
    {"setExceptionBreakpoints", serve_set_exception_breakpoints},
    {"setDataBreakpoints", serve_set_data_breakpoints},
    {"threads", serve_threads},
    {"dataBreakpointInfo", serve_data_breakpoint_info, true},
    {"continue", serve_continue, true},
    {"reverseContinue", serve_reverse_continue, true},
    {"next", serve_next, true},
    {"stepIn", serve_step_in, true},
    {"stepOut", serve_step_out, true},
    {"stepBack", serve_step_back, true},
    {"pause", serve_pause, true},
    {"exceptionInfo", serve_exception_info, true},
    {"stackTrace", serve_stack_trace, true},
    {"scopes", serve_scopes, true},
    {"variables", serve_variables, true},
    {"setVariable", serve_set_variable, true},
    {"evaluate", serve_evaluate, true},
};

static bool dispatch(Adapter *adapter, const char *command, Request *request) {
    for (const struct Service *service = services; service < services + COUNT_OF(services); service++) {
        if (!text_equals(service->command, command))
            continue;
        if (service->needs_launch && !adapter->shell.engine)
            return task_fail(request->task, STATUS_USAGE, "'%s' needs a launch first", command);
        return service->handler(adapter, request);
    }
    return task_fail(request->task, STATUS_USAGE, "the request '%.60s' is not supported", command);
}

static const char *command_of(json_object *message) {
    const char *command = field_text(message, "command");
    return command ? command : "";
}

static void answer(Task *task, Adapter *adapter, json_object *message) {
    const char *command = command_of(message);
    Request request = {task, json_object_object_get(message, "arguments"), json_object_new_object()};
    bool has_succeeded = dispatch(adapter, command, &request);
    json_object *response = json_object_new_object();
    json_add_text(response, "type", "response");
    json_object_object_add(response, "request_seq", json_object_new_int64(field_number(message, "seq", 0)));
    json_add_text(response, "command", command);
    field_add_flag(response, "success", has_succeeded);
    if (!has_succeeded) {
        json_add_text(response, "message", task->problem);
        json_object_put(request.body);
        request.body = json_object_new_object();
    }
    json_object_object_add(response, "body", request.body);
    wire_send(&adapter->wire, response);
    if (has_succeeded && text_equals(command, "initialize"))
        adapter_send_event(adapter, "initialized", NULL);
}

/* A script may send its requests without waiting, so most let a motion finish if it will. */
static void interrupt_if_due(void *context, json_object *message, unsigned waited_ms) {
    Adapter *adapter = context;
    Engine *engine = adapter->interruptible;
    const char *command = command_of(message);
    bool is_last = !message || text_equals(command, "disconnect") || text_equals(command, "terminate");
    if (engine && (text_equals(command, "pause") ||
                   waited_ms >= (is_last || adapter->is_continuing ? SHORT_WAIT_MS : LONG_WAIT_MS)))
        engine_interrupt(engine);
}

static void take_request(Task *task, Adapter *adapter) {
    json_object *message = wire_receive(&adapter->wire);
    const char *type = field_text(message, "type");
    adapter->has_quit = !message;
    if (type && text_equals(type, "request"))
        answer(task, adapter, message);
    json_object_put(message);
}

bool adapter_serve(Task *task) {
    Adapter adapter = {.memory = task};
    if (!wire_open(task, &adapter.wire, interrupt_if_due, &adapter))
        return false;
    adapter.stop_memory = task_open();
    while (!adapter.has_quit) {
        Task turn = task_open();
        adapter.shell.task = &turn;
        if (!adapter.has_motion || !adapter.has_started || wire_has_message(&adapter.wire))
            take_request(&turn, &adapter);
        if (!adapter.has_quit)
            motions_advance(&turn, &adapter);
        task_close(&turn);
    }
    task->problem = NULL;
    bool is_well_formed = wire_close(task, &adapter.wire);
    if (adapter.shell.engine)
        shell_close(&adapter.shell);
    task_close(&adapter.stop_memory);
    return is_well_formed;
}
