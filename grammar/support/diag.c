#include "grammar/support/diag.h"

#include <string.h>

void diags_add(Diags *diags, Severity severity, Span span, const char *format, ...) {
    if (severity != SEVERITY_NOTE) {
        uint32_t *count = severity == SEVERITY_ERROR ? &diags->error_count : &diags->warning_count;
        diags->dropped_last = *count >= DIAG_LIMIT;
        *count += !diags->dropped_last;
    }
    if (diags->dropped_last)
        return;
    va_list args;
    va_start(args, format);
    const char *message = arena_vformat(diags->arena, format, args);
    va_end(args);
    VEC_PUSH(diags->arena, diags->list, (Diag){severity, span, message});
}

/* The place among the first `count`, which are in order, of a diagnostic at `offset`. */
static uint32_t sorted_place(const Diag *list, uint32_t count, uint32_t offset) {
    uint32_t place = 0;
    while (place < count && (list[place].severity == SEVERITY_NOTE || list[place].span.offset <= offset))
        place++;
    return place;
}

void diags_finish(Diags *diags) {
    Diag *list = diags->list.items;
    for (uint32_t i = 0, place = 0; i < diags->list.count; i++) {
        Diag diag = list[i];
        place = diag.severity == SEVERITY_NOTE ? place + 1 : sorted_place(list, i, diag.span.offset);
        memmove(&list[place + 1], &list[place], (i - place) * sizeof *list);
        list[place] = diag;
    }
    if (diags_are_full(diags)) {
        Diag note = {SEVERITY_NOTE, list[diags->list.count - 1].span, "too many errors; the rest is not checked"};
        VEC_PUSH(diags->arena, diags->list, note);
    }
}
