/* side.h: one of the two runs that `ptxvm diff` or `ptxvm run --explore` compares. */
#pragma once

#include "tools/launch/launch.h"

typedef struct Side {
    const char *title; /* what tells it from the other */
    File source;
    Launch launch;
    const char *printed; /* by the kernel */
    ptxvm_error *fault;
    size_t finding_count;
} Side;

/* True if the kernel ran, even to a fault, and its buffers are back. The caller has read the source, and the operands
 * of `line` are the ARGs. Call side_close either way. */
bool side_run(Task *task, const CommandLine *line, Side *side);
/* The same, for a launch that has been prepared before. */
bool side_run_again(Task *task, const Launch *first, const char *seed, Side *side);
void side_close(Side *side);

static inline bool side_is_clean(const Side *side) {
    return !side->fault && !side->finding_count;
}

/* On stderr, unless it is clean. */
void side_explain_trouble(const Side *side);

/* The last instruction that wrote an element. */
typedef struct Store {
    const char *text; /* NULL if none did */
    uint32_t line;
    ptxvm_dim3 block, thread;
    const char *source_file; /* or NULL */
    uint32_t source_line;
    bool is_repeatable; /* the run that found it left the same value as the first */
} Store;

/* Runs the launch again, one instruction at a time. `buffer` is one of the side's. */
bool side_find_store(Task *task, const Side *side, const Buffer *buffer, size_t element, Store *store);
