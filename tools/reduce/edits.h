/* edits.h: cuts in a text, made together. */
#pragma once

#include "tools/support/task.h"

typedef struct Name {
    const char *text;
    size_t length;
} Name;

/* Cuts from `start` to `end`. */
typedef struct Edit {
    const char *start, *end;
    bool leaves_space;
    Name old_name, new_name; /* if there is one, the old is replaced in all the text that follows */
    const char *partner;     /* a closing brace to cut as well, or NULL */
} Edit;

typedef struct Edits {
    Edit *items; /* by rising start; one may lie inside another */
    size_t count;
} Edits;

const char *edits_apply(Task *task, const char *text, Edits edits);
