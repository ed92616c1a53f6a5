/* table.h: cuts a text file into rows of cells, whichever encoding, line ends and separator it was saved with.
 * Empty rows and "# comments" are dropped. What the cells mean is the business of sheet.h. */
#pragma once

#include "tools/support/file.h"

typedef struct Row {
    char **cells; /* trimmed and unquoted; the last is not empty */
    size_t count, line;
} Row;

typedef struct Table {
    Row *rows;
    size_t row_count;
    char separator;            /* ',', ';', '\t' or ' ' */
    bool is_separator_certain; /* false for a comma that could be part of a number */
} Table;

/* The file's bytes are used up. */
bool table_read(Task *task, const File *file, Table *table);
/* Whether the text is a number in someone's notation: 1.5, 1,5, 1 500 or 1.500,25. */
bool cell_is_numeric(const char *text);
