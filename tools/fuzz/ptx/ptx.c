#include "tools/fuzz/ptx/ptx.h"

#include <unistd.h>

#include "tools/fuzz/ptx/judge.h"
#include "tools/fuzz/ptx/program.h"
#include "tools/support/text.h"

enum { KERNELS_PER_DRIVER_CASE = 4, PATIENCE_SECONDS = 60 };

static const Feature FEATURES[TOPIC_COUNT + 1] = {
    [TOPIC_FLOATS] = {"floats", "instructions with a floating-point operand"},
    [TOPIC_VIDEO] = {"video", "instructions that select bytes and halves"},
    [TOPIC_GUARDS] = {"guards", "predicated instructions"},
    [TOPIC_BRANCHES] = {"branches", "if and else, and blocks out of order"},
    [TOPIC_LOOPS] = {"loops", "uniform and divergent loops, with breaks"},
    [TOPIC_SWITCHES] = {"switches", "brx.idx"},
    [TOPIC_IRREDUCIBLE] = {"irreducible", "loops with several ways in"},
    [TOPIC_EXITS] = {"exits", "early exits and returns"},
    [TOPIC_CALLS] = {"calls", "direct, indirect and recursive calls"},
    [TOPIC_LOCAL] = {"local", "local arrays"},
    [TOPIC_SHARED] = {"shared", "shared memory and barriers"},
    [TOPIC_COLLECTIVES] = {"collectives", "shfl, vote, match, redux and bar.red"},
    [TOPIC_ATOMICS] = {"atomics", "atom and red"},
    [TOPIC_MATRICES] = {"matrices", "mma, ldmatrix, stmatrix and movmatrix"},
    [TOPIC_ASYNC] = {"async", "cp.async"},
};

typedef struct State {
    Recipe recipe;
    Judge judge;
} State;

static bool ptx_open(Task *task, Bench *bench) {
    State *state = bench->state = task_alloc(task, 1, sizeof *state);
    bool is_driver = text_equals(bench->subject, "driver");
    if (!recipe_open(task, is_driver, &state->recipe) || !judge_open(task, is_driver, &state->judge))
        return false;
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++)
        if (!bench_allows(bench, FEATURES[topic].name))
            state->recipe.topics &= ~(1U << topic);
    bench->version = is_driver ? state->judge.gpu.version : task_format(task, "ptxvm %s", ptxvm_version());
    return true;
}

static void ptx_close(Bench *bench) {
    State *state = bench->state;
    judge_close(&state->judge);
}

static bool ptx_generate(Task *task, const Bench *bench, uint64_t number, Rng *rng, Batch *batch) {
    const State *state = bench->state;
    size_t count = state->judge.is_driver ? KERNELS_PER_DRIVER_CASE : 1;
    *batch = (Batch){task_alloc(task, count, sizeof *batch->tests), count, ""};
    for (size_t i = 0; i < count; i++)
        batch->tests[i] = program_generate(task, &state->recipe, number * count + i, rng);
    if (!state->judge.is_driver)
        batch->variant = judge_pick_variant(task, &state->judge, rng);
    return true;
}

static Exhibit exhibit_of(Task *task, const Outline *outline) {
    const char *text = outline_render(task, outline);
    return (Exhibit){text ? task_format(task, "// launch: %s\n" PTX_PREAMBLE "%s", outline->launch, text) : NULL,
                     &outline->trial};
}

static const char *ptx_source(Task *task, const Bench *bench, const Batch *batch) {
    (void)bench;
    const char *text = exhibit_of(task, batch->tests[0]).ptx;
    for (size_t i = 1; i < batch->count; i++)
        text = task_format(task, "%s%s", text, outline_render(task, batch->tests[i]));
    return text;
}

static bool ptx_judge(Task *task, const Bench *bench, const Batch *batch, Verdict *verdicts) {
    State *state = bench->state;
    Exhibit *exhibits = task_alloc(task, batch->count, sizeof *exhibits);
    for (size_t i = 0; i < batch->count; i++)
        exhibits[i] = exhibit_of(task, batch->tests[i]);
    const char *together = batch->count == 1 ? exhibits->ptx : ptx_source(task, bench, batch);
    bench_cover(bench, together);
    /* If the VM itself hangs, the signal ends the job, and the campaign makes that a finding. */
    alarm(state->judge.is_driver ? 0 : PATIENCE_SECONDS);
    bool is_judged = judge_exhibits(task, &state->judge, batch->variant, together, exhibits, batch->count, verdicts);
    alarm(0);
    return is_judged;
}

static const Test *ptx_shrink(Task *task, const Bench *bench, const Test *test, size_t index, bool *is_past_end) {
    const Outline *smaller = outline_shrink(task, test, index, is_past_end);
    const char *ptx = smaller ? exhibit_of(task, smaller).ptx : NULL;
    ptxvm_module *module = NULL;
    if (!ptx)
        return NULL;
    ptxvm_error *error = ptxvm_module_load(bench->device, "case.ptx", ptx, strlen(ptx), &module);
    if (error) {
        ptxvm_error_free(error);
        return NULL;
    }
    ptxvm_module_unload(module);
    return smaller;
}

static const char *ptx_traits(Task *task, const Test *test) {
    return outline_traits(task, test);
}

static const char *ptx_confirm(Task *task, const Bench *bench, const Batch *batch, const Verdict *verdict) {
    State *state = bench->state;
    (void)verdict;
    return judge_second_opinion(task, &state->judge, exhibit_of(task, batch->tests[0]));
}

static bool ptx_replay(Task *task, const Bench *bench, const char *source, const char *variant, const Trial *trial,
                       Verdict *verdict) {
    State *state = bench->state;
    if (!trial)
        return task_fail(task, STATUS_REJECTED, "the finding does not say how to launch its case");
    Exhibit exhibit = {source, trial};
    if (!judge_exhibits(task, &state->judge, variant, source, &exhibit, 1, verdict))
        return false;
    if (state->judge.is_driver && verdict->kind != KIND_PASS && verdict->kind != KIND_VOID)
        verdict->detail = task_format(task, "%s\n%s", verdict->detail ? verdict->detail : verdict->symptom,
                                      judge_second_opinion(task, &state->judge, exhibit));
    return true;
}

const Generator ptx_generator = {
    .language = "ptx",
    .features = FEATURES,
    .open = ptx_open,
    .close = ptx_close,
    .generate = ptx_generate,
    .source = ptx_source,
    .judge = ptx_judge,
    .shrink = ptx_shrink,
    .traits = ptx_traits,
    .confirm = ptx_confirm,
    .replay = ptx_replay,
};
