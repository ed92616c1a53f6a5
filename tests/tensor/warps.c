/* How lanes and warps meet at matrix instructions, and what is refused. */
#include "tests/tensor/support.h"

#include <string.h>

#define MMA "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 "
#define WGMMA "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f0, %f1, %f2, %f3}, "
#define WGMMA_WAIT "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
#define ONES "mov.u32 %r0, 0x01010101;"

/* With A's row r full of r, B full of ones and %t for C, thread t gets 16 * (t / 4) + t. */
#define ROWS_OF_A ONES "shr.u32 %r1, %t, 2; mul.lo.u32 %r1, %r1, %r0;"

static void expect_row_sums(Outcome outcome, unsigned threads) {
    cr_assert_str_empty(outcome.message);
    for (unsigned t = 0; t < threads; t++)
        cr_expect_eq(outcome.out[t], 16 * (t / 4) + t, "thread %u has %u", t, outcome.out[t]);
}

Test(warps, results_may_replace_any_operand) {
    expect_row_sums(
        run_block(64, "", ROWS_OF_A "mov.u32 %r2, %t;" MMA "{%r1, %r0}, {%r1}, {%r0}, {%r2, 0}; st.u32 [%mine], %r1;"),
        64);
    expect_row_sums(run_block(64, "",
                              ROWS_OF_A "mov.u32 %r2, %t;" MMA
                                        "{%r2, %r3}, {%r1}, {%r0}, {%r3, %r2}; st.u32 [%mine], %r3;"),
                    64);
}

Test(warps, a_warp_that_is_guarded_off_keeps_its_registers) {
    Outcome outcome = run_block(64, "",
                                ROWS_OF_A "mov.u32 %r2, 7; setp.lt.u32 %p0, %t, 32; mov.u32 %r4, %t;"
                                          "@%p0 " MMA "{%r2, %r3}, {%r1}, {%r0}, {%r4, 0}; st.u32 [%mine], %r2;");
    expect_row_sums(outcome, 32);
    cr_expect_eq(outcome.out[63], 7);
}

Test(warps, lanes_meet_from_different_calls) {
    expect_row_sums(run_block(64,
                              ".func (.reg .b32 d) f(.reg .b32 a, .reg .b32 b, .reg .b32 c) { .reg .b32 e;" MMA
                              "{d, e}, {a}, {b}, {c, c}; ret; }",
                              ROWS_OF_A "and.b32 %r2, %t, 5; setp.eq.u32 %p0, %r2, 0; @%p0 bra other;"
                                        "call (%r3), f, (%r1, %r0, %t); st.u32 [%mine], %r3; exit;"
                                        "other: call (%r4), f, (%r1, %r0, %t); st.u32 [%mine], %r4;"),
                    64);
}

/* The first thread overwrites B as soon as its own wait is over, as a pipeline's consumer may. */
Test(warps, a_wait_covers_the_whole_warpgroup) {
    Outcome outcome =
        run_block(384, "",
                  "mov.u32 %r0, tile; shr.u32 %r1, %t, 7; mad.lo.u32 %r0, %r1, 128, %r0; and.b32 %r1, %t, 31;"
                  "mad.lo.u32 %r1, %r1, 4, %r0; mov.u32 %r2, 0x3c003c00; st.shared.u32 [%r1], %r2; bar.sync 0;"
                  "shr.u32 %r1, %r0, 4; cvt.u64.u32 %d0, %r1; setp.eq.u32 %p1, %t, 999; wgmma.fence.sync.aligned;" WGMMA
                  "%d0, %d0, %p1, 1, 1, 0, 0;" WGMMA_WAIT
                  "and.b32 %r1, %t, 127; setp.eq.u32 %p0, %r1, 0; @%p0 st.shared.u32 [%r0], 0; st.f32 [%mine], %f0;");
    cr_assert_str_empty(outcome.message);
    for (unsigned t = 0; t < 384; t++)
        cr_expect_eq(outcome.out[t], 0x41800000, "thread %u has %#x, not 16", t, outcome.out[t]);
}

Test(warps, mistakes_are_explained) {
    static const struct {
        unsigned threads;
        const char *body, *message;
    } ROWS[] = {
        {20, MMA "{%r2, %r3}, {%r1}, {%r0}, {0, 0};", "lane 20 is past the end of the block"},
        {32, "setp.eq.u32 %p0, %t, 3; @%p0 exit;" MMA "{%r2, %r3}, {%r1}, {%r0}, {0, 0};", "lane 3 has exited"},
        {32, "setp.lt.u32 %p0, %t, 30; @%p0 " MMA "{%r2, %r3}, {%r1}, {%r0}, {0, 0}; bar.sync 0;", "lanes 30-31"},
        {96, WGMMA_WAIT, "where its warpgroup must meet"},
        {32, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [tile+8];", "not a multiple of 16"},
        {32, "stmatrix.sync.aligned.m8n8.x1.shared.b16 [tile+4096], {%r0};", "past the end of `tile`"},
        {32, "ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%out];", "16-byte shared load"},
        {32, "wmma.load.a.sync.aligned.col.m16n16k16.s8 {%r0, %r1}, [%out], 512;", "past the end of `out`"},
        {32, "wmma.store.d.sync.aligned.row.m8n8k32.s32 [%out+3968], {%r0, %r1};", "past the end of `out`"},
        {128, WGMMA "0x3000, 0x3000, 1, 1, 1, 0, 0;", "16-byte shared load from 0x30000"},
        {32, MMA "{%r2}, {%r1}, {%r0}, {0, 0};", "a vector of 2 .s32 elements"},
        {32, "mma.sync.aligned.m8n8k16.col.row.s32.u8.u8.s32 {%r2, %r3}, {%r1}, {%r0}, {0, 0};", "write .row.col"},
        {128, WGMMA "%d0, %d0, 1, 2, 1, 0, 0;", "1 or -1"},
        {128, WGMMA "%d0, %d0, 1, 1, 1, 0;", "trans_a exactly when A is a descriptor"},
    };
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
        Outcome outcome = run_block(ROWS[i].threads, "", ROWS[i].body);
        cr_expect(strstr(outcome.message, ROWS[i].message), "%s\ngave: %s", ROWS[i].body, outcome.message);
    }
}
