#include "tools/launch/buffers.h"

#include <sys/param.h>

#include "tools/launch/names.h"
#include "tools/support/suggest.h"
#include "tools/support/text.h"

Buffer *buffers_add(Scope *scope, Buffers *buffers, Buffer model) {
    Buffer *buffer = scope_alloc(scope, 1, sizeof *buffer);
    *buffer = model;
    if (buffer->role != BUFFER_VARIABLE) {
        size_t size = array_size(&buffer->array);
        if (!scope_check(scope, ptxvm_memory_alloc(buffers->device, size, buffer->name, &buffer->address)) ||
            !buffer_send(scope, buffers, buffer))
            return NULL;
    }
    *(buffers->last ? &buffers->last->next : &buffers->first) = buffer;
    buffers->last = buffer;
    return buffer;
}

Buffer *buffers_find(Scope *scope, const Buffers *buffers, const char *name) {
    Buffer *found = NULL;
    for (Buffer *buffer = buffers->first; buffer; buffer = buffer->next) {
        bool is_named = text_equals(buffer->position, name) || text_equals(buffer->name, name);
        if (buffer->role != BUFFER_VARIABLE && is_named)
            return buffer; /* a parameter hides a variable, as it does in PTX */
        if (is_named || (!found && buffer->role == BUFFER_VARIABLE && name_matches(scope, buffer->name, name)))
            found = buffer;
    }
    if (found)
        return found;

    Suggestion suggestion = {.typed = name};
    const char *known = NULL;
    for (const Buffer *buffer = buffers->first; buffer; buffer = buffer->next) {
        suggestion_offer(&suggestion, buffer->name);
        bool has_position = buffer->role != BUFFER_VARIABLE;
        known = scope_join(
            scope, known, has_position ? scope_format(scope, "%s (%s)", buffer->position, buffer->name) : buffer->name);
    }
    scope_record(scope, STATUS_USAGE, "no buffer or variable is named '%s'%s", name,
                 suggestion.best || !known ? suggestion_text(scope, &suggestion, "")
                                           : scope_format(scope, "; choose from %s", known));
    return NULL;
}

Buffer *buffers_find_assigned(Scope *scope, const Buffers *buffers, const char *assignment, const char **value) {
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1]) {
        scope_record(scope, STATUS_USAGE, "expected a name or position, '=' and a value");
        return NULL;
    }
    *value = equals + 1;
    return buffers_find(scope, buffers, scope_copy(scope, assignment, (size_t)(equals - assignment)));
}

bool buffer_send(Scope *scope, const Buffers *buffers, const Buffer *buffer) {
    size_t size = array_size(&buffer->array);
    return size == 0 ||
           scope_check(scope, ptxvm_memory_write(buffers->device, buffer->address, buffer->array.bytes, size));
}

bool buffer_fetch(Scope *scope, const Buffers *buffers, Buffer *buffer) {
    unsigned char chunk[1 << 16];
    size_t size = array_size(&buffer->array);
    buffer->is_changed = false;
    for (size_t at = 0; at < size; at += sizeof chunk) {
        size_t length = MIN(sizeof chunk, size - at);
        if (!scope_check(scope, ptxvm_memory_read(buffers->device, chunk, buffer->address + at, length)))
            return false;
        if (memcmp(buffer->array.bytes + at, chunk, length) != 0) {
            memcpy(buffer->array.bytes + at, chunk, length);
            buffer->is_changed = true;
        }
    }
    return true;
}

bool buffers_fetch(Scope *scope, const Buffers *buffers) {
    for (Buffer *buffer = buffers->first; buffer; buffer = buffer->next)
        if (!buffer_fetch(scope, buffers, buffer))
            return false;
    return true;
}
