/* The commands other than `run`, and help. */
#include "tests/cli/harness.h"

HARNESS_SUITE(commands);

Test(commands, help_and_near_misses) {
    EXPECT_EXCHANGES({"ptxvm --help", 0, "Examples:"}, {"ptxvm", 2, NULL, "Usage:"},
                     {"ptxvm --version", 0, PTXVM_VERSION}, {"ptxvm run k.ptx --help", 0, "--max-steps N"},
                     {"ptxvm help exec", 0, "ptxvm exec -- ./app"}, {"ptxvm check -h", 0, "Examples:"},
                     {"ptxvm chekc", 2, NULL, "did you mean ptxvm check?"}, {"ptxvm k.ptx", 2, NULL, "ptxvm run k.ptx"},
                     {"ptxvm isa >/dev/full", 1, NULL, "cannot write to stdout"});
}

Test(commands, check_points_at_the_mistake) {
    write_text("bad.ptx", PTX_HEADER ".entry k() {\n  .reg .u32 %r;\n  mov.u32 %r, %ghost;\n}\n");
    EXPECT_EXCHANGES({"ptxvm check \"$SAMPLES\"/*.ptx", 0}, {"ptxvm check bad.ptx", 1, NULL, "bad.ptx:6:15: error: "},
                     {"ptxvm check bad.ptx", 1, NULL, "  mov.u32 %r, %ghost;\n              ^"},
                     {"ptxvm check absent.ptx bad.ptx -- \"$SAMPLES\"/hello.ptx", 1, NULL, "bad.ptx has 1 error"},
                     {"ptxvm check - <bad.ptx", 1, NULL, "<stdin>:6:15"}, {"ptxvm check .", 1, NULL, "directory"},
                     {"ptxvm run bad.ptx", 1, NULL, "bad.ptx:6:15: error: "}, {"ptxvm check", 2, NULL, "no PTX file"});
}

Test(commands, ir_shows_each_function) {
    Reply all = shell("ptxvm ir \"$SAMPLES\"/recursion.ptx");
    Reply one = shell("ptxvm ir \"$SAMPLES\"/recursion.ptx -k factorial");
    cr_expect(all.status == 0 && one.status == 0);
    cr_expect(strstr(one.out, "mul") && strstr(all.out, one.out) && strlen(all.out) > strlen(one.out), "%s", all.out);
}

Test(commands, isa_lists_forms) {
    EXPECT_EXCHANGES({"ptxvm isa", 0, "\nvote"}, {"ptxvm isa popc", 0, "popc"}, {"ptxvm isa add.f32", 0, "add"},
                     {"ptxvm isa redux", 0, "[sm_80]"}, {"ptxvm isa shlf", 1, NULL, "did you mean sh"});
    cr_expect_null(strstr(shell("ptxvm isa add").out, "addc"));
}

Test(commands, exec_gives_programs_the_drop_in) {
    EXPECT_EXCHANGES({"ptxvm exec -- driver_client", 0, "ptxvm"},
                     {"ptxvm exec sh -c 'cd /; driver_client'", 0, "ptxvm"}, {"ptxvm exec -- sh -c 'exit 42'", 42},
                     {"PTXVM_SEED=1 PTXVM_THREADS=3 ptxvm exec --seed 7 --lenient -- "
                      "sh -c 'echo $PTXVM_SEED $PTXVM_THREADS $PTXVM_LENIENT'",
                      0, "7 3 1\n"},
                     {"LD_LIBRARY_PATH=/theirs ptxvm exec printenv LD_LIBRARY_PATH", 0, ":/theirs\n"},
                     {"ptxvm exec env PTXVM_MODEL=bad driver_client", 1, NULL, "lockstep"},
                     {"ptxvm exec --model bad -- true", 2, NULL, "lockstep"},
                     {"ptxvm exec --failing -- true", 2, NULL, "needs --capture DIR"},
                     {"ptxvm exec -- ./absent", 127, NULL, "cannot run ./absent"},
                     {"ptxvm exec --", 2, NULL, "no program"});
}

/* script(1) gives the command a terminal. */
Test(commands, colour_needs_a_terminal_and_yields_to_no_color) {
    if (shell("command -v script").status != 0)
        cr_skip_test("script is not installed");
    Reply coloured = shell("TERM=xterm NO_COLOR= script -qc 'ptxvm nonsense' /dev/null");
    Reply plain = shell("TERM=xterm NO_COLOR=1 script -qc 'ptxvm nonsense' /dev/null");
    cr_expect(strstr(coloured.out, "\033[1;31merror"));
    cr_expect(strstr(plain.out, "ptxvm: error: unknown command"));
}
