#include "tests/modules/files.h"

#include <ar.h>
#include <elf.h>
#include <lz4.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

static void append(Blob *blob, const void *bytes, size_t size) {
    cr_assert_leq(blob->size + size, sizeof blob->bytes);
    memcpy(blob->bytes + blob->size, bytes, size);
    blob->size += size;
}

static void pad(Blob *blob) {
    blob->size = (blob->size + 7) / 8 * 8;
}

Blob blob_of(const char *text) {
    Blob blob = {0};
    append(&blob, text, strlen(text));
    return blob;
}

Blob blob_join(Blob first, Blob second) {
    append(&first, second.bytes, second.size);
    return first;
}

static void append_build(Blob *blob, const Build *build) {
    size_t size = strlen(build->text) + 1;
    Blob payload = {0};
    if (build->flags & LZ4)
        payload.size = (size_t)LZ4_compress_default(build->text, payload.bytes, (int)size, sizeof payload.bytes);
    else if (build->flags & ZSTD)
        payload.size = ZSTD_compress(payload.bytes, sizeof payload.bytes, build->text, size, 1);
    else
        append(&payload, build->text, size);
    bool is_packed = build->flags & (LZ4 | ZSTD);
    uint32_t words[20] = {build->kind | 0x1010000,
                          sizeof words,
                          [4] = is_packed ? (uint32_t)payload.size : 0,
                          [7] = build->target,
                          64,
                          7,
                          0x11 | build->flags,
                          [14] = is_packed ? (uint32_t)size : 0};
    memcpy(&words[16], "d/ab.cu", sizeof "d/ab.cu");
    pad(&payload);
    words[2] = (uint32_t)payload.size;
    append(blob, words, sizeof words);
    append(blob, payload.bytes, payload.size);
}

Blob fat_binary(const Build *builds) {
    Blob entries = {0}, blob = {0};
    for (; builds->text; builds++)
        append_build(&entries, builds);
    append(&blob, (uint32_t[]){0xba55ed50, 0x100001, (uint32_t)entries.size, 0}, 16);
    return blob_join(blob, entries);
}

Blob elf_file(unsigned machine, const Section *sections) {
    Blob blob = {sizeof(Elf64_Ehdr)}, names = {1};
    Elf64_Shdr table[8] = {{0}};
    unsigned count = 1;
    for (; sections->name; sections++) {
        table[count++] =
            (Elf64_Shdr){(Elf64_Word)names.size, SHT_PROGBITS, .sh_offset = blob.size, sections->contents.size};
        append(&names, sections->name, strlen(sections->name) + 1);
        append(&blob, sections->contents.bytes, sections->contents.size);
        pad(&blob);
    }
    table[count++] = (Elf64_Shdr){0, SHT_STRTAB, .sh_offset = blob.size, names.size};
    append(&blob, names.bytes, names.size);
    pad(&blob);
    Elf64_Ehdr header = {ELFMAG "\2\1\1",
                         ET_REL,
                         (Elf64_Half)machine,
                         EV_CURRENT,
                         .e_shoff = blob.size,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof *table,
                         (Elf64_Half)count,
                         (Elf64_Half)(count - 1)};
    memcpy(blob.bytes, &header, sizeof header);
    append(&blob, table, count * sizeof *table);
    return blob;
}

static Blob archive_member(Blob contents) {
    char header[2 * sizeof(struct ar_hdr)];
    snprintf(header, sizeof header, "%-16s%-12d%-6d%-6d%-8d%-10zu" ARFMAG, "a.o/", 0, 0, 0, 644, contents.size);
    return blob_join(blob_of(header), contents);
}

Blob archive_of(Blob first, Blob second) {
    return blob_join(blob_of(ARMAG), blob_join(archive_member(first), archive_member(second)));
}

void expect_ok(ptxvm_error *error) {
    cr_assert_null(error, "%s", error ? error->message : "");
}

void expect_error(ptxvm_error *error, ptxvm_status status, const char *said) {
    cr_assert_not_null(error, "no error; wanted '%s'", said);
    cr_expect(error->status == status && strstr(error->message, said), "wanted '%s' in:\n%s", said, error->message);
    ptxvm_error_free(error);
}
