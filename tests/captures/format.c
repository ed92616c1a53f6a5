/* The file format: what an earlier release wrote, what a later one may write, and damage. */
#include <zstd.h>

#include "tests/captures/subject.h"

enum { HEADER_SIZE = 16 };

HARNESS_SUITE(format);

/* Never replace this file: it is what users have stored. */
Test(format, version_1_still_replays) {
    Reply reply = shell("ptxvm run " CAPTURES_FOLDER "/version1.ptxcap --json --type sum=u64");
    cr_expect_str_eq(reply_text(reply, "/capture/same"), "true");
    cr_expect_str_eq(reply_text(reply, "/buffers/1/values"), "[15,0]"); /* 1 + 2 + 3 + 4 + 5 */
}

static File original(void) {
    File file;
    cr_assert(file_read(&test_task, CAPTURES_FOLDER "/version1.ptxcap", &file));
    return file;
}

/* With room for another section. */
static File sections_of(File file) {
    File sections = {.size = ZSTD_getFrameContentSize(file.bytes + HEADER_SIZE, file.size - HEADER_SIZE)};
    sections.bytes = task_alloc(&test_task, sections.size + 256, 1);
    cr_assert_eq(ZSTD_decompress(sections.bytes, sections.size, file.bytes + HEADER_SIZE, file.size - HEADER_SIZE),
                 sections.size);
    return sections;
}

static File file_of(File sections) {
    size_t room = ZSTD_compressBound(sections.size);
    char *bytes =
        memcpy(task_alloc(&test_task, HEADER_SIZE + room, 1), PTXVM_CAPTURE_MAGIC "\1\0\0\0\0\0\0", HEADER_SIZE);
    return (File){NULL, bytes,
                  HEADER_SIZE + ZSTD_compress(bytes + HEADER_SIZE, room, sections.bytes, sections.size, 1)};
}

static void write_with_section(const char *path, const char *tag, const char *fields, uint64_t size) {
    File sections = sections_of(original());
    memcpy(mempcpy(mempcpy(sections.bytes + sections.size, tag, 4), &size, 8), fields, size);
    sections.size += 12 + size;
    File file = file_of(sections);
    write_bytes(path, file.bytes, file.size);
}

Test(format, later_sections_are_skipped_or_named) {
    static const char option[] = "\6\0\0\0\0\0\0\0report\0\1\0\0\0\0\0\0\0x";
    write_with_section("optional.ptxcap", "xtra", "abc", 3);
    write_with_section("needed.ptxcap", "XTRA", "abc", 3);
    write_with_section("option.ptxcap", "OPTN", option, sizeof option);
    File file = original();
    file.bytes[8] = 2;
    write_bytes("later.ptxcap", file.bytes, file.size);
    write_text("text.ptxcap", PTX_HEADER);
    EXPECT_EXCHANGES({"ptxvm run optional.ptxcap", 0, "sum", "same"},
                     {"ptxvm run needed.ptxcap", 1, NULL, "XTRA section, which needs a later ptxvm"},
                     {"ptxvm run option.ptxcap", 1, NULL, "OPTN section is malformed"},
                     {"ptxvm run later.ptxcap", 1, NULL, "has format 2, and this ptxvm reads format 1"},
                     {"ptxvm run text.ptxcap", 1, NULL, "text.ptxcap: this is not a capture"});
}

Test(format, every_cut_is_refused_and_no_flip_changes_a_launch) {
    File file = original(), sections = sections_of(file);
    for (size_t at = 0; at < file.size; at++) {
        ptxvm_capture *capture = NULL;
        cr_assert(!task_check(&test_task, ptxvm_capture_read(file.bytes, at, &capture)), "cut at %zu", at);
        file.bytes[at] ^= 0x10;
        if (task_check(&test_task, ptxvm_capture_read(file.bytes, file.size, &capture))) /* a bit that means nothing */
            cr_assert_arr_eq(sections_of(file).bytes, sections.bytes, sections.size, "flip at %zu", at);
        file.bytes[at] ^= 0x10;
        ptxvm_capture_destroy(capture);
    }
}

/* Whether it got as far as a run. */
static bool file_try(File file) {
    ptxvm_capture *capture = NULL;
    if (!task_check(&test_task, ptxvm_capture_read(file.bytes, file.size, &capture)))
        return false;
    ptxvm_options *options = ptxvm_options_create();
    ptxvm_device *device = NULL;
    ptxvm_module *module = NULL;
    ptxvm_launch launch = {sizeof launch};
    MUST(ptxvm_options_set(options, "max-steps", "1000"));
    MUST(ptxvm_options_set(options, "seed", "0"));
    MUST(ptxvm_device_create(options, &device));
    bool is_restored = task_check(&test_task, ptxvm_capture_restore(capture, device, &module, &launch));
    if (is_restored)
        ptxvm_error_free(ptxvm_run(&launch));
    ptxvm_device_destroy(device);
    ptxvm_options_destroy(options);
    ptxvm_capture_destroy(capture);
    return is_restored;
}

/* Under a valid checksum. The PTX is left alone, as its reader has tests of its own. qemu takes memory for each page
 * of a mapping, and a changed size may ask for terabytes. */
Test(format, any_changed_field_is_refused_or_runs_safely, .disabled = IS_EMULATED) {
    File sections = sections_of(original());
    const char *ptx = memmem(sections.bytes, sections.size, "// Kernels", 10);
    size_t counts[2] = {0};
    for (char *at = sections.bytes; at < sections.bytes + sections.size; at += at == ptx ? strlen(ptx) : 1) {
        char kept = *at;
        *at ^= (char)(1 << (at - sections.bytes) * 5 % 8);
        counts[file_try(file_of(sections))]++;
        *at = kept;
    }
    cr_expect(counts[false] > 100 && counts[true] > 100, "%zu refused, %zu run", counts[false], counts[true]);
}
