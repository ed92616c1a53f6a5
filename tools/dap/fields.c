/* Members of the protocol's JSON objects. */
#include "tools/dap/adapter.h"

static json_object *field_of_type(json_object *object, const char *key, json_type type) {
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, type) ? value : NULL;
}

const char *field_text(json_object *object, const char *key) {
    return json_object_get_string(field_of_type(object, key, json_type_string));
}

bool field_flag(json_object *object, const char *key) {
    return json_object_get_boolean(field_of_type(object, key, json_type_boolean));
}

int64_t field_number(json_object *object, const char *key, int64_t fallback) {
    json_object *value = field_of_type(object, key, json_type_int);
    return value ? json_object_get_int(value) : fallback;
}

size_t field_length(json_object *object, const char *key) {
    json_object *array = field_of_type(object, key, json_type_array);
    return array ? json_object_array_length(array) : 0;
}

json_object *field_item(json_object *object, const char *key, size_t index) {
    return json_object_array_get_idx(field_of_type(object, key, json_type_array), index);
}

void field_add_flag(json_object *object, const char *key, bool value) {
    json_object_object_add(object, key, json_object_new_boolean(value));
}
