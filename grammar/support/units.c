#include "grammar/support/units.h"

#include <string.h>

static bool starts_with(const char *text, size_t size, const char *mark) {
    return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

bool text_is_linked(const char *text, size_t size) {
    return starts_with(text, size, UNIT_MARK);
}

static void start_unit(Arena *arena, Source *source, uint32_t line_number, const char *mark, uint32_t layer) {
    Span line = source_line(source, line_number);
    if (source->units.count) {
        Span *last = &source->units.items[source->units.count - 1].span;
        last->length = line.offset - 1 - last->offset;
    }
    const char *name = arena_string(arena, source->text + line.offset + strlen(mark), line.length - strlen(mark));
    VEC_PUSH(arena, source->units, (Unit){name, {span_end(line), source->size - span_end(line)}, line_number, layer});
}

void units_find(Arena *arena, Source *source) {
    if (!text_is_linked(source->text, source->size)) {
        VEC_PUSH(arena, source->units, (Unit){source->name, {0, source->size}});
        return;
    }
    for (uint32_t number = 1, layer = 0; number <= source->line_starts.count; number++) {
        Span line = source_line(source, number);
        if (starts_with(source->text + line.offset, line.length, UNIT_MARK))
            start_unit(arena, source, number, UNIT_MARK, layer);
        else if (starts_with(source->text + line.offset, line.length, LAYER_MARK))
            start_unit(arena, source, number, LAYER_MARK, ++layer);
    }
}

FileLine source_file_line(const Source *source, uint32_t line) {
    const Unit *units = source->units.items;
    uint32_t low = 0, high = source->units.count - 1;
    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (units[middle].lines_before <= line)
            low = middle;
        else
            high = middle - 1;
    }
    return (FileLine){units[low].name, line > units[low].lines_before ? line - units[low].lines_before : 1};
}
