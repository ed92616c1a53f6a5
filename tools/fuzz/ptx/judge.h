/* judge.h: the two judges of PTX. Both take the plain lowering's answer as the right one.
 * `self` compares it with the fast lowering and with one more way of running; `driver`, with a real GPU. */
#pragma once

#include "tools/fuzz/ptx/gpu.h"

typedef struct Judge {
    ptxvm_device *reference;
    ptxvm_device *fast; /* for `self` */
    Gpu gpu;            /* for `driver` */
    bool is_driver;
} Judge;

/* Call judge_close whether or not this succeeds. */
bool judge_open(Task *task, bool is_driver, Judge *judge);
void judge_close(Judge *judge);

/* Options of `ptxvm run` that must not change a result, among those that this host has. */
const char *judge_pick_variant(Task *task, const Judge *judge, Rng *rng);

/* A whole module with one kernel to launch. */
typedef struct Exhibit {
    const char *ptx;
    const Trial *trial;
} Exhibit;

/* `together` is one module that has all the exhibits' kernels, which saves the driver's time. */
bool judge_exhibits(Task *task, Judge *judge, const char *variant, const char *together, const Exhibit *exhibits,
                    size_t count, Verdict *verdicts);
/* Sentences that say who else agrees with the expected values of an exhibit that has failed. */
const char *judge_second_opinion(Task *task, Judge *judge, Exhibit exhibit);
