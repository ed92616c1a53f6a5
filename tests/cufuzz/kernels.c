/* The generator's parts, with no CUDA compiler. */
#include <math.h>

#include "tests/cli/harness.h"
#include "tools/fuzz/cuda/compose.h"
#include "tools/fuzz/cuda/print.h"
#include "tools/fuzz/cuda/reference.h"
#include "tools/fuzz/cuda/shrink.h"
#include "tools/fuzz/kit/words.h"
#include "tools/support/draft.h"

HARNESS_SUITE(kernels);

enum { KERNELS_MAX = 1024, ALL_SINGLES = 512 };

static Recipe recipe_of_all(void) {
    Recipe recipe = {.architecture = 80};
    for (unsigned i = 0; i < INGREDIENT_COUNT; i++)
        recipe.has[i] = true;
    return recipe;
}

static const char *kernel_text(const Kernel *kernel) {
    Draft draft;
    kernel_print(&test_task, draft_open(&draft), kernel, "test");
    return draft_close(&test_task, &draft);
}

static void expect_host_agrees(const Kernel **kernels, size_t count) {
    const char *compiler = reference_compiler(&test_task);
    if (!compiler)
        cr_skip_test("there is no C++ compiler");
    Opinion opinions[KERNELS_MAX];
    cr_assert(reference_consult(&test_task, compiler, ".", kernels, count, opinions));
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(opinions[i], OPINION_AGREES, "opinion %d of:\n%s", opinions[i], kernel_text(kernels[i]));
}

Test(kernels, every_operator_is_evaluated_as_the_host_runs_it) {
    Recipe recipe = recipe_of_all();
    Rng rng = rng_open(1, 0);
    const Kernel *kernels[KERNELS_MAX];
    const char *traits = "";
    for (size_t i = 0; i < ALL_SINGLES; i++) {
        cr_assert((kernels[i] = compose_single(&test_task, &rng, &recipe, i)));
        traits = words_normalise(&test_task,
                                 task_format(&test_task, "%s %s", traits, kernel_traits(&test_task, kernels[i])));
    }
    for (const Operator *op = operators + 1; op < operators + operator_count; op++)
        EACH_MEMBER (type, op->types)
            cr_expect(words_have(traits, task_format(&test_task, "%s:%s", op->name, scalars[type].trait)), "%s",
                      op->name);
    expect_host_agrees(kernels, ALL_SINGLES);
}

Test(kernels, every_primitive_is_evaluated_as_the_host_runs_it) {
    Recipe recipe = recipe_of_all();
    Rng rng = rng_open(4, 0);
    const Kernel *kernels[KERNELS_MAX];
    for (size_t i = 0; i < 2 * primitive_count; i++) {
        cr_assert((kernels[i] = compose_primitive(&test_task, &rng, &recipe, i)));
        cr_expect(strstr(kernel_text(kernels[i]), primitives[i % primitive_count].name));
    }
    expect_host_agrees(kernels, 2 * primitive_count);
}

Test(kernels, programs_and_their_variants_are_evaluated_as_the_host_runs_them) {
    Recipe recipe = recipe_of_all();
    Rng rng = rng_open(2, 0);
    const Kernel *kernels[KERNELS_MAX];
    size_t count = 0;
    while (count < 40) {
        const Kernel *kernel = compose_program(&test_task, &rng, &recipe, 1 + rng_below(&rng, 16)), *variant = NULL;
        if (!kernel)
            continue;
        kernels[count++] = kernel;
        for (bool is_past_end; !variant;)
            variant = kernel_shrink(&test_task, kernel, rng_below(&rng, 1 << 16), &is_past_end);
        kernels[count++] = variant;
    }
    expect_host_agrees(kernels, count);
}

Test(kernels, shrinking_ends_at_a_kernel_that_keeps_the_wanted_part) {
    Recipe recipe = recipe_of_all();
    Rng rng = rng_open(3, 0);
    const Kernel *kernel = NULL;
    while (!kernel || !words_have(kernel_traits(&test_task, kernel), "loop"))
        kernel = compose_program(&test_task, &rng, &recipe, 20);
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        bool is_past_end = false;
        for (size_t index = 0; !is_past_end; index++) {
            const Kernel *variant = kernel_shrink(&test_task, kernel, index, &is_past_end);
            if (variant && words_have(kernel_traits(&test_task, variant), "loop")) {
                kernel = variant;
                has_shrunk = true;
            }
        }
    }
    cr_expect_str_eq(words_normalise(&test_task, kernel_traits(&test_task, kernel)), "kernel loop", "%s",
                     kernel_text(kernel));
}

static Datum apply(const char *name, Datum a, Datum b) {
    return operator_apply(operator_find(name, a.type), a.type, (Datum[OPERANDS_MAX]){a, b});
}

Test(kernels, what_has_no_single_answer_is_undefined) {
    Datum least = datum_of_integer(SCALAR_S32, INT32_MIN), minus_one = datum_of_integer(SCALAR_S32, -1);
    Datum ones = datum_of_integer(SCALAR_U16, 0xffff), third = datum_of_real(SCALAR_F32, 1.0 / 3);
    cr_expect_not(apply("add", least, minus_one).type);
    cr_expect_not(apply("rem", least, minus_one).type);
    cr_expect_not(apply("mul", ones, ones).type, "it overflows int");
    cr_expect_not(apply("shr", least, datum_of_integer(SCALAR_S32, 32)).type);
    cr_expect_not(datum_convert(datum_of_real(SCALAR_F32, 0x1p31), SCALAR_S32).type);
    cr_expect_not(apply("fmin", datum_of_real(SCALAR_F32, 0.0), datum_of_real(SCALAR_F32, -0.0)).type);
    cr_expect_not(apply("bitcast", datum_of_real(SCALAR_F32, NAN), DATUM_UNDEFINED).type);
    cr_expect_not(apply("add", apply("mul", third, third), third).type, "it may be contracted");
    cr_expect(apply("add", apply("mul", third, datum_of_real(SCALAR_F32, 2)), third).type, "an exact product may not");
}
