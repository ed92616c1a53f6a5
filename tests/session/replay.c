/* A session takes the course of a run with its seed, and going back restores all that can be seen. */
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

#include "tests/session/subject.h"

enum { SEEDS = 4, STOPS = 6 };

typedef void SampleCheck(const char *path, unsigned seed);

static void check_each_sample(SampleCheck *check) {
    glob_t samples;
    cr_assert_eq(glob(SAMPLE("*"), 0, NULL, &samples), 0);
    for (size_t i = 0; i < samples.gl_pathc; i++)
        for (unsigned seed = 0; seed < SEEDS; seed++)
            check(samples.gl_pathv[i], seed);
    globfree(&samples);
}

static bool pause_always(__attribute__((unused)) void *context, __attribute__((unused)) const ptxvm_step *step) {
    return true;
}

static void check_stepping(const char *path, unsigned seed) {
    Subject *run = subject_prepare(path, "--seed %u", seed);
    Subject *stepped = subject_start(subject_prepare(path, "--seed %u", seed));
    ptxvm_error *error = ptxvm_run(&run->launch.request);
    uint64_t count = 0;
    for (; ptxvm_session_next(stepped->session); count++)
        ptxvm_session_run(stepped->session, PTXVM_END, pause_always, NULL);
    const ptxvm_error *fault = ptxvm_session_fault(stepped->session);
    cr_expect_eq(ptxvm_session_position(stepped->session), count, "%s, seed %u", path, seed);
    cr_expect_str_eq(fault ? fault->message : "", error ? error->message : "", "%s, seed %u", path, seed);
    cr_expect_str_eq(stepped->printed, run->printed, "%s, seed %u", path, seed);
    cr_expect_eq(subject_memory(stepped), subject_memory(run), "%s, seed %u", path, seed);
    ptxvm_error_free(error);
    subject_close(run);
    subject_close(stepped);
}

Test(replay, stepping_to_the_end_gives_the_result_of_a_run) {
    check_each_sample(check_stepping);
}

Test(replay, stepping_keeps_the_order_of_races) {
    for (unsigned seed = 0; seed < 4 * SEEDS; seed++)
        check_stepping(KERNEL("churn"), seed);
}

/* Goes forwards by random strides to the end, back to each stop, and then to the stops in a random order. */
static void check_returns(Subject *subject, unsigned seed, uint64_t length) {
    const char *path = subject->launch.source.path;
    uint64_t positions[STOPS], states[STOPS];
    unsigned random = seed;
    for (unsigned i = 0; i < STOPS; i++) {
        uint64_t target = i + 1 == STOPS ? PTXVM_END
                          : i            ? positions[i - 1] + 1 + rand_r(&random) % (length / 4 + 1)
                                         : 0;
        ptxvm_session_run(subject->session, target, NULL, NULL);
        positions[i] = ptxvm_session_position(subject->session);
        states[i] = subject_state(subject);
    }
    const char *printed = subject->printed;
    for (unsigned i = 1; i <= 2 * STOPS; i++) {
        unsigned stop = i <= STOPS ? STOPS - i : (unsigned)rand_r(&random) % STOPS;
        cr_assert(ptxvm_session_seek(subject->session, positions[stop]));
        cr_expect_eq(subject_state(subject), states[stop], "%s, seed %u, step %" PRIu64, path, seed, positions[stop]);
    }
    cr_expect_str_eq(subject->printed, printed, "%s, seed %u", path, seed);
}

static void check_going_back_with(const char *path, unsigned seed, const char *words) {
    Subject *first = subject_start(subject_prepare(path, "--seed %u%s", seed, words));
    Subject *second = subject_start(subject_prepare(path, "--seed %u%s", seed, words));
    ptxvm_session_run(first->session, PTXVM_END, NULL, NULL);
    check_returns(second, seed, ptxvm_session_position(first->session));
    subject_close(first);
    subject_close(second);
}

static void check_going_back(const char *path, unsigned seed) {
    check_going_back_with(path, seed, "");
}

Test(replay, going_back_restores_everything) {
    check_each_sample(check_going_back);
}

Test(replay, going_back_crosses_checkpoints) {
    for (unsigned seed = 0; seed < 2; seed++)
        check_going_back_with(KERNEL("churn"), seed, " u32:65536=iota 700");
}

Test(replay, find_last_visits_each_match_from_the_latest) {
    Subject *subject = subject_start(subject_prepare(KERNEL("churn"), "--seed 3 --grid 1 --block 32 u32:65536 5"));
    void *round = (void *)subject_label(subject, "ROUND");
    uint64_t positions[5];
    for (unsigned i = 0; i < COUNT_OF(positions); i++)
        positions[i] = subject_run_to(subject, "ROUND")->position;
    ptxvm_session_run(subject->session, PTXVM_END, NULL, NULL);
    for (unsigned i = COUNT_OF(positions); i--;) {
        cr_assert(ptxvm_session_find_last(subject->session, is_at_instruction, round));
        cr_expect_eq(ptxvm_session_next(subject->session)->position, positions[i]);
    }
    cr_expect_not(ptxvm_session_find_last(subject->session, is_at_instruction, round));
    cr_expect_eq(ptxvm_session_position(subject->session), positions[0]);
    subject_close(subject);
}

Test(replay, a_forgotten_history_only_goes_forwards) {
    Subject *subject = subject_start(subject_prepare(SAMPLE("vector_add"), "--seed 0"));
    ptxvm_session_forget_history(subject->session);
    cr_expect(ptxvm_session_seek(subject->session, 5));
    cr_expect_not(ptxvm_session_seek(subject->session, 4));
    cr_expect_eq(ptxvm_session_position(subject->session), 5);
    subject_close(subject);
}
