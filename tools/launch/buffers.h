/* buffers.h: the device memory that a launch can show: its ARGs' buffers, a function's results and the module's
 * variables. Each has a copy on the host, which buffers_fetch brings up to date. */
#pragma once

#include "tools/values/array.h"

#define NO_PARAMETER UINT32_MAX /* the index of a buffer that only a variable points to */

typedef enum BufferRole {
    BUFFER_ARGUMENT,
    BUFFER_RESULT,
    BUFFER_VARIABLE,
    BUFFER_REACHED /* memory of a capture that no argument points to; its index follows the parameters' */
} BufferRole;

typedef struct Buffer {
    struct Buffer *next;
    BufferRole role;
    const char *name;     /* "out"; "pair.1" for a field of a struct */
    const char *position; /* "2"; "2.1" for a field; a variable's is its name */
    uint32_t index;       /* of the parameter, counting results after the parameters */
    ptxvm_address address;
    Array array;
    bool is_untyped; /* nothing said what the elements are, so they are shown as unsigned */
    bool is_guessed; /* their type follows from their values, at each fetch */
    bool is_alias;   /* another buffer shows the same memory */
    bool is_changed; /* by the kernel, before the last fetch */
} Buffer;

typedef struct Buffers {
    ptxvm_device *device;
    Buffer *first, *last;
} Buffers;

/* Copies `model` into the list. Allocates device memory for its array and fills it, unless it has an address. */
Buffer *buffers_add(Task *task, Buffers *buffers, Buffer model);
/* By position or name. */
Buffer *buffers_find(Task *task, const Buffers *buffers, const char *name);
/* Splits "NAME=VALUE", and finds the buffer. */
Buffer *buffers_find_assigned(Task *task, const Buffers *buffers, const char *assignment, const char **value);

/* What a reader knows it by. */
const char *buffer_title(Task *task, const Buffer *buffer);
/* Reads the same bytes as another type, if they make a whole number of those. */
bool buffer_retype(Buffer *buffer, const ValueType *type);

bool buffer_send(Task *task, const Buffers *buffers, const Buffer *buffer);
bool buffer_fetch(Task *task, const Buffers *buffers, Buffer *buffer);
bool buffers_fetch(Task *task, const Buffers *buffers);
