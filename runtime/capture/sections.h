/* sections.h: writes and reads the sections that a capture is made of. docs/captures.md gives their fields.
 * - A failure sticks, so callers test once, at the end. After one, writing does nothing and reading gives zeros.
 * - Every number is 64 bits. Bytes follow their count, and have a NUL after them, so text can be used in place. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TAG_SIZE = 4 };

typedef struct Writer {
    char *bytes; /* from malloc */
    size_t size, capacity;
    size_t section; /* where the open section's fields begin */
    bool has_failed;
} Writer;

void section_open(Writer *writer, const char tag[TAG_SIZE]);
void section_close(Writer *writer);
void write_number(Writer *writer, uint64_t number);
void write_bytes(Writer *writer, const void *bytes, size_t size);
void write_text(Writer *writer, const char *text);

typedef struct Reader {
    const char *next, *end;
    bool has_failed;
} Reader;

typedef struct Bytes {
    const char *start;
    size_t size;
} Bytes;

/* Gives the next section's tag and fields. False at the end, and after a failure. */
bool section_next(Reader *reader, const char **tag, Reader *fields);
uint64_t read_number(Reader *reader, uint64_t most);
Bytes read_bytes(Reader *reader);
const char *read_text(Reader *reader);
