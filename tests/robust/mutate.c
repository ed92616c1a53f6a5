/* Changes inputs in ways that get past a parser's first checks more often than libFuzzer's own do. */
#include <ctype.h>
#include <string.h>
#include <zstd.h>

#include "ptxvm_capture.h"
#include "tests/robust/targets.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t room, unsigned seed);

enum { LARGEST_INPUT = 1 << 16, TRIES = 16 };

typedef struct Piece {
    const char *at;
    size_t size;
} Piece;

typedef struct Edit {
    char *bytes;
    size_t size, room;
    unsigned seed;
} Edit;

static size_t below(Edit *edit, size_t limit) {
    return limit ? (size_t)rand_r(&edit->seed) % limit : 0;
}

static void replace(Edit *edit, Piece old, Piece with) {
    static char copy[LARGEST_INPUT];
    if (edit->size - old.size + with.size > edit->room || with.size > sizeof copy)
        return;
    char *at = edit->bytes + (old.at - edit->bytes);
    memcpy(copy, with.at, with.size);
    memmove(at + with.size, at + old.size, edit->size - (size_t)(at - edit->bytes) - old.size);
    memcpy(at, copy, with.size);
    edit->size += with.size - old.size;
}

static Piece any_line(Edit *edit, Piece text) {
    size_t at = below(edit, text.size);
    const char *start = memrchr(text.at, '\n', at), *end = memchr(text.at + at, '\n', text.size - at);
    start = start ? start + 1 : text.at;
    return (Piece){start, (size_t)((end ? end + 1 : text.at + text.size) - start)};
}

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == '%' || letter == '$';
}

/* Numbers, registers, modifiers and other names each stand in for their own kind. */
static int word_kind(Piece text, Piece word) {
    return isdigit((unsigned char)*word.at) ? '0' : *word.at == '%' ? '%' : word.at > text.at && word.at[-1] == '.';
}

/* Of that kind, unless it is negative. Empty if none was found. */
static Piece any_word(Edit *edit, Piece text, int kind) {
    for (unsigned i = 0; i < TRIES * TRIES && text.size; i++) {
        Piece word = {text.at + below(edit, text.size)};
        if (word.at > text.at && is_in_word(word.at[-1]))
            continue;
        while (word.at + word.size < text.at + text.size && is_in_word(word.at[word.size]))
            word.size++;
        if (word.size && (kind < 0 || word_kind(text, word) == kind))
            return word;
    }
    return (Piece){text.at};
}

/* Mostly near a power of two. */
static void replace_with_number(Edit *edit, Piece word) {
    char text[32];
    unsigned long long number = (1ULL << below(edit, 64)) * (1 + below(edit, 2)) + below(edit, 3) - 1;
    int size = snprintf(text, sizeof text, "%s%llu", below(edit, 6) ? "" : "-",
                        below(edit, 3) ? number : (unsigned long long)below(edit, 130));
    replace(edit, word, (Piece){text, (size_t)size});
}

static void borrow(Edit *edit, Piece from) {
    Piece text = {edit->bytes, edit->size}, word = any_word(edit, text, -1);
    if (word.size && below(edit, 2))
        replace(edit, word, any_word(edit, from, word_kind(text, word)));
    else
        replace(edit, (Piece){any_line(edit, text).at}, any_line(edit, from));
}

static size_t mutate_lines(Edit *edit) {
    Piece text = {edit->bytes, edit->size};
    switch (below(edit, 8)) {
    case 0: replace(edit, any_line(edit, text), (Piece){""}); break;
    case 1: replace_with_number(edit, any_word(edit, text, '%')); break;
    case 2:
    case 3: replace_with_number(edit, any_word(edit, text, '0')); break;
    case 4:
    case 5: borrow(edit, text); break;
    default: return LLVMFuzzerMutate((uint8_t *)edit->bytes, edit->size, edit->room);
    }
    return edit->size;
}

/* A capture's sections say how long they are, so most changes keep the size. */
static size_t mutate_frame(Edit *edit) {
    enum { HEADER = sizeof PTXVM_CAPTURE_MAGIC - 1 + sizeof(uint64_t), WINDOW = 16 };
    static uint8_t sections[LARGEST_INPUT];
    size_t size = edit->size > HEADER && below(edit, TRIES)
                      ? ZSTD_decompress(sections, sizeof sections, edit->bytes + HEADER, edit->size - HEADER)
                      : 0;
    if (ZSTD_isError(size) || size <= WINDOW || edit->room <= HEADER + ZSTD_compressBound(size))
        return LLVMFuzzerMutate((uint8_t *)edit->bytes, edit->size, edit->room);
    if (below(edit, 4))
        LLVMFuzzerMutate(sections + below(edit, size - WINDOW + 1), WINDOW, WINDOW);
    else
        size = LLVMFuzzerMutate(sections, size, sizeof sections);
    size = ZSTD_compress(edit->bytes + HEADER, edit->room - HEADER, sections, size, 1);
    return ZSTD_isError(size) ? edit->size : HEADER + size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    Edit edit = {(char *)bytes, size, room, seed};
    if (target->texture == TEXTURE_BYTES)
        return LLVMFuzzerMutate(bytes, size, size && below(&edit, 2) ? size : room);
    return target->texture == TEXTURE_LINES ? mutate_lines(&edit) : mutate_frame(&edit);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t room, unsigned seed) {
    if (target->texture != TEXTURE_LINES || first_size > room)
        return 0;
    Edit edit = {memcpy(out, first, first_size), first_size, room, seed};
    borrow(&edit, (Piece){(const char *)second, second_size});
    return edit.size;
}
