/* Endless spinning is a deadlock with a reason, and a long wait is not. */
#include <string.h>

#include "tests/session/subject.h"

TestSuite(hangs, .timeout = 240);

static const char *const MODES[] = {"--threads 1", "--threads 3", "--lowering plain --threads 2", "--seed 5"};

static const char *outcome_of(Subject *subject) {
    ptxvm_error *error = ptxvm_run(&subject->launch.request);
    const char *message = task_format(&subject->task, "%s", error ? error->message : "");
    cr_expect(!error || error->fault->kind == PTXVM_FAULT_DEADLOCK, "%s", message);
    ptxvm_error_free(error);
    return message;
}

/* With no text, it must end well. */
static void expect_outcome(const char *path, const char *words, const char *mode, const char *text) {
    Subject *subject = subject_prepare(path, "%s %s", words, mode);
    const char *message = outcome_of(subject);
    cr_expect(text ? strstr(message, text) != NULL : !*message, "%s %s: '%s'", words, mode, message);
    subject_close(subject);
}

static void expect_in_each_mode(const char *path, const char *words, const char *text) {
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        expect_outcome(path, words, MODES[i], text);
}

Test(hangs, an_empty_loop_spins_for_ever) {
    expect_in_each_mode(KERNEL("spins"), "-k empty_loop --grid 5 --block 96", "spins for ever");
}

Test(hangs, a_grid_that_is_too_large_to_be_resident_spins_for_ever) {
    expect_outcome(KERNEL("spins"), "-k empty_loop --grid 100000 --block 1024", "--threads 2", "spins for ever");
}

Test(hangs, a_flag_that_nobody_sets_is_named) {
    expect_in_each_mode(KERNEL("spins"), "-k unset_flag --grid 3 --block 320", "`flag`, which stays 0");
}

Test(hangs, a_spin_lock_hangs_only_in_lockstep) {
    expect_in_each_mode(SAMPLE("spin_lock"), "--model its", NULL);
    expect_in_each_mode(SAMPLE("spin_lock"), "--model lockstep",
                        "lane 0 waits at the join at line 29 for the spinning lanes 1-31");
}

Test(hangs, a_slow_producer_is_waited_for) {
    expect_in_each_mode(KERNEL("spins"), "-k slow_producer --grid 2 --block 33 1000000", NULL);
}

Test(hangs, progress_in_memory_or_in_time_is_no_hang) {
    expect_outcome(KERNEL("spins"), "-k counts_in_memory --block 1 1000000", "--threads 1", NULL);
    expect_outcome(KERNEL("spins"), "-k waits_for_clock", "--seed 0", NULL);
}

static bool pause_often(__attribute__((unused)) void *context, const ptxvm_step *step) {
    return step->position % 7 == 0;
}

Test(hangs, a_session_stops_where_a_run_does) {
    Subject *run = subject_prepare(SAMPLE("spin_lock"), "--model lockstep --seed 2");
    Subject *paused = subject_start(subject_prepare(SAMPLE("spin_lock"), "--model lockstep --seed 2"));
    while (ptxvm_session_next(paused->session))
        ptxvm_session_run(paused->session, PTXVM_END, pause_often, NULL);
    cr_assert_not_null(ptxvm_session_fault(paused->session));
    cr_expect_str_eq(ptxvm_session_fault(paused->session)->message, outcome_of(run));
    uint64_t end = ptxvm_session_position(paused->session);
    cr_assert(ptxvm_session_seek(paused->session, 0));
    cr_assert(ptxvm_session_seek(paused->session, PTXVM_END));
    cr_expect_eq(ptxvm_session_position(paused->session), end);
    subject_close(run);
    subject_close(paused);
}
