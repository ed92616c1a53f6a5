/* Getting the PTX out of each kind of file. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "tests/modules/files.h"

#define KERNEL(name) HEADER ".entry " name "() { ret; }\n"
#define DEVICE_RUNTIME HEADER ".visible .func (.param .b64 r) cudaGetParameterBufferV2(\n) { ret; }\n"

static ptxvm_image *image;

static void image_open(void) {
    image = ptxvm_image_create();
}

static void image_close(void) {
    ptxvm_image_destroy(image);
}

TestSuite(images, .init = image_open, .fini = image_close);

static ptxvm_error *add(Blob blob) {
    return ptxvm_image_add(image, "file", blob.bytes, blob.size);
}

static const char *text_at(size_t index) {
    return ptxvm_image_text(image, index) ? ptxvm_image_text(image, index)->text : "(none)";
}

Test(images, text_is_taken_as_it_is) {
    expect_ok(add(blob_of("\xef\xbb\xbf/* .version 1.0 */ // .target sm_10\n" HEADER_FOR("sm_75"))));
    const ptxvm_text *text = ptxvm_image_text(image, 0);
    cr_expect(text->text[0] == '/' && text->size == strlen(text->text));
    cr_expect(text->version == 80 && text->target == 75);
    cr_expect_str_eq(text->name, "file");
}

Test(images, each_compression_is_undone) {
    static const unsigned flags[] = {0, LZ4, ZSTD};
    for (size_t i = 0; i < 3; i++) {
        expect_ok(add(FAT_BINARY({KERNEL("k"), PTX, 90, flags[i]})));
        cr_expect_str_eq(text_at(i), KERNEL("k"));
        cr_expect_str_eq(ptxvm_image_text(image, i)->name, ptxvm_image_text(image, 0)->name);
    }
    cr_expect(strncmp(ptxvm_image_text(image, 0)->name, "ab-", 3) == 0);
}

Test(images, the_newest_ptx_that_runs_is_chosen) {
    expect_ok(add(FAT_BINARY({"75", PTX, 75}, {"100", PTX, 100}, {"86", PTX, 86}, {"code", MACHINE_CODE, 90})));
    expect_ok(add(FAT_BINARY({"90", PTX, 90}, {"90a", PTX, 90, SPECIFIC}, {"80", PTX, 80})));
    cr_expect_str_eq(text_at(0), "86");
    cr_expect_str_eq(text_at(1), "90a");
}

Test(images, no_ptx_gives_the_flag_to_change) {
    expect_error(add(FAT_BINARY({"code", MACHINE_CODE, 90})), PTXVM_UNSUPPORTED, "code=compute_90");
    expect_error(add(FAT_BINARY({"ir", LTO_IR, 90})), PTXVM_UNSUPPORTED, "-dlto");
    expect_error(add(FAT_BINARY({"100", PTX, 100})), PTXVM_UNSUPPORTED, "only for sm_100");
    expect_error(add(ELF_FILE(EM_CUDA, {".text.k", blob_of("code")})), PTXVM_UNSUPPORTED, "-ptx in place of -cubin");
    expect_error(add(ELF_FILE(EM_X86_64, {".text", blob_of("code")})), PTXVM_NOT_FOUND, "no device code");
    cr_expect_null(ptxvm_image_text(image, 0));
}

Test(images, a_cubin_with_line_information_has_its_ptx) {
    Blob cubin = ELF_FILE(EM_CUDA, {".nv_debug_ptx_txt", {6, "\0a\0\0b"}});
    expect_ok(ptxvm_image_add(image, NULL, cubin.bytes, PTXVM_SIZE_UNKNOWN));
    cr_expect_str_eq(text_at(0), "\na\n\nb\n");
}

static Blob executable(void) {
    Blob linked = FAT_BINARY({"code", MACHINE_CODE, 90}), padding = {8};
    Blob whole = blob_join(FAT_BINARY({KERNEL("a"), PTX, 90, LZ4}), FAT_BINARY({KERNEL("b"), PTX, 90}));
    Blob parts = blob_join(FAT_BINARY({KERNEL("c"), PTX, 90, ZSTD}), FAT_BINARY({DEVICE_RUNTIME, PTX, 90}));
    return ELF_FILE(EM_X86_64, {".nv_fatbin", blob_join(blob_join(linked, padding), whole)},
                    {"__nv_relfatbin", blob_join(parts, FAT_BINARY({KERNEL("d"), PTX, 90}))});
}

Test(images, an_executable_has_its_own_modules_and_a_linked_one) {
    expect_ok(add(executable()));
    cr_expect_str_eq(text_at(0), KERNEL("a"));
    cr_expect_str_eq(text_at(1), KERNEL("b"));
    cr_expect(strstr(text_at(2), KERNEL("c")) && strstr(text_at(2), KERNEL("d")) && !strstr(text_at(2), "Parameter"));
    expect_ok(ptxvm_text_check(ptxvm_image_text(image, 2), true));
    cr_expect_null(ptxvm_image_text(image, 3));
}

static Blob object(const char *text, unsigned target) {
    return ELF_FILE(EM_X86_64, {"__nv_relfatbin", FAT_BINARY({text, PTX, target})});
}

Test(images, an_archive_is_linked_and_the_device_runtime_is_left_out) {
    expect_ok(add(archive_of(object(DEVICE_RUNTIME, 121), blob_of("no"))));
    cr_expect_null(ptxvm_image_text(image, 0));
    expect_ok(add(archive_of(object(KERNEL("a"), 90), object(KERNEL("b"), 80))));
    cr_expect(strstr(text_at(0), KERNEL("a")) && strstr(text_at(0), KERNEL("b")));
}

Test(images, wrappers_are_followed_only_in_trusted_memory) {
    Blob plain = FAT_BINARY({KERNEL("a"), PTX, 90}), linked = FAT_BINARY({"code", MACHINE_CODE, 90});
    Blob runtime = FAT_BINARY({DEVICE_RUNTIME, PTX, 121, ZSTD});
    struct {
        uint32_t magic, version;
        const void *data, *extra;
    } single = {0x466243b1, 1, plain.bytes},
      separate = {0x466243b1, 2, linked.bytes, (const void *[]){runtime.bytes, plain.bytes, NULL}};
    expect_ok(ptxvm_image_add(image, NULL, &single, PTXVM_SIZE_UNKNOWN));
    expect_ok(ptxvm_image_add(image, NULL, &separate, PTXVM_SIZE_UNKNOWN));
    expect_ok(ptxvm_image_add(image, NULL, &single, sizeof single));
    cr_expect_str_eq(text_at(0), KERNEL("a"));
    cr_expect_str_eq(text_at(1), KERNEL("a"));
    cr_expect_eq(text_at(2)[0], '\xb1');
}

Test(images, damage_is_named_and_adds_nothing) {
    enum { UNPACKED_SIZE_AT = 16 + 56 };
    Blob good = FAT_BINARY({KERNEL("k"), PTX, 90, ZSTD}), cut = good, wrong = good, huge = good;
    cut.size--;
    wrong.bytes[UNPACKED_SIZE_AT]++;
    huge.bytes[UNPACKED_SIZE_AT + 5] = 1;
    expect_error(add(cut), PTXVM_INVALID_ARGUMENT, "file is damaged: a fat binary is cut short");
    expect_error(add(huge), PTXVM_INVALID_ARGUMENT, "under 2 GB");
    expect_error(add(ELF_FILE(EM_X86_64, {".nv_fatbin", blob_join(good, wrong)})), PTXVM_INVALID_ARGUMENT,
                 "decompress");
    cr_expect_null(ptxvm_image_text(image, 0));
}

/* In a block of the exact size, so that AddressSanitizer sees any read past it. */
static bool is_accepted(const char *bytes, size_t size) {
    char *copy = malloc(size);
    ptxvm_image *own = ptxvm_image_create();
    ptxvm_error *error = ptxvm_image_add(own, "file", memcpy(copy, bytes, size), size);
    cr_assert(!error || !ptxvm_image_text(own, 0));
    bool is_good = !error;
    ptxvm_error_free(error);
    ptxvm_image_destroy(own);
    free(copy);
    return is_good;
}

Test(images, any_byte_may_be_wrong_or_the_last) {
    Blob files[] = {executable(), archive_of(object(KERNEL("a"), 90), object(KERNEL("b"), 90))};
    for (Blob *file = files; file < files + 2; file++) {
        size_t refused = 0;
        for (size_t at = 0; at < file->size; at++) {
            refused += !is_accepted(file->bytes, at + 1);
            for (unsigned bits = 1; bits < 256; bits = 4 * bits + 3) {
                file->bytes[at] = (char)(file->bytes[at] ^ bits);
                refused += !is_accepted(file->bytes, file->size);
                file->bytes[at] = (char)(file->bytes[at] ^ bits);
            }
        }
        cr_expect(refused > file->size / 2 && is_accepted(file->bytes, file->size));
    }
}
