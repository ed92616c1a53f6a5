/* files.h: makes the files that compilers would, with no toolkit. The layouts are those of CUDA 13's own output. */
#pragma once

#include <criterion/criterion.h>

#include "ptxvm_image.h"

#define HEADER_FOR(target) ".version 8.0\n.target " target "\n.address_size 64\n"
#define HEADER HEADER_FOR("sm_90")

typedef struct Blob {
    size_t size;
    _Alignas(8) char bytes[4096];
} Blob;

enum { PTX = 1, MACHINE_CODE = 2, LTO_IR = 8 };
enum { LZ4 = 0x2000, ZSTD = 0x8000, SPECIFIC = 0x100000 };

typedef struct Build {
    const char *text;
    unsigned kind, target, flags;
} Build;

typedef struct Section {
    const char *name;
    Blob contents;
} Section;

Blob blob_of(const char *text);
Blob blob_join(Blob first, Blob second);
/* Each list ends with a null pointer. */
Blob fat_binary(const Build *builds);
Blob elf_file(unsigned machine, const Section *sections);
#define FAT_BINARY(...) fat_binary((Build[]){__VA_ARGS__, {0}})
#define ELF_FILE(machine, ...) elf_file(machine, (Section[]){__VA_ARGS__, {0}})
Blob archive_of(Blob first, Blob second);

void expect_ok(ptxvm_error *error);
/* Frees the error. */
void expect_error(ptxvm_error *error, ptxvm_status status, const char *said);
