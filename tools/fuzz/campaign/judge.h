/* judge.h: compiles tests, runs them on the VM, and says which of them failed and how.
 * - A test is blamed for stopping the compiler only once it has done so alone. */
#pragma once

#include "tools/fuzz/generator.h"

static inline bool kind_is_failure(Kind kind) {
    return kind >= KIND_WRONG_CODE;
}

/* Judges the text of one test against a trial, which may be NULL if only compiling matters. */
bool source_judge(Task *task, const Bench *bench, const char *source, const char *variant, const Trial *trial,
                  Verdict *verdict);
/* A bench whose compiler gives up sooner, for looking into a hang that has been seen. */
const Bench *bench_hurry(Task *task, const Bench *bench);
