/* json.h: ptxvm's data as json-c objects. Integers are exact, floats read back to the same bits, and strings are valid
 * UTF-8 whatever bytes they were made from. */
#pragma once

#include <json.h>

#include "tools/launch/outcome.h"

/* A byte that is not part of a UTF-8 character becomes U+FFFD. */
json_object *json_of_text(Scope *scope, const char *text, size_t length);
/* These refer to the arrays, which must outlive them. */
json_object *json_of_buffer(Scope *scope, const Buffer *buffer);
json_object *json_of_mismatch(Scope *scope, const Expectation *expectation);
json_object *json_of_fault(Scope *scope, const ptxvm_error *error);

void json_add_text(Scope *scope, json_object *object, const char *key, const char *text);
/* Writes the object as one line, and frees it. */
bool json_print(Scope *scope, FILE *stream, json_object *object);
