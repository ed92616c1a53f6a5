#include "grammar/support/diag.h"

void diags_add(Diags *diags, Severity severity, Span span, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = arena_vformat(diags->arena, format, args);
    va_end(args);
    VEC_PUSH(diags->arena, diags->list, (Diag){severity, span, message});
    diags->error_count += severity == SEVERITY_ERROR;
}
