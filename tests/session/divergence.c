/* Masks and joins, against courses that were worked out from the kernels' C forms.
 * A row is a label that the warp comes to, its mask there, and its stack from the innermost entry: where each joins,
 * and the lanes that it expects. */
#include "tests/session/subject.h"

enum { MOST_JOINS = 8 };

static const char *label_of(const ptxvm_instruction *instruction) {
    for (const ptxvm_label *const *label = instruction->listing->labels; *label; label++)
        if ((*label)->instruction == instruction)
            return (*label)->name;
    return NULL;
}

static const char *describe_step(Subject *subject, const ptxvm_step *step) {
    const char *row = task_format(&subject->task, "%s %08x", label_of(step->instruction), step->active);
    ptxvm_join joins[MOST_JOINS];
    size_t count = ptxvm_session_stack(subject->session, step->warp, __builtin_ctz(step->active), joins, MOST_JOINS);
    for (const ptxvm_join *join = joins; join < joins + count; join++) {
        cr_expect_eq(join->instruction, join->is_call ? join->origin + 1 : join->origin->join, "%s", row);
        row = task_format(&subject->task, "%s, %s %08x", row, label_of(join->instruction), join->expected);
    }
    return row;
}

static void expect_course(const char *kernel, const char *const *rows) {
    Subject *subject = subject_start(subject_prepare(KERNEL("shapes"), "--seed 0 -k %s", kernel));
    for (const ptxvm_step *step = NULL; (step = ptxvm_session_next(subject->session));
         ptxvm_session_run(subject->session, step->position + 1, NULL, NULL)) {
        if (label_of(step->instruction)) {
            const char *row = describe_step(subject, step);
            cr_assert_str_eq(row, *rows ? *rows : "the end", "got '%s', not '%s'", row, *rows);
            rows++;
        }
    }
    cr_expect_null(*rows, "it never came to %s", *rows);
    cr_expect_null(ptxvm_session_fault(subject->session));
    subject_close(subject);
}

#define EXPECT_COURSE(kernel, ...) expect_course((kernel), (const char *const[]){__VA_ARGS__, NULL})

/* clang-format off */
Test(divergence, if_else) {
    EXPECT_COURSE("if_else",
                  "THEN 0000ffff, AFTER ffffffff",
                  "ODD 0000aaaa, THEN_END 0000ffff, AFTER ffffffff",
                  "THEN_END 0000ffff, AFTER ffffffff",
                  "ELSE ffff0000, AFTER ffffffff",
                  "AFTER ffffffff");
}

Test(divergence, nested_loops_with_breaks) {
    EXPECT_COURSE("loops",
                  "OUTER ffffffff",
                  "INNER ffffffff",
                  "INNER eeeeeeee, INNER_END ffffffff",
                  "INNER_END ffffffff",
                  "OUTER 000000ff, OUTER_END ffffffff",
                  "INNER 000000ff, OUTER_END ffffffff",
                  "INNER 000000ee, INNER_END 000000ff, OUTER_END ffffffff",
                  "INNER_END 000000ff, OUTER_END ffffffff",
                  "OUTER_END ffffffff");
}

Test(divergence, early_exit) {
    EXPECT_COURSE("early_exit",
                  "THEN 0000ffff, AFTER ffffffff",
                  "STAYED 0000fff0, AFTER fffffff0",
                  "AFTER fffffff0");
}

Test(divergence, branch_table) {
    EXPECT_COURSE("table",
                  "EVEN 55555555, AFTER ffffffff",
                  "ONE 22222222, AFTER ffffffff",
                  "AFTER ffffffff");
}

Test(divergence, recursion) {
    EXPECT_COURSE("recursion",
                  "ENTER ffffffff, DONE ffffffff",
                  "ENTER fffffffe, BACK fffffffe, LEAVE ffffffff, DONE ffffffff",
                  "ENTER fffffffc, BACK fffffffc, LEAVE fffffffe, BACK fffffffe, LEAVE ffffffff, DONE ffffffff",
                  "LEAVE fffffffc, BACK fffffffc, LEAVE fffffffe, BACK fffffffe, LEAVE ffffffff, DONE ffffffff",
                  "BACK fffffffc, LEAVE fffffffe, BACK fffffffe, LEAVE ffffffff, DONE ffffffff",
                  "LEAVE fffffffe, BACK fffffffe, LEAVE ffffffff, DONE ffffffff",
                  "BACK fffffffe, LEAVE ffffffff, DONE ffffffff",
                  "LEAVE ffffffff, DONE ffffffff",
                  "DONE ffffffff");
}
/* clang-format on */

Test(divergence, other_lanes_are_listed_where_they_resume) {
    Subject *subject = subject_start(subject_prepare(KERNEL("shapes"), "--seed 0 -k if_else"));
    ptxvm_path paths[PTXVM_WARP_SIZE];
    cr_assert_eq(ptxvm_session_paths(subject->session, subject_run_to(subject, "ODD")->warp, paths), 3);
    const struct {
        uint32_t lanes, line;
        ptxvm_path_state state;
    } wanted[] = {{0xaaaa, 19, PTXVM_PATH_READY}, {0xffff0000, 24, PTXVM_PATH_READY}, {0x5555, 21, PTXVM_PATH_AT_JOIN}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        cr_expect_eq(paths[i].lanes, wanted[i].lanes);
        cr_expect_eq(paths[i].instruction->line, wanted[i].line);
        cr_expect_eq(paths[i].state, wanted[i].state);
    }
    subject_close(subject);
}
