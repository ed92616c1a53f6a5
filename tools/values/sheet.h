/* sheet.h: reads the numbers of a text file, row by row, as people and spreadsheets write them.
 * Titles and headers above the numbers are skipped. Nothing is guessed: a file with two readings is refused, with the
 * line, the value and the fix. */
#pragma once

#include "tools/support/file.h"
#include "tools/values/array.h"

/* The file's bytes are used up. */
bool sheet_read(Task *task, const File *file, const ValueType *type, Array *array);
/* One line for each row of the array's last axis, or for each element if it has only one. */
void sheet_write(FILE *stream, const Array *array, char separator);
