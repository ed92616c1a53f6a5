#include "tools/support/text.h"

#include <ctype.h>

#define NO_BREAK_SPACE "\xc2\xa0"

const char *text_after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static size_t space_length(const char *text) {
    if (text_after(text, NO_BREAK_SPACE))
        return strlen(NO_BREAK_SPACE);
    return isspace((unsigned char)*text) ? 1 : 0;
}

char *text_trim(char *text) {
    while (space_length(text) > 0)
        text += space_length(text);
    char *end = text;
    for (char *at = text; *at;) {
        size_t space = space_length(at);
        at += space ? space : 1;
        if (!space)
            end = at;
    }
    *end = '\0';
    return text;
}

size_t text_count(const char *text, char wanted) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}
