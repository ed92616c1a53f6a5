/* adapter.h: the debugger behind the Debug Adapter Protocol.
 * - A warp is a thread, and all threads stop together.
 * - A handler fills in its response, or fails with a problem in its task. It never moves the launch itself: it plans a
 *   motion, which is made once the response has gone.
 * - Handles for frames and variables last until the launch next moves. */
#pragma once

#include <stdatomic.h>

#include "tools/dap/wire.h"
#include "tools/debug/shell/shell.h"
#include "tools/report/json.h"

typedef enum HandleKind {
    HANDLE_FRAME,
    HANDLE_REGISTERS,
    HANDLE_LANES, /* of one value */
    HANDLE_DIVERGENCE,
    HANDLE_BUFFERS,
    HANDLE_ELEMENTS,
} HandleKind;

typedef struct Handle {
    struct Handle *earlier;
    int64_t id;
    HandleKind kind;
    Scope scope;
    const char *expression; /* for HANDLE_LANES */
    const Buffer *buffer;   /* for HANDLE_ELEMENTS */
} Handle;

/* As the client asked for it, which may be before the launch. */
typedef struct Breakpoint {
    struct Breakpoint *next;
    int64_t id;
    const char *group; /* a request replaces a whole group: those of one file, the functions, or the data */
    const char *location, *condition;
    unsigned point; /* the engine's number for it, or 0 */
} Breakpoint;

typedef struct Adapter {
    Task *memory;
    Wire wire;
    Shell shell; /* its engine is NULL until the launch */
    Presenter presenter;
    Engine *_Atomic interruptible;
    _Atomic bool is_continuing;     /* and so can be interrupted and resumed unnoticed */
    int line_offset, column_offset; /* 1 if the client counts from 0 */
    bool is_configured, has_started, wants_end, has_ended, has_quit;
    bool stops_on_entry, stops_at_exit, shows_source, skips_breakpoints;
    bool has_motion;
    Motion motion;
    bool has_stop; /* that the client has yet to hear of */
    Stop stop;
    const char *console_problem;
    Breakpoint *breakpoints;
    int64_t breakpoint_count;
    Task stop_memory; /* owns the handles */
    Handle *handles;
    int64_t handle_count;
} Adapter;

typedef struct Request {
    Task *task;
    json_object *arguments; /* may be NULL */
    json_object *body;      /* of the response */
} Request;

typedef bool RequestHandler(Adapter *adapter, Request *request);

/* Serves one client on stdin and stdout. */
bool adapter_serve(Task *task);

/* adapter.c: an event takes over its body, which may be NULL. */
void adapter_send_event(Adapter *adapter, const char *name, json_object *body);
void adapter_send_output(Adapter *adapter, const char *category, const char *text, size_t length);

/* fields.c: a member that is absent or of another type gives NULL, false or the fallback. */
const char *field_text(json_object *object, const char *key);
bool field_flag(json_object *object, const char *key);
int64_t field_number(json_object *object, const char *key, int64_t fallback);
size_t field_length(json_object *object, const char *key);
json_object *field_item(json_object *object, const char *key, size_t index);
void field_add_flag(json_object *object, const char *key, bool value);

/* motions.c */
RequestHandler serve_launch, serve_configuration_done, serve_terminate, serve_disconnect;
RequestHandler serve_continue, serve_reverse_continue, serve_next, serve_step_in, serve_step_out, serve_step_back;
RequestHandler serve_pause, serve_exception_info;
/* Starts the launch, makes the planned motion and reports a stop, as far as each is due. */
void motions_advance(Task *task, Adapter *adapter);

/* breakpoints.c */
RequestHandler serve_set_breakpoints, serve_set_function_breakpoints, serve_set_exception_breakpoints;
RequestHandler serve_data_breakpoint_info, serve_set_data_breakpoints;
/* Gives the engine those that came before the launch. */
void breakpoints_bind_early(Task *task, Adapter *adapter);

/* frames.c */
RequestHandler serve_threads, serve_stack_trace, serve_scopes;
int64_t thread_of_warp(const Adapter *adapter, ptxvm_warp warp);
bool request_warp(const Adapter *adapter, const Request *request, ptxvm_warp *warp);
/* The path of the source file that the editor shows for an instruction; NULL if it shows the PTX. */
const char *source_shown(const Adapter *adapter, const ptxvm_instruction *instruction);
int64_t handle_add(Adapter *adapter, Handle handle);
/* The one whose number is an argument of the request. */
const Handle *request_handle(const Adapter *adapter, const Request *request, const char *key);
void handles_forget(Adapter *adapter);

/* variables.c */
RequestHandler serve_variables, serve_set_variable, serve_evaluate;
