/* passes.h: the ways in which PTX can get smaller. A pass lists its edits, of which any run may be tried together.
 * Every edit takes away a statement, or else characters, so reduction ends. */
#pragma once

#include "tools/reduce/edits.h"

/* False past the last pass. The boldest come first. */
bool pass_list(Task *task, size_t pass, const char *text, Edits *edits);
