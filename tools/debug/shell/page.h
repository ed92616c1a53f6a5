/* page.h: rows of styled text, built first so that they can be printed in full or cut to fit a pane.
 * Text from files is made safe as it is added: tabs become spaces, and control characters question marks. */
#pragma once

#include "tools/support/terminal.h"

typedef struct Span {
    struct Span *next;
    Style style;
    const char *text;
} Span;

typedef struct Row {
    struct Row *next;
    Span *first, *last;
    unsigned width;
} Row;

/* Start one as {task}. */
typedef struct Page {
    Task *task;
    Row *first, *last;
    unsigned row_count;
} Page;

/* The first starts a row, and the second adds to it. */
PRINTF_LIKE(3) void page_row(Page *page, Style style, const char *format, ...);
PRINTF_LIKE(3) void page_add(Page *page, Style style, const char *format, ...);
/* A row for each line of the text. */
void page_lines(Page *page, Style style, const char *text);

void page_print(const Page *page, FILE *stream);
/* At most `width` columns of it, with no newline. */
void row_print(const Row *row, FILE *stream, unsigned width);
