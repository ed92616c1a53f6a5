#include "tools/values/table.h"

#include <csv.h>
#include <ctype.h>

#include "tools/support/text.h"
#include "tools/values/value.h"

#define SEPARATORS ",;\t "

typedef struct Lines {
    char **text;
    size_t count;
} Lines;

/* Typeset minus signs become ASCII. Typeset spaces become no-break spaces, which never separate cells. */
static void text_simplify(char *text) {
    static const char *const replacements[][2] = {
        {"\xe2\x88\x92", "-"}, {"\xe2\x80\xaf", "\xc2\xa0"}, {"\xe2\x80\x89", "\xc2\xa0"}};
    char *out = text;
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(replacements) && !text_after(text, replacements[i][0]))
            i++;
        if (i == COUNT_OF(replacements)) {
            *out++ = *text++;
        } else {
            text += strlen(replacements[i][0]);
            out = mempcpy(out, replacements[i][1], strlen(replacements[i][1]));
        }
    }
    *out = '\0';
}

static Lines lines_split(Task *task, char *text) {
    Lines lines = {task_alloc(task, text_count(text, '\n') + text_count(text, '\r') + 1, sizeof(char *))};
    while (*text) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (text_after(line, "# ") || text_after(line, "```"))
            *line = '\0';
        lines.text[lines.count++] = line;
    }
    return lines;
}

bool cell_is_numeric(const char *text) {
    const char *body = text + (*text == '-' || *text == '+');
    bool starts_well = isdigit((unsigned char)body[body[0] == '.' || body[0] == ',']);
    return (starts_well && body[strspn(body, DIGITS ".,' eE+-\xc2\xa0")] == '\0') || value_is_literal(text);
}

/* What stands between the numbers of the lines that hold nothing else. */
typedef struct Gaps {
    bool has_semicolon, has_tab, has_space, has_comma, has_comma_with_padding;
} Gaps;

static void gaps_add(Gaps *gaps, const char *gap, size_t length) {
    if (memchr(gap, ';', length))
        gaps->has_semicolon = true;
    else if (memchr(gap, ',', length))
        *(length > 1 ? &gaps->has_comma_with_padding : &gaps->has_comma) = true;
    else if (memchr(gap, '\t', length))
        gaps->has_tab = true;
    else
        gaps->has_space = true;
}

static void gaps_survey(Gaps *gaps, char *line) {
    Gaps seen = *gaps;
    for (char *word = line + strspn(line, SEPARATORS); *word;) {
        bool is_quoted = *word == '"';
        word += is_quoted;
        char *end = word + strcspn(word, is_quoted ? "\"" : SEPARATORS), stop = *end;
        *end = '\0';
        bool is_numeric = cell_is_numeric(word);
        *end = stop;
        if (!is_numeric)
            return;
        seen.has_comma_with_padding |= is_quoted; /* whoever quotes would quote a comma inside a number */
        end += is_quoted && stop;
        word = end + strspn(end, SEPARATORS);
        if (word > end && (*word || strchr(end, ';')))
            gaps_add(&seen, end, (size_t)(word - end));
    }
    *gaps = seen;
}

static void table_choose_separator(Table *table, Lines lines) {
    const char *declared = lines.count > 0 ? text_after(lines.text[0], "sep=") : NULL;
    if (declared && *declared) {
        table->separator = *declared;
        table->is_separator_certain = true;
        *lines.text[0] = '\0';
        return;
    }
    Gaps gaps = {0};
    for (size_t i = 0; i < lines.count; i++)
        gaps_survey(&gaps, lines.text[i]);
    table->separator = gaps.has_semicolon ? ';' : gaps.has_tab ? '\t' : gaps.has_space ? ' ' : ',';
    table->is_separator_certain = table->separator != ',' || gaps.has_comma_with_padding;
}

typedef struct Reader {
    Task *task;
    Table *table;
    Row row;
    size_t cells_seen; /* in this row, with the empty ones at its end */
} Reader;

static void reader_add_cell(void *bytes, size_t length, void *context) {
    Reader *reader = context;
    char *cell = text_trim(task_copy(reader->task, length ? bytes : "", length));
    if (!*cell && reader->table->separator == ' ')
        return;
    reader->row.cells[reader->cells_seen++] = cell;
    if (*cell)
        reader->row.count = reader->cells_seen;
}

static void reader_end_row(int terminator, void *context) {
    (void)terminator;
    Reader *reader = context;
    if (reader->row.count > 0)
        reader->table->rows[reader->table->row_count++] = reader->row;
    reader->row.cells += reader->row.count;
    reader->row.count = reader->cells_seen = 0;
}

static bool table_split(Task *task, const char *path, Lines lines, Table *table) {
    size_t cell_limit = lines.count;
    for (size_t i = 0; i < lines.count; i++)
        cell_limit += text_count(lines.text[i], table->separator);
    table->rows = task_alloc(task, lines.count, sizeof(Row));
    Reader reader = {task, table, {task_alloc(task, cell_limit, sizeof(char *))}};

    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)table->separator);
    for (size_t i = 0; i < lines.count && !csv_error(&parser); i++) {
        reader.row.line = i + 1;
        csv_parse(&parser, lines.text[i], strlen(lines.text[i]), reader_add_cell, reader_end_row, &reader);
        csv_parse(&parser, "\n", 1, reader_add_cell, reader_end_row, &reader);
    }
    int error = csv_error(&parser);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool is_closed = csv_fini(&parser, NULL, NULL, NULL) == 0;
    csv_free(&parser);
    if (error)
        return task_fail(task, STATUS_REJECTED, "%s:%zu: %s", path, reader.row.line, csv_strerror(error));
    return is_closed || task_fail(task, STATUS_REJECTED, "%s: a quotation mark is never closed", path);
}

bool table_read(Task *task, const File *file, Table *table) {
    if (strlen(file->bytes) != file->size)
        return task_fail(task, STATUS_REJECTED,
                         "%s is not text in UTF-8: save it as that, and not as UTF-16; or for raw bytes, use an "
                         "extension such as .bin",
                         file->path);
    char *text = file_text(file);
    text_simplify(text);
    Lines lines = lines_split(task, text);
    *table = (Table){0};
    table_choose_separator(table, lines);
    return table_split(task, file->path, lines, table);
}
