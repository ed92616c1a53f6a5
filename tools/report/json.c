#include "tools/report/json.h"

#include <limits.h>
#include <math.h>
#include <printbuf.h>

#include "tools/support/text.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* 0 if no well-formed character starts here. */
static size_t utf8_length(const unsigned char *text, size_t available) {
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    size_t length = text[0] >= 0xf8 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc0 ? 2 : 0;
    if (length == 0 || length > available)
        return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least_of_length[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

json_object *json_of_text(Task *task, const char *text, size_t length) {
    size_t longest = strlen(REPLACEMENT_CHARACTER);
    char *valid = task_alloc(task, length + 1, longest), *out = valid;
    for (size_t at = 0; at < length && (size_t)(out - valid) < INT_MAX / 2;) {
        size_t size = utf8_length((const unsigned char *)text + at, length - at);
        out = size ? mempcpy(out, text + at, size) : mempcpy(out, REPLACEMENT_CHARACTER, longest);
        at += size ? size : 1;
    }
    return json_object_new_string_len(valid, (int)(out - valid));
}

const char *json_status_name(Status status) {
    static const char *const status_names[] = {[STATUS_OK] = "ok",
                                               [STATUS_REJECTED] = "error",
                                               [STATUS_USAGE] = "error",
                                               [STATUS_FAULT] = "fault",
                                               [STATUS_MISMATCH] = "mismatch"};
    return status_names[status];
}

void json_add_text(Task *task, json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, json_of_text(task, text, strlen(text)));
}

void json_add_count(json_object *object, const char *key, uint64_t count) {
    json_object_object_add(object, key, json_object_new_uint64(count));
}

/* A float is written as the double that it equals, since that is how readers take it; and "-0" would be read as the
 * integer 0. */
static ValueText element_format(const Array *array, size_t index) {
    if (array->type->kind != VALUE_FLOAT)
        return array_format(array, index);
    long double number = array_number(array, index);
    if (isnan(number))
        return (ValueText){"\"nan\""};
    if (isinf(number))
        return number > 0 ? (ValueText){"\"inf\""} : (ValueText){"\"-inf\""};
    if (number == 0 && signbit(number))
        return (ValueText){"-0.0"};
    const ValueType *f64 = value_type_sized(VALUE_FLOAT, sizeof(double));
    return value_format(f64, value_from_number(f64, number));
}

static json_object *json_of_element(const Array *array, size_t index) {
    return json_tokener_parse(element_format(array, index).text);
}

json_object *json_of_value(const ValueType *type, uint64_t bits) {
    return json_of_element(&(Array){type, 1, (unsigned char *)&bits}, 0);
}

/* An object for each element would take twenty times the buffer's memory. */
static int values_serialise(json_object *object, struct printbuf *out, int level, int flags) {
    (void)level;
    (void)flags;
    const Array *array = json_object_get_userdata(object);
    bool has_room = printbuf_strappend(out, "[") >= 0;
    for (size_t i = 0; has_room && i < array->count; i++) {
        ValueText value = element_format(array, i);
        has_room = (i == 0 || printbuf_strappend(out, ", ") >= 0) &&
                   printbuf_memappend(out, value.text, (int)strlen(value.text)) >= 0;
    }
    return has_room ? printbuf_strappend(out, "]") : -1;
}

json_object *json_of_array(const Array *array) {
    json_object *values = json_object_new_array();
    json_object_set_serializer(values, values_serialise, (void *)array, NULL);
    return values;
}

json_object *json_of_buffer(Task *task, const Buffer *buffer) {
    json_object *object = json_object_new_object();
    if (buffer->role != BUFFER_VARIABLE && buffer->index != NO_PARAMETER)
        json_add_count(object, "index", buffer->index);
    json_add_text(task, object, "name", buffer->name);
    json_add_text(task, object, "type", buffer->array.type->name);
    if (buffer->role == BUFFER_REACHED)
        json_add_count(object, "address", buffer->address);
    json_object_object_add(object, "changed", json_object_new_boolean(buffer->is_changed));
    if (buffer->role == BUFFER_RESULT)
        json_object_object_add(object, "result", json_object_new_boolean(true));
    json_object_object_add(object, "values", json_of_array(&buffer->array));
    return object;
}

json_object *json_of_mismatch(Task *task, const Expectation *expectation) {
    json_object *object = json_object_new_object();
    json_add_text(task, object, "name", expectation->buffer->name);
    json_add_text(task, object, "message", expectation->mismatch);
    Difference difference = expectation->difference;
    if (difference.count > 0) {
        json_add_count(object, "count", difference.count);
        json_add_count(object, "worst", difference.worst);
        json_object_object_add(object, "got", json_of_element(&expectation->buffer->array, difference.worst));
        json_object_object_add(object, "want", json_of_element(&expectation->want, difference.worst));
    }
    return object;
}

json_object *json_of_dimensions(ptxvm_dim3 dimensions) {
    json_object *list = json_object_new_array();
    json_object_array_add(list, json_object_new_uint64(dimensions.x));
    json_object_array_add(list, json_object_new_uint64(dimensions.y));
    json_object_array_add(list, json_object_new_uint64(dimensions.z));
    return list;
}

void json_add_source(Task *task, json_object *object, const char *file, uint32_t line) {
    json_object *source = json_object_new_object();
    json_add_text(task, source, "file", file);
    json_add_count(source, "line", line);
    json_object_object_add(object, "source", source);
}

json_object *json_of_fault(Task *task, const ptxvm_error *error) {
    const ptxvm_fault *fault = error->fault;
    json_object *object = json_object_new_object();
    json_add_text(task, object, "kind", ptxvm_fault_kind_name(fault->kind));
    json_add_count(object, "line", fault->line);
    json_object_object_add(object, "block", json_of_dimensions(fault->block));
    json_object_object_add(object, "thread", json_of_dimensions(fault->thread));
    if (fault->space) {
        json_add_text(task, object, "space", fault->space);
        json_add_count(object, "address", fault->address);
    }
    if (fault->source_file)
        json_add_source(task, object, fault->source_file, fault->source_line);
    json_add_text(task, object, "message", error->message);
    return object;
}

bool json_print(Task *task, FILE *stream, json_object *object) {
    const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    bool has_text = text != NULL;
    if (has_text)
        fprintf(stream, "%s\n", text);
    json_object_put(object);
    return has_text || task_fail(task, STATUS_REJECTED, "the result is too large for JSON; use --save");
}
