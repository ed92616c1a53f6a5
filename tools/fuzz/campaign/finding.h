/* finding.h: a finding's folder, with finding.json, the case, its PTX and a README. It appears whole or not at all. */
#pragma once

#include "tools/fuzz/generator.h"

typedef struct Finding {
    const char *name;
    const char *subject, *version, *against; /* --compiler, its version, and --against or "" */
    const char *language, *source, *variant;
    Verdict verdict;
    const char *traits, *forms; /* of the case and of its PTX, as words */
    const char *opinions;       /* who else agrees, for the report */
    uint64_t seed, number;
    bool is_reduced;
} Finding;

/* "wrong-code", "crash", "invalid-ptx" or "hang". */
const char *kind_name(Kind kind);

/* The same for the same cause in every campaign, so that shards merge. */
const char *finding_name(Task *task, const Finding *finding);
/* Builds the folder in `scratch`, and moves it into `findings` unless one of its name is there. */
bool finding_write(Task *task, const Finding *finding, const char *scratch, const char *findings);
/* Reads all but the opinions and the verdict's detail, command and PTX. */
bool finding_read(Task *task, const char *folder, Finding *finding);
