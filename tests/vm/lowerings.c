/* The fast lowering's rewrites, each at the edge where it must hold back. Expected values are worked out in C. */
#include "tests/vm/harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

Test(lowerings, compiled_kernels_agree_with_plain_c) {
    for (const Workload *workload = WORKLOADS; workload < WORKLOADS + WORKLOAD_COUNT; workload++) {
        EACH_WAY (way) {
            Rig rig;
            rig_open(&rig, workload, workload->small_n, *way);
            workload->native(rig.in, rig.out, rig.n);
            must(ptxvm_run(&rig.launch));
            cr_expect(rig_agrees(&rig), "%s with %s", workload->name, *way);
            rig_close(&rig);
        }
    }
}

static uint32_t sign_after_overflow(uint32_t g) {
    return g >= 100 ? UINT32_MAX : 0;
}

Test(lowerings, a_step_that_wraps_is_not_widened) {
    expect_each((Trial){.threads = 256,
                        .body = "add.u32 %r0, %g, 0x7fffff9c; cvt.s64.s32 %rd0, %r0; mov.b64 {_, %r1}, %rd0; "
                                "st.global.u32 [%out], %r1;"},
                sign_after_overflow);
}

Test(lowerings, a_step_that_wraps_is_compared_in_every_warp) {
    expect_each((Trial){.threads = 256,
                        .body = "add.u32 %r0, %g, 0x7fffff9c; setp.lt.s32 %p0, %r0, 0; selp.u32 %r1, -1, 0, %p0; "
                                "st.global.u32 [%out], %r1;"},
                sign_after_overflow);
}

static uint32_t only_in_the_middle(uint32_t g) {
    return g == 100;
}

Test(lowerings, equality_between_the_first_warp_and_the_last) {
    expect_each((Trial){.threads = 256,
                        .body = "setp.eq.u32 %p0, %g, 100; selp.u32 %r1, 1, 0, %p0; st.global.u32 [%out], %r1;"},
                only_in_the_middle);
}

static uint32_t trips(uint32_t g) {
    return g % 7 + 1;
}

Test(lowerings, a_uniform_counter_differs_after_a_divergent_loop) {
    expect_each((Trial){.blocks = 2,
                        .threads = 300,
                        .body = "rem.u32 %r0, %g, 7; mov.u32 %r1, 0; again: add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, "
                                "%r0; @%p0 bra again; st.global.u32 [%out], %r1;"},
                trips);
}

static uint32_t mirrored(uint32_t g) {
    return 2 * (g / 240 * 240 + 239 - g % 240);
}

Test(lowerings, falling_addresses_in_an_odd_block) {
    expect_each(
        (Trial){".shared .u32 s[240];",
                "mov.u32 %r0, s; mad.lo.u32 %r1, %t, 4, %r0; shl.b32 %r2, %g, 1; st.shared.u32 [%r1], %r2; bar.sync 0;"
                "mad.lo.s32 %r3, %t, -4, %r0; ld.shared.u32 %r4, [%r3+956]; st.global.u32 [%out], %r4;",
                3, 20, 12},
        mirrored);
}

static uint32_t sum_of_fields(uint32_t g) {
    return g % 3 ? 3 * (g * 37 % 61) + 4 : 0;
}

Test(lowerings, bundled_loads_of_scattered_lanes) {
    expect_each((Trial){".global .u32 table[64];",
                        "mov.u64 %rd0, table; mad.wide.u32 %rd1, %t, 4, %rd0; st.global.u32 [%rd1], %t; bar.sync 0;"
                        "rem.u32 %r0, %g, 3; setp.eq.u32 %p0, %r0, 0; @%p0 ret; mul.lo.u32 %r0, %g, 37; rem.u32 %r0, "
                        "%r0, 61; mad.wide.u32 %rd1, %r0, 4, %rd0; mov.u32 %r5, 0;"
                        "again: ld.global.u32 %r1, [%rd1+12]; ld.global.u32 %r2, [%rd1]; add.u32 %r1, %r1, %r2; "
                        "ld.global.u32 %r3, [%rd1+4]; add.u32 %r1, %r1, %r3;"
                        "add.u32 %r5, %r5, 1; setp.lt.u32 %p0, %r5, 2; @%p0 bra again; st.global.u32 [%out], %r1;",
                        1, 64},
                sum_of_fields);
}

static uint32_t byte_as_signed(uint32_t g) {
    return (uint32_t)(int8_t)g + (g & 0x7f);
}

Test(lowerings, extensions_after_a_byte_load_that_do_matter) {
    expect_each((Trial){.threads = 256,
                        .body = "st.global.u8 [%out], %g; ld.global.u8 %r0, [%out]; cvt.s32.s8 %r1, %r0; and.b32 %r2, "
                                "%r0, 0x7f; add.u32 %r1, %r1, %r2; st.global.u32 [%out], %r1;"},
                byte_as_signed);
}

static uint32_t canonical_nan(uint32_t g) {
    (void)g;
    return 0x7fffffff;
}

Test(lowerings, a_nan_that_is_seen_is_the_gpus) {
    expect_each((Trial){.threads = 64,
                        .body = "cvt.rn.f32.u32 %f0, %g; add.rn.f32 %f1, %f0, 0f7F800000; sub.rn.f32 %f2, %f1, %f1; "
                                "mul.rn.f32 %f3, %f2, %f0; st.global.f32 [%out], %f3;"},
                canonical_nan);
}

/* With a = 1 + 2^-12, a * a - (1 + 2^-11) is 2^-24 if contracted, and 0 if the product is rounded first. Which of these
 * ptxas contracts was read from its machine code for sm_90. */
Test(lowerings, contraction_follows_the_assembler) {
    static const struct {
        const char *code;
        bool is_contracted;
    } ROWS[] = {
        {"mul.f32 %f2, %f0, %f0; sub.f32 %f9, %f2, %f1;", true},
        {"mul.f32 %f0, %f0, %f0; sub.f32 %f9, %f0, %f1;", true},
        {"mul.f32 %f2, %f0, %f0; neg.f32 %f3, %f2; add.f32 %f4, %f3, %f1; neg.f32 %f9, %f4;", true},
        {"mul.f32 %f2, %f0, %f0; bar.sync 0; sub.f32 %f9, %f2, %f1;", true},
        {"mul.f32 %f2, %f0, %f0; sub.f32 %f9, %f2, %f1; add.f32 %f3, %f2, %f1; st.global.f32 [%out+4], %f3;", true},
        {"mul.rn.f32 %f2, %f0, %f0; sub.f32 %f9, %f2, %f1;", false},
        {"mul.f32 %f2, %f0, %f0; sub.rn.f32 %f9, %f2, %f1;", false},
        {"mul.ftz.f32 %f2, %f0, %f0; sub.f32 %f9, %f2, %f1;", false},
        {"mul.f32 %f2, %f0, %f0; sub.f32 %f9, %f2, %f1; st.global.f32 [%out+4], %f2;", false},
        {"mul.f32 %f2, %f0, %f0; setp.eq.u32 %p0, %g, 0; @%p0 bra on; bar.sync 0; on: sub.f32 %f9, %f2, %f1;", false},
    };
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "add.u32 %%r0, %%g, 0x3f800800; mov.b32 %%f0, %%r0; mov.f32 %%f1, 0f3F801000; %s st.global.f32 "
                 "[%%out], %%f9;",
                 ROWS[i].code);
        EACH_WAY (way)
            cr_expect_eq(trial_run((Trial){.body = body}, *way)->out[0], ROWS[i].is_contracted ? 0x33800000 : 0,
                         "%s: %s", *way, ROWS[i].code);
    }
}

Test(lowerings, a_debug_target_contracts_nothing) {
    EACH_WAY (way)
        cr_expect_eq(trial_run((Trial){.is_debug = true,
                                       .body = "add.u32 %r0, %g, 0x3f800800; mov.b32 %f0, %r0; mul.f32 %f2, %f0, %f0;"
                                               "sub.f32 %f9, %f2, 0f3F801000; st.global.f32 [%out], %f9;"},
                               *way)
                         ->out[0],
                     0, "%s", *way);
}

/* The factors are those in ptxas's machine code for sm_90. %f0 and %f1 hold 3 and 2^127, unknown to the assembler. */
Test(lowerings, an_approximate_division_is_a_product) {
    const float third = 1 / 3.0F, huge = 0x1.8p127F;
    const struct {
        const char *code;
        float want;
    } rows[] = {
        {"div.full.f32 %f2, %f0, 0f40400000; sub.f32 %f9, %f2, 1.0;", fmaf(3, third, -1)},
        {"mov.f32 %f3, 3.0; div.approx.ftz.f32 %f2, %f0, %f3; sub.ftz.f32 %f9, %f2, 1.0;", fmaf(3, third, -1)},
        {"div.full.f32 %f2, %f0, 3.0; sub.rn.f32 %f9, %f2, 1.0;", 0},
        {"div.full.f32 %f2, %f0, %f0; sub.f32 %f9, %f2, 1.0;", fmaf(3, third, -1)},
        {"div.full.f32 %f2, %f0, %f0; sub.ftz.f32 %f9, %f2, 1.0;", 0},
        {"div.full.f32 %f1, %f1, %f1; add.f32 %f9, %f1, %f0;", 4},
        {"div.approx.f32 %f1, %f1, %f1; add.f32 %f9, %f1, %f0;", 3},
        {"div.full.f32 %f9, %f1, 0f7F400000;", 0x1p125F * (1 / (huge / 4))},
        {"div.approx.f32 %f9, %f1, 0f7F400000;", 0},
        {"mul.rn.f32 %f2, %f0, 0f00000100; div.full.f32 %f9, %f2, 0f00000200;", 1.5F},
        {"div.full.ftz.f32 %f9, %f0, 0f00000300;", INFINITY},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "add.u32 %%r0, %%g, 0x40400000; mov.b32 %%f0, %%r0; add.u32 %%r0, %%g, 0x7f000000; mov.b32 %%f1, %%r0;"
                 "%s st.global.f32 [%%out], %%f9;",
                 rows[i].code);
        EACH_WAY (way) {
            float got = 0;
            memcpy(&got, trial_run((Trial){.body = body}, *way)->out, sizeof got);
            cr_expect_eq(got, rows[i].want, "%s: %s gave %a", *way, rows[i].code, got);
        }
    }
}

static uint32_t from_the_frame(uint32_t g) {
    return g + (g & 1 ? 5 : 7) + (g & 0xff);
}

/* One word is only ever accessed whole, one under a guard too, and one as a byte as well. */
#define FRAME_WORK                                                                                              \
    ".local .align 8 .b8 depot[16]; mov.u64 %rd0, depot; cvta.local.u64 %rd1, %rd0; st.u32 [%rd1], %g; st.u32 " \
    "[%rd1+4], 7;"                                                                                              \
    "and.b32 %r0, %g, 1; setp.eq.u32 %p0, %r0, 1; st.local.u32 [depot+8], %g;"
#define FRAME_SUM                                                                                                    \
    "ld.u32 %r1, [%rd1]; ld.local.u32 %r2, [%rd0+4]; ld.u8 %r3, [%rd1+8]; add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, " \
    "%r3; st.global.u32 [%out], %r1;"

Test(lowerings, local_variables_in_registers_and_out_of_them) {
    expect_each((Trial){.threads = 300, .body = FRAME_WORK "@%p0 st.u32 [%rd1+4], 5;" FRAME_SUM}, from_the_frame);
    expect_each(
        (Trial){.threads = 300,
                .body = FRAME_WORK "selp.u64 %rd2, 4, 12, %p0; add.u64 %rd2, %rd1, %rd2; st.u32 [%rd2], 5;" FRAME_SUM},
        from_the_frame);
}
