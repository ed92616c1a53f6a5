/* simplify.h: the programs that are one step simpler than a given one, each as well defined as it is.
 * The steps lead to a canonical form (scalars, the plainest types and choices, one lane), so that the failures of one
 * cause mostly reduce to the same program. */
#pragma once

#include "tools/fuzz/llvm/program.h"

/* As Generator.shrink. */
const Program *program_simplify(Task *task, const Program *program, size_t index, bool *is_past_end);
