/* outcome.h: what the user wants done with a launch's buffers: --save and --expect.
 * Names and expected values are read before the launch, so that a slip does not cost a long run. */
#pragma once

#include "tools/launch/launch.h"

extern const OptionGroup outcome_options;

typedef struct Save {
    const Buffer *buffer;
    const char *path;
} Save;

typedef struct Expectation {
    const Buffer *buffer;
    const char *path; /* of a file that can be read only once the buffer's type is known, or NULL */
    Array want;
    Difference difference; /* if the counts are equal */
    const char *mismatch;  /* what is wrong, in words; NULL if it holds */
} Expectation;

typedef struct Outcome {
    Save *saves;
    Expectation *expectations;
    size_t save_count, expectation_count, mismatch_count;
    Tolerance tolerance;
} Outcome;

/* From --rtol and --atol. */
bool outcome_read_tolerance(Task *task, const CommandLine *line, Tolerance *tolerance);
bool outcome_plan(Task *task, const Launch *launch, Outcome *outcome);
/* Compares and saves, once the buffers have been fetched. A mismatch is no failure of this call. */
bool outcome_settle(Task *task, Outcome *outcome);
