/* diag.h: what reading a PTX text found wrong with it, as data.
 * - At most DIAG_LIMIT errors and as many warnings are kept; the rest are dropped, with their notes. */
#pragma once

#include "grammar/support/source.h"

#include <stdbool.h>

enum { DIAG_LIMIT = 50 };

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct Diag {
    Severity severity; /* a note belongs to the error or warning before it */
    Span span;
    const char *message;
} Diag;

typedef struct Diags {
    Arena *arena;
    VEC(Diag) list;
    uint32_t error_count, warning_count;
    bool dropped_last;
} Diags;

__attribute__((format(printf, 4, 5))) void diags_add(Diags *diags, Severity severity, Span span, const char *format,
                                                     ...);

static inline bool diags_are_full(const Diags *diags) {
    return diags->error_count >= DIAG_LIMIT;
}

/* Puts them in the order of the text, and ends with a note if the limit was reached. */
void diags_finish(Diags *diags);
