/* Gives a module's diagnostics their lines, columns and excerpts. */
#include "grammar/support/units.h"
#include "runtime/api/api.h"

#include <string.h>

enum { CONTEXT_BYTES = 100 }; /* of a long line, on each side of the place */

static bool is_continuation(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static const char *excerpt_of(Arena *arena, const Source *source, Span span, uint32_t line_number) {
    Span line = source_line(source, line_number);
    const char *text = source->text;
    uint32_t line_end = line.offset + line.length, place = span.offset < line_end ? span.offset : line_end;
    uint32_t start = place - line.offset > CONTEXT_BYTES ? place - CONTEXT_BYTES : line.offset;
    uint32_t end = line_end - place > CONTEXT_BYTES ? place + CONTEXT_BYTES : line_end;
    while (start < place && is_continuation(text[start]))
        start++;
    while (end > place && is_continuation(text[end]))
        end--;
    char shown[2 * CONTEXT_BYTES + 1] = "", marks[2 * CONTEXT_BYTES + 2] = "";
    size_t mark_count = 0;
    for (uint32_t at = start; at < end; at++) {
        bool is_control = (uint8_t)text[at] < ' ' || text[at] == '\x7f';
        shown[at - start] = (char)(text[at] == '\t' || !is_control ? text[at] : '?');
        if (at < place && !is_continuation(text[at]))
            marks[mark_count++] = text[at] == '\t' ? '\t' : ' ';
    }
    marks[mark_count++] = '^';
    for (uint32_t at = place + 1; at < end && at < span.offset + span.length; at++)
        if (!is_continuation(text[at]))
            marks[mark_count++] = '~';
    return arena_format(arena, "%s\n%s\n", shown, marks);
}

const ptxvm_diagnostic *const *diagnostics_of(Arena *arena, const Module *module) {
    const ptxvm_diagnostic **list = ARENA_NEW(arena, const ptxvm_diagnostic *, module->diags.list.count + 1),
                           **next = list;
    VEC_EACH (diag, module->diags.list) {
        Place place = source_place(&module->source, diag->span.offset);
        FileLine origin = source_file_line(&module->source, place.line);
        ptxvm_diagnostic shown = {(ptxvm_severity)diag->severity,
                                  origin.line,
                                  place.column,
                                  arena_string(arena, diag->message, strlen(diag->message)),
                                  excerpt_of(arena, &module->source, diag->span, place.line),
                                  arena_string(arena, origin.file, strlen(origin.file))};
        *next++ = arena_copy(arena, &shown, sizeof shown);
    }
    return list;
}
