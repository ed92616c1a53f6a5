/* Every sample runs by its name alone, and gives what mathematics or a plain C loop says it should. */
#include <glob.h>
#include <unistd.h>

#include "tests/cli/harness.h"
#include "tools/support/file.h"
#include "tools/support/text.h"

HARNESS_SUITE(samples);

typedef double Element(int index);

static void expect_elements(Reply reply, int buffer, size_t count, Element *element) {
    json_object *values = reply_find(reply, task_format(&test_task, "/buffers/%d/values", buffer));
    cr_assert_eq(json_object_array_length(values), count, "%s", reply.command);
    for (size_t i = 0; i < count; i++) {
        double got = json_object_get_double(json_object_array_get_idx(values, i));
        cr_assert_eq(got, element((int)i), "%s: element %zu is %g, not %g", reply.command, i, got, element((int)i));
    }
}

static double vector_add(int i) {
    return i + 100;
}

static double saxpy(int i) {
    return 2.5 * i + 1;
}

static double collatz(int i) {
    int steps = 0;
    for (int n = i + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
        steps++;
    return steps;
}

static double triangular(int i) {
    return i * (i + 1) / 2.0;
}

static double block_sum(int block) {
    return triangular(128 * block + 127) - triangular(128 * block - 1);
}

static double matrix_square(int i) {
    int row = i / 16, column = i % 16, sum = 0;
    for (int k = 0; k < 16; k++)
        sum += (16 * row + k) * (16 * k + column);
    return sum;
}

static double factorial(int n) {
    double product = 1;
    for (int i = 2; i <= n; i++)
        product *= i;
    return product;
}

static double sum_of_squares(int lane) {
    int sum = 0;
    for (int n = lane; n < 128; n += 32)
        sum += n * n;
    return sum;
}

static double polynomial(int x) {
    return x * x - 2 * x + 3;
}

static double transposed(int i) {
    return i % 32 * 32 + (i >> 5);
}

static void check_race(Reply reply) {
    cr_expect_not(strstr(reply.out, "findings"), "nothing is checked unless that is asked for");
}

static void check_hello(Reply reply) {
    const char *printed = json_object_get_string(reply_find(reply, "/stdout"));
    cr_expect_eq(text_count(printed, '\n'), 4);
    for (int i = 0; i < 4; i++)
        cr_expect(strstr(printed, task_format(&test_task, "thread %d: half is %.1f\n", i, i / 2.0)), "%s", printed);
}

static void check_histogram(Reply reply) {
    json_object *bytes = reply_find(reply, "/buffers/0/values"), *bins = reply_find(reply, "/buffers/1/values");
    int counts[16] = {0};
    for (size_t i = 0; i < 1000; i++)
        counts[json_object_get_int(json_object_array_get_idx(bytes, i)) / 16]++;
    for (size_t bin = 0; bin < COUNT_OF(counts); bin++)
        cr_expect_eq(json_object_get_int(json_object_array_get_idx(bins, bin)), counts[bin]);
}

static void check_vote_count(Reply reply) {
    cr_expect_str_eq(reply_text(reply, "/buffers/2/values"), "[11]");
}

static void check_overrun(Reply reply) {
    cr_expect_str_eq(reply_text(reply, "/fault/thread"), "[20,0,0]");
    cr_expect_str_eq(
        reply_text(reply, "/fault/line"),
        text_trim(task_format(&test_task, "%s", shell("sed -n /st.global/= \"$SAMPLES\"/out_of_bounds.ptx").out)));
}

/* A row gives a formula for a buffer's elements, or the text at a place in the report; `check` may add to either. */
typedef struct Sample {
    const char *name;
    int buffer;
    size_t count;
    Element *element;
    const char *pointer, *text;
    void (*check)(Reply reply);
    Status status;
} Sample;

static const Sample samples[] = {
    {"vector_add", 2, 50, vector_add},
    {"saxpy", 1, 200, saxpy},
    {"collatz", 0, 32, collatz},
    {"shuffle_scan", 0, 32, triangular},
    {"block_reduce", 1, 4, block_sum},
    {"matmul_tiled", 2, 256, matrix_square},
    {"recursion", 0, 21, factorial},
    {"producer_consumer", 0, 32, sum_of_squares},
    {"heap_list", 0, 16, triangular},
    {"polynomial", 0, 8, polynomial},
    {"transpose", 1, 1024, transposed},
    {"bug_race", .pointer = "/status", .text = "\"ok\"", .check = check_race},
    {"predication", .pointer = "/buffers/0/values", .text = "[3,2,1,0,100,2,300,4]"},
    {"branch_table", .pointer = "/buffers/1/values", .text = "[47,37,210,8,8,-1,37,47]"},
    {"spin_lock", .pointer = "/buffers/0/values", .text = "[128]"},
    /* 332825110087067562321196029789634457848 */
    {"carry_chain", .pointer = "/buffers/0/values", .text = "[14458561666841997560,18042485370706291343]"},
    {"warp_vote", .pointer = "/buffers/1/values", .text = "[0,3,6,9,12,15,18,21,24,27,30,0]",
     .check = check_vote_count},
    {"hello", .check = check_hello},
    {"histogram", .check = check_histogram},
    {"out_of_bounds", .pointer = "/fault/kind", .text = "\"out-of-bounds\"", .check = check_overrun,
     .status = STATUS_FAULT},
    {"bug_barrier", .pointer = "/fault/kind", .text = "\"deadlock\"", .status = STATUS_FAULT},
    {"bug_shuffle_mask", .pointer = "/fault/kind", .text = "\"deadlock\"", .status = STATUS_FAULT},
    {"bug_lockstep_lock", .pointer = "/fault/kind", .text = "\"deadlock\"", .status = STATUS_FAULT},
};

static void samples_run(const char *options) {
    for (const Sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        Reply reply = shell("ptxvm run \"$SAMPLES\"/%s.ptx --json %s", sample->name, options);
        cr_assert_eq(reply.status, (int)sample->status, "%s: %s", reply.command, reply.err);
        cr_assert(sample->element || sample->text || sample->check, "%s expects nothing", sample->name);
        if (sample->element)
            expect_elements(reply, sample->buffer, sample->count, sample->element);
        if (sample->text)
            cr_expect_str_eq(reply_text(reply, sample->pointer), sample->text, "%s: %s", reply.command, reply.out);
        if (sample->check)
            sample->check(reply);
    }
}

Test(samples, give_their_results) {
    samples_run("");
}

Test(samples, give_them_however_they_are_run) {
    samples_run("--cpu baseline --lowering plain --threads 2");
    samples_run("--seed 1");
}

Test(samples, raise_a_finding_only_if_they_have_a_bug) {
    for (const Sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        Reply reply = shell("ptxvm run \"$SAMPLES\"/%s.ptx --json --check all", sample->name);
        bool has_finding = json_object_array_length(reply_find(reply, "/findings")) > 0;
        if (sample->status == STATUS_OK)
            cr_expect_eq(has_finding, text_equals(sample->name, "bug_race"), "%s: %s", reply.command, reply.err);
    }
}

Test(samples, all_have_an_expectation_and_a_place_in_the_index) {
    glob_t found;
    cr_assert(chdir(SAMPLES_FOLDER) == 0 && glob("*.ptx", 0, NULL, &found) == 0);
    File index;
    cr_assert(file_read(&test_task, "README.md", &index));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        bool is_expected = false;
        for (size_t j = 0; j < COUNT_OF(samples); j++)
            is_expected |= text_equals(found.gl_pathv[i], task_format(&test_task, "%s.ptx", samples[j].name));
        cr_expect(is_expected, "%s has no expectation", found.gl_pathv[i]);
        cr_expect(strstr(index.bytes, found.gl_pathv[i]), "%s is not in the index", found.gl_pathv[i]);
    }
    globfree(&found);
}
