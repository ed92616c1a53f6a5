/* prelude.h: lets plain CUDA source compile with no toolkit, by spelling the names that it uses as clang's builtins. */
#pragma once

#include "tools/support/task.h"

/* The source after the definitions that it needs. The toolkit's headers, if they are there, stand in their place. */
const char *prelude_add(Task *task, const char *source);
