#include "tools/launch/buffers.h"

#include <sys/param.h>

#include "ptxvm_memory.h"
#include "tools/launch/elements.h"
#include "tools/launch/names.h"
#include "tools/support/near_miss.h"
#include "tools/support/text.h"

Buffer *buffers_add(Task *task, Buffers *buffers, Buffer model) {
    Buffer *buffer = task_alloc(task, 1, sizeof *buffer);
    *buffer = model;
    if (!buffer->address) {
        size_t size = array_size(&buffer->array);
        if (!task_check(task, ptxvm_memory_alloc(buffers->device, size, buffer->name, &buffer->address)) ||
            !buffer_send(task, buffers, buffer))
            return NULL;
    }
    *(buffers->last ? &buffers->last->next : &buffers->first) = buffer;
    buffers->last = buffer;
    return buffer;
}

Buffer *buffers_find(Task *task, const Buffers *buffers, const char *name) {
    Buffer *found = NULL;
    for (Buffer *buffer = buffers->first; buffer; buffer = buffer->next) {
        bool is_named = text_equals(buffer->position, name) || text_equals(buffer->name, name);
        if (buffer->role != BUFFER_VARIABLE && is_named)
            return buffer; /* a parameter hides a variable, as it does in PTX */
        if (is_named || (!found && buffer->role == BUFFER_VARIABLE && ptxvm_name_matches(buffer->name, name)))
            found = buffer;
    }
    if (found)
        return found;

    NearMiss near_miss = {.typed = name};
    const char *known = NULL;
    for (const Buffer *buffer = buffers->first; buffer; buffer = buffer->next) {
        near_miss_offer(&near_miss, buffer->name);
        bool has_position = buffer->role != BUFFER_VARIABLE;
        known = task_join(task, known,
                          has_position ? task_format(task, "%s (%s)", buffer->position, buffer->name) : buffer->name);
    }
    task_record(task, STATUS_USAGE, "no buffer or variable is named '%s'%s", name,
                near_miss.best || !known ? near_miss_text(task, &near_miss, "")
                                         : task_format(task, "; choose from %s", known));
    return NULL;
}

Buffer *buffers_find_assigned(Task *task, const Buffers *buffers, const char *assignment, const char **value) {
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1]) {
        task_record(task, STATUS_USAGE, "expected a name or position, '=' and a value");
        return NULL;
    }
    *value = equals + 1;
    return buffers_find(task, buffers, task_copy(task, assignment, (size_t)(equals - assignment)));
}

/* Compilers name a parameter after its kernel's mangled name, which tells a reader less than its position does. */
const char *buffer_title(Task *task, const Buffer *buffer) {
    if (buffer->role == BUFFER_VARIABLE)
        return name_plain(task, buffer->name);
    bool is_mangled = buffer->index != NO_PARAMETER && text_after(buffer->name, "_Z");
    return is_mangled ? task_format(task, "parameter %s", buffer->position) : buffer->name;
}

bool buffer_retype(Buffer *buffer, const ValueType *type) {
    size_t size = array_size(&buffer->array), count = size / type->size;
    if (size % type->size)
        return false;
    buffer->array = (Array){type, count, buffer->array.bytes, {1, {count}}};
    buffer->is_untyped = false;
    return true;
}

bool buffer_send(Task *task, const Buffers *buffers, const Buffer *buffer) {
    size_t size = array_size(&buffer->array);
    return size == 0 ||
           task_check(task, ptxvm_memory_write(buffers->device, buffer->address, buffer->array.bytes, size));
}

bool buffer_fetch(Task *task, const Buffers *buffers, Buffer *buffer) {
    unsigned char chunk[1 << 16];
    size_t size = array_size(&buffer->array);
    buffer->is_changed = false;
    if (!ptxvm_memory_find(buffers->device, buffer->address, &(ptxvm_allocation){sizeof(ptxvm_allocation)}))
        return true; /* a capture's kernel has freed it */
    for (size_t at = 0; at < size; at += sizeof chunk) {
        size_t length = MIN(sizeof chunk, size - at);
        if (!task_check(task, ptxvm_memory_read(buffers->device, chunk, buffer->address + at, length)))
            return false;
        if (memcmp(buffer->array.bytes + at, chunk, length) != 0) {
            memcpy(buffer->array.bytes + at, chunk, length);
            buffer->is_changed = true;
        }
    }
    if (buffer->is_guessed)
        buffer_retype(buffer, element_guess(buffers->device, &buffer->array));
    return true;
}

bool buffers_fetch(Task *task, const Buffers *buffers) {
    for (Buffer *buffer = buffers->first; buffer; buffer = buffer->next)
        if (!buffer_fetch(task, buffers, buffer))
            return false;
    return true;
}
