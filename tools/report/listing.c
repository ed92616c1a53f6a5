#include "tools/report/listing.h"

#include <sys/param.h>

#include "tools/support/terminal.h"
#include "tools/support/text.h"

enum { HEAD_ROWS = 8, TAIL_ROWS = 2, MOST_COLUMNS = 16, FOLD_FROM = 8, MOST_REACHED = 8 };

typedef struct Layout {
    size_t columns, rows;
    int index_width, value_width;
} Layout;

static bool row_is_shown(Layout layout, size_t row) {
    return layout.rows <= HEAD_ROWS + 2 * TAIL_ROWS || row < HEAD_ROWS || row >= layout.rows - TAIL_ROWS;
}

/* Columns come in powers of two, so that warps and tiles line up. */
static Layout layout_choose(const Array *array, unsigned width) {
    Layout layout = {MOST_COLUMNS, .index_width = snprintf(NULL, 0, "%zu", array->count - 1)};
    size_t span = MIN(array->count, (size_t)(HEAD_ROWS + 2 * TAIL_ROWS) * MOST_COLUMNS);
    for (size_t i = 0; i < span; i++) {
        size_t longer =
            MAX(strlen(array_format(array, i).text), strlen(array_format(array, array->count - 1 - i).text));
        layout.value_width = MAX(layout.value_width, (int)longer);
    }
    while (layout.columns > 1 &&
           strlen("  []") + layout.index_width + layout.columns * (layout.value_width + 2) > width)
        layout.columns /= 2;
    layout.rows = howmany(array->count, layout.columns);
    return layout;
}

static void rows_print(FILE *stream, const Array *array) {
    Layout layout = layout_choose(array, terminal_width(stream));
    for (size_t row = 0; row < layout.rows; row++) {
        if (!row_is_shown(layout, row)) {
            terminal_print(stream, STYLE_DIM, "  ... %zu more; --json or --save gives them all\n",
                           (layout.rows - HEAD_ROWS - TAIL_ROWS) * layout.columns);
            row = layout.rows - TAIL_ROWS;
        }
        size_t first = row * layout.columns;
        terminal_print(stream, STYLE_DIM, "  [%*zu]", layout.index_width, first);
        for (size_t i = first; i < MIN(first + layout.columns, array->count); i++)
            fprintf(stream, "  %*s", layout.value_width, array_format(array, i).text);
        fputc('\n', stream);
    }
}

static bool array_is_uniform(const Array *array) {
    size_t size = array->type->size;
    return memcmp(array->bytes, array->bytes + size, array_size(array) - size) == 0;
}

/* Compilers declare every result as bits, so its other likely readings are given too. */
static void readings_print(FILE *stream, const Array *array) {
    static const ValueKind kinds[] = {VALUE_SIGNED, VALUE_FLOAT};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const ValueType *type = value_type_sized(kinds[i], array->type->size);
        if (type && !text_equals(value_format(type, array_get(array, 0)).text, array_format(array, 0).text))
            terminal_print(stream, STYLE_DIM, ", or as %s %s", type->name,
                           value_format(type, array_get(array, 0)).text);
    }
}

static void buffer_print(Task *task, FILE *stream, const Buffer *buffer) {
    const Array *array = &buffer->array;
    terminal_print(stream, STYLE_BOLD, "%s", buffer_title(task, buffer));
    fprintf(stream, ": %s[%zu]", array->type->name, array->count);
    if (buffer->is_guessed)
        terminal_print(stream, STYLE_DIM, " (a guess; --type %s=TYPE changes it)", buffer->position);
    bool is_result = buffer->role == BUFFER_RESULT;
    if (array->count == 1 || ((is_result || array->count > FOLD_FROM) && array_is_uniform(array))) {
        fprintf(stream, " = %s%s", array->count > 1 ? "all " : "", array_format(array, 0).text);
        if (is_result && buffer->is_untyped)
            readings_print(stream, array);
        fputc('\n', stream);
    } else {
        fputc('\n', stream);
        rows_print(stream, array);
    }
}

size_t listing_print(Task *task, FILE *stream, const Buffers *buffers) {
    size_t shown = 0, reached = 0;
    for (const Buffer *buffer = buffers->first; buffer; buffer = buffer->next) {
        bool is_news =
            buffer->array.count > 0 && !buffer->is_alias && (buffer->is_changed || buffer->role == BUFFER_RESULT);
        if (is_news && (buffer->role != BUFFER_REACHED || reached++ < MOST_REACHED)) {
            buffer_print(task, stream, buffer);
            shown++;
        }
    }
    if (reached > MOST_REACHED)
        terminal_print(stream, STYLE_DIM, "and %zu more allocations changed; --json gives them all\n",
                       reached - MOST_REACHED);
    return shown;
}
