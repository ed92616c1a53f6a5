/* `ptxvm exec`, and a program as a LAUNCH. */
#include "tests/captures/subject.h"

HARNESS_SUITE(exec);

#define LISTING " >/dev/null && ls -A d | tr '\\n' ' '; rm -r d"

static void expect_captures(const char *words, const char *names) {
    cr_expect_str_eq(shell("ptxvm exec --capture d %s" LISTING, words).out, names, "%s", words);
}

Test(exec, calls_are_logged) {
    Reply reply = shell("ptxvm exec --log-api capture_client scale refused");
    cr_expect(strstr(reply.err, "cuModuleGetFunction(") && strstr(reply.err, "CUDA_SUCCESS") &&
                  strstr(reply.err, "CUDA_ERROR_INVALID_VALUE"),
              "%s", reply.err);
}

Test(exec, a_module_is_dumped_once_and_a_stray_replacement_is_named) {
    write_text("stray.ptx", PTX_HEADER ".entry stray() {}");
    EXPECT_EXCHANGES(
        {"for i in 1 2; do ptxvm exec --dump-ptx d capture_client scale >/dev/null; done; ls d | wc -l", 0, "1\n"},
        {"ptxvm exec --replace stray.ptx capture_client scale", 0, "result 0", "stray"});
}

Test(exec, a_checked_capture_knows_what_was_never_written) {
    cr_expect_eq(shell("ptxvm exec --check uninitialized --capture d --failing capture_client scale unset").status, 4);
    cr_expect_str_eq(shell("ls d").out, "000001-scale.failed.ptxcap\n");
    cr_expect_eq(shell("ptxvm exec --capture e capture_client unset").status, 0);
    cr_expect_eq(shell("ptxvm run --check uninitialized d/*.failed.ptxcap").status, 4);
    cr_expect_eq(shell("ptxvm run --check uninitialized e/*.ptxcap").status, 0);
}

Test(exec, filters_choose_the_launches) {
    expect_captures("capture_client scale refused walk", "000000-scale.ptxcap 000001-walk.ptxcap ");
    expect_captures("--kernel app::scale --launch 1 capture_client scale walk scale scale", "000001-scale.ptxcap ");
    expect_captures("--launch 1..2 capture_client scale walk regrow scale", "000001-walk.ptxcap 000002-regrow.ptxcap ");
    expect_captures("--failing capture_client scale overrun scale", "000001-scale.failed.ptxcap ");
    expect_captures("--failing --max-steps 1000 capture_client endless", "000000-endless.failed.ptxcap ");
    expect_captures("sh -c 'capture_client scale; cd /; capture_client walk'",
                    "000000-scale.ptxcap 000001-walk.ptxcap ");
    EXPECT_EXCHANGES(
        {"ptxvm exec --capture d -k absent capture_client scale", 0, "result 0", "of a kernel named absent"},
        {"ptxvm exec --capture d --launch 3..1 true", 2, NULL, "a range such as 2..5"},
        {"touch f; ptxvm exec --capture f true", 1, NULL, "cannot make the folder f"},
        {"ptxvm exec --devices 0 true", 2, NULL, "from 1 to 16"},
        {"echo junk >bad.ptx; ptxvm exec --replace bad.ptx true", 1, NULL, "bad.ptx:1:"});
}

Test(exec, no_capture_is_replaced) {
    shell("ptxvm exec --capture d capture_client scale");
    expect_captures("capture_client scale", "000000-scale-2.ptxcap 000000-scale.ptxcap ");
}

Test(exec, a_list_in_managed_memory_replays) {
    shell("ptxvm exec --capture d capture_client walk peek");
    Reply reply = shell("ptxvm run d/000000-walk.ptxcap --json --type 1=u64");
    cr_expect_str_eq(reply_text(reply, "/capture/same"), "true");
    cr_expect_str_eq(reply_text(reply, "/buffers/1/values"), "[15,0]");
    cr_expect_null(strstr(reply.err, "may not replay"));
    EXPECT_EXCHANGES({"ptxvm run d/000001-peek.ptxcap", 0, "flag", "may not replay, as it can talk to the host"});
}

Test(exec, a_capture_keeps_the_devices_settings) {
    shell("ptxvm exec --capture d --lenient --max-steps 1000 capture_client endless");
    EXPECT_EXCHANGES({"ptxvm run d/*", 3, NULL, "within 1000 warp"},
                     {"PTXVM_MAX_STEPS=50 ptxvm run d/*", 3, NULL, "within 50 warp"});
}

Test(exec, a_fault_is_explained_with_the_way_to_the_debugger) {
    write_text("endless.cu", "\nlong count = 0;\n    while ((count += 2) != 7) {}\n");
    EXPECT_EXCHANGES(
        {"ptxvm exec capture_client overrun", 0, "result 700", "in app::scale<float>, block (0,0,0), thread (4,0,0)"},
        {"ptxvm exec --seed 3 env 'A=a b' capture_client overrun", 0, "result",
         "debugger: ptxvm debug --seed 3 -- env 'A=a b' capture_client overrun\n"},
        {"ptxvm exec --capture d capture_client overrun", 0, "result 700", "/d/000000-scale.failed.ptxcap'\n"},
        {"ptxvm exec --max-steps 99 capture_client endless", 0, "result 702",
         "from endless.cu:3: while ((count += 2) != 7) {}\n"});
}

Test(exec, the_status_and_the_signals_are_the_programs) {
    EXPECT_EXCHANGES(
        {"ptxvm exec --capture d sh -c 'exit 7'", 7, NULL, "no launch"},
        {"ptxvm exec --capture d ./absent", 127, NULL, "cannot run"},
        {"ptxvm exec --capture d sh -c 'kill -TERM $$'; echo $?", 0, "143", "no launch"},
        {"ptxvm exec --capture d sh -c 'trap \"exit 9\" TERM; kill -TERM $PPID; while :; do sleep 0.02; done'", 9, NULL,
         "no launch"},
        {"ptxvm exec --capture d sh -c ': >$PTXVM_EXEC_FOLDER/found'", 4, NULL, "no launch"},
        {"ptxvm exec --capture d sh -c ': >$PTXVM_EXEC_FOLDER/found; exit 1'", 1, NULL, "no launch"},
        {"mkdir t; TMPDIR=$PWD/t ptxvm exec --capture d true; rmdir t", 0, NULL, "no launch"});
}

Test(exec, a_program_gives_its_first_failure_or_else_its_first_launch) {
    EXPECT_EXCHANGES(
        {"ptxvm run -- capture_client scale walk", 0, "values: f32[4]\n  [0]  2  4  6  9", "result 0"},
        {"ptxvm run -k scale --launch 1 -- capture_client scale walk scale", 0, "[0]   4   8  12  18", "same"},
        {"ptxvm run -- capture_client scale overrun", 3, NULL, "taking launch 1 of capture_client, which failed"},
        {"ptxvm run --launch 2 -- capture_client scale", 2, NULL, "made 1 launch, and the first is number 0"},
        {"ptxvm run -- sh -c 'exit 5'", 1, NULL, "made no launch; it exited with status 5"},
        {"ptxvm trace -- capture_client scale", 0, "app::scale<float>", "taking launch 0"},
        {"mkdir t; TMPDIR=$PWD/t ptxvm run -- capture_client scale && rmdir t", 0, "values", "same"});
    cr_expect_str_eq(reply_text(shell("ptxvm run --json -- capture_client scale"), "/buffers/0/values"), "[2,4,6,9]");
}

Test(exec, the_debugger_opens_at_the_failure) {
    EXPECT_EXCHANGES({"echo 'print %tid.x' | ptxvm debug -- sh -c 'cat; capture_client overrun'", 0,
                      "lane 4 in app::scale<float>", "fails"},
                     {"ptxvm debug --from-start -- capture_client overrun", 0, "step 0", "which failed"},
                     {"printf 'step\\ncontinue\\n' | ptxvm debug --json -- capture_client overrun | cut -d, -f1", 0,
                      "{ \"stop\": \"step\"\n{ \"stop\": \"fault\"\n", "which failed"});
}

/* The program sends the signal of Ctrl-C once its launch has been saved as unfinished. */
#define INTERRUPTED                                                                                                 \
    " -- sh -c 'capture_client scale endless & until ls $PTXVM_CAPTURE | grep -q unfinished; do sleep 0.05; done; " \
    "kill -INT $PPID; wait'"

Test(exec, an_interrupt_takes_the_launch_that_never_ends) {
    write_text("endless.cu", "\nlong count = 0;\nwhile ((count += 2) != 7) {}\n");
    EXPECT_EXCHANGES(
        {"ptxvm debug" INTERRUPTED, 0, "while ((count += 2) != 7) {}", "launch 1 of sh, which had not ended"},
        {"ptxvm run" INTERRUPTED, 3, NULL, "step-limit: endless has not ended"});
}
