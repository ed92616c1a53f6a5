#include "tools/values/sheet.h"

#include <ctype.h>

#include "tools/support/text.h"
#include "tools/values/notation.h"
#include "tools/values/table.h"

typedef struct Sheet {
    Task *task;
    const char *path;
    const ValueType *type;
    Table table;
    const Row *header; /* the last row above the numbers, or NULL */
    Row *rows, *end;   /* those of numbers */
    size_t margin;     /* empty columns on the left */
} Sheet;

#define sheet_fail(sheet, row, ...)                                                     \
    task_fail((sheet)->task, STATUS_REJECTED, "%s:%zu: %s", (sheet)->path, (row)->line, \
              task_format((sheet)->task, __VA_ARGS__))

static size_t row_margin(const Row *row) {
    size_t margin = 0;
    while (!*row->cells[margin])
        margin++;
    return margin;
}

/* A mistyped number or a mark for a missing one must not pass for a heading, and be skipped. */
static bool cell_is_heading(const char *cell) {
    static const char *const missing_marks[] = {"NA", "N/A", "null", "none", "-", "?"};
    for (size_t i = 0; i < COUNT_OF(missing_marks); i++)
        if (strcasecmp(cell, missing_marks[i]) == 0)
            return false;
    if (cell[0] == '#' && (text_equals(cell, "#N/A") || strpbrk(cell, "!?")))
        return false;
    bool starts_as_number = isdigit((unsigned char)cell[strspn(cell, "+-.($")]);
    return !cell_is_numeric(cell) && !(starts_as_number && !strchr(cell, ' '));
}

static bool sheet_skip_headings(Sheet *sheet) {
    sheet->rows = sheet->table.rows;
    sheet->end = sheet->rows + sheet->table.row_count;
    while (sheet->rows < sheet->end && cell_is_heading(sheet->rows->cells[row_margin(sheet->rows)]))
        sheet->header = sheet->rows++;
    if (sheet->rows == sheet->end)
        return task_fail(sheet->task, STATUS_REJECTED, "%s: no line starts with a number", sheet->path);

    sheet->margin = SIZE_MAX;
    for (const Row *row = sheet->rows; row < sheet->end; row++)
        if (row_margin(row) < sheet->margin)
            sheet->margin = row_margin(row);
    return true;
}

static bool sheet_check_header(const Sheet *sheet) {
    const Row *header = sheet->header;
    if (!header || header->count != sheet->rows->count || header->line + 1 != sheet->rows->line)
        return true;
    if (row_margin(header) > sheet->margin)
        return sheet_fail(sheet, header,
                          "the first column has no heading, so it may be an index; name it or remove it");
    const char *first = header->cells[row_margin(header)];
    const char *last = header->cells[header->count - 1], *last_word = strrchr(last, ' ');
    bool ends_in_value =
        cell_is_numeric(last) || (last_word && strchr(last_word, '.') && cell_is_numeric(last_word + 1));
    if (ends_in_value && !text_after(first, "#"))
        return sheet_fail(sheet, header, "'%s' is not a number; if this line is a title, start it with '# '", first);
    return true;
}

static char *row_join(Task *task, const Row *row) {
    char *text = row->cells[0];
    for (size_t i = 1; i < row->count; i++)
        text = task_format(task, "%s,%s", text, row->cells[i]);
    return text;
}

/* Whether the row's commas could be those inside one number, as in 1,5 and 1,500,000.25. */
static bool row_may_be_one_number(Task *task, const Row *row, const ValueType *type) {
    enum { MOST_GROUPS = 7 };
    if (row->count == 1 || row->count > MOST_GROUPS)
        return row->count == 1;
    const char *text = row_join(task, row);
    return notation_allows(text, '.') || (type->kind == VALUE_FLOAT && notation_allows(text, ','));
}

static bool row_has_leading_zero(const Row *row) {
    for (size_t i = 1; i < row->count; i++)
        if (row->cells[i][0] == '0' && isdigit((unsigned char)row->cells[i][1]))
            return true;
    return false;
}

/* One column is saved with no quotation marks around its commas, so "1,5" may be one number or two. */
static bool sheet_settle_commas(Sheet *sheet) {
    if (sheet->table.is_separator_certain || (sheet->header && sheet->header->count > 1))
        return true;
    const Row *split = NULL;
    bool is_ragged = false, has_leading_zero = false;
    for (const Row *row = sheet->rows; row < sheet->end; row++) {
        if (!row_may_be_one_number(sheet->task, row, sheet->type))
            return true;
        split = !split && row->count > 1 ? row : split;
        is_ragged |= row->count != sheet->rows->count;
        has_leading_zero |= row_has_leading_zero(row);
    }
    if (!split)
        return true;
    if (has_leading_zero || (sheet->header && is_ragged)) {
        for (Row *row = sheet->rows; row < sheet->end; row++) {
            row->cells[0] = row_join(sheet->task, row);
            row->count = 1;
        }
        return true;
    }
    if (!is_ragged && (split->count > 2 || sheet->type->kind != VALUE_FLOAT))
        return true;
    return sheet_fail(sheet, split,
                      "'%s' may be one number or %zu; add the first line 'sep=,' if commas separate numbers, or "
                      "'sep=;' if they are part of them",
                      row_join(sheet->task, split), split->count);
}

/* Where no number shows which mark is for decimals, semicolons between cells suggest the comma. Anywhere else it is the
 * point, and a comma among integers can only mark thousands. */
static bool mark_is_in_doubt(const Sheet *sheet, const char *cell) {
    if (sheet->table.separator == ';')
        return strchr(cell, '.');
    return strchr(cell, ',') && sheet->type->kind == VALUE_FLOAT;
}

/* The first number that only one decimal mark explains decides for the file. */
static bool sheet_find_decimal_mark(const Sheet *sheet, char *mark) {
    const Row *doubtful_row = NULL;
    const char *doubtful = NULL;
    for (const Row *row = sheet->rows; row < sheet->end; row++) {
        for (size_t i = 0; i < row->count; i++) {
            bool allows_point = notation_allows(row->cells[i], '.'), allows_comma = notation_allows(row->cells[i], ',');
            if (allows_point != allows_comma) {
                *mark = allows_point ? '.' : ',';
                return true;
            }
            if (allows_comma && !doubtful && mark_is_in_doubt(sheet, row->cells[i])) {
                doubtful_row = row;
                doubtful = row->cells[i];
            }
        }
    }
    *mark = sheet->table.separator == ';' && sheet->type->kind == VALUE_FLOAT ? ',' : '.';
    return !doubtful ||
           sheet_fail(sheet, doubtful_row,
                      "the mark in '%s' may be for decimals or thousands; drop it, or add a fourth decimal", doubtful);
}

/* Rows of a plain list may have any lengths. Under a header, or with a gap inside, they are a table, in which a missing
 * value would shift all those after it. */
static bool sheet_check_gaps(const Sheet *sheet) {
    const Row *first = sheet->rows;
    bool is_table = sheet->header && sheet->header->count > 1;
    for (const Row *row = first; row < sheet->end; row++)
        for (size_t i = sheet->margin; i < row->count; i++)
            is_table |= !*row->cells[i];
    for (const Row *row = first + 1; is_table && row < sheet->end; row++) {
        for (size_t i = 0; i < row->count || i < first->count; i++) {
            bool is_filled = i < row->count && *row->cells[i], first_is_filled = i < first->count && *first->cells[i];
            if (is_filled != first_is_filled)
                return sheet_fail(sheet, is_filled ? first : row, "column %zu has no value, but has one on line %zu",
                                  i + 1, (is_filled ? row : first)->line);
        }
    }
    return true;
}

static bool sheet_convert(const Sheet *sheet, char mark, Array *array) {
    size_t count = 0;
    for (const Row *row = sheet->rows; row < sheet->end; row++)
        for (size_t i = 0; i < row->count; i++)
            count += *row->cells[i] != '\0';
    if (!array_create(sheet->task, sheet->type, count, array))
        return false;

    size_t index = 0;
    for (const Row *row = sheet->rows; row < sheet->end; row++) {
        for (size_t i = 0; i < row->count; i++) {
            char *cell = row->cells[i];
            if (!*cell)
                continue;
            if (notation_allows(cell, mark))
                notation_normalise(cell, mark);
            else if (notation_allows(cell, mark == '.' ? ',' : '.'))
                return sheet_fail(sheet, row, "'%s' does not use '%c' for decimals, as earlier numbers do", cell, mark);
            uint64_t bits = 0;
            if (!value_parse(sheet->task, sheet->type, cell, &bits))
                return sheet_fail(sheet, row, "%s", sheet->task->problem);
            array_set(array, index++, bits);
        }
    }
    return true;
}

bool sheet_read(Task *task, const File *file, const ValueType *type, Array *array) {
    Sheet sheet = {task, file->path, type};
    char mark = '.';
    return table_read(task, file, &sheet.table) && sheet_skip_headings(&sheet) && sheet_settle_commas(&sheet) &&
           sheet_check_header(&sheet) && sheet_check_gaps(&sheet) && sheet_find_decimal_mark(&sheet, &mark) &&
           sheet_convert(&sheet, mark, array);
}

void sheet_write(FILE *stream, const Array *array, char separator) {
    size_t width = array->shape.rank > 1 ? array->shape.sizes[array->shape.rank - 1] : 1;
    for (size_t i = 0; i < array->count; i++) {
        ValueText value = array_format(array, i);
        /* With its point, a whole float shows that the commas around it are separators. */
        bool needs_point = array->type->kind == VALUE_FLOAT && value.text[strspn(value.text, "-" DIGITS)] == '\0';
        fprintf(stream, "%s%s%c", value.text, needs_point ? ".0" : "", (i + 1) % width ? separator : '\n');
    }
}
