/* notation.h: decimal numbers as different countries write them. The decimal mark is '.' or ','; the other of the two,
 * a space or an apostrophe may group the whole part in thousands. */
#pragma once

#include <stdbool.h>

/* Whether the text is a well-formed number with that decimal mark. */
bool notation_allows(const char *text, char decimal_mark);
/* Rewrites such a number in place, as C writes it. */
void notation_normalise(char *text, char decimal_mark);
