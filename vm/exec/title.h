/* title.h: the names that people know C++ symbols by.
 * The PTX chooses the symbol, so the work on one is bounded, whatever it would expand to. */
#pragma once

#include <stdbool.h>

enum { TITLE_SIZE = 200, SPELLING_SIZE = 16 << 10 };

/* Without parameters, and without the template arguments that would make it too long to read. */
typedef struct Title {
    char text[TITLE_SIZE];
} Title;

typedef struct FullName {
    char text[SPELLING_SIZE];
} FullName;

/* Each gives the symbol itself, cut to fit, if it is not a C++ one. */
Title symbol_title(const char *symbol);
/* The function's own identifier, with no scope. */
Title symbol_identifier(const char *symbol);
void symbol_spell(const char *symbol, bool with_parameters, FullName *name);

bool symbol_matches(const char *symbol, const char *wanted);
