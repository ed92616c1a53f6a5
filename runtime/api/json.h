/* json.h: helpers for what the library writes as JSON. */
#pragma once

#include <json.h>
#include <stdint.h>

/* NULL becomes null, and a byte that is not part of a UTF-8 character U+FFFD. */
void json_put_text(json_object *object, const char *key, const char *text);
void json_put_count(json_object *object, const char *key, uint64_t count);
void json_put_triple(json_object *object, const char *key, uint32_t x, uint32_t y, uint32_t z);
/* As "source": {"file": FILE, "line": LINE}, or null if there is no file. */
void json_put_source(json_object *object, const char *file, uint32_t line);
/* Frees the object, and returns it as one line, from malloc; or NULL. */
char *json_finish(json_object *object);
