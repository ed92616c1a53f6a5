/* state.h: what the parts of the engine share.
 * Records of the past are kept newest first, and none lies beyond the point where the future was last rewritten. */
#pragma once

#include <stdatomic.h>

#include "ptxvm_check.h"
#include "tools/debug/engine/engine.h"
#include "tools/support/sources.h"

/* A step that searching backwards for the focused warp's last instruction would not undo: the focus changed, or other
 * warps ran before that instruction. */
typedef struct Leap {
    struct Leap *earlier;
    uint64_t from, to;
    Focus focus_before;
    ptxvm_warp warp_after;
} Leap;

typedef struct Assignment {
    struct Assignment *earlier;
    uint64_t position;
    Scope scope;
    const ptxvm_register *reg;
} Assignment;

/* What the engine adds to a listing. */
typedef struct Annotations {
    bool *is_marked;         /* by instruction: some breakpoint or watchpoint may stop there */
    const ValueType **types; /* by register: how to show it; NULL for bits that are never a number */
} Annotations;

enum { MOST_PARKED = 32 };

struct Engine {
    Task *memory;
    Launch launch;
    ptxvm_session *session;
    Annotations *annotations; /* by listing */
    /* The marked instructions and the exits, and then NULL: all that continuing has to look at. */
    const ptxvm_instruction **notable;
    Focus focus;
    bool steers, has_inputs, is_checked;
    uint64_t finding_shown; /* the position of the last that a stop showed, or PTXVM_NO_POSITION */
    /* Warps that still stand where a stop showed them, so that no breakpoint repeats that stop. */
    ptxvm_warp parked[MOST_PARKED];
    unsigned parked_count;
    atomic_bool is_interrupted;
    Point *points;
    unsigned points_made;
    Leap *leaps;
    Assignment *assignments;
    SourceText ptx;
    Sources sources;
};

static inline bool warp_equals(ptxvm_warp a, ptxvm_warp b) {
    return a.block == b.block && a.index == b.index;
}

static inline uint64_t engine_position(const Engine *engine) {
    return ptxvm_session_position(engine->session);
}

static inline bool engine_is_interrupted(const Engine *engine) {
    return atomic_load_explicit(&engine->is_interrupted, memory_order_relaxed);
}

static inline Scope scope_of_step(const ptxvm_step *step) {
    return (Scope){step->warp, step->instruction, step->depth, step->active};
}

static inline bool instruction_writes(const ptxvm_instruction *instruction, const ptxvm_register *reg) {
    for (const ptxvm_register *const *written = instruction->writes; *written; written++)
        if (*written == reg)
            return true;
    return false;
}

static inline bool path_is_held(const ptxvm_path *path) {
    return path->state == PTXVM_PATH_AT_BARRIER || path->state == PTXVM_PATH_AT_COLLECTIVE;
}

/* engine.c */
LaneMask engine_launched_lanes(const Engine *engine, ptxvm_warp warp);
Focus engine_thread_focus(const Engine *engine, ptxvm_dim3 block, ptxvm_dim3 thread);
/* Call it when the session records an input, which discards those at later positions. */
void engine_note_input(Engine *engine);
bool engine_seek(Task *task, Engine *engine, uint64_t position);
/* Parks the focused warp. */
void engine_park(Engine *engine);
/* For a warp that is about to execute. True if it was parked. */
bool engine_unpark(Engine *engine, ptxvm_warp warp);
/* Focuses on one of some lanes, keeping the focused lane if it is among them. */
void engine_focus_among(Engine *engine, ptxvm_warp warp, LaneMask lanes);

/* place.c: whether lanes have yet to complete an instruction that they executed at some depth. */
bool lanes_are_inside(const Engine *engine, Scope executed);

/* forward.c and backward.c */
bool forward_move(Task *task, Engine *engine, Motion motion, uint64_t count, Stop *stop);
/* Describes the end of the launch, and focuses on the thread that it names, if any. */
Stop forward_end(Engine *engine);
bool backward_move(Task *task, Engine *engine, Motion motion, uint64_t count, Stop *stop);
void leaps_forget_after(Engine *engine, uint64_t position);
bool source_line_differs(const ptxvm_instruction *from, const ptxvm_instruction *to);

/* findings.c: the position of the first or the last in a range, or PTXVM_NO_POSITION. */
uint64_t findings_between(Engine *engine, uint64_t from, uint64_t to, bool wants_last);
/* Stops just before the step that raises one. */
bool finding_go_to(Task *task, Engine *engine, uint64_t position, Stop *stop);

/* points.c */
void marks_refresh(Engine *engine);
/* Whether a point of the kind stops at the next step; if so, fills in the stop. */
bool points_break(const Engine *engine, const ptxvm_step *step, Stop *stop);
bool points_watch(const Engine *engine, const ptxvm_step *step, Stop *stop);

static inline bool instruction_is_marked(const Engine *engine, const ptxvm_instruction *instruction) {
    return engine->annotations[instruction->listing->index].is_marked[instruction->index];
}

/* names.c */
const ValueType **registers_infer_types(Task *task, const ptxvm_listing *listing);
const ptxvm_register *register_lookup(Scope scope, const char *name);
/* A scalar parameter's name gives its value, unless its address is wanted. */
bool name_evaluate(Task *task, const Engine *engine, Scope scope, const char *name, bool wants_address,
                   LaneValues *values);
/* Replaces addresses with what they point to. */
void values_load(const Engine *engine, ptxvm_warp warp, LaneValues *values);
bool space_parse(const char *name, ptxvm_space *space);

/* evaluate.c */
bool expression_evaluate(Task *task, const Engine *engine, Scope scope, const Expression *expression,
                         LaneValues *values);
/* The same, but it leaves out the right of && or || where no active lane needs it, and so misses its mistakes. */
bool condition_evaluate(Task *task, const Engine *engine, Scope scope, const Expression *expression,
                        LaneValues *values);

/* stores.c: the lanes of the next step that will write to some of the extent. */
LaneMask step_stores_to(const Engine *engine, const ptxvm_step *step, const Extent *extent);
