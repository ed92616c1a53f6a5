#include "runtime/api/json.h"

#include <glib.h>
#include <string.h>

void json_put_text(json_object *object, const char *key, const char *text) {
    char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    json_object_object_add(object, key, valid ? json_object_new_string(valid) : NULL);
    g_free(valid);
}

void json_put_count(json_object *object, const char *key, uint64_t count) {
    json_object_object_add(object, key, json_object_new_uint64(count));
}

void json_put_triple(json_object *object, const char *key, uint32_t x, uint32_t y, uint32_t z) {
    json_object *list = json_object_new_array();
    json_object_array_add(list, json_object_new_uint64(x));
    json_object_array_add(list, json_object_new_uint64(y));
    json_object_array_add(list, json_object_new_uint64(z));
    json_object_object_add(object, key, list);
}

void json_put_source(json_object *object, const char *file, uint32_t line) {
    json_object *source = file ? json_object_new_object() : NULL;
    if (source) {
        json_put_text(source, "file", file);
        json_put_count(source, "line", line);
    }
    json_object_object_add(object, "source", source);
}

char *json_finish(json_object *object) {
    const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    char *copy = text ? strdup(text) : NULL;
    json_object_put(object);
    return copy;
}
