#include "tools/launch/argument.h"

#include <ctype.h>
#include <sys/param.h>

#include "tools/support/text.h"
#include "tools/values/spelling.h"

bool argument_is_buffer(const char *text) {
    return spelling_is_buffer(text) && *text != '{' && !text_after(text, "ptr:") && !text_after(text, "inline ");
}

static bool argument_is_pointer(const char *text) {
    return argument_is_buffer(text) || text_equals(text, "null") || text_after(text, "ptr:");
}

/* Reads "NAME" or "NAME+BYTES". */
static bool pointer_resolve(Task *task, const Buffers *buffers, const char *text, ptxvm_address *address) {
    const char *plus = strchrnul(text, '+');
    const Buffer *buffer = buffers_find(task, buffers, task_copy(task, text, (size_t)(plus - text)));
    uint64_t offset = 0;
    if (!buffer || (*plus && !count_parse(task, plus + 1, array_size(&buffer->array), &offset)))
        return false;
    *address = buffer->address + offset;
    return true;
}

static bool pointer_read(Task *task, Buffers *buffers, Word word, const Target *target, ptxvm_address *address) {
    *address = 0;
    if (text_equals(word.text, "null"))
        return true;
    if (text_after(word.text, "ptr:"))
        return pointer_resolve(task, buffers, text_after(word.text, "ptr:"), address);
    Buffer model = {.name = target->name, .position = target->position, .index = target->index};
    if (!spelling_read(task, (Spelling){word.text, target->position, word.file}, &model.array))
        return false;
    const Buffer *buffer = buffers_add(task, buffers, model);
    if (buffer)
        *address = buffer->address;
    return buffer != NULL;
}

static bool field_read(Task *task, Buffers *buffers, Word word, const Target *target, Array *field) {
    const char *gap = word.text + strcspn(word.text, " \t"), *rest = gap + strspn(gap, " \t");
    const char *head = task_copy(task, word.text, (size_t)(gap - word.text));
    if (text_equals(head, "inline"))
        return spelling_read(task, (Spelling){rest, target->position, word.file}, field);
    if (argument_is_pointer(head)) {
        ptxvm_address address = 0;
        if (!pointer_read(task, buffers, word, target, &address) ||
            !array_create(task, value_type_named("u64"), 1, field))
            return false;
        array_set(field, 0, address);
        return true;
    }
    if (!*rest)
        return task_fail(task, STATUS_USAGE, "'%s' is not a pointer, or a type and a value, as in 's32 7'", head);
    const ValueType *type = value_type_parse(task, head);
    return type && spelling_read_list(task, type, rest, field);
}

/* `fields` is the text between the braces, and is used up. */
static bool struct_encode(Task *task, Buffers *buffers, char *fields, const char *file, const Target *target) {
    size_t size = 0, align = MAX(target->align, 1);
    for (unsigned number = 0; fields;) {
        Word word = {.text = text_trim(strsep(&fields, ";")), .file = file};
        if (!*word.text)
            continue;
        Target member = {task_format(task, "%s.%u", target->name, number),
                         task_format(task, "%s.%u", target->position, number), target->index};
        Array field;
        if (!field_read(task, buffers, word, &member, &field))
            return task_blame(task, "field %u", number);
        size_t offset = roundup(size, field.type->size);
        size = offset + array_size(&field);
        align = MAX(align, field.type->size);
        if (size <= target->size)
            memcpy(target->bytes + offset, field.bytes, array_size(&field));
        number++;
    }
    if (size != target->size && roundup(size, align) != target->size)
        return task_fail(task, STATUS_USAGE, "this makes %zu bytes, and %zu are needed", size, target->size);
    return true;
}

static bool pointer_encode(Task *task, Buffers *buffers, Word word, const Target *target) {
    ptxvm_address address = 0;
    if (target->size != sizeof address || text_equals(target->type, "f64"))
        return task_fail(task, STATUS_USAGE, "a pointer needs a 64-bit integer, so give %s",
                         target->is_array ? "the fields of a struct, as in '{f32:8; s32 8}'" : "a number");
    if (!pointer_read(task, buffers, word, target, &address))
        return false;
    memcpy(target->bytes, &address, sizeof address);
    return true;
}

static bool scalar_encode(Task *task, const char *text, const Target *target) {
    const ValueType *type = value_type_named(target->type);
    if (!type || type->size != target->size)
        type = value_type_sized(VALUE_UNTYPED, target->size);
    if (!type)
        return task_fail(task, STATUS_USAGE, "%zu bytes need the fields of a struct, as in '{f32:8; s32 8; f32 1.5}'",
                         target->size);
    if (!value_is_literal(text) && strpbrk(text, "./") && !isdigit((unsigned char)text[*text == '-']))
        return task_fail(task, STATUS_USAGE, "'%s' is not a number; a file is passed as %s@%s", text,
                         strcasestr(text, ".npy") ? "" : "TYPE", text);
    uint64_t bits = 0;
    if (!value_parse(task, type, text, &bits))
        return false;
    memcpy(target->bytes, &bits, type->size);
    return true;
}

bool argument_encode(Task *task, Buffers *buffers, Word word, const Target *target) {
    size_t length = strlen(word.text);
    if (word.text[0] == '{') {
        if (word.text[length - 1] != '}')
            return task_fail(task, STATUS_USAGE, "the struct has no closing brace; put all of it in quotation marks");
        return struct_encode(task, buffers, task_copy(task, word.text + 1, length - 2), word.file, target);
    }
    if (text_after(word.text, "inline "))
        return struct_encode(task, buffers, task_copy(task, word.text, length), word.file, target);
    if (argument_is_pointer(word.text))
        return pointer_encode(task, buffers, word, target);
    return scalar_encode(task, word.text, target);
}
