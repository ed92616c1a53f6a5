/* quotation.h: quotes a line of the user's own source in a message.
 * The PTX chooses the path, so only the start of a regular file is read, and no control character is passed on. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* Writes ": " and the line's text, or nothing if the file has no such line or cannot be read. */
void write_quotation(FILE *out, const char *path, uint32_t line);
