/* The profiler's counts, against values worked out by hand from the sizes of a sector and a bank. */
#include "tests/cli/harness.h"

HARNESS_SUITE(profile);

/* %t is the thread, and %at and %slot are `stride` bytes a thread into a buffer and into shared memory. */
static Reply profile(const char *launch, int stride, const char *body) {
    write_text("k.ptx", task_format(&test_task,
                                    PTX_HEADER
                                    ".entry k(.param .u64 out) { .shared .align 128 .u32 tile[4096];\n"
                                    ".reg .u32 %%t, %%slot, %%r<4>; .reg .u64 %%at; .reg .pred %%p;\n"
                                    "mov.u32 %%t, %%tid.x; ld.param.u64 %%at, [out]; mov.u32 %%slot, tile;\n"
                                    "mad.wide.u32 %%at, %%t, %d, %%at; mad.lo.u32 %%slot, %%t, %d, %%slot;\n%s\nret; }",
                                    stride, stride, body));
    return shell("ptxvm profile k.ptx u32:4096 --json %s", launch);
}

static int total(Reply reply, const char *counter) {
    return json_object_get_int(reply_find(reply, task_format(&test_task, "/kernels/0/total/%s", counter)));
}

#define WORD ".u32 %r0"
#define PAIR ".v2.u32 {%r0, %r1}"
#define QUAD ".v4.u32 {%r0, %r1, %r2, %r3}"

Test(profile, sectors_and_bank_conflicts) {
    static const struct {
        const char *width;
        int stride, offset, sectors, ideal, wavefronts, conflicts;
    } rows[] = {
        {WORD, 0, 0, 1, 1, 1, 0},      {WORD, 4, 0, 4, 4, 1, 0},      {WORD, 4, 4, 5, 4, 1, 0},
        {WORD, -4, 124, 4, 4, 1, 0},   {WORD, 8, 0, 8, 4, 2, 1},      {WORD, 12, 0, 12, 4, 1, 0},
        {WORD, 64, 0, 32, 4, 16, 15},  {WORD, 128, 0, 32, 4, 32, 31}, {WORD, 132, 0, 32, 4, 1, 0},
        {".u8 %r0", 1, 0, 1, 1, 1, 0}, {PAIR, 8, 0, 8, 8, 2, 0},      {PAIR, 16, 0, 16, 8, 4, 2},
        {PAIR, 0, 0, 1, 1, 1, 0},      {QUAD, 16, 0, 16, 16, 4, 0},   {QUAD, 128, 0, 32, 16, 32, 28},
        {QUAD, 144, 0, 32, 16, 4, 0},  {QUAD, 0, 0, 1, 1, 2, 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *add = task_format(&test_task, "add.u32 %%slot, %%slot, %d;", rows[i].offset);
        const char *body = task_format(&test_task,
                                       "cvt.s64.s32 %%at, %%t; { .reg .u64 %%o; ld.param.u64 %%o, [out]; mad.lo.s64 "
                                       "%%at, %%at, %d, %%o; } %s ld.global%s, [%%at+%d]; ld.shared%s, [%%slot];",
                                       rows[i].stride, add, rows[i].width, rows[i].offset, rows[i].width);
        Reply reply = profile("", rows[i].stride, body);
        cr_expect(total(reply, "global_requests") == 1 && total(reply, "shared_requests") == 1, "row %zu", i);
        cr_expect_eq(total(reply, "sectors"), rows[i].sectors, "row %zu", i);
        cr_expect_eq(total(reply, "ideal_sectors"), rows[i].ideal, "row %zu", i);
        cr_expect_eq(total(reply, "wavefronts"), rows[i].wavefronts, "row %zu", i);
        cr_expect_eq(total(reply, "bank_conflicts"), rows[i].conflicts, "row %zu", i);
    }
}

/* Six instructions stand around the body. Each block has a full warp, which splits, and one of 8 lanes. */
Test(profile, instructions_lanes_and_branches) {
    Reply reply = profile("--grid 3 --block 40", 0,
                          "setp.ge.u32 %p, %t, 10; @%p bra end; add.u32 %r0, %t, 1; add.u32 %r0, %t, 2; end:");
    cr_expect_eq(total(reply, "executions"), 3 * (10 + 8));
    cr_expect_eq(total(reply, "active_lanes"), 3 * (8 * 40 + 2 * 10));
    cr_expect_eq(total(reply, "divergent_branches"), 3);
    cr_expect_eq(total(reply, "idled_lanes"), 3 * 2 * 22);
    cr_expect_str_eq(reply_text(reply, "/kernels/0/opcodes/add"), "6");
    cr_expect_str_eq(reply_text(reply, "/kernels/0/mix/control"), "12");
}

Test(profile, waits_and_contention_do_not_depend_on_the_schedule) {
    for (int seed = 0; seed < 3; seed++) {
        Reply reply = profile(task_format(&test_task, "--grid 2 --block 96 --seed %d", seed), 0,
                              "setp.ge.u32 %p, %t, 32; @%p bra meet; mov.u32 %r0, 0; mov.u32 %r0, 1; mov.u32 %r0, 2;"
                              "meet: bar.sync 0; red.global.add.u32 [%at], 1;");
        cr_expect_eq(total(reply, "barrier_waits"), 2 * 2 * 3);
        cr_expect_eq(total(reply, "atomic_conflicts"), 6 * 31);
        cr_expect_eq(total(reply, "hottest_address"), 6);
    }
}

Test(profile, occupancy_names_its_limit) {
    static const char *const rows[][2] = {
        {"--grid 264 --block 1024", "{\"blocks\":2,\"warps\":64,\"most_warps\":64,\"limited_by\":\"warps\"}"},
        {"--grid 2000 --block 32", "{\"blocks\":13,\"warps\":13,\"most_warps\":64,\"limited_by\":\"shared memory\"}"},
        {"--grid 133 --block 64", "{\"blocks\":2,\"warps\":4,\"most_warps\":64,\"limited_by\":\"grid\"}"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        cr_expect_str_eq(reply_text(profile(rows[i][0], 0, ""), "/kernels/0/occupancy"), rows[i][1]);
}

Test(profile, it_leads_with_what_to_change) {
    EXPECT_EXCHANGES(
        {"ptxvm profile \"$SAMPLES\"/transpose.ptx | head -n 6", 0, "pad each row"},
        {"ptxvm profile \"$SAMPLES\"/transpose.ptx u32:1024=iota u32:1024 33", 0, "No line wastes"},
        {"ptxvm profile \"$SAMPLES\"/collatz.ptx | head -n 6", 0, "warps split here"},
        {"ptxvm profile \"$SAMPLES\"/histogram.ptx", 0, "queue behind others"},
        {"ptxvm profile \"$SAMPLES\"/out_of_bounds.ptx", 3, "st.global", "out-of-bounds"},
        {"ptxvm profile absent.ptx --json", 1, "\"error\"", "absent.ptx"},
        {"ptxvm profile \"$SAMPLES\"/transpose.ptx --html p.html >/dev/null && grep -c 'pad each row' p.html", 0, "1",
         "wrote p.html"});
}

Test(profile, a_program_has_a_timeline) {
    Reply reply = shell("ptxvm exec --profile --timeline t.json --profile-json p.json -- capture_client scale "
                        ">/dev/null && cat p.json");
    cr_assert_eq(reply.status, 0, "%s", reply.err);
    cr_expect(strstr(reply.err, "critical path"), "%s", reply.err);
    cr_expect_str_eq(reply_text(reply, "/processes/0/kernels/0/launches"), "1");
    cr_expect(strstr(reply_text(reply, "/processes/0/timeline"), "\"critical\":true"));
    cr_expect(strstr(reply_text(shell("cat t.json"), "/traceEvents"), "\"cat\":\"launch\""));
    EXPECT_EXCHANGES({"ptxvm exec --profile -- true", 0, NULL, "there is no profile"});
}
