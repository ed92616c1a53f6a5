/* complete.h: what the word at the end of a half-typed command could be. */
#pragma once

#include "tools/debug/shell/shell.h"

typedef struct Completions {
    const char *typed; /* the word so far */
    const char **words;
    size_t count;
    size_t common; /* how much all the words share, in bytes */
} Completions;

/* The words are sorted, and none comes twice. */
Completions completions_find(Task *task, const Engine *engine, const char *line);
