/* coverage.h: the instruction forms, such as "add.s32", that a campaign has run, and how often tests with each failed.
 * A form whose tests fail far more often than the others is a suspect: failures that share it have one cause. */
#pragma once

#include <stdio.h>

#include "tools/support/task.h"

typedef struct Coverage Coverage;

/* It keeps allocating from the task. */
Coverage *coverage_open(Task *task);
void coverage_close(Coverage *coverage);

/* The forms in PTX text, as words. */
const char *coverage_scan(Task *task, Coverage *coverage, const char *ptx);
/* Counts one test, which ran this text. */
void coverage_count(Coverage *coverage, const char *ptx, bool has_failed);
/* Notes a form that a journal has. */
void coverage_restore(Coverage *coverage, const char *form);
/* A form that was counted and is in no journal yet, each once; then NULL. */
const char *coverage_take_fresh(Coverage *coverage);

bool coverage_suspects(Coverage *coverage, const char *form);

size_t coverage_size(const Coverage *coverage);
/* The covered forms, one a line, and the opcodes that none of them has. */
const char *coverage_describe(Task *task, const Coverage *coverage);
