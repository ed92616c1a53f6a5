/* Campaigns, with compilers that need nothing installed: a case's source is PTX already, and `cp` compiles it. */
#include "tests/cli/harness.h"

HARNESS_SUITE(campaign);

#define FUZZ "ptxvm fuzz --lang ll --corpus corpus --against 'cp {in} {out}' "
#define SOUND FUZZ "--compiler 'cp {in} {out}' "
#define PLANTED FUZZ "--compiler 'sed s/xor/and/ {in} >{out}' "
#define ENDLESS \
    "ptxvm fuzz --lang ll --generator 'echo {seed} >>seeds; cp corpus/0.ll {out}' --compiler 'cp {in} {out}' "

/* Four files, of which the last three have an xor. */
static void corpus_write(void) {
    shell("mkdir corpus");
    for (int i = 0; i < 4; i++)
        write_text(
            task_format(&test_task, "corpus/%d.ll", i),
            task_format(
                &test_task,
                "// launch: --block 1 u32:2 12\n" PTX_HEADER ".visible .entry k(.param .u64 out, .param .u32 x)\n{\n"
                ".reg .b32 %%r<3>;\n.reg .b64 %%rd;\nld.param.u64 %%rd, [out];\nld.param.u32 %%r0, [x];\n"
                "popc.b32 %%r1, %%r0;\nst.u32 [%%rd+4], %%r1;\n%s.b32 %%r2, %%r0, %d;\nst.u32 [%%rd], %%r2;\n}\n",
                i ? "xor" : "or", 4 + i));
}

Test(campaign, a_sound_compiler_gives_no_finding) {
    corpus_write();
    EXPECT_EXCHANGES({SOUND "--out out", 0, "4 cases, 0 findings\n", "4 tests, 0 known to fail, 0 not judged"},
                     {"grep -x popc.b32 out/coverage.txt", 0, "popc"},
                     {"ls out/scratch out/findings | grep -c .", 0, "2"});
}

Test(campaign, wrong_code_is_reduced_merged_reported_and_replayed) {
    corpus_write();
    EXPECT_EXCHANGES({PLANTED "--out out --jobs 1", 4, "4 cases, 1 findings\n", ""},
                     {"grep -c popc out/findings/*/case.ll", 1, "0"},
                     {"cat out/findings/*/README.md", 0, "out[0] is 0x4, and should be 0x9"},
                     {"cd out/findings/*; eval \"$(grep '^sed\\|^ptxvm run' README.md)\"", 0, "4"},
                     {"ptxvm fuzz --replay out/findings/*", 4, "1 cases, 1 findings\n", "sed s/xor/and/"},
                     {"ptxvm fuzz --replay out/findings/* --compiler 'cp {in} {out}'", 0, "1 cases, 0 findings\n"},
                     {PLANTED "--out again --known out", 0, "4 cases, 0 findings\n", "3 known to fail"});
    Reply finding = shell("cat out/findings/*/finding.json");
    cr_expect_str_eq(reply_text(finding, "/format"), "1");
    cr_expect_str_eq(reply_text(finding, "/kind"), "\"wrong-code\"");
}

Test(campaign, a_crash_a_hang_and_invalid_ptx_end_no_campaign) {
    corpus_write();
    EXPECT_EXCHANGES({FUZZ "--compiler 'grep -q xor {in} && kill -SEGV $$; cp {in} {out}' --out a", 4,
                      "killed by SIGSEGV\n4 cases, 1 findings\n", ""},
                     {FUZZ "--compiler 'grep -q \"xor.*7\" {in} && sleep 60; cp {in} {out}' --timeout 1 --out b", 4,
                      "did not finish\n4 cases, 1 findings\n", ""},
                     {FUZZ "--compiler 'sed s/xor.b32/xor.f32/ {in} >{out}' --out c", 4, "4 cases, 1 findings\n", ""},
                     {"ls a/findings b/findings c/findings | grep -c '^crash-\\|^hang-\\|^invalid-ptx-'", 0, "3"});
}

Test(campaign, a_failing_reference_blames_nobody) {
    corpus_write();
    EXPECT_EXCHANGES({PLANTED "--against 'kill -SEGV $$; cp {in} {out}' --out out", 0, "4 cases, 0 findings\n",
                      "no test could be judged"});
}

Test(campaign, shards_part_the_cases_and_merge_by_copying) {
    corpus_write();
    EXPECT_EXCHANGES({ENDLESS "--out a --shard 1/2 --cases 3", 0, "3 cases, 0 findings\n", ""},
                     {ENDLESS "--out b --shard 2/2 --cases 3", 0, "3 cases, 0 findings\n", ""},
                     {"cp -R b/. a; " ENDLESS "--out a --cases 7", 0, "7 cases, 0 findings\n", "after the 6 cases"},
                     {"sort -n seeds | xargs", 0, "0 1 2 3 4 5 6\n"});
}

Test(campaign, kill_9_loses_only_the_case_under_way) {
    corpus_write();
    write_text("generate", "echo $1 >>seeds; cp corpus/0.ll $2\n"
                           "if [ $1 = 3 ] && mkdir killed; then\n"
                           "  until [ -s pid ]; do sleep 0.1; done; kill -9 $(cat pid); sleep 60\nfi\n");
    const char *command = "ptxvm fuzz --lang ll --generator 'sh generate {seed} {out}' --compiler 'cp {in} {out}' "
                          "--jobs 1 --cases 6 --out out";
    cr_assert_eq(shell("%s & echo $! >pid; wait $!", command).status, 128 + 9);
    shell("printf 'case 5' >>$(ls out/journal/*)"); /* a line that was cut short */
    EXPECT_EXCHANGES({command, 0, "6 cases, 0 findings\n", "after the 3 cases"},
                     {"xargs <seeds", 0, "0 1 2 3 3 4 5\n"});
}

Test(campaign, mistakes_are_explained) {
    corpus_write();
    EXPECT_EXCHANGES(
        {"ptxvm fuzz --out out", 2, NULL, "no --compiler"}, {SOUND, 2, NULL, "no --out"},
        {"ptxvm fuzz --compiler llc-0 --out out", 2, NULL, "cannot find the compiler llc-0"},
        {"ptxvm fuzz --compiler 'cp {in} {out}' --out out", 2, NULL, "needs --lang"},
        {"ptxvm fuzz --compiler 'cp {in} {out}' --lang ll --without vector --out out", 2, NULL, "did you mean vectors"},
        {FUZZ "--compiler './absent {in} {out}' --out absent", 2, NULL, "cannot run"},
        {SOUND "--out out --shard 3/2", 2, NULL, "--shard takes I/N"}, {SOUND "--out out --jobs 0", 2, NULL, "--jobs"},
        {"ptxvm fuzz --replay corpus", 1, NULL, "finding.json"}, {SOUND "--out out --cases 0", 0, "0 cases", ""},
        {PLANTED "--out out", 2, NULL, "holds a campaign for"},
        {"echo '{\"format\": 9}' >out/campaign.json; " SOUND "--out out", 1, NULL, "has format 9"});
}
