/* source.h: a PTX text, and places in it.
 * - A Span is a byte range. Lines and columns are worked out only when someone is to read them.
 * - The text ends in a NUL that `size` does not count, and is under 4 GB. */
#pragma once

#include "grammar/support/arena.h"

typedef struct Span {
    uint32_t offset, length;
} Span;

/* One module of a text: see units.h. */
typedef struct Unit {
    const char *name;
    Span span;
    uint32_t lines_before, layer;
} Unit;

typedef struct Source {
    const char *name, *text;
    uint32_t size;
    VEC(uint32_t) line_starts;
    VEC(Unit) units;
} Source;

/* Both count from 1. A column counts characters, not bytes. */
typedef struct Place {
    uint32_t line, column;
} Place;

/* Copies the name and the text, less a byte-order mark. */
Source source_open(Arena *arena, const char *name, const char *text, uint32_t size);
uint32_t source_line_of(const Source *source, uint32_t offset);
Place source_place(const Source *source, uint32_t offset);
/* A line without its line ending; empty if there is no such line. */
Span source_line(const Source *source, uint32_t line);

static inline uint32_t span_end(Span span) {
    return span.offset + span.length;
}
/* From the start of one to the end of the other. */
static inline Span span_join(Span first, Span last) {
    return (Span){first.offset, span_end(last) - first.offset};
}

/* The arguments for a "%.*s" that prints a span. */
#define SPAN_TEXT(source, span) (int)(span).length, (source)->text + (span).offset
