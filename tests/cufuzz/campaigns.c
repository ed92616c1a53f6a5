/* Campaigns on the compilers that are installed, as they are and with one wrong instruction planted in their output.
 * The seed is one whose first case meets none of the compilers' real bugs. */
#include "tests/cli/harness.h"
#include "tools/support/text.h"

HARNESS_SUITE(campaigns);

#define CLANG "clang -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_70 -O2 -S -w"
#define NVCC "nvcc -ptx -w"

static void require(const char *program) {
    if (shell("command -v %s", program).status != 0)
        cr_skip_test("there is no %s", program);
}

static Reply campaign_run(const char *compiler) {
    return shell("ptxvm fuzz --compiler '%s' --lang cu --out found --cases 1 --seed 1 --jobs 1", compiler);
}

static void expect_no_finding(const char *compiler) {
    Reply reply = campaign_run(compiler);
    cr_expect_eq(reply.status, 0, "%s", reply.err);
    cr_expect_str_eq(reply.out, "1 cases, 0 findings\n");
    cr_expect(strstr(reply.err, " 0 not judged"), "%s", reply.err);
}

static void expect_plant_found(const char *compiler) {
    write_text("plant", task_format(&test_task, "%s \"$1\" -o \"$2\" && sed -i s/xor.b32/or.b32/ \"$2\"\n", compiler));
    Reply reply = campaign_run("sh plant {in} {out}");
    cr_assert_eq(reply.status, 4, "%s", reply.err);
    cr_expect(strstr(reply.out, "1 cases, 1 findings\n"), "%s", reply.out);
    cr_expect_str_eq(reply_text(shell("cat found/findings/*/finding.json"), "/kind"), "\"wrong-code\"");
    const char *source = shell("cat found/findings/*/case.cu").out;
    cr_expect_leq(text_count(source, ';'), 3, "%s", source);
    cr_expect_eq(shell("%s found/findings/*/case.cu -o honest.ptx && grep xor.b32 honest.ptx", compiler).status, 0);
}

Test(campaigns, clang_passes) {
    require("clang");
    expect_no_finding("clang");
}

Test(campaigns, nvcc_passes) {
    require("nvcc");
    expect_no_finding("nvcc");
}

Test(campaigns, a_wrong_instruction_from_clang_is_caught_and_reduced) {
    require("clang");
    expect_plant_found(CLANG);
}

Test(campaigns, a_wrong_instruction_from_nvcc_is_caught_and_reduced) {
    require("nvcc");
    expect_plant_found(NVCC);
}

Test(campaigns, features_that_are_switched_off_never_reach_the_compiler) {
    require("clang");
    write_text("spy", "cat \"$1\" >>seen.cu && " CLANG " \"$1\" -o \"$2\"\n");
    EXPECT_EXCHANGES({"ptxvm fuzz --compiler 'sh spy {in} {out}' --lang cu --out found --cases 1 --seed 1 "
                      "--without float,int128,loops,structs,warp,atomics 2>log",
                      0, "0 findings"},
                     {"grep -c __global__ seen.cu", 0, ""},
                     {"grep -E 'float|double|__int128|for \\(|while|struct|_sync\\(|atomic' seen.cu", 1});
}
