/* terminal.h: colour and size. A stream that is no terminal never gets an escape sequence, nor one under NO_COLOR a
 * colour. */
#pragma once

#include <stdio.h>

#include "tools/support/task.h"

typedef enum Style { STYLE_BOLD, STYLE_DIM, STYLE_ERROR, STYLE_WARNING, STYLE_NOTE, STYLE_GOOD, STYLE_PLAIN } Style;

/* Whether a person is watching the stream, on a terminal that can redraw a line. */
bool terminal_is_interactive(FILE *stream);
/* In columns; a fixed width for a stream that is no terminal. */
unsigned terminal_width(FILE *stream);
PRINTF_LIKE(3) void terminal_print(FILE *stream, Style style, const char *format, ...);
/* Writes "ptxvm: LABEL: MESSAGE" on stderr, after whatever stdout holds. */
void terminal_complain(const char *label, const char *message);
