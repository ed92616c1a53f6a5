#include "tools/support/scope.h"

#include <libiberty/objalloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void memory_exhausted(void) {
    fputs("ptxvm: error: out of memory\n", stderr);
    exit(STATUS_REJECTED);
}

Scope scope_open(void) {
    Scope scope = {.memory = objalloc_create()};
    if (!scope.memory)
        memory_exhausted();
    return scope;
}

void scope_close(Scope *scope) {
    objalloc_free(scope->memory);
    *scope = (Scope){0};
}

/* The host grants more than it has and kills us when we touch it, and a buffer is held twice, here and on the device.
 */
static bool size_is_affordable(size_t size) {
    enum { SURELY_AFFORDABLE = 1 << 24 };
    return size <= SURELY_AFFORDABLE || size / (size_t)sysconf(_SC_PAGESIZE) < (size_t)sysconf(_SC_PHYS_PAGES) / 2;
}

static void *scope_reserve(Scope *scope, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || !size_is_affordable(total))
        return NULL;
    void *memory = objalloc_alloc(scope->memory, total);
    return memory ? memset(memory, 0, total) : NULL;
}

void *scope_alloc(Scope *scope, size_t count, size_t size) {
    void *memory = scope_reserve(scope, count, size);
    if (!memory)
        memory_exhausted();
    return memory;
}

void *scope_try_alloc(Scope *scope, size_t count, size_t size) {
    void *memory = scope_reserve(scope, count, size);
    if (!memory)
        scope_record(scope, STATUS_REJECTED, "not enough memory for %.1f GB", (double)count * (double)size / 1e9);
    return memory;
}

char *scope_copy(Scope *scope, const char *text, size_t length) {
    return memcpy(scope_alloc(scope, length + 1, 1), text, length);
}

char *scope_take(Scope *scope, char *text) {
    char *copy = text ? scope_copy(scope, text, strlen(text)) : NULL;
    free(text);
    return copy;
}

char *scope_format_list(Scope *scope, const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return scope_take(scope, text);
}

char *scope_format(Scope *scope, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = scope_format_list(scope, format, arguments);
    va_end(arguments);
    return text;
}

const char *scope_join(Scope *scope, const char *list, const char *item) {
    enum { LONGEST_LIST = 2000 };
    if (!list)
        return item;
    size_t length = strlen(list);
    if (length < LONGEST_LIST)
        return scope_format(scope, "%s, %s", list, item);
    return strcmp(list + length - strlen("..."), "...") == 0 ? list : scope_format(scope, "%s, ...", list);
}

void scope_record(Scope *scope, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    scope->problem = scope_format_list(scope, format, arguments);
    scope->status = status;
    va_end(arguments);
}

static Status status_of_error(const ptxvm_error *error) {
    switch (error->status) {
    case PTXVM_INVALID_ARGUMENT:
    case PTXVM_INVALID_LAUNCH:
    case PTXVM_TOO_LARGE_TO_COOPERATE: return STATUS_USAGE;
    case PTXVM_FAULT: return STATUS_FAULT;
    default: return STATUS_REJECTED;
    }
}

bool scope_check(Scope *scope, ptxvm_error *error) {
    if (!error)
        return true;
    scope_record(scope, status_of_error(error), "%s", error->message);
    ptxvm_error_free(error);
    return false;
}
