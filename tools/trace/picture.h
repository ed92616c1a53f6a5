/* picture.h: draws a trace as text, instructions down and lanes across. Colour adds nothing that the characters do not
 * say, and no control character from a file reaches the terminal. */
#pragma once

#include "tools/trace/trace.h"

void picture_print(Task *task, FILE *stream, const Trace *trace);
