/* Starts the launch, moves it, and tells the client where it stopped. */
#include <errno.h>
#include <unistd.h>

#include "tools/dap/adapter.h"
#include "tools/launch/device.h"
#include "tools/report/listing.h"
#include "tools/support/text.h"

/* ---- The launch ---- */

static Adapter *adapter_of(Shell *shell) {
    return (Adapter *)((char *)shell - offsetof(Adapter, shell));
}

static void send_kernel_output(Adapter *adapter) {
    size_t size = 0;
    const char *text = shell_take_output(&adapter->shell, &size);
    adapter_send_output(adapter, "stdout", text, size);
}

/* A command in the debug console answers as in the terminal, and the client hears of its stops too. */
static void present_stop(Shell *shell, const Stop *stop) {
    Adapter *adapter = adapter_of(shell);
    adapter->stop = *stop;
    adapter->has_stop = true;
    send_kernel_output(adapter);
    text_presenter.stop(shell, stop);
}

static void present_error(Shell *shell, const char *text) {
    Adapter *adapter = adapter_of(shell);
    adapter->console_problem = task_format(&adapter->stop_memory, "%s", text);
}

static bool read_command_line(Task *task, json_object *arguments, CommandLine *line) {
    static const OptionGroup *const groups[] = {&launch_options, &device_options, NULL};
    const char *program = field_text(arguments, "program"), *folder = field_text(arguments, "cwd");
    json_object *list = json_object_object_get(arguments, "args");
    if (!program || text_equals(program, "-"))
        return task_fail(task, STATUS_USAGE, "a launch needs \"program\", the path of a PTX file");
    if (list && !json_object_is_type(list, json_type_array))
        return task_fail(task, STATUS_USAGE, "\"args\" must be a list of words, such as [\"--block\", \"64\"]");
    if (folder && chdir(folder) != 0)
        return task_fail(task, STATUS_USAGE, "cannot work in %s: %s", folder, strerror(errno));
    size_t count = field_length(arguments, "args");
    char **words = task_alloc(task, count + 2, sizeof *words);
    words[0] = task_format(task, "%s", program);
    for (size_t i = 0; i < count; i++) {
        const char *word = json_object_get_string(field_item(arguments, "args", i));
        words[i + 1] = task_format(task, "%s", word ? word : "null");
    }
    return command_line_parse(task, groups, OPERANDS_THEN_PROGRAM, words, line);
}

bool serve_launch(Adapter *adapter, Request *request) {
    const char *view = field_text(request->arguments, "view");
    if (adapter->shell.engine)
        return task_fail(request->task, STATUS_USAGE, "there is a launch already");
    if (view && !text_equals(view, "source") && !text_equals(view, "ptx"))
        return task_fail(request->task, STATUS_USAGE, "\"view\" must be \"source\" or \"ptx\", not \"%s\"", view);
    adapter->presenter = text_presenter;
    adapter->presenter.stop = present_stop;
    adapter->presenter.error = present_error;
    CommandLine line;
    if (!read_command_line(adapter->memory, request->arguments, &line) ||
        !shell_open(adapter->memory, &adapter->shell, &line, &adapter->presenter))
        return task_fail(request->task, STATUS_USAGE, "%s", adapter->memory->problem);
    adapter->shell.task = request->task;
    adapter->interruptible = adapter->shell.engine;
    adapter->skips_breakpoints = field_flag(request->arguments, "noDebug");
    adapter->stops_on_entry = !adapter->skips_breakpoints && field_flag(request->arguments, "stopOnEntry");
    adapter->stops_at_exit = !adapter->skips_breakpoints && field_flag(request->arguments, "stopAtExit");
    adapter->shows_source = !view || text_equals(view, "source");
    breakpoints_bind_early(request->task, adapter);
    return true;
}

bool serve_configuration_done(Adapter *adapter, __attribute__((unused)) Request *request) {
    return adapter->is_configured = true;
}

bool serve_terminate(Adapter *adapter, __attribute__((unused)) Request *request) {
    return adapter->wants_end = true;
}

bool serve_disconnect(Adapter *adapter, __attribute__((unused)) Request *request) {
    return adapter->has_quit = true;
}

/* ---- Planning a motion ---- */

static bool plan(Adapter *adapter, Request *request, Motion motion) {
    if (adapter->has_motion || !adapter->has_started || adapter->has_ended)
        return task_fail(request->task, STATUS_USAGE, "the launch is not stopped");
    adapter->motion = motion;
    return adapter->has_motion = true;
}

/* The editor steps by source lines while it shows the source. */
static bool plan_step(Adapter *adapter, Request *request, Motion by_instruction, Motion by_line) {
    Engine *engine = adapter->shell.engine;
    Focus focus = engine_focus(engine);
    ptxvm_warp warp;
    if (!request_warp(adapter, request, &warp))
        return false;
    if (thread_of_warp(adapter, warp) != thread_of_warp(adapter, focus.warp) &&
        !engine_move_focus(request->task, engine, (Focus){warp}))
        return false;
    const char *granularity = field_text(request->arguments, "granularity");
    bool is_fine = granularity && text_equals(granularity, "instruction");
    return plan(adapter, request,
                is_fine || !source_shown(adapter, engine_scope(engine).instruction) ? by_instruction : by_line);
}

bool serve_continue(Adapter *adapter, Request *request) {
    field_add_flag(request->body, "allThreadsContinued", true);
    return plan(adapter, request, MOTION_CONTINUE);
}

bool serve_reverse_continue(Adapter *adapter, Request *request) {
    return plan(adapter, request, MOTION_REVERSE_CONTINUE);
}

bool serve_next(Adapter *adapter, Request *request) {
    return plan_step(adapter, request, MOTION_NEXT, MOTION_NEXT_LINE);
}

bool serve_step_in(Adapter *adapter, Request *request) {
    return plan_step(adapter, request, MOTION_STEP, MOTION_STEP_LINE);
}

bool serve_step_out(Adapter *adapter, Request *request) {
    return plan_step(adapter, request, MOTION_FINISH, MOTION_FINISH);
}

bool serve_step_back(Adapter *adapter, Request *request) {
    return plan_step(adapter, request, MOTION_BACK, MOTION_BACK_LINE);
}

/* By now the reading thread has interrupted any motion, and only a `continue` waits to go on. */
bool serve_pause(Adapter *adapter, __attribute__((unused)) Request *request) {
    adapter->has_stop |= adapter->has_motion;
    adapter->stop = adapter->has_motion ? (Stop){STOP_INTERRUPT} : adapter->stop;
    adapter->has_motion = false;
    return true;
}

bool serve_exception_info(Adapter *adapter, Request *request) {
    const ptxvm_error *error = ptxvm_session_fault(engine_session(adapter->shell.engine));
    if (!error || !error->fault)
        return task_fail(request->task, STATUS_USAGE, "the launch has not faulted");
    json_add_text(request->body, "exceptionId", ptxvm_fault_kind_name(error->fault->kind));
    json_add_text(request->body, "description", error->message);
    json_add_text(request->body, "breakMode", "always");
    return true;
}

/* ---- Moving, and stopping ---- */

static void send_end(Adapter *adapter, Status status) {
    json_object *body = json_object_new_object();
    json_add_count(body, "exitCode", status);
    adapter_send_event(adapter, "exited", body);
    adapter_send_event(adapter, "terminated", NULL);
    adapter->has_ended = true;
    adapter->has_motion = false;
}

static void send_line(Task *task, Adapter *adapter, const char *category, const char *text) {
    adapter_send_output(adapter, category, task_format(task, "%s\n", text), strlen(text) + 1);
}

static void send_stopped(Task *task, Adapter *adapter, const Stop *stop) {
    static const char *const reasons[] = {[STOP_STEP] = "step",
                                          [STOP_BREAKPOINT] = "breakpoint",
                                          [STOP_WATCH] = "data breakpoint",
                                          [STOP_DIVERGE] = "step",
                                          [STOP_JOIN] = "step",
                                          [STOP_FAULT] = "exception",
                                          [STOP_DEADLOCK] = "exception",
                                          [STOP_START] = "entry",
                                          [STOP_EXIT] = "step",
                                          [STOP_INTERRUPT] = "pause",
                                          [STOP_FINDING] = "exception"};
    json_object *body = json_object_new_object();
    json_add_text(body, "reason", reasons[stop->kind]);
    json_add_count(body, "threadId", (uint64_t)thread_of_warp(adapter, engine_focus(adapter->shell.engine).warp));
    field_add_flag(body, "allThreadsStopped", true);
    const char *trouble = stop->fault ? stop->fault->message : stop->finding;
    if (trouble)
        json_add_text(body, "text", task_copy(task, trouble, strcspn(trouble, "\n")));
    if (stop->kind == STOP_EXIT)
        json_add_text(body, "description", "The launch has finished");
    for (const Breakpoint *breakpoint = adapter->breakpoints; breakpoint; breakpoint = breakpoint->next)
        if (stop->point && breakpoint->point == stop->point)
            json_object_array_add(json_add_array(body, "hitBreakpointIds"), json_object_new_int64(breakpoint->id));
    adapter_send_event(adapter, "stopped", body);
}

static void report_stop(Task *task, Adapter *adapter) {
    const Stop *stop = &adapter->stop;
    adapter->has_stop = false;
    adapter->shell.frame = 0;
    handles_forget(adapter);
    if (stop->kind == STOP_EXIT && !adapter->stops_at_exit)
        send_end(adapter, STATUS_OK);
    else if (stop->fault && adapter->skips_breakpoints)
        send_end(adapter, STATUS_FAULT);
    else
        send_stopped(task, adapter, stop);
}

static void send_results(Task *task, Adapter *adapter) {
    Buffers *buffers = &engine_launch(adapter->shell.engine)->buffers;
    if (adapter->stop.fault)
        send_line(task, adapter, "stderr", adapter->stop.fault->message);
    if (adapter->stop.kind == STOP_EXIT && buffers_fetch(task, buffers) && listing_print(task, stdout, buffers)) {
        const char *text = wire_take_printed(task);
        adapter_send_output(adapter, "console", text, strlen(text));
    }
}

/* A `continue` that a request interrupted goes on once that has been answered. */
static void move(Task *task, Adapter *adapter) {
    const ptxvm_session *session = engine_session(adapter->shell.engine);
    if (adapter->motion == MOTION_CONTINUE && !ptxvm_session_next(session)) {
        send_end(adapter, ptxvm_session_fault(session) ? STATUS_FAULT : STATUS_OK);
        return;
    }
    adapter->is_continuing = adapter->motion == MOTION_CONTINUE;
    if (!engine_move(task, adapter->shell.engine, adapter->motion, 1, &adapter->stop)) {
        send_line(task, adapter, "console", task->problem);
        adapter->stop = (Stop){STOP_STEP};
    }
    adapter->has_motion = adapter->is_continuing && adapter->stop.kind == STOP_INTERRUPT;
    adapter->has_stop = !adapter->has_motion;
    adapter->is_continuing = false;
    send_kernel_output(adapter);
    send_results(task, adapter);
}

/* The engine's `continue` leaves the place that it starts from, but the client has not seen this one yet. */
static bool breaks_at_start(Task *task, Adapter *adapter) {
    Engine *engine = adapter->shell.engine;
    Scope scope = engine_scope(engine);
    for (const Point *point = engine_points(engine); point; point = point->next) {
        LaneValues values;
        for (const ptxvm_instruction *const *at = point->instructions; at && *at; at++) {
            if (*at == scope.instruction &&
                (!point->condition_text || (engine_evaluate(task, engine, scope, point->condition_text, &values) &&
                                            values_truth(&values) & scope.active))) {
                adapter->stop = (Stop){STOP_BREAKPOINT, point->number};
                return true;
            }
        }
    }
    return false;
}

static void start(Task *task, Adapter *adapter) {
    adapter->has_started = true;
    adapter->stop = (Stop){STOP_START};
    adapter->has_stop = adapter->stops_on_entry || breaks_at_start(task, adapter);
    adapter->has_motion = !adapter->has_stop;
    adapter->motion = MOTION_CONTINUE;
}

void motions_advance(Task *task, Adapter *adapter) {
    if (!adapter->has_ended && (adapter->wants_end || adapter->shell.has_quit))
        send_end(adapter, STATUS_OK);
    if (adapter->has_ended || !adapter->shell.engine || !adapter->is_configured)
        return;
    if (!adapter->has_started)
        start(task, adapter);
    if (adapter->has_motion)
        move(task, adapter);
    if (adapter->has_stop)
        report_stop(task, adapter);
}
