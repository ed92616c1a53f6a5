#include "grammar/support/source.h"

#include "grammar/support/units.h"

#include <string.h>

Source source_open(Arena *arena, const char *name, const char *text, uint32_t size) {
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    Source source = {
        .name = arena_string(arena, name, strlen(name)), .text = arena_string(arena, text, size), .size = size};
    const char *end = source.text + size;
    VEC_PUSH(arena, source.line_starts, 0);
    for (const char *at = source.text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        VEC_PUSH(arena, source.line_starts, (uint32_t)(at + 1 - source.text));
    units_find(arena, &source);
    return source;
}

uint32_t source_line_of(const Source *source, uint32_t offset) {
    uint32_t low = 1, high = source->line_starts.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (source->line_starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Place source_place(const Source *source, uint32_t offset) {
    Place place = {source_line_of(source, offset), 1};
    for (uint32_t at = source->line_starts.items[place.line - 1]; at < offset; at++)
        place.column += ((uint8_t)source->text[at] & 0xc0) != 0x80;
    return place;
}

Span source_line(const Source *source, uint32_t line) {
    if (line == 0 || line > source->line_starts.count)
        return (Span){0, 0};
    uint32_t start = source->line_starts.items[line - 1];
    uint32_t end = line < source->line_starts.count ? source->line_starts.items[line] - 1 : source->size;
    if (end > start && source->text[end - 1] == '\r')
        end--;
    return (Span){start, end - start};
}
