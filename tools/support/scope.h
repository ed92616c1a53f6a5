/* scope.h: the memory of one piece of work, and the reason that it failed.
 * - What a function allocates from a scope lives until scope_close, so error paths free nothing.
 * - A function that takes a scope and returns false or NULL has recorded a problem in it, and has printed nothing. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "ptxvm.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The exit statuses. */
typedef enum Status { STATUS_OK, STATUS_REJECTED, STATUS_USAGE, STATUS_FAULT, STATUS_MISMATCH } Status;

typedef struct Scope {
    struct objalloc *memory;
    Status status;
    const char *problem;
} Scope;

Scope scope_open(void);
void scope_close(Scope *scope);

/* Zeroed memory. These end the process if there is none, so data of a size that the user chose uses scope_try_alloc. */
void *scope_alloc(Scope *scope, size_t count, size_t size);
PRINTF_LIKE(2) char *scope_format(Scope *scope, const char *format, ...);
char *scope_format_list(Scope *scope, const char *format, va_list arguments);
char *scope_copy(Scope *scope, const char *text, size_t length);
/* Copies a string from malloc, and frees it. NULL stays NULL. */
char *scope_take(Scope *scope, char *text);
/* `list`, which may be NULL, with `item` after a comma. */
const char *scope_join(Scope *scope, const char *list, const char *item);

void *scope_try_alloc(Scope *scope, size_t count, size_t size);

PRINTF_LIKE(3) void scope_record(Scope *scope, Status status, const char *format, ...);
/* Records a problem, and is false. */
#define scope_fail(scope, status, ...) (scope_record((scope), (status), __VA_ARGS__), false)
/* Puts where it happened in front of the recorded problem, and is false. */
#define scope_blame(scope, ...) \
    scope_fail((scope), (scope)->status, "%s: %s", scope_format((scope), __VA_ARGS__), (scope)->problem)

/* True for NULL; otherwise records the library's error and frees it. */
bool scope_check(Scope *scope, ptxvm_error *error);
