/* near_miss.h: finds the name that a mistyped word was meant to be. */
#pragma once

#include "tools/support/task.h"

/* Start one as {.typed = word}, and offer it every valid name. */
typedef struct NearMiss {
    const char *typed, *best;
    size_t distance;
} NearMiss;

void near_miss_offer(NearMiss *near_miss, const char *name);
/* "; did you mean PREFIXNAME?", or "" if nothing came close. */
const char *near_miss_text(Task *task, const NearMiss *near_miss, const char *prefix);
