#include "runtime/capture/sections.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as the host holds them");

static void append(Writer *writer, const void *bytes, size_t size) {
    if (!writer->has_failed && size > writer->capacity - writer->size) {
        size_t capacity = writer->size + writer->size / 2 + size + 4096;
        char *grown = realloc(writer->bytes, capacity);
        writer->has_failed = !grown;
        writer->bytes = grown ? grown : writer->bytes;
        writer->capacity = grown ? capacity : writer->capacity;
    }
    if (writer->has_failed || !size)
        return;
    memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
}

void section_open(Writer *writer, const char tag[TAG_SIZE]) {
    append(writer, tag, TAG_SIZE);
    write_number(writer, 0);
    writer->section = writer->size;
}

void section_close(Writer *writer) {
    uint64_t size = writer->size - writer->section;
    if (!writer->has_failed)
        memcpy(writer->bytes + writer->section - sizeof size, &size, sizeof size);
}

void write_number(Writer *writer, uint64_t number) {
    append(writer, &number, sizeof number);
}

void write_bytes(Writer *writer, const void *bytes, size_t size) {
    write_number(writer, size);
    append(writer, bytes, size);
    append(writer, "", 1);
}

void write_text(Writer *writer, const char *text) {
    write_bytes(writer, text, strlen(text));
}

/* NULL if there are not that many. */
static const char *consume(Reader *reader, uint64_t size) {
    reader->has_failed |= size > (uint64_t)(reader->end - reader->next);
    if (reader->has_failed)
        return NULL;
    reader->next += size;
    return reader->next - size;
}

bool section_next(Reader *reader, const char **tag, Reader *fields) {
    if (reader->next == reader->end)
        return false;
    *tag = consume(reader, TAG_SIZE);
    const char *start = consume(reader, read_number(reader, UINT64_MAX));
    *fields = (Reader){start, reader->next};
    return !reader->has_failed;
}

uint64_t read_number(Reader *reader, uint64_t most) {
    uint64_t number = 0;
    const char *bytes = consume(reader, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    reader->has_failed |= number > most;
    return reader->has_failed ? 0 : number;
}

Bytes read_bytes(Reader *reader) {
    uint64_t size = read_number(reader, UINT64_MAX - 1);
    const char *start = consume(reader, size + 1);
    reader->has_failed |= !start || start[size];
    return reader->has_failed ? (Bytes){""} : (Bytes){start, size};
}

const char *read_text(Reader *reader) {
    return read_bytes(reader).start;
}
