/* draft.h: builds a long string with stdio. */
#pragma once

#include <stdio.h>

#include "tools/support/task.h"

typedef struct Draft {
    char *text;
    size_t size;
    FILE *stream;
} Draft;

/* The draft must stay where it is until it is closed. Like task_alloc, these end the process if memory runs out. */
FILE *draft_open(Draft *draft);
char *draft_close(Task *task, Draft *draft);
