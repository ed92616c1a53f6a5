/* handle.h: the numbers that a program holds in place of pointers to our objects.
 * - Any value may be looked up. One that was closed, is of another kind or was never a handle gives NULL.
 * - A handle is never below 2^30, so it is none of the special streams. */
#pragma once

typedef enum HandleKind {
    HANDLE_STREAM = 1,
    HANDLE_EVENT,
    HANDLE_MODULE,
    HANDLE_LIBRARY,
    HANDLE_GRAPH,
    HANDLE_NODE,
    HANDLE_EXEC,
    HANDLE_USER_OBJECT
} HandleKind;

/* NULL if the host has no memory. */
void *handle_open(HandleKind kind, void *object);
void *handle_find(HandleKind kind, const void *handle);
/* Takes an open handle, or NULL. */
void handle_close(const void *handle);
