/* diag.h: what reading a PTX text found wrong with it, as data. */
#pragma once

#include "grammar/support/source.h"

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct Diag {
    Severity severity; /* a note belongs to the error or warning before it */
    Span span;
    const char *message;
} Diag;

typedef struct Diags {
    Arena *arena;
    VEC(Diag) list;
    uint32_t error_count;
} Diags;

__attribute__((format(printf, 4, 5))) void diags_add(Diags *diags, Severity severity, Span span, const char *format,
                                                     ...);
