#include "tools/debug/shell/page.h"

#include <limits.h>

#include "tools/support/text.h"

enum { TAB_WIDTH = 4 };

/* Every character counts as one column, and the later bytes of a UTF-8 one as none. */
static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

static void row_append(Task *task, Row *row, Style style, const char *text) {
    char *safe = task_alloc(task, strlen(text) + TAB_WIDTH * text_count(text, '\t') + 1, 1), *out = safe;
    for (unsigned column = 0; *text; text++) {
        unsigned columns = *text == '\t' ? TAB_WIDTH - column % TAB_WIDTH : starts_character(*text);
        if (*text == '\t')
            out = (char *)memset(out, ' ', columns) + columns;
        else
            *out++ = (char)((unsigned char)*text < ' ' || *text == '\x7f' ? '?' : *text);
        column += columns;
        row->width += columns;
    }
    Span *span = task_alloc(task, 1, sizeof *span);
    *span = (Span){NULL, style, safe};
    *(row->last ? &row->last->next : &row->first) = span;
    row->last = span;
}

void page_row(Page *page, Style style, const char *format, ...) {
    Row *row = task_alloc(page->task, 1, sizeof *row);
    *(page->last ? &page->last->next : &page->first) = row;
    page->last = row;
    page->row_count++;
    va_list arguments;
    va_start(arguments, format);
    row_append(page->task, row, style, task_format_list(page->task, format, arguments));
    va_end(arguments);
}

void page_add(Page *page, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    row_append(page->task, page->last, style, task_format_list(page->task, format, arguments));
    va_end(arguments);
}

void page_lines(Page *page, Style style, const char *text) {
    for (char *rest = task_format(page->task, "%s", text); rest && *rest;)
        page_row(page, style, "%s", strsep(&rest, "\n"));
}

void row_print(const Row *row, FILE *stream, unsigned width) {
    for (const Span *span = row->first; span; span = span->next) {
        int length = 0;
        while (span->text[length] && (width > 0 || !starts_character(span->text[length])))
            width -= starts_character(span->text[length++]);
        if (length > 0)
            terminal_print(stream, span->style, "%.*s", length, span->text);
    }
}

void page_print(const Page *page, FILE *stream) {
    for (const Row *row = page->first; row; row = row->next) {
        row_print(row, stream, UINT_MAX);
        fputc('\n', stream);
    }
}
