/* suggest.h: finds the name that a mistyped word was meant to be. */
#pragma once

#include "tools/support/scope.h"

/* Start one as {.typed = word}, and offer it every valid name. */
typedef struct Suggestion {
    const char *typed, *best;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
/* "; did you mean PREFIXNAME?", or "" if nothing came close. */
const char *suggestion_text(Scope *scope, const Suggestion *suggestion, const char *prefix);
