/* Captures taken through the library, and replayed by another process. */
#include <signal.h>
#include <sys/resource.h>

#include "tests/captures/subject.h"

HARNESS_SUITE(library);

static size_t regions_count(File file) {
    ptxvm_capture *capture = NULL;
    MUST(ptxvm_capture_read(file.bytes, file.size, &capture));
    size_t count = 0;
    for (const ptxvm_region *const *region = ptxvm_capture_describe(capture)->regions; *region; region++)
        count += (*region)->origin == PTXVM_ORIGIN_CALLER;
    ptxvm_capture_destroy(capture);
    return count;
}

Test(library, follows_pointers_constants_and_function_addresses) {
    Subject subject = subject_open();
    cr_expect_eq(regions_count(subject_capture_walk(subject, "walk.ptxcap")), 4, "three nodes and the sum");
    Reply reply = shell("ptxvm run walk.ptxcap --json --type sum=u64");
    cr_expect_str_eq(reply_text(reply, "/capture/same"), "true");
    cr_expect_str_eq(reply_text(reply, "/buffers/0/name"), "\"list.0\"");
    cr_expect_str_eq(reply_text(reply, "/buffers/1/values"), "[42]"); /* 16 + 14 + 12 */
    cr_expect_str_eq(reply_text(reply, "/buffers/2/name"), "\"device.2\"");
    EXPECT_EXCHANGES({"ptxvm run walk.ptxcap --var bias=0 --expect sum=u64=12", 0, "sum: u64[1] = 12", "walk<<<"},
                     {"ptxvm run walk.ptxcap --expect 1=u64=41", 4, "= 42", "sum differs"},
                     {"ptxvm run walk.ptxcap --save 1=sum.bin >/dev/null && od -An -tu8 sum.bin", 0, " 42\n", "same"},
                     {"ptxvm run walk.ptxcap 5", 2, NULL, "takes no ARG"},
                     {"ptxvm run walk.ptxcap -k scale", 2, NULL, "a launch of walk"},
                     {"ptxvm run walk.ptxcap --launch 1", 2, NULL, "is no program"},
                     {"ptxvm run - <walk.ptxcap", 0, "sum: ", "same"}, {"ptxvm check walk.ptxcap", 0, NULL, NULL},
                     {"ptxvm ir walk.ptxcap -k twice", 0, "function twice", NULL});
    ptxvm_device_destroy(subject.device);
}

Test(library, keeps_the_heap_and_where_malloc_goes_on) {
    Subject subject = subject_open();
    for (int round = 0; round < 3; round++)
        subject_capture(subject, "regrow", NULL, "regrow.ptxcap");
    uint64_t stash = 0;
    MUST(ptxvm_memory_read(subject.device, &stash, ptxvm_module_find_variable(subject.module, "stash")->address, 8));
    Reply reply = shell("ptxvm run regrow.ptxcap --json");
    cr_expect_str_eq(reply_text(reply, "/capture/same"), "true");
    cr_expect_eq(json_object_get_uint64(reply_find(reply, "/variables/2/values/0")), stash);
    ptxvm_device_destroy(subject.device);
}

Test(library, follows_ends_and_biased_bases) {
    Subject subject = subject_open();
    ptxvm_address first = subject_alloc(subject, "12345678", 8);
    subject_alloc(subject, "unreached", 9);
    cr_expect_eq(regions_count(subject_capture(subject, "peek", &(uint64_t){first + 8}, "a.ptxcap")), 1);
    cr_expect_eq(regions_count(subject_capture(subject, "peek", &(uint64_t){first - 400}, "a.ptxcap")), 1);
    cr_expect_eq(regions_count(subject_capture(subject, "peek", &(uint64_t){first - (8 << 20)}, "a.ptxcap")), 2);
    cr_expect_eq(regions_count(subject_capture(subject, "peek", &(uint64_t){0}, "a.ptxcap")), 0);
    ptxvm_device_destroy(subject.device);
}

Test(library, a_freed_buffer_is_still_called_so) {
    Subject subject = subject_open();
    ptxvm_address stale = subject_alloc(subject, "12345678", 8);
    MUST(ptxvm_memory_free(subject.device, stale));
    subject_capture(subject, "peek", &stale, "stale.ptxcap");
    EXPECT_EXCHANGES({"ptxvm run stale.ptxcap", 3, NULL, "freed"}, {"ptxvm run stale.ptxcap", 3, NULL, "same way"});
    ptxvm_device_destroy(subject.device);
}

Test(library, leaves_out_zeros_and_keeps_what_lies_between) {
    enum { SIZE = (4 << 20) + 3 };
    Subject subject = subject_open();
    unsigned char *bytes = task_alloc(&test_task, SIZE, 1);
    const size_t places[] = {0, 4095, 4096, 3 * 4096, SIZE / 2, SIZE - 1};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        bytes[places[i]] = (unsigned char)(i + 1);
    subject_capture(subject, "peek", &(uint64_t){subject_alloc(subject, bytes, SIZE)}, "sparse.ptxcap");
    bytes[4] = bytes[0];
    write_bytes("want.bin", bytes, SIZE);
    EXPECT_EXCHANGES({"ptxvm run sparse.ptxcap --expect 0=want.bin", 0, "flag: u8[4194307]", "same"});
    ptxvm_device_destroy(subject.device);
}

Test(library, says_when_a_replay_differs) {
    Subject subject = subject_open();
    ptxvm_address flag = subject_alloc(subject, "12345678", 8);
    ptxvm_launch launch = {sizeof launch,
                           ptxvm_module_find_function(subject.module, "peek"),
                           {1, 1, 1},
                           {1, 1, 1},
                           .packed_arguments = &flag};
    ptxvm_capture *capture = NULL;
    MUST(ptxvm_capture_take(&launch, NULL, &capture));
    MUST(ptxvm_capture_conclude(capture, subject.device, NULL)); /* with no run between */
    MUST(ptxvm_capture_mark(capture, "a test says \033[2Jso"));
    MUST(ptxvm_capture_save(capture, "odd.ptxcap"));
    cr_expect(!task_check(&test_task, ptxvm_capture_conclude(capture, subject.device, NULL)));
    EXPECT_EXCHANGES({"ptxvm run odd.ptxcap", 0, "flag", "left other values in its program, in flag"},
                     {"ptxvm run odd.ptxcap --json", 0, "\"same\": false", "may not replay, as a test says  [2Jso"});
    ptxvm_capture_destroy(capture);
    ptxvm_device_destroy(subject.device);
}

Test(library, a_full_disk_leaves_the_old_file) {
    Subject subject = subject_open();
    File file = subject_capture_walk(subject, "walk.ptxcap");
    ptxvm_capture *capture = NULL;
    MUST(ptxvm_capture_read(file.bytes, file.size, &capture));
    write_text("old.ptxcap", "old");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file.size / 2, before.rlim_max});
    bool is_saved = task_check(&test_task, ptxvm_capture_save(capture, "old.ptxcap"));
    setrlimit(RLIMIT_FSIZE, &before);
    cr_assert(!is_saved);
    cr_expect_str_eq(test_task.problem, "cannot write old.ptxcap: File too large");
    cr_expect_str_eq(shell("cat old.ptxcap; ls -A | grep -c part").out, "old0\n");
    ptxvm_capture_destroy(capture);
    ptxvm_device_destroy(subject.device);
}
