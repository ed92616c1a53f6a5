/* sources.h: the text of the source lines that `.loc` names.
 * A file is looked for as it is named, then from the PTX file's folder. Only regular files of a modest size are read,
 * so a name such as /dev/zero costs nothing. */
#pragma once

#include "ptxvm_debug.h"
#include "tools/support/task.h"

typedef struct Sources {
    Task *task;
    const char *ptx_path;
    struct SourceText *texts;
} Sources;

Sources sources_create(Task *task, const char *ptx_path);
/* Without its indentation, and shortened if it is very long. NULL if it cannot be found. */
const char *sources_line(Sources *sources, const char *file, uint32_t line);
