/* sources.h: the text of the source lines that `.loc` names.
 * A file is looked for as it is named, then from the PTX file's folder. Only regular files of a modest size are read,
 * so a name such as /dev/zero costs nothing. */
#pragma once

#include <stdint.h>

#include "tools/support/file.h"

typedef struct SourceText {
    const char *name, *path; /* the second is NULL if it was not found */
    char **lines;
    size_t line_count;
    struct SourceText *next;
} SourceText;

typedef struct Sources {
    Task *task;
    const char *ptx_path;
    SourceText *texts;
} Sources;

SourceText source_text_split(Task *task, const File *file);
/* From 1. NULL if there is no such line. */
const char *source_text_line(const SourceText *text, uint32_t line);

Sources sources_create(Task *task, const char *ptx_path);
/* Reads a file when it is first asked for. One that cannot be read has no lines. */
const SourceText *sources_find(Sources *sources, const char *file);
/* Without its indentation, and shortened if it is very long. NULL if it cannot be found. */
const char *sources_line(Sources *sources, const char *file, uint32_t line);
