#include "tools/fuzz/campaign/shrink.h"

#include "tools/fuzz/campaign/judge.h"
#include "tools/fuzz/kit/words.h"
#include "tools/support/text.h"

/* Wrong code spoils no other test of a batch, so many variants can share a compiler call. */
enum { VARIANTS_AT_ONCE = 24 };

typedef struct Search {
    const Bench *bench;
    const char *variant;
    Verdict wanted;
    size_t width; /* variants to judge at once */
    Effort effort;
    Reduction *best;
    bool is_judged_alone;
} Search;

const char *test_traits(Task *task, const Bench *bench, const Test *test) {
    return words_normalise(task, bench->generator->traits(task, test));
}

static bool verdicts_match(const Verdict *a, const Verdict *b) {
    return a->kind == b->kind && !a->together && text_equals(a->symptom, b->symptom);
}

static void search_accept(Task *task, Search *search, const Test *test, const Verdict *verdict) {
    Reduction *best = search->best;
    const char *traits = test_traits(task, search->bench, test);
    if (words_count(traits) < words_count(best->early_traits))
        best->early_traits = traits;
    best->test = test;
    best->verdict = *verdict;
}

static size_t lines_count(Task *task, const Search *search, const Test *test) {
    const Bench *bench = search->bench;
    return text_count(bench->generator->source(task, bench, &(Batch){&test, 1, search->variant}), '\n');
}

/* A variant that stops the compiler costs a call of its own. Such findings merge by their symptom and need no canonical
 * form, so a variant is worth that call only if it is shorter or has fewer traits. */
static bool search_wants(Task *task, const Search *search, const Test *test) {
    bool wants_only_traits = search->effort.wants_only_traits;
    if (!wants_only_traits && (search->wanted.kind == KIND_WRONG_CODE || search->bench->generator->judge))
        return true;
    return words_count(test_traits(task, search->bench, test)) < words_count(search->best->early_traits) ||
           (!wants_only_traits && lines_count(task, search, test) < lines_count(task, search, search->best->test));
}

/* Judges the next variants from `cursor`, and takes the first that fails. The cursor then stays at its index, where
 * the simpler test offers its next variant of that sort. */
static bool search_step(Task *task, Search *search, size_t *cursor, bool *has_shrunk, bool *is_past_end) {
    const Test *tests[VARIANTS_AT_ONCE];
    size_t indices[VARIANTS_AT_ONCE];
    Verdict verdicts[VARIANTS_AT_ONCE];
    Batch batch = {tests, 0, search->variant};
    const Bench *bench = search->bench;
    while (batch.count < search->width && !*is_past_end) {
        indices[batch.count] = *cursor;
        tests[batch.count] = bench->generator->shrink(task, bench, search->best->test, (*cursor)++, is_past_end);
        batch.count += tests[batch.count] && search_wants(task, search, tests[batch.count]);
    }
    if (!batch_judge(task, bench, &batch, verdicts))
        return false;
    for (size_t i = 0; i < batch.count; i++) {
        if (verdicts_match(&verdicts[i], &search->wanted)) {
            search_accept(task, search, tests[i], &verdicts[i]);
            search->is_judged_alone = batch.count == 1;
            *cursor = indices[i];
            *has_shrunk = true;
            *is_past_end = false;
            break;
        }
    }
    return true;
}

static bool search_run(Task *task, Search *search) {
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        size_t cursor = 0;
        for (bool is_past_end = false; !is_past_end;) {
            if (clock_seconds() > search->effort.deadline)
                return true;
            if (!search_step(task, search, &cursor, &has_shrunk, &is_past_end))
                return false;
        }
    }
    search->best->is_finished = true;
    return true;
}

static bool reduction_judge(Task *task, const Bench *bench, const char *variant, Reduction *reduction) {
    return batch_judge(task, bench, &(Batch){&reduction->test, 1, variant}, &reduction->verdict);
}

bool test_shrink(Task *task, const Bench *bench, const Test *test, const char *variant, const Verdict *verdict,
                 Effort effort, Reduction *reduction) {
    const Reduction start = {test, *verdict, test_traits(task, bench, test)};
    *reduction = start;
    bool is_hang = verdict->kind == KIND_HANG;
    bool is_shared = verdict->kind == KIND_WRONG_CODE && !bench->generator->judge;
    Search search = {is_hang ? bench_hurry(task, bench) : bench,
                     variant,
                     *verdict,
                     is_shared ? VARIANTS_AT_ONCE : 1,
                     effort,
                     reduction,
                     .is_judged_alone = !is_shared};
    if (!search_run(task, &search))
        return false;
    if (search.is_judged_alone && (!is_hang || effort.wants_only_traits))
        return true;
    if (!reduction_judge(task, bench, variant, reduction))
        return false;
    if (reduction->verdict.kind == verdict->kind || reduction->test == test)
        return true;
    *reduction = start;
    return reduction_judge(task, bench, variant, reduction);
}
