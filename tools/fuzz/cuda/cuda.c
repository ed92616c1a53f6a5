#include "tools/fuzz/cuda/cuda.h"

#include <string.h>

#include "tools/fuzz/cuda/compose.h"
#include "tools/fuzz/cuda/prelude.h"
#include "tools/fuzz/cuda/print.h"
#include "tools/fuzz/cuda/reference.h"
#include "tools/fuzz/cuda/shrink.h"
#include "tools/fuzz/cuda/signature.h"
#include "tools/support/draft.h"

enum { SURVEY_CASES = 16, PROBE_SECONDS = 15 };

static const Feature features[INGREDIENT_COUNT + 1] = {
    [WITH_FLOAT] = {"float", "float and double"},
    [WITH_NARROW] = {"narrow", "bool, char and short values"},
    [WITH_INT128] = {"int128", "__int128"},
    [WITH_DIVISION] = {"division", "/ and %"},
    [WITH_INTRINSICS] = {"intrinsics", "__popc, __byte_perm, fma, sqrt and their kin"},
    [WITH_BRANCHES] = {"branches", "if, switch, break, continue and return"},
    [WITH_LOOPS] = {"loops", "for and do"},
    [WITH_ARRAYS] = {"arrays", "local arrays, tables and gathers"},
    [WITH_STRUCTS] = {"structs", "structs and bit-fields"},
    [WITH_CALLS] = {"calls", "device functions"},
    [WITH_SHARED] = {"shared", "shared memory and barriers"},
    [WITH_WARP] = {"warp", "shuffles, votes, matches and reductions"},
    [WITH_ATOMICS] = {"atomics", "atomics on global and shared memory"},
};

/* What the compiler can do, given that its user may have fixed the target. */
typedef struct Reach {
    unsigned architecture; /* the newest whose primitives it takes */
    const char *flags;     /* that it needs for them */
    const char *probe;     /* a call that shows it */
} Reach;

/* A clang that finds no toolkit assumes a PTX version from before the warp primitives. */
#define PTX_VERSION_FLAGS " -Xclang -target-feature -Xclang +ptx71"

static const Reach reaches[] = {{80, "", "__reduce_add_sync"},
                                {80, PTX_VERSION_FLAGS, "__reduce_add_sync"},
                                {70, "", "__match_any_sync"},
                                {70, PTX_VERSION_FLAGS, "__match_any_sync"},
                                {0, ""}};

static const char *target_flags(Task *task, const Compiler *compiler, const Reach *reach, unsigned architecture) {
    if (compiler->family == FAMILY_TEMPLATE)
        return "";
    const char *option = compiler->family == FAMILY_NVCC ? "-arch" : "--cuda-gpu-arch";
    return task_format(task, "%s=sm_%u%s", option, architecture, reach->flags);
}

/* Any other failure is for the campaign to find. */
static bool build_lacks_primitive(const Build *build) {
    static const char *const complaints[] = {"needs target feature", "is undefined", "undeclared identifier"};
    for (size_t i = 0; i < COUNT_OF(complaints); i++)
        if (!build->ptx && strstr(build->process.output, complaints[i]))
            return true;
    return false;
}

static bool cuda_open(Task *task, Bench *bench) {
    Compiler compiler = *bench->compiler;
    compiler.time_limit = PROBE_SECONDS;
    const Reach *reach = reaches;
    for (; reach->probe; reach++) {
        if (!bench_allows(bench, features[WITH_WARP].name) || (*reach->flags && compiler.family != FAMILY_CLANG))
            continue;
        const char *source =
            task_format(task, "__global__ void probe(unsigned *p) { *p = %s(~0u, *p); }\n", reach->probe);
        Build build;
        if (!compiler_build(task, &compiler, bench->scratch, prelude_add(task, source),
                            target_flags(task, &compiler, reach, reaches->architecture), &build))
            return false;
        if (!build_lacks_primitive(&build))
            break;
    }
    bench->state = memcpy(task_alloc(task, 1, sizeof *reach), reach, sizeof *reach);
    return true;
}

/* Draws the flags, and limits the recipe to their target. */
static const char *variant_draw(Task *task, const Bench *bench, Rng *rng, Recipe *recipe) {
    static const unsigned clang_targets[] = {60, 70, 75, 80, 80, 86}, nvcc_targets[] = {75, 80, 86, 90, 90};
    static const char *const clang_levels[] = {"-O0", "-O1", "-O2", "-O2", "-O3", "-O3", "-O3", "-Os"};
    static const char *const nvcc_levels[] = {"-O3", "-O3", "-O3", "-O3 --fmad=false", "-O3 --restrict", "-G"};
    const Reach *reach = bench->state;
    recipe->architecture = reach->architecture;
    if (bench->compiler->family == FAMILY_TEMPLATE)
        return "";
    bool is_nvcc = bench->compiler->family == FAMILY_NVCC;
    unsigned target = is_nvcc ? RNG_PICK(rng, nvcc_targets) : RNG_PICK(rng, clang_targets);
    if (target < recipe->architecture)
        recipe->architecture = target;
    const char *level = is_nvcc ? RNG_PICK(rng, nvcc_levels) : RNG_PICK(rng, clang_levels);
    return task_format(task, "%s %s", level, target_flags(task, bench->compiler, reach, target));
}

static void batch_add(Batch *batch, const Kernel *kernel) {
    if (kernel)
        batch->tests[batch->count++] = kernel;
}

/* The simplest tests come first, so that a cause is reduced from the simplest test that shows it. */
static bool cuda_generate(Task *task, const Bench *bench, uint64_t number, Rng *rng, Batch *batch) {
    static const struct Mix {
        unsigned singles, primitives, pairs, sketches, programs;
    } survey = {112, 14, 24, 10, 1}, later = {24, 4, 48, 20, 5};
    const struct Mix *mix = number < SURVEY_CASES ? &survey : &later;
    Recipe recipe;
    for (unsigned i = 0; i < INGREDIENT_COUNT; i++)
        recipe.has[i] = bench_allows(bench, features[i].name);
    *batch = (Batch){task_alloc(task, mix->singles + mix->primitives + mix->pairs + mix->sketches + mix->programs,
                                sizeof *batch->tests),
                     .variant = variant_draw(task, bench, rng, &recipe)};
    for (unsigned i = 0; i < mix->singles; i++)
        batch_add(batch, compose_single(task, rng, &recipe, (bench->seed + number) * mix->singles + i));
    for (unsigned i = 0; i < mix->pairs; i++)
        batch_add(batch, compose_pair(task, rng, &recipe));
    for (unsigned i = 0; i < mix->primitives; i++)
        batch_add(batch, compose_primitive(task, rng, &recipe, (bench->seed + number) * mix->primitives + i));
    for (unsigned i = 0; i < mix->sketches; i++)
        batch_add(batch, compose_program(task, rng, &recipe, 1 + rng_below(rng, 5)));
    for (unsigned i = 0; i < mix->programs; i++)
        batch_add(batch, compose_program(task, rng, &recipe, 8 + rng_below(rng, 24)));
    return true;
}

static const char *test_name(Task *task, const Batch *batch, size_t index) {
    return batch->count == 1 ? "test" : task_format(task, "test%zu", index);
}

static const char *cuda_source(Task *task, const Bench *bench, const Batch *batch) {
    (void)bench;
    Draft draft;
    FILE *out = draft_open(&draft);
    for (size_t i = 0; i < batch->count; i++) {
        fputc('\n', out);
        kernel_print(task, out, batch->tests[i], test_name(task, batch, i));
    }
    return prelude_add(task, draft_close(task, &draft));
}

static bool cuda_trials(Task *task, const Bench *bench, const Batch *batch, Trial *trials) {
    (void)bench;
    for (size_t i = 0; i < batch->count; i++)
        trials[i] = kernel_trial(task, batch->tests[i], test_name(task, batch, i));
    return true;
}

static const Test *cuda_shrink(Task *task, const Bench *bench, const Test *test, size_t index, bool *is_past_end) {
    (void)bench;
    return kernel_shrink(task, test, index, is_past_end);
}

static const char *cuda_traits(Task *task, const Test *test) {
    return kernel_traits(task, test);
}

static const char *cuda_confirm(Task *task, const Bench *bench, const Batch *batch, const Verdict *verdict) {
    (void)verdict;
    const char *compiler = reference_compiler(task);
    const Kernel *kernel = batch->tests[0];
    Opinion opinion = OPINION_NONE;
    if (compiler && !reference_consult(task, compiler, bench->scratch, &kernel, 1, &opinion))
        return NULL;
    if (opinion == OPINION_NONE)
        return "The expected values come from the generator's evaluation alone: no C++ compiler for the host built the "
               "case.";
    if (opinion == OPINION_DIFFERS)
        return NULL;
    return task_format(task,
                       "The generator's evaluation gives the expected values. So does the same source, built for the "
                       "host by `%s` with traps for undefined behaviour.",
                       compiler);
}

const Generator cuda_generator = {.language = "cu",
                                  .features = features,
                                  .open = cuda_open,
                                  .generate = cuda_generate,
                                  .source = cuda_source,
                                  .trials = cuda_trials,
                                  .shrink = cuda_shrink,
                                  .traits = cuda_traits,
                                  .confirm = cuda_confirm};
