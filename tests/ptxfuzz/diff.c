/* `ptxvm diff`, alone and as the test of llvm-reduce. */
#include "tests/cli/harness.h"

HARNESS_SUITE(diff);

/* Thread t stores 0, and then v, which `body` may change from t; that store is on line 10. */
static void kernel_write(const char *path, const char *body) {
    write_text(path, task_format(&test_task,
                                 PTX_HEADER ".global .u32 total;\n.entry k(.param .u64 out) {\n"
                                            ".reg .b64 at; .reg .b32 t, v; .reg .pred p;\n"
                                            "mov.u32 t, %%tid.x; ld.param.u64 at, [out]; mad.wide.u32 at, t, 4, at;\n"
                                            "mov.u32 v, t; setp.ge.u32 p, t, 37; st.global.u32 [at], 0;\n"
                                            "%s\nst.global.u32 [at], v;\n}\n",
                                 body));
}

Test(diff, the_first_difference_is_shown_with_both_stores) {
    kernel_write("a.ptx", "");
    kernel_write("b.ptx", "@p st.global.u8 [at+1], 1; @p exit;");
    Reply reply = shell("ptxvm diff a.ptx b.ptx --block 40 u32:40");
    cr_expect_eq(reply.status, 4);
    cr_expect_str_eq(reply.out, "out differs in 3 of 40 elements, first at out[37]\n"
                                "a.ptx: 37 (0x00000025), stored by thread (37,0,0) of block (0,0,0)\n"
                                "    a.ptx:10: st.global.u32 [at], v;\n"
                                "b.ptx: 256 (0x00000100), stored by thread (37,0,0) of block (0,0,0)\n"
                                "    b.ptx:9: @p st.global.u8 [at+1], 1;\n");
    reply = shell("ptxvm diff a.ptx b.ptx --block 40 u32:40 --json");
    cr_expect_str_eq(reply_text(reply, "/element"), "37");
    cr_expect_str_eq(reply_text(reply, "/sides/1/value"), "256");
    cr_expect_str_eq(reply_text(reply, "/sides/1/store/line"), "9");
}

Test(diff, only_clean_runs_that_differ_give_4) {
    kernel_write("a.ptx", "");
    kernel_write("same.ptx", "add.u32 v, t, 0;");
    kernel_write("stray.ptx", "st.global.u32 [at+4], 9;");
    kernel_write("endless.ptx", "AGAIN: add.u32 v, v, 1; bra AGAIN;");
    kernel_write("invalid.ptx", "add.u32 v;");
    kernel_write("counts.ptx", "red.global.add.u32 [total], 1;");
    EXPECT_EXCHANGES({"ptxvm diff a.ptx same.ptx u32:32", 0, "the same"},
                     {"ptxvm diff a.ptx stray.ptx u32:32", 3, NULL, "stray.ptx did not run clean"},
                     {"ptxvm diff stray.ptx stray.ptx u32:32 --json", 3, "out-of-bounds", "did not run clean"},
                     {"ptxvm diff endless.ptx a.ptx --max-steps 1000 u32:32", 3, NULL, "endless.ptx did not run"},
                     {"ptxvm diff a.ptx invalid.ptx u32:32", 1, NULL, "invalid.ptx:9:"},
                     {"ptxvm diff a.ptx counts.ptx u32:32", 4, "a.ptx: 0 (0x00000000), never stored"},
                     {"ptxvm diff a.ptx", 2, NULL, "two PTX files"}, {"ptxvm diff a.ptx same.ptx", 2, NULL, "takes 1"});
}

Test(diff, floats_agree_by_their_bits_or_a_tolerance) {
    kernel_write("zero.ptx", "mov.b32 v, 0;");
    kernel_write("minus-zero.ptx", "mov.b32 v, 0x80000000;");
    kernel_write("nan.ptx", "mov.b32 v, 0x7fffffff;");
    kernel_write("other-nan.ptx", "mov.b32 v, 0xffc00000;");
    EXPECT_EXCHANGES({"ptxvm diff zero.ptx minus-zero.ptx f32:32", 4, "0x80000000"},
                     {"ptxvm diff zero.ptx minus-zero.ptx f32:32 --atol 1e-9", 0, "the same"},
                     {"ptxvm diff nan.ptx other-nan.ptx f32:32", 0, "the same"},
                     {"ptxvm diff nan.ptx zero.ptx f32:32 --rtol 1", 4, "nan"});
}

Test(diff, one_launch_line_serves_both_and_printed_text_counts) {
    EXPECT_EXCHANGES(
        {"grep -v launch: $SAMPLES/vector_add.ptx | ptxvm diff - $SAMPLES/vector_add.ptx", 0, "the same"},
        {"sed 's/%tid.x/%ntid.x/' $SAMPLES/hello.ptx | ptxvm diff $SAMPLES/hello.ptx -", 4, "printed text differs"});
}

/* The script is the one in the guide. The compiler under test is an llc that turns xor into or. */
Test(diff, the_recipe_for_llvm_reduce_works) {
    if (shell("command -v llvm-reduce && command -v llc").status != 0)
        cr_skip_test("there is no llvm-reduce");
    write_text("bad-llc", "#!/bin/sh\nllc \"$@\" | sed s/xor.b32/or.b32/\n");
    write_text("big.ll",
               "define ptx_kernel void @k(i32* %out, i32 %a, i32 %b) {\n"
               "  %m = mul i32 %a, %b\n  %far = getelementptr i32, i32* %out, i32 1\n"
               "  store i32 %m, i32* %far\n  %x = xor i32 %a, %b\n  store i32 %x, i32* %out\n  ret void\n}\n");
    Reply reply = shell("sed -n '/^#!.bin.sh/,/^```/p' $SAMPLES/../docs/reduce.md | sed '$d' > differs.sh && "
                        "chmod +x differs.sh bad-llc && GOOD=llc BAD=./bad-llc llvm-reduce --test ./differs.sh "
                        "--delta-passes=instructions big.ll -o small.ll >&2 && cat small.ll");
    cr_expect(strstr(reply.out, "xor i32") && !strstr(reply.out, "mul i32"), "%s%s", reply.out, reply.err);
}
