/* Lists of texts, their names, and the layout of linked ones. */
#include "grammar/support/units.h"
#include "runtime/image/image.h"
#include "vm/exec/fault.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_STEM = 64 };

static const char *skip_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (at[0] == '#' || (at[0] == '/' && at[1] == '/'))
            at = strchrnul(at, '\n');
        else
            return at;
    }
}

/* Moves past the word, if it is next. */
static bool take_word(const char **at, const char *word) {
    *at = skip_blanks_and_comments(*at);
    bool is_next = strncmp(*at, word, strlen(word)) == 0;
    *at += is_next ? strlen(word) : 0;
    return is_next;
}

static uint32_t take_number(const char **at) {
    uint32_t number = 0;
    for (*at = skip_blanks_and_comments(*at); isdigit((unsigned char)**at); ++*at)
        number = number < UINT16_MAX ? number * 10 + (uint32_t)(**at - '0') : number;
    return number;
}

/* Reads the header of the unit at `at`, and returns where that ends. */
static const char *note_header(ptxvm_text *text, const char *at) {
    if (!take_word(&at, ".version"))
        return at;
    uint32_t version = take_number(&at) * 10, target = 0;
    version += take_word(&at, ".") ? take_number(&at) : 0;
    if (take_word(&at, ".target") && (take_word(&at, "sm_") || take_word(&at, "compute_")))
        target = take_number(&at);
    text->version = version > text->version ? version : text->version;
    text->target = target > text->target ? target : text->target;
    return at;
}

void text_note_headers(ptxvm_text *text) {
    const char *at = note_header(text, text->text);
    while (text_is_linked(text->text, text->size) && (at = strstr(at, "\n" MARK_PREFIX)))
        at = note_header(text, at);
}

static bool make_room(Texts *texts) {
    if (texts->count < texts->capacity)
        return true;
    ptxvm_text **items = reallocarray(texts->items, 2 * texts->capacity + 4, sizeof(ptxvm_text *));
    if (items)
        *texts = (Texts){items, texts->count, 2 * texts->capacity + 4};
    return items != NULL;
}

ptxvm_error *texts_adopt(Texts *texts, const char *name, char *text, size_t size) {
    size_t name_size = strlen(name) + 1;
    ptxvm_text *kept = text && make_room(texts) ? malloc(sizeof *kept + name_size) : NULL;
    if (!kept) {
        free(text);
        return error_out_of_host_memory();
    }
    *kept = (ptxvm_text){memcpy(kept + 1, name, name_size), text, size};
    text_note_headers(kept);
    texts->items[texts->count++] = kept;
    return NULL;
}

static uint32_t hash_of(const char *text, size_t size) {
    uint64_t hash = size;
    for (size_t i = 0; i < size; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + i, size - i < sizeof word ? size - i : sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return (uint32_t)hash;
}

ptxvm_error *texts_adopt_unnamed(Texts *texts, Bytes origin, char *text, size_t size) {
    if (!text)
        return error_out_of_host_memory();
    const char *slash = origin.size ? memrchr(origin.at, '/', origin.size) : NULL;
    size_t start = slash ? (size_t)(slash + 1 - origin.at) : 0;
    char stem[LONGEST_STEM + 1] = "", name[sizeof stem + sizeof "-01234567.ptx"];
    for (size_t i = 0; start + i < origin.size && i < LONGEST_STEM && !strchr(". ", origin.at[start + i]); i++)
        stem[i] = isalnum((unsigned char)origin.at[start + i]) ? origin.at[start + i] : '_';
    snprintf(name, sizeof name, "%s-%08x.ptx", *stem ? stem : "module", hash_of(text, size));
    return texts_adopt(texts, name, text, size);
}

void texts_truncate(Texts *texts, size_t count) {
    while (texts->count > count) {
        ptxvm_text *text = texts->items[--texts->count];
        free((char *)text->text);
        free(text);
    }
}

void texts_release(Texts *texts) {
    texts_truncate(texts, 0);
    free(texts->items);
    *texts = (Texts){0};
}

static void write_part(FILE *out, const ptxvm_text *part, const char *mark) {
    size_t skipped = 0;
    fputs(mark, out);
    if (text_is_linked(part->text, part->size)) {
        skipped = strlen(UNIT_MARK);
    } else {
        for (const char *at = part->name; *at; at++)
            fputc(iscntrl((unsigned char)*at) ? '?' : *at, out);
        fputc('\n', out);
    }
    fwrite(part->text + skipped, 1, part->size - skipped, out);
    if (!part->size || part->text[part->size - 1] != '\n')
        fputc('\n', out);
}

ptxvm_error *texts_add_linked(Texts *texts, const char *name, const ptxvm_text *const *parts, size_t count,
                              bool is_layered) {
    Text linked;
    if (!text_open(&linked))
        return error_out_of_host_memory();
    for (size_t i = 0; i < count; i++)
        write_part(linked.stream, parts[i], is_layered && i > 0 ? LAYER_MARK : UNIT_MARK);
    bool has_failed = ferror(linked.stream);
    if (fclose(linked.stream) != 0 || has_failed) {
        free(linked.bytes);
        return error_out_of_host_memory();
    }
    return name ? texts_adopt(texts, name, linked.bytes, linked.length)
                : texts_adopt_unnamed(texts, (Bytes){"linked", strlen("linked")}, linked.bytes, linked.length);
}
