/* Each kind of fault names its line and says what was wrong. */
#include "tests/vm/harness.h"

#include <fenv.h>
#include <string.h>

Test(faults, bad_accesses) {
    static const struct {
        const char *body;
        ptxvm_fault_kind kind;
        const char *said;
    } ROWS[] = {
        {"ld.global.u32 %r0, [%base+16388];", PTXVM_FAULT_OUT_OF_BOUNDS, "4 bytes past the end of `out`"},
        {"st.global.u32 [%out+-8], 0;", PTXVM_FAULT_OUT_OF_BOUNDS, "before the start of `out`"},
        {"st.global.u32 [%out+16132], 0;", PTXVM_FAULT_OUT_OF_BOUNDS, "thread (63,0,0)"},
        {"xor.b32 %r0, %t, 5; mad.wide.u32 %rd0, %r0, 264, %base; ld.global.u32 %r0, [%rd0];",
         PTXVM_FAULT_OUT_OF_BOUNDS, "thread (58,0,0)"},
        {"mov.u64 %rd0, 0; st.u32 [%rd0], 0;", PTXVM_FAULT_OUT_OF_BOUNDS, "a null pointer"},
        {"ld.global.u64 %rd0, [%out];", PTXVM_FAULT_MISALIGNED, "not a multiple of 8"},
        {"red.shared.add.u32 [s+16], 1;", PTXVM_FAULT_OUT_OF_BOUNDS, "past the end of `s`"},
        {".local .u32 own[2]; st.local.u32 [own+8], 1;", PTXVM_FAULT_OUT_OF_BOUNDS, "local memory"},
        {"cvta.const.u64 %rd0, c; st.u32 [%rd0], 1;", PTXVM_FAULT_OUT_OF_BOUNDS, "read-only"},
        {"cvta.shared.u64 %rd0, s; ld.global.u32 %r0, [%rd0];", PTXVM_FAULT_OUT_OF_BOUNDS, "generic address"},
    };
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++)
        expect_fault((Trial){".shared .u32 s[4]; .const .u32 c;", ROWS[i].body, 1, 64}, ROWS[i].kind, 1, ROWS[i].said);
}

Test(faults, bad_control) {
    expect_fault((Trial){.threads = 9, .body = "setp.eq.u32 %p0, %t, 8;\n@%p0 trap;"}, PTXVM_FAULT_TRAP, 2,
                 "thread (8,0,0)");
    expect_fault((Trial){.threads = 2, .body = "list: .branchtargets on;\nbrx.idx %t, list; on:"},
                 PTXVM_FAULT_BAD_TARGET, 2, "index 1");
    expect_fault((Trial){.body = "shape: .callprototype _ ();\ncall %base, shape;"}, PTXVM_FAULT_BAD_TARGET, 2,
                 "not the address of a function");
    expect_fault((Trial){".extern .func absent();", "call absent;"}, PTXVM_FAULT_UNSUPPORTED, 1, "`absent`");
    expect_fault((Trial){".func again() { call again; }", "call again;"}, PTXVM_FAULT_STACK_OVERFLOW, 0,
                 "nested more than");
    expect_fault((Trial){.body = "alloca.u64 %rd0, 1000000;"}, PTXVM_FAULT_STACK_OVERFLOW, 1, "1000000");
    expect_fault((Trial){.body = "add.u32 %r0, %t, 16; bar.sync %r0;"}, PTXVM_FAULT_BAD_OPERAND, 1, "no barrier 16");
}

Test(faults, freed_memory) {
    const char *heap = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";
    expect_fault((Trial){heap, "call (%rd0), malloc, (8); st.u32 [%rd0], 1; call free, (%rd0);\nst.u32 [%rd0], 2;"},
                 PTXVM_FAULT_OUT_OF_BOUNDS, 2, "which was freed");
    expect_fault((Trial){heap, "call free, (%base);"}, PTXVM_FAULT_BAD_OPERAND, 1, "malloc() did not give");
}

Test(faults, a_deadlock_says_who_waits_for_whom) {
    expect_fault(
        (Trial){.threads = 64, .body = "setp.lt.u32 %p0, %t, 32; @%p0 bra first; bar.sync 1; ret;\nfirst: bar.sync 0;"},
        PTXVM_FAULT_DEADLOCK, 2, "at barrier 0, waiting for warp 1");
    expect_fault(
        (Trial){.threads = 32,
                .body = "setp.lt.u32 %p0, %t, 4; @%p0 bra first; barrier.sync 1; ret;\nfirst: bar.warp.sync 0xff;"},
        PTXVM_FAULT_DEADLOCK, 2, "waiting for lanes 4-7");
}

/* The harness's eight instructions, one more, three for each of ten trips, and the kernel's end, in each of two warps.
 */
Test(faults, the_step_limit_counts_warp_instructions) {
    Trial trial = {.threads = 64,
                   .body = "mov.u32 %r0, 0; again: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 10; @%p0 bra again;"};
    cr_expect_null(trial_run(trial, "max-steps=80")->error);
    cr_expect_null(trial_run(trial, "max-steps=80 lowering=plain")->error);
    cr_expect_eq(trial_run(trial, "max-steps=79")->error->fault->kind, PTXVM_FAULT_STEP_LIMIT);
    cr_expect_eq(trial_run(trial, "max-steps=79 lowering=plain")->error->fault->kind, PTXVM_FAULT_STEP_LIMIT);
}

Test(faults, leniency_gives_zeros_and_a_warning) {
    const Result *result =
        trial_run((Trial){.body = "ld.global.u32 %r0, [%base+16384]; add.u32 %r0, %r0, 5; st.global.u32 [%out], %r0;"},
                  "lenient=1");
    cr_expect_null(result->error);
    cr_expect_eq(result->out[0], 5);
    cr_expect(strstr(result->notices, "gave zeros"), "%s", result->notices);
    cr_expect_not_null(trial_run((Trial){.body = "st.global.u32 [%base+16384], 0;"}, "lenient=1")->error);
}

Test(faults, the_lowest_block_is_reported) {
    const ptxvm_error *error =
        trial_run((Trial){.blocks = 4000, .body = "setp.ge.u32 %p0, %b, 3000; @%p0 trap;"}, "threads=2")->error;
    cr_expect_eq(error->fault->block.x, 3000);
}

Test(faults, the_hosts_rounding_mode_neither_matters_nor_changes) {
    fesetround(FE_UPWARD);
    cr_expect_eq(trial_run((Trial){.body = "add.u32 %r0, %g, 0x3f800000; mov.b32 %f0, %r0; add.rn.f32 %f0, %f0, "
                                           "0f30000000; st.global.f32 [%out], %f0;"},
                           "")
                     ->out[0],
                 0x3f800000);
    volatile float one = 1, tiny = 0x1p-31F;
    cr_expect_gt(one + tiny, 1);
}
