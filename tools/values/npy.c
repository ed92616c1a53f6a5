#include "tools/values/npy.h"

#include <ctype.h>
#include <stdlib.h>

#include "tools/support/text.h"

#define MAGIC "\x93NUMPY"
enum { VERSION_AT = 6, LENGTH_AT = 8, HEADER_ALIGNMENT = 64 };

static const char kind_letters[] = {[VALUE_UNSIGNED] = 'u', [VALUE_SIGNED] = 'i', [VALUE_FLOAT] = 'f'};

typedef struct Header {
    const ValueType *type;
    bool is_big_endian, is_column_major;
    Shape shape;
    size_t count, data_offset;
} Header;

bool npy_is_recognised(const File *file) {
    return text_after(file->bytes, MAGIC) != NULL;
}

/* The header is a Python dictionary. This finds the text of a key's value, or "". */
static const char *dictionary_find(const char *dictionary, const char *key) {
    const char *at = strstr(dictionary, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static const ValueType *type_of_code(char letter, size_t size) {
    if (letter == 'b' && size == 1)
        return value_type_named("u8");
    if (letter == 'V' && size == 2)
        return value_type_named("bf16");
    const char *found = memchr(kind_letters, letter, sizeof kind_letters);
    return found ? value_type_sized((ValueKind)(found - kind_letters), size) : NULL;
}

static bool header_read_type(Task *task, const char *text, Header *header) {
    if (*text == '[')
        return task_fail(task, STATUS_REJECTED, "it holds records; save one field, or a view of their bytes");
    if (*text != '\'' && *text != '"')
        return task_fail(task, STATUS_REJECTED, "its header gives no element type");
    const char *name = task_copy(task, text + 1, strcspn(text + 1, "'\""));
    const char *code = name + strspn(name, "<>|=");
    header->is_big_endian = name[0] == '>';
    header->type = *code ? type_of_code(*code, strtoul(code + 1, NULL, 10)) : NULL;
    return header->type ||
           task_fail(task, STATUS_REJECTED, "its elements ('%s') are not integers or floats of up to 64 bits", name);
}

static bool header_read_shape(const char *text, Header *header) {
    if (*text++ != '(')
        return false;
    header->count = 1;
    for (text += strspn(text, " "); isdigit((unsigned char)*text); text += strspn(text, "L, ")) {
        char *end = NULL;
        size_t size = strtoull(text, &end, 10);
        if (header->shape.rank == RANK_LIMIT || __builtin_mul_overflow(header->count, size, &header->count))
            return false;
        header->shape.sizes[header->shape.rank++] = size;
        text = end;
    }
    return *text == ')';
}

static bool header_read(Task *task, const File *file, Header *header) {
    uint32_t length = 0;
    if (!npy_is_recognised(file) || file->size < LENGTH_AT + sizeof length)
        return task_fail(task, STATUS_REJECTED, "it is not a NumPy .npy file");
    unsigned version = (unsigned char)file->bytes[VERSION_AT];
    if (version < 1 || version > 3)
        return task_fail(task, STATUS_REJECTED, "it is in version %u of the .npy format; 1 to 3 are read", version);
    size_t length_size = version == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    memcpy(&length, file->bytes + LENGTH_AT, length_size);
    header->data_offset = LENGTH_AT + length_size + length;
    if (header->data_offset > file->size)
        return task_fail(task, STATUS_REJECTED, "it ends inside its header");

    const char *dictionary = task_copy(task, file->bytes + LENGTH_AT + length_size, length);
    const char *order = dictionary_find(dictionary, "fortran_order");
    header->is_column_major = text_after(order, "True") != NULL;
    if (!header_read_type(task, dictionary_find(dictionary, "descr"), header))
        return false;
    if (!header->is_column_major && !text_after(order, "False"))
        return task_fail(task, STATUS_REJECTED, "its header gives no memory order");
    return header_read_shape(dictionary_find(dictionary, "shape"), header) ||
           task_fail(task, STATUS_REJECTED, "its header gives no valid shape");
}

static size_t column_major_index(const Shape *shape, size_t row_major_index) {
    size_t index = 0;
    for (unsigned axis = shape->rank; axis-- > 0;) {
        index = index * shape->sizes[axis] + row_major_index % shape->sizes[axis];
        row_major_index /= shape->sizes[axis];
    }
    return index;
}

bool npy_read(Task *task, const File *file, Array *array) {
    Header header = {0};
    if (!header_read(task, file, &header))
        return task_blame(task, "%s", file->path);
    Array stored = {header.type, header.count, (unsigned char *)file->bytes + header.data_offset, header.shape};
    size_t present = (file->size - header.data_offset) / header.type->size;
    if (present < header.count)
        return task_fail(task, STATUS_REJECTED, "%s: it ends after %zu of its %zu elements", file->path, present,
                         header.count);

    for (size_t i = 0; header.is_big_endian && i < stored.count; i++)
        array_set(&stored, i, __builtin_bswap64(array_get(&stored, i)) >> (64 - 8 * stored.type->size));
    if (!header.is_column_major) {
        *array = stored;
        return true;
    }
    if (!array_create(task, stored.type, stored.count, array))
        return false;
    array->shape = stored.shape;
    for (size_t i = 0; i < stored.count; i++)
        array_set(array, i, array_get(&stored, column_major_index(&stored.shape, i)));
    return true;
}

static void header_write(FILE *stream, const ValueType *type, const Shape *shape) {
    char text[HEADER_ALIGNMENT + RANK_LIMIT * sizeof "18446744073709551615, "];
    int length = snprintf(text, sizeof text, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                          type->size == 1 ? '|' : '<', kind_letters[type->kind], type->size);
    for (unsigned axis = 0; axis < shape->rank; axis++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%zu,", shape->sizes[axis]);
    length += snprintf(text + length, sizeof text - (size_t)length, ")}");

    int start = LENGTH_AT + sizeof(uint16_t);
    uint16_t padded = (uint16_t)(((start + length) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT - start);
    fwrite(MAGIC "\1\0", 1, LENGTH_AT, stream);
    fwrite(&padded, sizeof padded, 1, stream);
    fprintf(stream, "%-*s\n", padded - 1, text);
}

void npy_write(FILE *stream, const Array *array) {
    if (!text_equals(array->type->name, "bf16")) {
        header_write(stream, array->type, &array->shape);
        fwrite(array->bytes, 1, array_size(array), stream);
        return;
    }
    header_write(stream, value_type_named("f32"), &array->shape);
    for (size_t i = 0; i < array->count; i++) {
        uint32_t widened = (uint32_t)array_get(array, i) << 16;
        fwrite(&widened, sizeof widened, 1, stream);
    }
}
