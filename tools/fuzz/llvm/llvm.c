#include "tools/fuzz/llvm/llvm.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/fuzz/llvm/build.h"
#include "tools/fuzz/llvm/kernel.h"
#include "tools/fuzz/llvm/opinion.h"
#include "tools/fuzz/llvm/simplify.h"
#include "tools/support/text.h"

enum { OLDEST_LLVM = 14, PROBE_SECONDS = 3 };

/* The tests of one case. */
enum {
    SINGLES = 40,
    PAIRS = 16,
    TRIPLES = 6,
    IDIOMS = 24,
    GRAPHS = 2,
    TESTS = SINGLES + PAIRS + TRIPLES + IDIOMS + GRAPHS
};

/* A command does not say which LLVM it runs, but the syntax that it reads does. */
static bool version_probe(Task *task, const Bench *bench, const Compiler *compiler, unsigned *version) {
    static const struct {
        unsigned version;
        const char *line;
    } probes[] = {
        {20, "icmp samesign eq i32 0, 0"},
        {19, "trunc nuw i32 0 to i8"},
        {18, "zext nneg i8 0 to i32"},
        {15, "ptrtoint ptr null to i64"},
    };
    Compiler hurried = *compiler;
    hurried.time_limit = MIN(hurried.time_limit, PROBE_SECONDS);
    *version = OLDEST_LLVM;
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        const char *source = task_format(task, "%sdefine ptx_kernel void @t0() {\n  %%v0 = %s\n  ret void\n}\n",
                                         kernels_print(task, NULL, 0, false), probes[i].line);
        Build build;
        if (!compiler_build(task, &hurried, bench->scratch, source, NULL, &build))
            return false;
        bool is_read = build.ptx && strstr(build.ptx, ".version"); /* a script may hide its compiler's status */
        if (is_read)
            *version = probes[i].version;
        if (is_read || build.process.ending == ENDING_TIMED_OUT)
            break;
    }
    return true;
}

static bool version_find(Task *task, const Bench *bench, const Compiler *compiler, unsigned *version) {
    const char *stated = strstr(compiler->version, "LLVM version ");
    if (!stated)
        return version_probe(task, bench, compiler, version);
    *version = strtoul(stated + strlen("LLVM version "), NULL, 10);
    return *version >= OLDEST_LLVM ||
           task_fail(task, STATUS_USAGE, "%s is from LLVM %u, and the fuzzer needs %d or later", compiler->program,
                     *version, OLDEST_LLVM);
}

static bool llvm_open(Task *task, Bench *bench) {
    unsigned version = 0, reference = UINT32_MAX;
    if (!version_find(task, bench, bench->compiler, &version) ||
        (bench->against && !version_find(task, bench, bench->against, &reference)))
        return false;
    Menu *menu = bench->state = task_alloc(task, 1, sizeof *menu);
    *menu = menu_make(task, bench, MIN(version, reference));
    return menu->sweep_count > 0 || task_fail(task, STATUS_USAGE, "--without leaves nothing to test");
}

static const char *variant_draw(Task *task, const Menu *menu, Rng *rng) {
    enum { SM_90_SINCE = 16, PTX_80_SINCE = 17 };
    static const unsigned levels[] = {0, 1, 2, 2, 3, 3}, targets[] = {50, 53, 60, 70, 75, 80, 86, 90, 90, 90};
    unsigned level = RNG_PICK(rng, levels), target = RNG_PICK(rng, targets);
    if (target == 90 && menu->version < SM_90_SINCE)
        target = 80;
    const char *isa = menu->version >= PTX_80_SINCE ? " -mattr=+ptx80" : target < 90 ? " -mattr=+ptx75" : "";
    return task_format(task, "-O%u -mcpu=sm_%u%s", level, target, rng_chance(rng, 60) ? isa : "");
}

static const Program *test_build(Builder *builder, uint64_t number, unsigned index) {
    if (index < SINGLES)
        return build_single(builder, number * SINGLES + index);
    if (index < SINGLES + IDIOMS)
        return build_idiom(builder);
    if (index < TESTS - GRAPHS)
        return build_chain(builder, index < SINGLES + IDIOMS + PAIRS ? 2 : 3);
    return build_graph(builder, 6 + rng_below(builder->rng, 24));
}

static bool llvm_generate(Task *task, const Bench *bench, uint64_t number, Rng *rng, Batch *batch) {
    Builder builder = builder_open(task, rng, bench->state);
    *batch = (Batch){task_alloc(task, TESTS, sizeof *batch->tests), 0, variant_draw(task, bench->state, rng)};
    for (unsigned i = 0; i < TESTS; i++) {
        const Program *program = test_build(&builder, number, i);
        if (program)
            batch->tests[batch->count++] = program;
    }
    return true;
}

static const char *llvm_source(Task *task, const Bench *bench, const Batch *batch) {
    (void)bench;
    return kernels_print(task, (const Program *const *)batch->tests, batch->count, false);
}

static bool llvm_trials(Task *task, const Bench *bench, const Batch *batch, Trial *trials) {
    (void)bench;
    for (size_t i = 0; i < batch->count; i++)
        trials[i] = kernel_make_trial(task, batch->tests[i], i);
    return true;
}

static const Test *llvm_shrink(Task *task, const Bench *bench, const Test *test, size_t index, bool *is_past_end) {
    const Program *simpler = program_simplify(task, test, index, is_past_end);
    for (unsigned i = 0; simpler && i < simpler->count; i++) {
        const Node *node = &simpler->nodes[i];
        if (node->source == SOURCE_OPERATION ? !menu_allows(task, bench->state, &node->pick)
                                             : node->is_output && !menu_allows_type(bench->state, node->type))
            return NULL;
    }
    return simpler;
}

static const char *llvm_traits(Task *task, const Test *test) {
    return program_traits(task, test);
}

static const char *llvm_confirm(Task *task, const Bench *bench, const Batch *batch, const Verdict *verdict) {
    return llvm_opinions(task, bench, ((const Menu *)bench->state)->version, batch, verdict);
}

static bool llvm_has_operation(const char *name) {
    return op_find(name, &(Pick){0});
}

const Generator llvm_generator = {
    .language = "ll",
    .features = llvm_features,
    .has_operation = llvm_has_operation,
    .open = llvm_open,
    .generate = llvm_generate,
    .source = llvm_source,
    .trials = llvm_trials,
    .shrink = llvm_shrink,
    .traits = llvm_traits,
    .confirm = llvm_confirm,
};
