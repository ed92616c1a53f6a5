#include "tools/fuzz/campaign/supply.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/fuzz/campaign/coverage.h"
#include "tools/fuzz/campaign/judge.h"
#include "tools/fuzz/campaign/reference.h"
#include "tools/fuzz/kit/words.h"
#include "tools/support/file.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

enum { GENERATOR_SECONDS = 60, SEEDS_APART = 1000003 };

typedef struct Supply {
    Generator generator;
    const char *command;
    const char **files;
    Bench inner; /* that of the built-in generator, which judges PTX for self and driver */
} Supply;

/* What judging has shown of a file, which its variants must show again. */
typedef struct Origin {
    const char *launch, *mismatch;
} Origin;

typedef struct Specimen {
    const char *text;
    Origin *origin;
    const char **forms; /* set by judging */
} Specimen;

static const Specimen *specimen_make(Task *task, const char *text, Origin *origin) {
    Specimen *specimen = task_alloc(task, 1, sizeof *specimen);
    *specimen = (Specimen){text, origin, task_alloc(task, 1, sizeof *specimen->forms)};
    return specimen;
}

static bool supply_open(Task *task, Bench *bench) {
    Supply *supply = bench->state;
    const Generator *generator = supply->inner.generator;
    supply->inner = *bench;
    supply->inner.generator = generator;
    supply->inner.state = NULL;
    if (!bench->compiler && generator->open && !generator->open(task, &supply->inner))
        return false;
    bench->version = supply->inner.version;
    return true;
}

static void supply_close(Bench *bench) {
    Supply *supply = bench->state;
    if (!bench->compiler && supply->inner.generator->close)
        supply->inner.generator->close(&supply->inner);
}

/* Sets `path` to NULL if the generator failed on this seed. */
static bool command_generate(Task *task, const Bench *bench, uint64_t number, const char **path) {
    const Supply *supply = bench->state;
    const char *seed = task_format(task, "%" PRIu64, (bench->seed * SEEDS_APART + number) & INT32_MAX);
    *path = task_format(task, "%s/generated.%s", bench->scratch, bench->generator->language);
    unlink(*path);
    Process process;
    if (!process_run(task, shell_fill(task, shell_fill(task, supply->command, "{seed}", seed), "{out}", *path),
                     GENERATOR_SECONDS, &process) ||
        !process_check_started(task, &process, supply->command))
        return false;
    if (!process_succeeded(&process) || !path_exists(*path))
        *path = NULL;
    return true;
}

static bool supply_generate(Task *task, const Bench *bench, uint64_t number, Rng *rng, Batch *batch) {
    (void)rng;
    const Supply *supply = bench->state;
    const char *path = supply->files ? supply->files[number] : NULL;
    File file = {.bytes = ""};
    if ((!path && !command_generate(task, bench, number, &path)) || (path && !file_read(task, path, &file)))
        return false;
    Origin *origin = task_alloc(task, 1, sizeof *origin);
    origin->launch = launch_line_find(task, file_text(&file));
    *batch = (Batch){task_alloc(task, 1, sizeof *batch->tests), 1, compiler_plain_variant(bench->compiler)};
    batch->tests[0] = specimen_make(task, file_text(&file), origin);
    return true;
}

static const char *supply_source(Task *task, const Bench *bench, const Batch *batch) {
    (void)task, (void)bench;
    return ((const Specimen *)batch->tests[0])->text;
}

static bool trials_judge(Task *task, const Bench *bench, const char *text, const char *variant,
                         const Reference *reference, Verdict *verdict) {
    const Supply *supply = bench->state;
    if (reference->count == 0 && bench->compiler)
        return source_judge(task, bench, text, variant, NULL, verdict);
    for (size_t i = 0; i < reference->count && !kind_is_failure(verdict->kind); i++) {
        const Trial *trial = &reference->trials[i];
        *verdict = (Verdict){KIND_PASS};
        if (!(bench->compiler ? source_judge(task, bench, text, variant, trial, verdict)
                              : supply->inner.generator->replay(task, &supply->inner, text, variant, trial, verdict)))
            return false;
    }
    return true;
}

/* Without the count of other wrong elements, which falls as lines go. */
static bool mismatch_is_same(Task *task, Origin *origin, const Verdict *verdict) {
    const char *mismatch = verdict->trial ? trial_mismatch(task, verdict->trial) : NULL;
    if (!mismatch)
        return true;
    if (strstr(mismatch, " wrong)"))
        mismatch = task_copy(task, mismatch, strrchr(mismatch, '(') - 1 - mismatch);
    if (!origin->mismatch)
        origin->mismatch = mismatch;
    return text_equals(origin->mismatch, mismatch);
}

static bool supply_judge(Task *task, const Bench *bench, const Batch *batch, Verdict *verdict) {
    const Specimen *specimen = batch->tests[0];
    Reference reference;
    *verdict = (Verdict){KIND_VOID};
    if (!*specimen->text)
        return true;
    if (!reference_run(task, bench, specimen->text, specimen->origin->launch, &reference))
        return false;
    if (reference.count == 0 && specimen->origin->mismatch)
        return true;
    if (!trials_judge(task, bench, specimen->text, batch->variant, &reference, verdict))
        return false;
    bool is_refused_by_all = verdict->kind == KIND_CRASH && verdict->is_refusal && !reference.has_compiled;
    bool is_uncompared = verdict->kind == KIND_PASS && reference.is_offered && reference.count == 0;
    if (is_refused_by_all || is_uncompared || !mismatch_is_same(task, specimen->origin, verdict))
        verdict->kind = KIND_VOID;
    if (!bench->compiler && verdict->kind == KIND_PASS)
        bench_cover(bench, specimen->text);
    *specimen->forms = coverage_scan(task, bench->coverage, verdict->ptx ? verdict->ptx : "");
    return true;
}

static const char *line_skip(const char *text, size_t count) {
    for (; count > 0 && *text; count--)
        text += strcspn(text, "\n") + (strchr(text, '\n') != NULL);
    return text;
}

/* Deletes runs of lines: halves, then quarters and so on, and short runs from every line. */
static const Test *supply_shrink(Task *task, const Bench *bench, const Test *test, size_t index, bool *is_past_end) {
    enum { SHORT_RUN = 3 };
    (void)bench;
    const Specimen *specimen = test;
    size_t lines = text_count(specimen->text, '\n');
    for (size_t length = lines / 2; length > 0; length = length > SHORT_RUN ? MAX(length / 2, SHORT_RUN) : length - 1) {
        size_t stride = length > SHORT_RUN ? length : 1, count = (lines - length) / stride + 1;
        if (index < count) {
            const char *start = line_skip(specimen->text, (count - 1 - index) * stride); /* uses follow definitions */
            const char *text =
                task_format(task, "%.*s%s", (int)(start - specimen->text), specimen->text, line_skip(start, length));
            return specimen_make(task, text, specimen->origin);
        }
        index -= count;
    }
    *is_past_end = true;
    return NULL;
}

/* A stranger's source is known only by its PTX, less what every kernel has. */
static const char *supply_traits(Task *task, const Test *test) {
    const char *forms = *((const Specimen *)test)->forms, *traits = "";
    for (char **form = words_list(task, forms ? forms : "", " "); *form; form++)
        if (!words_have("cvta ld mov ret st", task_copy(task, *form, strcspn(*form, "."))))
            traits = task_format(task, "%s%s%s", traits, *traits ? " " : "", *form);
    return traits;
}

static bool corpus_list(Task *task, const char *corpus, Supply *supply, Plan *plan) {
    const char *extension = task_format(task, ".%s", supply->generator.language);
    size_t count = 0;
    supply->files = folder_list(task, corpus);
    for (const char **name = supply->files; *name; name++) {
        if (!path_has_extension(*name, extension))
            continue;
        plan->supply = task_format(task, "%08x", text_hash(task_format(task, "%s/%s", plan->supply, *name)));
        supply->files[count++] = path_join(task, corpus, *name);
    }
    plan->cases = MIN(plan->cases, (count + plan->shard_count - 1 - plan->shard) / plan->shard_count);
    return count > 0 || task_fail(task, STATUS_USAGE, "--corpus: there is no %s file in %s", extension, corpus);
}

bool supply_install(Task *task, const char *command, const char *corpus, Plan *plan) {
    Supply *supply = task_alloc(task, 1, sizeof *supply);
    *supply = (Supply){.generator = {.language = plan->bench.generator->language,
                                     .open = supply_open,
                                     .close = supply_close,
                                     .generate = supply_generate,
                                     .source = supply_source,
                                     .judge = supply_judge,
                                     .shrink = supply_shrink,
                                     .traits = supply_traits},
                       .command = command,
                       .inner.generator = plan->bench.generator};
    plan->bench.generator = &supply->generator;
    plan->bench.state = supply;
    if (corpus)
        return corpus_list(task, corpus, supply, plan);
    plan->supply = command;
    return strstr(command, "{out}") ||
           task_fail(task, STATUS_USAGE, "--generator needs {out}, the file that it writes");
}
