/* causes.h: what is known to fail, so that each cause is reported once and then costs little.
 * A failure has a known cause if it has all the traits of a finding's case, or of one that led to that finding; if it
 * is wrong code with a finding's suspect instruction; or if it stops the compiler with a finding's very symptom. */
#pragma once

#include "tools/fuzz/campaign/coverage.h"
#include "tools/fuzz/campaign/finding.h"

typedef struct Cause {
    struct Cause *next;
    const char *name; /* of the finding */
    Kind kind;
    const char *symptom, *traits;
    const char *forms; /* of the finding's PTX; NULL for a further list of traits that leads to the same finding */
} Cause;

typedef struct Causes {
    Task *task; /* owns them */
    Cause *first;
} Causes;

void causes_add(Causes *causes, const Cause *cause);
const Cause *causes_named(const Causes *causes, const char *name);
/* The cause whose traits a failed test has, or NULL. */
const Cause *causes_explain(const Causes *causes, const Verdict *verdict, const char *traits);
/* The cause that a failure shares a suspect instruction or a symptom with, or NULL. */
const Cause *causes_relate(Task *task, const Causes *causes, Coverage *coverage, const Verdict *verdict);
/* Whether a test with these traits is known to stop the compiler, and with it the rest of a batch. */
bool causes_forbid(const Causes *causes, const char *traits);
