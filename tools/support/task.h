/* task.h: the memory of one piece of work, and the reason that it failed.
 * - What a function allocates from a task lives until task_close, so error paths free nothing.
 * - A function that takes a task and returns false or NULL has recorded a problem in it, and has printed nothing. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "ptxvm.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The exit statuses. */
typedef enum Status { STATUS_OK, STATUS_REJECTED, STATUS_USAGE, STATUS_FAULT, STATUS_MISMATCH } Status;

typedef struct Task {
    struct objalloc *memory;
    Status status;
    const char *problem;
} Task;

Task task_open(void);
void task_close(Task *task);

/* Zeroed memory. These end the process if there is none, so data of a size that the user chose uses task_try_alloc. */
void *task_alloc(Task *task, size_t count, size_t size);
PRINTF_LIKE(2) char *task_format(Task *task, const char *format, ...);
char *task_format_list(Task *task, const char *format, va_list arguments);
char *task_copy(Task *task, const char *text, size_t length);
/* Copies a string from malloc, and frees it. NULL stays NULL. */
char *task_take(Task *task, char *text);
/* `list`, which may be NULL, with `item` after a comma. */
const char *task_join(Task *task, const char *list, const char *item);

void *task_try_alloc(Task *task, size_t count, size_t size);

PRINTF_LIKE(3) void task_record(Task *task, Status status, const char *format, ...);
/* Records a problem, and is false. */
#define task_fail(task, status, ...) (task_record((task), (status), __VA_ARGS__), false)
/* Puts where it happened in front of the recorded problem, and is false. */
#define task_blame(task, ...) \
    task_fail((task), (task)->status, "%s: %s", task_format((task), __VA_ARGS__), (task)->problem)

/* True for NULL; otherwise records the library's error and frees it. */
bool task_check(Task *task, ptxvm_error *error);
