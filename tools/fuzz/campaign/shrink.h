/* shrink.h: makes a failing test as simple as its generator can, while it fails in the same way. */
#pragma once

#include "tools/fuzz/generator.h"

typedef struct Reduction {
    const Test *test;
    Verdict verdict; /* of that test alone; no failure if it needs its batch, or does not fail again */
    /* Of the first variant that had no more traits than the result. Other tests are likelier to have these. */
    const char *early_traits;
    bool is_finished;
} Reduction;

typedef struct Effort {
    double deadline;
    bool wants_only_traits; /* so a variant is tried only if it has fewer */
} Effort;

bool test_shrink(Task *task, const Bench *bench, const Test *test, const char *variant, const Verdict *verdict,
                 Effort effort, Reduction *reduction);
/* Normalised. */
const char *test_traits(Task *task, const Bench *bench, const Test *test);
