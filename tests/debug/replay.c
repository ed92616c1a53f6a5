/* Stepping takes the course of `run`, and going back undoes it. */
#include <glob.h>
#include <stdlib.h>

#include "tests/debug/dialogue.h"

HARNESS_SUITE(replay);

static json_object *field(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

static void expect_course_of_run(const char *path, int seed) {
    const char *launch = task_format(&test_task, "'%s' --seed %d", path, seed);
    json_object *report = reply_find(shell("ptxvm run --json %s", launch), ""), *buffers = field(report, "buffers");
    const char *commands = "step 100000000\n";
    for (size_t i = 0; i < json_object_array_length(buffers); i++) {
        json_object *buffer = json_object_array_get_idx(buffers, i);
        commands = task_format(&test_task, "%sx/%zu %s\n", commands, json_object_array_length(field(buffer, "values")),
                               json_object_get_string(field(buffer, "name")));
    }
    json_object *answers = debug_answers(launch, commands), *end = json_object_array_get_idx(answers, 0);
    cr_expect(json_object_equal(field(end, "fault"), field(report, "fault")), "%s", launch);
    cr_expect_str_eq(field(end, "stdout") ? json_object_get_string(field(end, "stdout")) : "",
                     json_object_get_string(field(report, "stdout")), "%s", launch);
    for (size_t i = 0; i < json_object_array_length(buffers); i++)
        cr_expect(json_object_equal(field(json_object_array_get_idx(answers, i + 1), "values"),
                                    field(json_object_array_get_idx(buffers, i), "values")),
                  "%s: buffer %zu", launch, i);
}

Test(replay, stepping_to_the_end_gives_what_run_gives) {
    glob_t found;
    cr_assert_eq(glob(SAMPLES_FOLDER "/*.ptx", 0, NULL, &found), 0);
    for (int seed = 0; seed < 3; seed++) {
        expect_course_of_run(KERNELS_FOLDER "/mirror.ptx", seed); /* whose result depends on the schedule */
        for (size_t i = 0; i < found.gl_pathc; i++)
            expect_course_of_run(found.gl_pathv[i], seed);
    }
    globfree(&found);
}

/* Each round wanders somewhere, then looks, steps, goes back in two parts, and looks again. */
static void expect_back_undoes_step(const char *path, const char *memory, int most_steps, unsigned seed) {
    enum { ROUNDS = 12, LOOKS = 5, COMMANDS_IN_ROUND = 3 + LOOKS + 3 + LOOKS };
    const char *look = task_format(&test_task, "frame\nwarps\nstack\ninfo registers\n%s\n", memory), *commands = "";
    const char *launch = task_format(&test_task, "'%s' --seed %u", path, seed);
    for (int round = 0; round < ROUNDS; round++) {
        int start = rand_r(&seed) % most_steps, steps = 1 + rand_r(&seed) % most_steps, part = rand_r(&seed) % steps;
        const char *wander = round % 3 == 2 ? task_format(&test_task, "warp %d", rand_r(&seed) % 2) : "warp";
        commands = task_format(&test_task, "%sgoto %d\n%s\nstep %d\n%sstep %d\nback %d\nback %d\n%s", commands, start,
                               wander, round % 3 == 2, look, steps, part, steps - part, look);
    }
    json_object *answers = debug_answers(launch, commands);
    int compared = 0;
    for (size_t first = 3; first < json_object_array_length(answers); first += COMMANDS_IN_ROUND) {
        json_object *stepped = json_object_array_get_idx(answers, first + LOOKS);
        if (!field(stepped, "line")) /* the steps ran out */
            continue;
        compared++;
        for (size_t i = first; i < first + LOOKS; i++) {
            json_object *before = json_object_array_get_idx(answers, i);
            json_object *after = json_object_array_get_idx(answers, i + LOOKS + 3);
            cr_assert(json_object_equal(before, after), "%s: answers %zu and %zu differ, in:\n%s", launch, i + 1,
                      i + LOOKS + 4, commands);
        }
    }
    cr_expect_geq(compared, ROUNDS / 3, "%s", launch);
}

Test(replay, back_undoes_step) {
    for (unsigned seed = 0; seed < 4; seed++) {
        expect_back_undoes_step(KERNELS_FOLDER "/mirror.ptx", "x/128 out", 20, seed);
        expect_back_undoes_step(SAMPLES_FOLDER "/block_reduce.ptx", "x/128 shared partial", 200, seed);
        expect_back_undoes_step(SAMPLES_FOLDER "/spin_lock.ptx", "x counter", 200, seed);
        expect_back_undoes_step(SAMPLES_FOLDER "/recursion.ptx", "backtrace", 80, seed);
    }
}

Test(replay, back_crosses_the_ends) {
    EXPECT_DIALOGUE("mirror", {"back", "{'stop': 'start', 'line': @first}"}, {"step 15", "{'line': @ret}"},
                    {"step 1000", "{'stop': 'exit'}"}, {"back", "{'stop': 'step', 'line': @ret, 'block': [1,0,0]}"},
                    {"back 1000", "{'stop': 'start', 'block': [0,0,0], 'warp': 0}"});
}
