/* Inputs from outside: steering and register writes, and their replay. */
#include <stdlib.h>

#include "tests/session/subject.h"

static void step(Subject *subject) {
    ptxvm_session_run(subject->session, ptxvm_session_position(subject->session) + 1, NULL, NULL);
}

Test(steering, a_later_block_runs_alone_and_only_once) {
    for (unsigned seed = 0; seed < 8; seed++) {
        Subject *subject = subject_start(subject_prepare(KERNEL("spaces"), "--seed %u --grid 9 u32:360", seed));
        cr_expect_eq(ptxvm_session_block_state(subject->session, 7), PTXVM_BLOCK_UNSTARTED);
        cr_assert(ptxvm_session_steer(subject->session, (ptxvm_warp){7, 1}));
        for (unsigned i = 0; i < 9; i++, step(subject)) {
            const ptxvm_step *next = ptxvm_session_next(subject->session);
            cr_assert(next->warp.block == 7 && next->warp.index == 1 && next->instruction->index == i, "seed %u", seed);
        }
        const ptxvm_step *next = ptxvm_session_next(subject->session);
        cr_expect(next->warp.block == 7 && next->warp.index == 0, "the warp that it waits for runs next");
        ptxvm_session_run(subject->session, PTXVM_END, NULL, NULL);
        cr_expect_eq(ptxvm_session_position(subject->session), 9 * 2 * 16);
        for (unsigned i = 0; i < 360; i++)
            cr_assert_eq(subject_word(subject, "out", i), i / 40 * 100 + i % 40);
        subject_close(subject);
    }
}

Test(steering, warps_that_cannot_run_are_refused) {
    Subject *subject = subject_start(subject_prepare(KERNEL("spaces"), "--seed 0"));
    cr_expect_not(ptxvm_session_steer(subject->session, (ptxvm_warp){3, 0}));
    cr_expect_not(ptxvm_session_steer(subject->session, (ptxvm_warp){0, 2}));
    ptxvm_session_run(subject->session, 2 * 16, NULL, NULL);
    cr_expect_eq(ptxvm_session_block_state(subject->session, 0), PTXVM_BLOCK_DONE);
    cr_expect_not(ptxvm_session_steer(subject->session, (ptxvm_warp){0, 0}));
    subject_close(subject);
}

Test(steering, a_spinning_favourite_lets_the_lock_holder_run) {
    for (unsigned seed = 0; seed < 8; seed++) {
        Subject *subject = subject_start(subject_prepare(SAMPLE("spin_lock"), "--seed %u", seed));
        cr_assert(ptxvm_session_steer(subject->session, (ptxvm_warp){0, 0}));
        ptxvm_session_run(subject->session, 2, NULL, NULL);
        cr_assert(ptxvm_session_steer(subject->session, (ptxvm_warp){1, 1}));
        ptxvm_session_run(subject->session, 500000, NULL, NULL);
        cr_expect_eq(subject_word(subject, "counter", 0), 128, "seed %u", seed);
        subject_close(subject);
    }
}

Test(steering, random_moves_are_replayed) {
    enum { MOVES = 24 };
    for (unsigned seed = 0; seed < 4; seed++) {
        Subject *subject = subject_start(subject_prepare(KERNEL("churn"), "--seed %u", seed));
        uint64_t positions[MOVES], states[MOVES];
        unsigned random = seed;
        for (unsigned i = 0; i < MOVES; i++) {
            ptxvm_session_run(subject->session, i ? positions[i - 1] + 1 + rand_r(&random) % 60 : 0, NULL, NULL);
            ptxvm_session_steer(subject->session, (ptxvm_warp){rand_r(&random) % 3, rand_r(&random) % 3});
            if (rand_r(&random) % 4 == 0)
                ptxvm_session_stop_steering(subject->session);
            positions[i] = ptxvm_session_position(subject->session);
            states[i] = subject_state(subject);
        }
        for (unsigned i = MOVES; i--;) {
            cr_assert(ptxvm_session_seek(subject->session, positions[i]));
            cr_expect_eq(subject_state(subject), states[i], "seed %u, move %u", seed, i);
        }
        subject_close(subject);
    }
}

static void set_value(Subject *subject, uint64_t value) {
    uint64_t values[PTXVM_WARP_SIZE] = {[3] = value};
    cr_assert_eq(ptxvm_session_write_register(subject->session, ptxvm_session_next(subject->session)->warp,
                                              PTXVM_INNERMOST, subject_register(subject, "%value"), 1 << 3, values),
                 1 << 3);
}

Test(steering, a_register_write_is_replayed_until_an_earlier_input_replaces_it) {
    Subject *subject = subject_start(subject_prepare(KERNEL("spaces"), "--seed 0 --block 32"));
    subject_run_to(subject, "WRITE");
    set_value(subject, 77);
    for (unsigned pass = 0; pass < 2; pass++) {
        ptxvm_session_run(subject->session, PTXVM_END, NULL, NULL);
        cr_expect(subject_word(subject, "out", 3) == 77 && subject_word(subject, "out", 4) == 4);
        cr_assert(ptxvm_session_seek(subject->session, 0));
        cr_expect_eq(subject_word(subject, "out", 3), 0);
    }
    set_value(subject, 55);
    ptxvm_session_run(subject->session, PTXVM_END, NULL, NULL);
    cr_expect_eq(subject_word(subject, "out", 3), 3);
    subject_close(subject);
}

Test(steering, text_is_not_printed_twice_in_another_order) {
    Subject *subject = subject_start(subject_prepare(SAMPLE("hello"), "--seed 0 --grid 2"));
    ptxvm_session_run(subject->session, PTXVM_END, NULL, NULL);
    const char *printed = subject->printed;
    cr_assert_str_neq(printed, "");
    cr_assert(ptxvm_session_seek(subject->session, 0));
    cr_assert(ptxvm_session_steer(subject->session, (ptxvm_warp){1, 0}));
    ptxvm_session_run(subject->session, PTXVM_END, NULL, NULL);
    cr_expect_str_eq(subject->printed, printed);
    subject_close(subject);
}
