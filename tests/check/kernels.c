/* Each rule of the checkers, in hand-written PTX: a faulty body, and the least change that mends it. */
#include "tests/cli/harness.h"

HARNESS_SUITE(kernels);

/* %t is the thread, %b the block, %own the address of the thread's word of `tile`, and %first true in thread 0. */
static Reply check(const char *launch, const char *body) {
    write_text(
        "k.ptx",
        task_format(&test_task,
                    ".version 8.3\n.target sm_90\n.address_size 64\n"
                    ".extern .func (.param .u64 p) malloc(.param .u64 size);\n.extern .func free(.param .u64 p);\n"
                    ".const .u32 weights[4] = {1, 2, 3, 4}, after[4];\n"
                    ".func (.reg .u32 %%y) same(.reg .u32 %%x) { mov.u32 %%y, %%x; ret; }\n"
                    ".entry k(.param .u64 out) {\n"
                    ".shared .align 16 .u32 tile[64], next[64]; .shared .u64 gate; .local .u32 row[4], more[4];\n"
                    ".reg .u32 %%t, %%b, %%own, %%r<4>; .reg .u64 %%out, %%d<3>; .reg .pred %%first, %%p;\n"
                    "mov.u32 %%t, %%tid.x; mov.u32 %%b, %%ctaid.x; ld.param.u64 %%out, [out];\n"
                    "mov.u32 %%own, tile; mad.lo.u32 %%own, %%t, 4, %%own; setp.eq.u32 %%first, %%t, 0;\n"
                    "st.shared.u32 [next], 0;\n%s\nret; }\n",
                    body));
    return shell("ptxvm run k.ptx u32:64 --json --check all %s", launch);
}

/* The body has one %s, for `faulty` or `mended`. */
static void expect_rule(const char *kind, const char *launch, const char *body, const char *faulty,
                        const char *mended) {
    for (int seed = 0; seed < 3; seed++) {
        const char *options = task_format(&test_task, "%s --seed %d", launch, seed), *gap = strstr(body, "%s");
        int before = (int)(gap - body);
        Reply bad = check(options, task_format(&test_task, "%.*s%s%s", before, body, faulty, gap + 2));
        cr_expect(bad.status >= 3 && strstr(bad.out, task_format(&test_task, "{ \"kind\": \"%s\", \"source\"", kind)),
                  "no %s with '%s' in: %s\n%s", kind, faulty, body, bad.err);
        Reply good = check(options, task_format(&test_task, "%.*s%s%s", before, body, mended, gap + 2));
        cr_expect_eq(good.status, 0, "with '%s' in: %s\n%s", mended, body, good.err);
    }
}

#define MALLOC "{ .param .u64 n, p; st.param.u64 [n], 8; call (p), malloc, (n); ld.param.u64 %d0, [p]; }"
#define FREE "{ .param .u64 p; st.param.u64 [p], %d0; call free, (p); }"

Test(kernels, each_variable_has_its_bounds) {
    expect_rule("out-of-bounds", "--block 64", "st.shared.u32 [%own+%s], 1;", "4", "0");
    expect_rule("out-of-bounds", "", "st.local.u32 [more], 0; cvta.local.u64 %d0, row; st.u32 [%d0+%s], 1;", "16",
                "12");
    expect_rule("out-of-bounds", "", "mov.u64 %d0, weights; ld.const.u32 %r0, [%d0+%s];", "16", "12");
    expect_rule("misaligned", "", "st.global.u32 [%out+%s], 1;", "2", "4");
}

Test(kernels, the_heap_is_followed) {
    expect_rule("leak", "", MALLOC "%s", "", FREE);
    expect_rule("use-after-free", "", MALLOC "%s", FREE "st.u32 [%d0], 1;", "st.u32 [%d0], 1;" FREE);
    expect_rule("uninitialized", "--block 1", MALLOC "%s ld.u32 %r0, [%d0]; st.global.u32 [%out], %r0;" FREE, "",
                "st.u32 [%d0], 1;");
}

Test(kernels, an_unset_value_matters_where_it_is_used) {
    expect_rule("uninitialized", "", "%s setp.eq.u32 %p, %r0, 7; @%p bra end; end:", "", "mov.u32 %r0, 1;");
    expect_rule("uninitialized", "", "ld.local.u32 %r0, [row]; %s", "st.global.u32 [%out], %r0;",
                "st.shared.u32 [%own], %r0;");
    expect_rule("uninitialized", "--block 1", "and.b32 %r1, %r0, %s; setp.eq.u32 %p, %r1, 0; @%p bra end; end:", "1",
                "0");
    expect_rule("uninitialized", "--block 1", "call (%r1), same, (%s); st.global.u32 [%out], %r1;", "%r0", "%t");
    expect_rule("uninitialized", "",
                "@%first mov.u32 %r0, 5; shfl.sync.idx.b32 %r1, %r0, %s, 31, -1; @%first st.global.u32 [%out], %r1;",
                "1", "0");
}

Test(kernels, races_in_a_block) {
    expect_rule("race", "", "st.shared.u32 [%own], %t; %s ld.shared.u32 %r0, [tile];", "", "bar.warp.sync -1;");
    expect_rule("race", "--block 64", "st.shared.u32 [%own], %t; %s ld.shared.u32 %r0, [tile];", "bar.warp.sync -1;",
                "bar.sync 0;");
    expect_rule("race", "--block 64", "st.global.u32 [%out], %s;", "%t", "7");
    expect_rule("race", "", "@%first st.global.u32 [%out], 5; %s red.global.add.u32 [%out], 1;", "", "bar.sync 0;");
    expect_rule("race", "",
                "cp.async.ca.shared.global [%own], [%out], 4; %s ld.shared.u32 %r0, [%own]; cp.async.wait_all;", "",
                "cp.async.wait_all;");
    expect_rule("race", "--block 64",
                "@%first mbarrier.init.shared.b64 [gate], 64; bar.sync 0; st.shared.u32 [%own], %t;"
                "mbarrier.arrive.shared.b64 %d0, [gate]; %s ld.shared.u32 %r0, [tile];",
                "", "wait: mbarrier.test_wait.shared.b64 %p, [gate], %d0; @!%p bra wait;");
}

Test(kernels, races_between_blocks) {
    expect_rule("race", "--grid 2", "red.%s.global.add.u32 [%out], 1;", "cta", "gpu");
    expect_rule("race", "--grid 2 --block 1",
                "setp.eq.u32 %p, %b, 0; @%p bra send; wait: ld.acquire.gpu.u32 %r0, [%out]; setp.eq.u32 %p, %r0, 0;"
                "@%p bra wait; ld.u32 %r0, [%out+4]; ret; send: st.u32 [%out+4], 1; %s st.relaxed.gpu.u32 [%out], 1;",
                "fence.acq_rel.cta;", "fence.acq_rel.gpu;");
    expect_rule("race", "--grid 2 --cluster 2",
                "st.shared.u32 [%own], %t; %s xor.b32 %r0, %b, 1; mapa.shared::cluster.u32 %r0, %own, %r0;"
                "ld.shared::cluster.u32 %r1, [%r0]; barrier.cluster.arrive; barrier.cluster.wait;",
                "", "barrier.cluster.arrive; barrier.cluster.wait;");
}

Test(kernels, barriers_and_masks) {
    expect_rule("barrier", "", "@%first bra other; bar.sync 0; bra end; other: %s end:", "bar.sync 0;", "");
    expect_rule("barrier", "", "shfl.sync.idx.b32 %r0, %t, 0, 31, %s;", "0xffff", "-1");
    expect_rule("barrier", "",
                "setp.ge.u32 %p, %t, 16; @%p ret; shfl.sync.idx.b32 %r0, %t, %s, 31, 0xffff; @%first st.global.u32 "
                "[%out], %r0;",
                "20", "10");
}
