/* Barriers, collectives, calls and spinning: what must finish whichever lanes run first. */
#include "tests/vm/harness.h"

#include <string.h>

static uint32_t all_counted(uint32_t g) {
    (void)g;
    return 320;
}

Test(progress, a_lock_that_every_lane_takes) {
    expect_each((Trial){".shared .u32 lock, count;",
                        "st.shared.u32 [lock], 0; st.shared.u32 [count], 0; bar.sync 0;"
                        "spin: atom.shared.cas.b32 %r0, [lock], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;"
                        "ld.volatile.shared.u32 %r1, [count]; add.u32 %r1, %r1, 1; st.volatile.shared.u32 [count], "
                        "%r1; atom.shared.exch.b32 _, [lock], 0;"
                        "barrier.sync 0; ld.shared.u32 %r1, [count]; st.global.u32 [%out], %r1;",
                        1, 320},
                all_counted);
}

/* As `nvcc -G` has it. Were the spin not noticed, each lane would wait some millions of instructions for its turn. */
Test(progress, a_lock_is_polled_inside_a_call, .timeout = 60) {
    expect_each((Trial){".global .u32 lock, count;"
                        ".func (.reg .b32 %was) try_lock() { atom.global.cas.b32 %was, [lock], 0, 1; ret; }",
                        "spin: call (%r0), try_lock, (); setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;"
                        "ld.volatile.global.u32 %r1, [count]; add.u32 %r1, %r1, 1; st.volatile.global.u32 [count], %r1;"
                        "atom.global.exch.b32 _, [lock], 0;"
                        "barrier.sync 0; ld.global.u32 %r1, [count]; st.global.u32 [%out], %r1;",
                        1, 320},
                all_counted);
}

Test(progress, a_cooperative_grid_meets) {
    expect_each((Trial){".global .u32 count;",
                        "red.global.add.u32 [count], 1; spin: ld.acquire.gpu.global.u32 %r0, [count]; setp.lt.u32 %p0, "
                        "%r0, 320; @%p0 bra spin; st.global.u32 [%out], %r0;",
                        10, 32, .cooperative = true},
                all_counted);
}

static uint32_t neighbour_by_arm(uint32_t g) {
    return (g ^ 1) + (g & 1 ? 2000 : 1000);
}

Test(progress, two_arms_meet_at_different_shuffles) {
    expect_each((Trial){.threads = 96,
                        .body = "and.b32 %r0, %g, 1; setp.eq.u32 %p0, %r0, 0; @%p0 bra even; add.u32 %r1, %g, 1000; "
                                "shfl.sync.bfly.b32 %r3, %r1, 1, 31, -1; bra done;"
                                "even: add.u32 %r2, %g, 2000; shfl.sync.bfly.b32 %r3, %r2, 1, 31, -1; done: "
                                "st.global.u32 [%out], %r3;"},
                neighbour_by_arm);
}

static uint32_t odd_survivors(uint32_t g) {
    return g < 290 ? 145 : 0;
}

Test(progress, a_barrier_counts_those_that_have_not_exited) {
    expect_each((Trial){.threads = 512,
                        .body = "setp.ge.u32 %p0, %t, 290; @%p0 bra done; and.b32 %r0, %t, 1; setp.eq.u32 %p1, %r0, 1; "
                                "barrier.red.popc.u32 %r1, 3, %p1; st.global.u32 [%out], %r1; done: ret;"},
                odd_survivors);
}

static uint32_t rejoined(uint32_t g) {
    return g % 32 == 1 ? 0 : ~2U;
}

Test(progress, an_early_exit_does_not_keep_the_others_apart) {
    expect_each((Trial){.threads = 64,
                        .body = "mov.u32 %r0, %laneid; setp.ge.u32 %p0, %r0, 8; @%p0 bra after; setp.eq.u32 %p1, %r0, "
                                "1; @%p1 bra done; add.u32 %r1, %r0, 1;"
                                "after: activemask.b32 %r2; st.global.u32 [%out], %r2; done: ret;"},
                rejoined);
}

static uint32_t triangle(uint32_t g) {
    return g % 40 * (g % 40 + 1) / 2;
}

Test(progress, recursion_with_a_local_array_in_each_frame) {
    expect_each((Trial){".func (.param .b32 r) sum(.param .b32 n) { .reg .b32 a, b; .reg .pred p; .local .u32 kept[2]; "
                        "ld.param.u32 a, [n]; st.local.u32 [kept+4], a;"
                        "setp.eq.u32 p, a, 0; mov.u32 b, 0; @p bra last; sub.u32 a, a, 1; { .param .b32 x, y; "
                        "st.param.u32 [x], a; call (y), sum, (x); ld.param.u32 b, [y]; }"
                        "last: ld.local.u32 a, [kept+4]; add.u32 a, a, b; st.param.u32 [r], a; ret; }",
                        "rem.u32 %r0, %g, 40; call (%r1), sum, (%r0); st.global.u32 [%out], %r1;", 2, 100},
                triangle);
}

static uint32_t by_target(uint32_t g) {
    return g & 1 ? g * 3 : g + 7;
}

Test(progress, an_indirect_call_that_differs_by_lane) {
    expect_each((Trial){".func (.reg .b32 r) plus(.reg .b32 n) { add.u32 r, n, 7; } .func (.reg .b32 r) times(.reg "
                        ".b32 n) { mul.lo.u32 r, n, 3; } .const .u64 table[2] = {plus, times};",
                        "and.b32 %r0, %g, 1; mov.u64 %rd0, table; mad.wide.u32 %rd0, %r0, 8, %rd0; ld.const.u64 %rd1, "
                        "[%rd0]; call (%r1), %rd1, (%g), table; st.global.u32 [%out], %r1;",
                        1, 70},
                by_target);
}

Test(progress, printf_and_malloc) {
    Trial trial = {".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a); .extern .func (.param .b64 p) "
                   "malloc(.param .b64 n);"
                   ".global .b8 format[] = {37, 48, 52, 100, 32, 37, 46, 49, 102, 37, 110, 0};", /* "%04d %.1f%n" */
                   "call (%rd0), malloc, (16); st.u32 [%rd0], -7; st.f64 [%rd0+8], 2.25; cvta.global.u64 %rd1, format; "
                   "call (%r0), vprintf, (%rd1, %rd0); st.global.u32 [%out], %r0;"};
    EACH_WAY (way) {
        const Result *result = trial_run(trial, *way);
        cr_expect_eq(result->out[0], 2);
        cr_expect_str_eq(result->printed, "-007 2.2%n");
    }
}

/* The values are an H100's, with 100 bytes of shared memory. */
Test(progress, what_the_manual_leaves_open) {
    Trial trial = {".shared .b8 s[100];",
                   "st.shared.u8 [s], %t; setp.ge.u32 %p0, %t, 8; @%p0 exit; add.u32 %r0, %t, 8; add.u32 %r1, %t, 100;"
                   "shfl.sync.idx.b32 %r0, %r1, %r0, 31, -1; mov.u32 %r1, %total_smem_size; mov.u32 %r2, "
                   "%aggr_smem_size; mov.b32 %r3, %reserved_smem_offset_end;"
                   "st.global.v4.u32 [%base], {%r0, %r1, %r2, %r3};",
                   1, 32};
    EACH_WAY (way)
        cr_expect_eq(memcmp(trial_run(trial, *way)->out, (uint32_t[]){0, 128, 1124, 288}, 16), 0, "%s", *way);
}
