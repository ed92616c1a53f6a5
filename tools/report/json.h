/* json.h: ptxvm's data as json-c objects. Integers are exact, floats read back to the same bits, and strings are valid
 * UTF-8 whatever bytes they were made from. */
#pragma once

#include <json.h>

#include "tools/launch/outcome.h"

/* A byte that is not part of a UTF-8 character becomes U+FFFD. */
json_object *json_of_text(const char *text, size_t length);
json_object *json_of_value(const ValueType *type, uint64_t bits);
json_object *json_of_dimensions(ptxvm_dim3 dimensions);
/* These refer to the arrays, which must outlive them. */
json_object *json_of_array(const Array *array);
json_object *json_of_buffer(const Buffer *buffer);
json_object *json_of_mismatch(const Expectation *expectation);
json_object *json_of_fault(const ptxvm_error *error);

/* What the member "status" says. Status 4 is a finding, unless results differ. */
const char *json_status_name(Status status, bool results_differ);

void json_add_text(json_object *object, const char *key, const char *text);
void json_add_count(json_object *object, const char *key, uint64_t count);
/* As "0x0000ffff". */
void json_add_mask(json_object *object, const char *key, uint32_t lanes);
/* These return what they add, which is empty. */
json_object *json_add_array(json_object *object, const char *key);
json_object *json_add_object(json_object *object, const char *key);
json_object *json_append_object(json_object *array);
/* As "source": {"file": FILE, "line": LINE}. */
void json_add_source(json_object *object, const char *file, uint32_t line);
/* Writes the object as one line, and frees it. */
bool json_print(Task *task, FILE *stream, json_object *object);
