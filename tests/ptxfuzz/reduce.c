/* `ptxvm reduce`. */
#include "tests/cli/harness.h"
#include "tools/support/draft.h"
#include "tools/support/text.h"

HARNESS_SUITE(reduce);

/* A kernel in a compiler's layout. One chain of values runs through all of it, with a `brev` halfway. */
static void chain_write(const char *path, unsigned length) {
    Draft draft;
    FILE *stream = draft_open(&draft);
    fprintf(stream,
            "// A chain\n" PTX_HEADER "\n.func unused()\n{\n\tret;\n}\n\n.visible .entry k(\n\t.param .u64 out,\n"
            "\t.param .u32 n\n)\n{\n\t.reg .pred %%p<2>;\n\t.reg .b32 %%r<%u>;\n\t.reg .b64 %%rd<2>;\n\n"
            "\tld.param.u32 %%r0, [n];\n\tsetp.eq.u32 %%p1, %%r0, 0;\n",
            length + 1);
    for (unsigned i = 0; i < length; i++) {
        if (i % 50 == 7)
            fprintf(stream, "\t@%%p1 bra $L%u;\n\t{\n\t.reg .b32 t;\n\tmov.b32 t, 1; /* ; */\n\t}\n$L%u:\n", i, i);
        fprintf(stream, i == length / 2 ? "\tbrev.b32 %%r%u, %%r%u;\n" : "\tadd.s32 %%r%u, %%r%u, 0;\n", i + 1, i);
    }
    fprintf(stream, "\tld.param.u64 %%rd1, [out];\n\tst.global.u32 [%%rd1], %%r%u;\n\tret;\n}\n", length);
    write_text(path, draft_close(&test_task, &draft));
}

Test(reduce, two_thousand_lines_come_down_to_the_marked_one) {
    chain_write("k.ptx", 2000);
    Reply reply = shell("cp k.ptx before.ptx; ptxvm reduce k.ptx --test "
                        "'ptxvm check {in} || touch invalid; grep -q brev {in}' > small.ptx; cat small.ptx");
    cr_expect(strstr(reply.out, "brev.b32") && text_count(reply.out, '\n') <= 8, "%s", reply.out);
    cr_expect_eq(shell("cmp k.ptx before.ptx && ptxvm check small.ptx && test ! -e invalid").status, 0);
}

Test(reduce, a_chain_is_shortened_and_not_broken) {
    chain_write("k.ptx", 300);
    Reply reply = shell("ptxvm reduce k.ptx --test 'ptxvm run {in} --block 1 u32:1 1 | grep -q 2147483648'");
    cr_expect(strstr(reply.out, "brev.b32") && !strstr(reply.out, "add.s32"), "%s%s", reply.out, reply.err);
    cr_expect_eq(text_count(reply.out, ';'), 6, "%s", reply.out);
}

Test(reduce, the_test_may_name_the_candidate_in_several_ways) {
    static const char *const tests[] = {"grep -q brev", "grep -q brev \"$1\"", "grep -q brev <k.ptx", "sh test.sh"};
    chain_write("k.ptx", 20);
    write_text("test.sh", "grep -q brev \"$1\"\n");
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        Reply reply = shell("ptxvm reduce k.ptx --test '%s' -o small.ptx && cat small.ptx", tests[i]);
        cr_expect(strstr(reply.out, "brev.b32") && !strstr(reply.out, "add.s32"), "%s: %s", tests[i], reply.out);
    }
}

Test(reduce, a_test_that_hangs_has_failed) {
    write_text("k.ptx", ".version 8.0\n.target sm_90\n.entry k() { trap; }\n");
    Reply reply =
        shell("ptxvm reduce k.ptx --timeout 1 --test 'grep -q entry {in} || exit 1; grep -q trap {in} || sleep 600'");
    cr_expect(reply.status == 0 && strstr(reply.out, "trap;"), "%s%s", reply.out, reply.err);
}

Test(reduce, mistakes_are_explained) {
    chain_write("k.ptx", 4);
    write_text("bad.ptx", PTX_HEADER ".entry k() { add.s32 a; }\n");
    EXPECT_EXCHANGES({"ptxvm reduce k.ptx", 2, NULL, "--test COMMAND"},
                     {"ptxvm reduce k.ptx --test true -o ./k.ptx", 2, NULL, "never overwrites"},
                     {"ptxvm reduce k.ptx --test 'echo why; false'", 1, NULL, "must pass on k.ptx as it is"},
                     {"ptxvm reduce bad.ptx --test true", 1, NULL, "bad.ptx:4:"},
                     {"ptxvm reduce k.ptx --test true", 0, ".version", "passes on an empty module"});
}
