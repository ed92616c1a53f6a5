#include "tools/report/json.h"

#include <glib.h>
#include <limits.h>
#include <math.h>
#include <printbuf.h>

#include "tools/support/text.h"

json_object *json_of_text(const char *text, size_t length) {
    char *valid = g_utf8_make_valid(length ? text : "", (gssize)MIN(length, INT_MAX / 4));
    json_object *string = json_object_new_string(valid);
    g_free(valid);
    return string;
}

const char *json_status_name(Status status, bool results_differ) {
    static const char *const status_names[] = {[STATUS_OK] = "ok",
                                               [STATUS_REJECTED] = "error",
                                               [STATUS_USAGE] = "error",
                                               [STATUS_FAULT] = "fault",
                                               [STATUS_MISMATCH] = "mismatch"};
    return status == STATUS_MISMATCH && !results_differ ? "finding" : status_names[status];
}

void json_add_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, json_of_text(text, strlen(text)));
}

void json_add_count(json_object *object, const char *key, uint64_t count) {
    json_object_object_add(object, key, json_object_new_uint64(count));
}

json_object *json_add_array(json_object *object, const char *key) {
    json_object *array = json_object_new_array();
    json_object_object_add(object, key, array);
    return array;
}

json_object *json_add_object(json_object *object, const char *key) {
    json_object *member = json_object_new_object();
    json_object_object_add(object, key, member);
    return member;
}

json_object *json_append_object(json_object *array) {
    json_object *element = json_object_new_object();
    json_object_array_add(array, element);
    return element;
}

void json_add_mask(json_object *object, const char *key, uint32_t lanes) {
    char text[sizeof "0x00000000"];
    snprintf(text, sizeof text, "0x%08x", lanes);
    json_add_text(object, key, text);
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

json_object *json_of_buffer(const Buffer *buffer) {
    json_object *object = json_object_new_object();
    if (buffer->role != BUFFER_VARIABLE && buffer->index != NO_PARAMETER)
        json_add_count(object, "index", buffer->index);
    json_add_text(object, "name", buffer->name);
    json_add_text(object, "type", buffer->array.type->name);
    if (buffer->role == BUFFER_REACHED)
        json_add_count(object, "address", buffer->address);
    json_object_object_add(object, "changed", json_object_new_boolean(buffer->is_changed));
    if (buffer->role == BUFFER_RESULT)
        json_object_object_add(object, "result", json_object_new_boolean(true));
    json_object_object_add(object, "values", json_of_array(&buffer->array));
    return object;
}

json_object *json_of_mismatch(const Expectation *expectation) {
    json_object *object = json_object_new_object();
    json_add_text(object, "name", expectation->buffer->name);
    json_add_text(object, "message", expectation->mismatch);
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

void json_add_source(json_object *object, const char *file, uint32_t line) {
    json_object *source = json_object_new_object();
    json_add_text(source, "file", file);
    json_add_count(source, "line", line);
    json_object_object_add(object, "source", source);
}

json_object *json_of_fault(const ptxvm_error *error) {
    const ptxvm_fault *fault = error->fault;
    json_object *object = json_object_new_object();
    json_add_text(object, "kind", ptxvm_fault_kind_name(fault->kind));
    json_add_count(object, "line", fault->line);
    json_object_object_add(object, "block", json_of_dimensions(fault->block));
    json_object_object_add(object, "thread", json_of_dimensions(fault->thread));
    if (fault->space) {
        json_add_text(object, "space", fault->space);
        json_add_count(object, "address", fault->address);
    }
    if (fault->source_file)
        json_add_source(object, fault->source_file, fault->source_line);
    json_add_text(object, "message", error->message);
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
