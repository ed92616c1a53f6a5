/* Bugs in the VM that the PTX generator found, each reduced, with an answer that can be worked out from its text. */
#include "tests/cli/harness.h"

HARNESS_SUITE(regressions);

/* `body` has `out`, the address of the thread's own word, and `t`, its number. */
static void expect_words(const char *block, const char *body, const char *words) {
    write_text("k.ptx", task_format(&test_task,
                                    PTX_HEADER ".entry k(.param .u64 words) {\n"
                                               ".reg .b64 out; .reg .b32 t, a, b; .reg .pred p;\n"
                                               "ld.param.u64 out, [words]; mov.u32 t, %%tid.x;\n"
                                               "mad.wide.u32 out, t, 4, out;\n%s\n}\n",
                                    body));
    for (int is_fast = 0; is_fast < 2; is_fast++) {
        Reply reply = shell("timeout 60 ptxvm run k.ptx --json --lowering %s --block %s u32:%s",
                            is_fast ? "fast" : "plain", block, block);
        cr_assert_eq(reply.status, 0, "%s: %s", reply.command, reply.err);
        cr_expect_str_eq(reply_text(reply, "/buffers/0/values"), words, "%s", reply.command);
    }
}

Test(regressions, a_ring_of_copies_in_unreachable_code_is_lowered) {
    expect_words("3",
                 "st.u32 [out], t; ret;\n"
                 "AGAIN: mov.b32 a, a; mov.b32 a, a; st.u32 [out], a; bra AGAIN;",
                 "[0,1,2]");
}

Test(regressions, a_sign_is_extended_within_what_a_narrow_load_gave) {
    expect_words("2",
                 "add.u32 a, t, 0x7f; st.u32 [out], a;\n"
                 "{ .reg .b16 h, g; ld.u16 h, [out]; cvt.u16.s8 g, h; st.u16 [out], g; }",
                 "[127,65408]");
}
