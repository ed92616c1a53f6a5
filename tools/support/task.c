#include "tools/support/task.h"

#include <libiberty/objalloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void memory_exhausted(void) {
    fputs("ptxvm: error: out of memory\n", stderr);
    exit(STATUS_REJECTED);
}

Task task_open(void) {
    Task task = {.memory = objalloc_create()};
    if (!task.memory)
        memory_exhausted();
    return task;
}

void task_close(Task *task) {
    objalloc_free(task->memory);
    *task = (Task){0};
}

/* The host grants more than it has and kills us when we touch it, and a buffer is held twice, here and on the device.
 */
static bool size_is_affordable(size_t size) {
    enum { SURELY_AFFORDABLE = 1 << 24 };
    return size <= SURELY_AFFORDABLE || size / (size_t)sysconf(_SC_PAGESIZE) < (size_t)sysconf(_SC_PHYS_PAGES) / 2;
}

static void *task_reserve(Task *task, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || !size_is_affordable(total))
        return NULL;
    size_t alignment = _Alignof(max_align_t); /* objalloc aligns only as a double needs */
    char *memory = objalloc_alloc(task->memory, total + alignment - OBJALLOC_ALIGN);
    return memory ? memset(memory + -(uintptr_t)memory % alignment, 0, total) : NULL;
}

void *task_alloc(Task *task, size_t count, size_t size) {
    void *memory = task_reserve(task, count, size);
    if (!memory)
        memory_exhausted();
    return memory;
}

void *task_try_alloc(Task *task, size_t count, size_t size) {
    void *memory = task_reserve(task, count, size);
    if (!memory)
        task_record(task, STATUS_REJECTED, "not enough memory for %.1f MB", (double)count * (double)size / 1e6);
    return memory;
}

char *task_copy(Task *task, const char *text, size_t length) {
    return memcpy(task_alloc(task, length + 1, 1), text, length);
}

char *task_take(Task *task, char *text) {
    char *copy = text ? task_copy(task, text, strlen(text)) : NULL;
    free(text);
    return copy;
}

char *task_format_list(Task *task, const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return task_take(task, text);
}

char *task_format(Task *task, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = task_format_list(task, format, arguments);
    va_end(arguments);
    return text;
}

const char *task_join(Task *task, const char *list, const char *item) {
    enum { LONGEST_LIST = 2000 };
    if (!list)
        return item;
    size_t length = strlen(list);
    if (length < LONGEST_LIST)
        return task_format(task, "%s, %s", list, item);
    return strcmp(list + length - strlen("..."), "...") == 0 ? list : task_format(task, "%s, ...", list);
}

void task_record(Task *task, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    task->problem = task_format_list(task, format, arguments);
    task->status = status;
    va_end(arguments);
}

static Status status_of_error(const ptxvm_error *error) {
    switch (error->status) {
    case PTXVM_INVALID_ARGUMENT:
    case PTXVM_INVALID_LAUNCH:
    case PTXVM_INVALID_CLUSTER:
    case PTXVM_TOO_LARGE_TO_COOPERATE: return STATUS_USAGE;
    case PTXVM_FAULT: return STATUS_FAULT;
    default: return STATUS_REJECTED;
    }
}

bool task_check(Task *task, ptxvm_error *error) {
    if (!error)
        return true;
    task_record(task, status_of_error(error), "%s", error->message);
    ptxvm_error_free(error);
    return false;
}
