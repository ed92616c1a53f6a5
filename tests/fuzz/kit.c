/* The helpers that generators share. */
#include "tests/cli/harness.h"
#include "tools/fuzz/kit/host.h"
#include "tools/support/process.h"

HARNESS_SUITE(kit);

Test(kit, a_command_is_stopped_with_all_that_it_started) {
    Process process;
    cr_assert(process_run(&test_task, "sleep 600 & echo $! >child; wait", 1, &process));
    cr_expect_eq(process.ending, ENDING_TIMED_OUT);
    EXPECT_EXCHANGES(
        {"for i in $(seq 100); do grep -qs 'State:.[RSD]' /proc/$(cat child)/status || exit 0; sleep 0.1; done; exit 1",
         0});
}

Test(kit, a_reference_that_crashes_or_hangs_loses_only_its_own_answer,
     .disabled = IS_EMULATED) { /* `cc` is for another CPU */
    write_text("host.c", "void good(unsigned *out, float x) { *out += x; }\n"
                         "void crash(void) { __builtin_trap(); }\nvoid hang(void) { for (;;); }\n");
    if (shell("cc -shared -fPIC host.c -o host.so").status != 0)
        cr_skip_test("there is no C compiler");
    const char *const names[] = {"crash", "good", "hang", "absent", "good"};
    Trial trials[COUNT_OF(names)];
    TrialArgument arguments[] = {{"out", "u32", 4, true, &(unsigned){40}}, {"x", "f32", 4, false, &(float){2}}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        trials[i] = *trial_copy(&test_task, &(Trial){names[i], .arguments = arguments, .argument_count = 2});
    cr_assert(host_expect(&test_task, "./host.so", trials, COUNT_OF(trials), 1));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i][0] == 'g')
            cr_expect(trials[i].kernel && *(const unsigned *)trials[i].arguments[0].expected == 42, "trial %zu", i);
        else
            cr_expect_null(trials[i].kernel, "%s", names[i]);
    }
}
