/* page.h: writes a trace as one HTML file that needs no other. Its markup, style and scripts are the files in page/.
 * All that comes from the user is in one JSON value with no `<` in it, and the scripts only ever show that as text. */
#pragma once

#include "tools/trace/trace.h"

enum { PAGE_ROWS = 5000, MOST_ROWS = 1000000 };

/* The trace's device is a profiled one. The file is replaced whole or not at all. */
bool page_write(Task *task, const char *path, const Trace *trace);
