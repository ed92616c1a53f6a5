/* Findings under each command, and --explore. */
#include "tests/cli/harness.h"
#include "tools/support/text.h"

HARNESS_SUITE(findings);

#define RACE "\"$SAMPLES\"/bug_race.ptx "
#define CLEAN "\"$SAMPLES\"/block_reduce.ptx "

Test(findings, run_explains_them_and_leads_to_the_debugger) {
    EXPECT_EXCHANGES({"ptxvm run " RACE "--check race", 4, "values", "`tile` in shared memory"},
                     {"ptxvm run " RACE "--check race", 4, "values", "ptxvm debug --check race "},
                     {"PTXVM_CHECK=barrier,race ptxvm run " RACE, 4, "values", "put __syncthreads()"},
                     {"ptxvm run " RACE "--check leak,barrier", 0, "values"},
                     {"ptxvm run " RACE "--check race,", 2, NULL, "there is no ''"},
                     {"ptxvm trace " RACE "--check race", 4, "st.shared", "1 finding"},
                     {"ptxvm profile " RACE "--check race", 4, "st.shared", "1 finding"},
                     {"ptxvm diff " RACE RACE "--check race", 3, NULL, "did not run clean"});
    Reply reply = shell("ptxvm run " RACE "--check race --json");
    cr_expect_str_eq(reply_text(reply, "/status"), "\"finding\"");
    cr_expect_str_eq(reply_text(reply, "/findings/0/variable"), "\"tile\"");
    cr_expect_str_eq(reply_text(reply, "/findings/0/line"), "23");
    cr_expect_str_eq(reply_text(reply, "/findings/0/other/line"), "27");
}

Test(findings, a_toolkits_kernel_is_not_blamed_for_its_own_scratch) {
    write_text("own.ptx",
               PTX_HEADER ".file 1 \"k.h\"\n.entry k() { .reg .pred %p;\n.loc 1 5 1\n@%p bra end; end: ret; }");
    EXPECT_EXCHANGES(
        {"ptxvm run own.ptx --check all", 4, NULL, "k.h:5: uninitialized"},
        {"sed 's|k.h|/x/include/thrust/k.h|' own.ptx | ptxvm run - --check all", 0, NULL, "changed no buffer"});
}

Test(findings, the_option_starts_a_report_and_the_variable_adds_to_one) {
    cr_expect_eq(text_count(shell("echo old >r; ptxvm run " CLEAN "--report r >/dev/null; cat r").out, '\n'), 0);
    cr_expect_eq(text_count(shell("ptxvm run " RACE "--check race --report r >/dev/null; cat r").out, '\n'), 1);
    cr_expect_eq(text_count(shell("PTXVM_REPORT=r ptxvm run " RACE "--check race >/dev/null; cat r").out, '\n'), 2);
    write_text("sly.ptx", "// launch: --report r\n" PTX_HEADER ".entry k() {}");
    EXPECT_EXCHANGES({"ptxvm run sly.ptx", 1, NULL, "holds only a launch's options"},
                     {"ptxvm run " RACE "--report no/r", 1, NULL, "cannot write the report no/r"},
                     {"ptxvm run " RACE "--report /dev/full", 4, "values", "could not be added"});
}

Test(findings, children_add_to_one_report) {
    Reply reply = shell("ptxvm exec --check race --report r -- sh -c 'cd /; ptxvm run \"$0\"; ptxvm run \"$0\"' " RACE
                        ">/dev/null; cat r");
    cr_expect_eq(text_count(reply.out, '\n'), 2, "%s", reply.err);
    EXPECT_EXCHANGES({"ptxvm exec --report empty -- true && test -f empty && test ! -s empty", 0});
}

Test(findings, the_debugger_stops_at_each_from_either_side) {
    Reply reply = shell("printf 'continue\\ncontinue\\nreverse-continue\\nreverse-continue\\ncontinue\\n' |"
                        "ptxvm debug --json --check race " RACE "| cut -d, -f1-2");
    cr_expect_str_eq(reply.out, "{ \"stop\": \"finding\", \"line\": 23\n{ \"stop\": \"exit\", \"line\": null\n"
                                "{ \"stop\": \"finding\", \"line\": 23\n{ \"stop\": \"start\", \"line\": 17\n"
                                "{ \"stop\": \"finding\", \"line\": 23\n");
}

Test(findings, explore_names_two_seeds_that_differ) {
    Reply reply = shell("ptxvm run " RACE "--explore 50 --json");
    cr_assert_eq(reply.status, 4, "%s", reply.err);
    cr_expect_str_neq(shell("ptxvm run " RACE "--seed %s", reply_text(reply, "/seeds/0")).out,
                      shell("ptxvm run " RACE "--seed %s", reply_text(reply, "/seeds/1")).out);
    EXPECT_EXCHANGES({"ptxvm run " RACE "--explore 50", 4, "give different results"},
                     {"ptxvm run " CLEAN "--explore 5 --seed 3", 0, "all 5 schedules"},
                     {"ptxvm run \"$SAMPLES\"/out_of_bounds.ptx --explore 5", 3, NULL, "seed 0 did not run clean"},
                     {"ptxvm run " CLEAN "--explore 1", 2, NULL, "at least 2"},
                     {"ptxvm run " CLEAN "--explore 2 --save 0=a.npy", 2, NULL, "no --save"});
}
