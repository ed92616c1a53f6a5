/* engine.h: a debugger with no input or output of its own, for the terminal, the JSON mode and the DAP server.
 * - The focus is one lane of one warp. Between calls, the focused warp stands just before an instruction.
 * - Stepping follows the seed's schedule, so it takes the course of `ptxvm run`, until the user moves the focus to
 *   another warp. From then until the next `continue`, other warps run only while the focused one waits.
 * - N steps back undo N steps forward exactly: the position, the focus and all state.
 * - A call that fails has changed nothing. What a call returns lives in the task that it was given, or in the session.
 */
#pragma once

#include "ptxvm_debug.h"
#include "tools/debug/expression/values.h"
#include "tools/launch/launch.h"

typedef struct Engine Engine;

/* Prepares the command line's LAUNCH, with seed 0 if none is given. The task must outlive the engine. */
Engine *engine_open(Task *task, const CommandLine *line, ptxvm_output_fn *output, void *context);
void engine_close(Engine *engine);
Launch *engine_launch(Engine *engine);
const ptxvm_session *engine_session(const Engine *engine);
/* Whether `set` or a move of the focus has made this run differ from a fresh one. */
bool engine_has_inputs(const Engine *engine);

/* ---- Where the warps are ---- */

/* Lanes that will resume at one line. */
typedef struct Waiting {
    LaneMask lanes;
    ptxvm_path_state state;
    const ptxvm_instruction *resume;
    const ptxvm_instruction *holder; /* the barrier or collective that they are in, or NULL */
} Waiting;

/* After a fault or a deadlock nothing resumes, so lanes count as being at the instruction that holds them. */
typedef struct Place {
    ptxvm_warp warp;
    ptxvm_dim3 block;
    const ptxvm_instruction *instruction; /* the next to execute; NULL if the warp has exited */
    const ptxvm_instruction *holder;      /* what the active lanes must get past first, or NULL */
    uint32_t depth;
    LaneMask launched, live;
    LaneMask active, guarded_off; /* the lanes at the instruction, and those of them that its guard turns off */
    unsigned waiting_count;
    Waiting waiting[LANE_COUNT]; /* the other live lanes, by line */
} Place;

typedef struct Focus {
    ptxvm_warp warp;
    unsigned lane;
} Focus;

Focus engine_focus(const Engine *engine);
Place engine_place(const Engine *engine, ptxvm_warp warp);
ptxvm_dim3 engine_block_id(const Engine *engine, ptxvm_warp warp);
ptxvm_dim3 engine_thread_id(const Engine *engine, Focus focus);
unsigned engine_warps_per_block(const Engine *engine);

bool engine_move_focus(Task *task, Engine *engine, Focus focus);
/* Each of these keeps the other half of the focus. */
bool engine_focus_block(Task *task, Engine *engine, ptxvm_dim3 block);
bool engine_focus_thread(Task *task, Engine *engine, ptxvm_dim3 thread);

/* The warps of the resident blocks, in order. */
const ptxvm_warp *engine_warps(Task *task, const Engine *engine, size_t *count);
/* The reconvergence stack of a place's active lanes, innermost first. */
const ptxvm_join *engine_stack(Task *task, const Engine *engine, const Place *place, size_t *count);

/* What names mean in an expression: one call of a function, in one warp. */
typedef struct Scope {
    ptxvm_warp warp;
    const ptxvm_instruction *instruction; /* the next, or in a caller the call; never NULL */
    uint32_t depth;
    LaneMask active;
} Scope;

/* The calls that a place's active lanes are in, innermost first. There is always one. */
const Scope *engine_backtrace(Task *task, const Engine *engine, const Place *place, size_t *count);
/* The focused warp's innermost call. */
Scope engine_scope(const Engine *engine);

/* ---- Moving ---- */

typedef enum Motion {
    MOTION_STEP,      /* one instruction of the focused warp; if that was its last, the focus goes to the next warp */
    MOTION_NEXT,      /* the same, over a call */
    MOTION_STEP_LINE, /* to another source line */
    MOTION_NEXT_LINE, /* the same, over calls */
    MOTION_FINISH,
    MOTION_DIVERGE,
    MOTION_JOIN,
    MOTION_CONTINUE,
    MOTION_BACK,
    MOTION_BACK_LINE, /* to the start of the source line before */
    MOTION_REVERSE_CONTINUE,
} Motion;

typedef enum StopKind {
    STOP_STEP,
    STOP_BREAKPOINT,
    STOP_WATCH,
    STOP_DIVERGE,
    STOP_JOIN,
    STOP_FAULT,
    STOP_DEADLOCK,
    STOP_START,
    STOP_EXIT,
    STOP_INTERRUPT,
    STOP_FINDING,
} StopKind;

typedef struct Stop {
    StopKind kind;
    unsigned point;                     /* the number of the breakpoint or watchpoint */
    LaneMask lanes;                     /* that met its condition, or wrote */
    const ptxvm_instruction *writer;    /* for STOP_WATCH */
    const ptxvm_error *fault;           /* valid until the engine moves */
    const char *finding, *finding_json; /* its message, and its line of a report, which may be NULL */
    bool warp_exited;                   /* and so the focus has moved */
} Stop;

/* Repeats a motion, until it stops for another reason. MOTION_STEP and MOTION_BACK pass breakpoints and watchpoints,
 * the two that continue heed them in every warp, and the rest in the focused warp. Only those two stop at findings. */
bool engine_move(Task *task, Engine *engine, Motion motion, uint64_t count, Stop *stop);
/* Goes to a position of the session, and focuses on the warp that runs there. */
bool engine_go_to(Task *task, Engine *engine, uint64_t position, Stop *stop);
/* Ends the motion or explanation that is under way. Safe in a signal handler, and from another thread. */
void engine_interrupt(Engine *engine);

/* ---- Breakpoints and watchpoints ---- */

typedef enum PointKind { POINT_BREAK, POINT_WATCH_REGISTER, POINT_WATCH_MEMORY } PointKind;

/* Bytes of memory. Shared memory is that of the owner's block, and local memory that of the owner. */
typedef struct Extent {
    ptxvm_space space;
    uint64_t address, size;
    Focus owner;
} Extent;

typedef struct Point {
    struct Point *next;
    unsigned number;
    PointKind kind;
    const char *text, *condition_text; /* as given; the second may be NULL */
    const Expression *condition;
    const ptxvm_instruction *const *instructions; /* of a breakpoint; at least one, and then NULL */
    const ptxvm_register *reg;                    /* watched in the warp of `extent.owner` */
    Extent extent;
    const ValueType *element; /* of watched memory */
    Task memory;              /* owns all of this */
} Point;

/* The instructions at LINE, LABEL, FUNCTION or FILE:LINE, and then NULL. A line with no code stands for the next that
 * has some. */
const ptxvm_instruction *const *engine_locate(Task *task, const Engine *engine, const char *location);
/* `condition` may be NULL. */
const Point *engine_break(Task *task, Engine *engine, const char *location, const char *condition);
/* `target` is a register of the focused warp, or `[SPACE] ADDRESS`. The condition is tested before the write. */
const Point *engine_watch(Task *task, Engine *engine, const char *target, const char *condition);
bool engine_delete(Task *task, Engine *engine, unsigned number);
const Point *engine_points(const Engine *engine);

/* ---- Values ---- */

bool engine_evaluate(Task *task, const Engine *engine, Scope scope, const char *text, LaneValues *values);
/* A register that is declared as bits has the type that the instructions give it. */
LaneValues engine_read_register(const Engine *engine, Scope scope, const ptxvm_register *reg);
const ptxvm_register *engine_find_register(Task *task, Scope scope, const char *name);
/* Writes the scope's active lanes. */
bool engine_set(Task *task, Engine *engine, Scope scope, const char *name, const char *text);

/* Evaluates `[SPACE] ADDRESS` in the focused lane. The extent is one element, of type u32 if nothing says another. */
bool engine_find_address(Task *task, const Engine *engine, Scope scope, const char *text, Extent *extent,
                         const ValueType **element);
bool engine_read_memory(Task *task, const Engine *engine, Extent extent, void *to);

/* ---- Why ---- */

typedef enum CauseKind {
    CAUSE_NONE, /* the lane is active, or nothing has written the register */
    CAUSE_BRANCH,
    CAUSE_GUARD,
    CAUSE_EXIT,
    CAUSE_WAIT,
    CAUSE_WRITE,
    CAUSE_STORE,
    CAUSE_SET,
} CauseKind;

/* The first is the answer, and each later one explains something before it. */
typedef struct Cause {
    struct Cause *next;
    CauseKind kind;
    const char *text;
    const ptxvm_instruction *instruction; /* may be NULL */
    const char *inputs;                   /* what it read in that lane: "%r1 = 17, %r2 = 16"; may be NULL */
    Focus thread;
    uint64_t position;
} Cause;

/* These search the past, and come back to where the session was. */
const Cause *engine_why_lane(Task *task, Engine *engine, unsigned lane);
const Cause *engine_why_register(Task *task, Engine *engine, Scope scope, const char *name);

/* ---- Text ---- */

/* A line of the PTX, if `file` is NULL, or of a source file. NULL if there is no such line, or no such file. */
const char *engine_line_text(Engine *engine, const char *file, uint32_t line);
/* Where a source file is on this machine: as named, or else beside the PTX. NULL if it is in neither place. */
const char *engine_source_path(Engine *engine, const char *file);
bool engine_has_line_information(const Engine *engine);
/* Names the compiler flag that adds line information. */
const char *engine_line_advice(const Engine *engine);
bool engine_is_compiler_output(const Engine *engine);
