/* argument.h: turns one ARG into the bytes of a parameter or a module variable, making the buffers that it points to.
 *
 *   42, 1.5             a scalar of the target's type
 *   f32:8, @a.npy       the address of a new buffer
 *   null, ptr:out+16    no address; an address in an earlier buffer or in a variable
 *   inline BUFFER       that buffer's elements themselves
 *   {s32 3; f32:8}      a struct, laid out as C does; a field is a pointer, `inline BUFFER` or `TYPE VALUE,...` */
#pragma once

#include "tools/launch/buffers.h"
#include "tools/support/options.h"

typedef struct Target {
    const char *name, *position; /* for the buffers that it points to */
    uint32_t index;
    const char *type; /* as PTX declares it */
    size_t size, align;
    bool is_array;
    unsigned char *bytes; /* `size` of them, zeroed */
} Target;

bool argument_encode(Task *task, Buffers *buffers, Word word, const Target *target);
/* Whether the ARG is spelled as a new buffer. */
bool argument_is_buffer(const char *text);
