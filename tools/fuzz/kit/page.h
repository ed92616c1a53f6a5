/* page.h: builds a long string with stdio. */
#pragma once

#include <stdio.h>

#include "tools/support/task.h"

typedef struct Page {
    char *text;
    size_t size;
    FILE *stream;
} Page;

/* The page must stay where it is until it is closed. Like task_alloc, these end the process if memory runs out. */
FILE *page_open(Page *page);
char *page_close(Task *task, Page *page);
