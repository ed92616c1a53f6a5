/* timeline.h: a seeded launch that can be paused before any PTX instruction, and moved to any step.
 * - Between calls the worker is paused, or the launch has ended.
 * - Pausing has no bearing on the course. That depends only on the seed and on the inputs, so going back is a
 *   checkpoint and a re-run, with no log of what instructions did.
 * - The state at a position includes all the inputs that were given there. */
#pragma once

#include "vm/observe/history.h"
#include "vm/sched/pool.h"

typedef enum InputKind { INPUT_FAVOUR, INPUT_UNFAVOUR, INPUT_REGISTER } InputKind;

/* Something that came from outside. */
typedef struct Input {
    InputKind kind;
    uint64_t block;
    uint32_t warp;
    /* The rest is for a register. */
    const Function *function;
    uint32_t depth, index, lanes;
    uint64_t values[WARP_SIZE];
} Input;

/* Called as the launch comes to each instruction, which is NULL at a function's end. True pauses. */
typedef bool StepFn(void *context, const Exec *exec, const Op *op);

enum { SIEVE_SIZE = 4096 };

typedef struct Timeline {
    Observer observer;
    uint64_t alarm; /* the next position at which more is to be done than to call `on_step` */
    bool is_resuming;
    StepFn *on_step;
    void *context;
    Pool *pool;
    struct Record *records; /* of the inputs, in order */
    size_t record_count, record_capacity, inputs_done;
    uint64_t told;           /* subscribers know of the steps before this position */
    uint64_t checkpoint_due; /* by the host's clock */
    Launch launch;
    Worker worker;
    History history;
    bool is_skipped[SIEVE_SIZE]; /* by sieve_index: `on_step` may be spared these instructions */
} Timeline;

static inline size_t sieve_index(const Op *op) {
    return (uintptr_t)op / sizeof *op % SIEVE_SIZE;
}

/* Starts the launch of a zeroed timeline, whose grid and code are set, and pauses it at position 0. */
void timeline_begin(Timeline *timeline, Pool *pool);
void timeline_end(Timeline *timeline);

static inline uint64_t timeline_position(const Timeline *timeline) {
    return timeline->worker.exec.steps;
}

static inline bool timeline_has_ended(const Timeline *timeline) {
    return !worker_is_paused(&timeline->worker);
}

static inline const Op *timeline_next_op(const Timeline *timeline) {
    return timeline->worker.exec.path->pc->detail->op;
}

/* Goes on until `on_step`, which may be NULL and is not shown the present step, pauses; or until a position. */
void timeline_run(Timeline *timeline, uint64_t until, StepFn *on_step, void *context);
/* False, with no move, if it cannot go back. */
bool timeline_seek(Timeline *timeline, uint64_t position);
/* Goes back to the last earlier step that passes a test. False, with no move, if none does. */
bool timeline_find_last(Timeline *timeline, StepFn *test, void *context);
/* Applies an input to a launch that has not ended, in place of those at later positions. False if the host has no
 * memory. */
bool timeline_give(Timeline *timeline, const Input *input);

#define INNERMOST_CALL UINT32_MAX

/* A lane's call of a function at a depth, or NULL. */
Frame *lane_call(const Group *group, unsigned lane, const Function *function, uint32_t depth);
