/* text.h: small questions about strings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define DIGITS "0123456789"

static inline bool text_equals(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* What follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Cuts white space, no-break spaces included, from both ends, in place. */
char *text_trim(char *text);
size_t text_count(const char *text, char wanted);

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
