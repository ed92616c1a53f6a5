/* image.h: what stands behind ptxvm_image.h, and the readers of each format.
 * - Bytes are hostile: a reader checks each offset and size against what it was given, and assumes no alignment. */
#pragma once

#include "runtime/api/api.h"

#include <string.h>

enum { DEVICE_TARGET = 90 };
#define LARGEST_PTX ((size_t)1 << 31) /* of a text, and of all that one file unpacks to */

typedef struct Bytes {
    const char *at;
    size_t size;
} Bytes;

static inline bool bytes_start_with(Bytes bytes, const char *magic) {
    size_t length = strlen(magic);
    return bytes.size >= length && strncmp(bytes.at, magic, length) == 0;
}

/* Texts from malloc, each with its name and its characters. */
typedef struct Texts {
    ptxvm_text **items;
    size_t count, capacity;
} Texts;

struct ptxvm_image {
    Texts added, made;
};

/* texts.c */

/* Takes over `text`, which is from malloc and has a NUL at `size`, even if it fails. */
ptxvm_error *texts_adopt(Texts *texts, const char *name, char *text, size_t size);
/* The same, with a name made of `origin` (a file name, which may be empty) and a hash of the text. */
ptxvm_error *texts_adopt_unnamed(Texts *texts, Bytes origin, char *text, size_t size);
/* Frees those from `count` on. */
void texts_truncate(Texts *texts, size_t count);
void texts_release(Texts *texts);
/* Adds the text that `parts` link to. `name` may be NULL. With `is_layered`, each part stands in for those before. */
ptxvm_error *texts_add_linked(Texts *texts, const char *name, const ptxvm_text *const *parts, size_t count,
                              bool is_layered);

/* What has been found in one file so far. */
typedef struct Harvest {
    const char *name; /* for messages */
    Texts *whole;     /* modules that stand alone */
    Texts parts;      /* of one that is to be linked */
    size_t unpacked;
    bool has_device_runtime;
    /* What could not be used. */
    bool has_machine_code, has_cubin, has_lto_ir;
    uint32_t later_target;
} Harvest;

static inline ptxvm_error *harvest_damaged(const Harvest *harvest, const char *cause) {
    return error_new(PTXVM_INVALID_ARGUMENT, "%s is damaged: %s", harvest->name, cause);
}

/* image.c: room for a text of that size, with its NUL; or NULL and an error. */
ptxvm_error *harvest_reserve(Harvest *harvest, uint64_t size, char **text);

#define FAT_BINARY_MAGIC "\x50\xed\x55\xba"

/* fat_binary.c: reads the one that `bytes` start with, and moves them past it. */
ptxvm_error *fat_binary_read(Harvest *harvest, Texts *into, Bytes *bytes);

/* host_file.c: an ELF file or an archive. */
ptxvm_error *host_file_read(Harvest *harvest, Bytes bytes);
/* An ELF file that is trusted. Any but a cubin is passed over. */
ptxvm_error *cubin_read_unsized(Harvest *harvest, const char *bytes);
