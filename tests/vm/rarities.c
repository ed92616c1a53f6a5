/* Operands and instructions that compilers rarely emit, and those of PTX 9.1 and later. */
#include "tests/vm/harness.h"

#include <stdio.h>

#define TABLE "{10, 11, 12, 13, 14, 15, 16, 17}"

static uint32_t two_elements(uint32_t g) {
    return (10 + g % 4) * 100 + 12 + g % 4;
}

Test(rarities, a_register_indexes_an_array_by_elements) {
    static const char *const ROWS[][2] = {
        {".global .u32 a[8] = " TABLE ";", "ld.global.u32 %r1, a[%r0]; ld.global.u32 %r0, a[%r0+2];"},
        {".const .u32 a[8] = " TABLE ";",
         "cvt.u64.u32 %rd0, %r0; ld.const.u32 %r1, a[%rd0]; mov.u64 %rd1, a[%rd0+2]; ld.const.u32 %r0, [%rd1];"},
        {".shared .u32 a[8];", "and.b32 %r2, %t, 7; add.u32 %r3, %r2, 10; st.shared.u32 a[%r2], %r3; bar.sync 0;"
                               "ld.shared.u32 %r1, a[%r0]; ld.shared.u32 %r0, a[%r0+2];"},
        {"", ".local .u32 a[8]; add.u32 %r2, %r0, 10; st.local.u32 a[%r0], %r2; st.local.u32 a[%r0+2], %r2+2;"
             "ld.local.u32 %r1, a[%r0]; ld.local.u32 %r0, a[%r0+2];"},
    };
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "and.b32 %%r0, %%g, 3; %s mad.lo.u32 %%r0, %%r1, 100, %%r0; st.global.u32 [%%out], %%r0;", ROWS[i][1]);
        expect_each((Trial){.prelude = ROWS[i][0], .threads = 70, .body = body}, two_elements);
    }
}

Test(rarities, an_index_is_checked) {
    expect_fault((Trial){.prelude = ".global .u32 a[8];", .threads = 9, .body = "ld.global.u32 %r0, a[%g];"},
                 PTXVM_FAULT_OUT_OF_BOUNDS, 1, "`a`");
}

static uint32_t two_sums(uint32_t g) {
    return (g + 5) * (g - 1);
}

Test(rarities, a_register_plus_a_constant_is_an_operand) {
    expect_each((Trial){.threads = 70, .body = "mul.lo.u32 %r0, %g+5, %g+-1; st.global.u32 [%out], %r0;"}, two_sums);
}

/* Without carries, g times 3 is g ^ 2g; and times 2^63 + 2^62, the high half is g/2 ^ g/4. */
static uint32_t carryless_products(uint32_t g) {
    return (g ^ g << 1 ^ 0x100) << 16 | (g >> 1 ^ g >> 2);
}

Test(rarities, clmad_multiplies_without_carries) {
    expect_each((Trial){.threads = 70,
                        .body = "cvt.u64.u32 %rd0, %g; clmad.lo.u64 %rd1, %rd0, 3, 0x100;"
                                "clmad.hi.u64 %rd2, %rd0, 0xc000000000000000, 0; mad.lo.u64 %rd1, %rd1, 65536, %rd2;"
                                "st.global.u32 [%out], %rd1;"},
                carryless_products);
}

static uint32_t one_more(uint32_t g) {
    return g + 1;
}

Test(rarities, noftz_keeps_a_subnormal_sum) {
    expect_each(
        (Trial){.threads = 70, .body = "st.global.u32 [%out], %g; red.global.add.noftz.f32 [%out], 0f00000001;"},
        one_more);
}

Test(rarities, multimem_acts_on_one_place) {
    expect_each((Trial){.threads = 70,
                        .body = "multimem.st.relaxed.gpu.u32 [%out], %g; multimem.red.relaxed.gpu.add.u32 [%out], 1;"},
                one_more);
    expect_fault((Trial){.body = "multimem.ld_reduce.add.u32 %r0, [%out];"}, PTXVM_FAULT_UNSUPPORTED, 1,
                 "multimem.ld_reduce");
}

static uint32_t only_the_second(uint32_t g) {
    return 2 + 0 * g;
}

Test(rarities, an_mbarrier_knows_its_layout) {
    expect_each(
        (Trial){
            .prelude = ".shared .b64 bar;",
            .body =
                "mbarrier.init.layout::v1.shared.b64 [bar], 1;"
                "mbarrier.check_layout.layout::v0.shared::cta.b64 %p0, [bar];"
                "mbarrier.check_layout.layout::v1.shared::cta.b64 %p1, [bar];"
                "selp.u32 %r0, 1, 0, %p0; selp.u32 %r1, 2, 0, %p1; or.b32 %r0, %r0, %r1; st.global.u32 [%out], %r0;"},
        only_the_second);
}

static uint32_t word_77(uint32_t g) {
    return 77 + g;
}

#define COPY_IGNORING(bytes)                                                                                       \
    "st.global.u32 [%base+4], 77; mbarrier.init.shared.b64 [bar], 1; fence.proxy.async;"                           \
    "mbarrier.arrive.expect_tx.shared.b64 _, [bar], 16; mov.u32 %r1, " bytes ";\n"                                 \
    "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes.ignore_oob [tile], [%base], 16, %r1, 8, [bar];" \
    "wait: mbarrier.try_wait.parity.shared.b64 %p0, [bar], 0; @!%p0 bra wait;"                                     \
    "ld.shared.u32 %r0, [tile+4]; st.global.u32 [%out], %r0;"

Test(rarities, a_bulk_copy_ignores_its_ends) {
    const char *prelude = ".shared .b64 bar; .shared .align 16 .b8 tile[16];";
    expect_each((Trial){.prelude = prelude, .body = COPY_IGNORING("4")}, word_77);
    expect_fault((Trial){.prelude = prelude, .body = COPY_IGNORING("16")}, PTXVM_FAULT_BAD_OPERAND, 2, ".ignore_oob");
}

/* On an H100, a grid of 3 with clusters of 2 has six blocks. */
Test(rarities, a_grid_may_count_clusters) {
    const Result *result = trial_run(
        (Trial){.directives = ".reqntid 32 .reqnctapercluster 2 .blocksareclusters",
                .blocks = 3,
                .body = "mov.u32 %r0, %nctaid.x; mov.u32 %r1, %ntid.x; st.global.v2.u32 [%base], {%r0, %r1};"},
        "");
    cr_assert_null(result->error);
    cr_expect_eq(result->out[0], 6);
    cr_expect_eq(result->out[1], 32);
}

Test(rarities, memory_for_each_block_is_refused_by_name) {
    expect_fault((Trial){.directives = ".minperctamemory 64", .body = "mov.u32 %r0, %perctamemorysize;"},
                 PTXVM_FAULT_UNSUPPORTED, 1, ".minperctamemory");
}
