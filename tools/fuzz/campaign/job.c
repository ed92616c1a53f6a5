#include "tools/fuzz/campaign/job.h"

#include <math.h>

#include "tools/fuzz/campaign/judge.h"
#include "tools/fuzz/campaign/shrink.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

enum { SHRINK_SECONDS = 120, HANG_SHRINK_SECONDS = 12, GRACE_SECONDS = 20, PTXAS_SECONDS = 30 };

/* No generator has this trait, so a finding with it explains no single test. */
static const char WHOLE_BATCH[] = "whole-batch";

typedef struct Case {
    uint64_t number;
    Batch batch;
    Verdict *verdicts;
    Tally tally;
    bool is_cut_short;
} Case;

static Finding finding_draft(Task *task, const Job *job, uint64_t number, const Batch *batch, const Verdict *verdict) {
    const Bench *bench = &job->bench;
    Finding finding = {.subject = bench->subject,
                       .version = bench->version,
                       .against = bench->against ? bench->against->command : "",
                       .language = bench->generator->language,
                       .source = bench->generator->source(task, bench, batch),
                       .variant = batch->variant,
                       .verdict = *verdict,
                       .traits = batch->count == 1 ? test_traits(task, bench, batch->tests[0]) : WHOLE_BATCH,
                       .forms = coverage_scan(task, bench->coverage, verdict->ptx ? verdict->ptx : ""),
                       .seed = bench->seed,
                       .number = number};
    finding.name = finding_name(task, &finding);
    return finding;
}

static const Cause *cause_find(Task *task, const Job *job, const Verdict *verdict, const char *traits) {
    const Causes *causes = &job->ledger->causes;
    const Cause *cause = causes_explain(causes, verdict, traits);
    return cause ? cause : causes_relate(task, causes, job->bench.coverage, verdict);
}

/* Writes the finding unless its cause is known. In either case its traits lead to that cause from now on. */
static bool finding_file(Task *task, Job *job, const Finding *finding, const char *early_traits) {
    Ledger *ledger = job->ledger;
    ledger_lock(ledger);
    const Cause *cause = cause_find(task, job, &finding->verdict, finding->traits);
    const char *name = cause ? cause->name : finding->name;
    bool is_filed = cause || finding_write(task, finding, job->bench.scratch, ledger->findings);
    const char *const lists[] = {finding->traits, early_traits};
    for (size_t i = 0; is_filed && i < COUNT_OF(lists); i++)
        if (!causes_explain(&ledger->causes, &finding->verdict, lists[i]))
            is_filed = ledger_record_cause(task, ledger, name, lists[i]);
    ledger_unlock(ledger);
    return is_filed;
}

/* What ptxas, if there is one, makes of PTX that the VM refuses; NULL if it accepts it. */
static const char *assembler_opinion(Task *task, const Bench *bench, const Verdict *verdict) {
    const char *path = path_join(task, bench->scratch, "case.ptx");
    Process process;
    if (verdict->trial || !verdict->ptx || !shell_finds(task, "ptxas") || !path_write(task, path, verdict->ptx) ||
        !process_run(task, shell_fill(task, "ptxas -arch=sm_90a -c -o /dev/null {in}", "{in}", path), PTXAS_SECONDS,
                     &process))
        return "";
    return process_succeeded(&process) ? NULL : "NVIDIA's ptxas rejects this PTX too.";
}

/* NULL if the subject is not to blame. */
static const char *opinions_gather(Task *task, const Bench *bench, const Batch *batch, const Verdict *verdict) {
    const char *assembler = verdict->kind == KIND_INVALID_PTX ? assembler_opinion(task, bench, verdict) : "";
    const char *others =
        assembler && bench->generator->confirm ? bench->generator->confirm(task, bench, batch, verdict) : "";
    return assembler && others ? text_trim(task_format(task, "%s %s", others, assembler)) : NULL;
}

/* With --against, what the reference gets wrong too is no finding. A user's own cases were compared with it already. */
static bool reference_fails(Task *task, const Bench *bench, const Test *test, const char *variant) {
    if (!bench->against || bench->generator->judge)
        return false;
    Bench other = *bench;
    other.compiler = bench->against;
    bool suits = other.compiler->family == bench->compiler->family || other.compiler->family == FAMILY_LLC;
    Verdict verdict;
    return !batch_judge(task, &other, &(Batch){&test, 1, suits ? variant : NULL}, &verdict) ||
           verdict.kind != KIND_PASS;
}

static bool failure_reduce(Task *task, Job *job, Case *work, size_t index) {
    const Bench *bench = &job->bench;
    const Verdict *verdict = &work->verdicts[index];
    const Test *test = work->batch.tests[index];
    const char *variant = work->batch.variant;
    double seconds = verdict->kind == KIND_HANG ? HANG_SHRINK_SECONDS : SHRINK_SECONDS;
    Effort effort = {fmin(clock_seconds() + seconds, job->deadline + GRACE_SECONDS),
                     .wants_only_traits = causes_relate(task, &job->ledger->causes, bench->coverage, verdict) != NULL};
    Reduction reduction = {test};
    if (!reference_fails(task, bench, test, variant) &&
        !test_shrink(task, bench, test, variant, verdict, effort, &reduction))
        return false;
    if (!kind_is_failure(reduction.verdict.kind) || reference_fails(task, bench, reduction.test, variant)) {
        work->tally.unjudged++;
        return true;
    }
    Batch alone = {&reduction.test, 1, variant};
    Finding finding = finding_draft(task, job, work->number, &alone, &reduction.verdict);
    finding.is_reduced = reduction.is_finished;
    ledger_refresh(job->ledger);
    if (cause_find(task, job, &finding.verdict, finding.traits)) {
        work->tally.repeats++;
    } else if (!(finding.opinions = opinions_gather(task, bench, &alone, &finding.verdict))) {
        work->tally.unjudged++;
        return true;
    }
    return finding_file(task, job, &finding, reduction.early_traits);
}

/* A known crash is still reduced when its traits are new, since they keep it out of later batches. */
static bool failure_pursue(Task *task, Job *job, Case *work, size_t index) {
    const Verdict *verdict = &work->verdicts[index];
    if (verdict->together) {
        Finding finding = finding_draft(task, job, work->number, verdict->together, verdict);
        return finding_file(task, job, &finding, finding.traits);
    }
    ledger_refresh(job->ledger);
    const char *traits = test_traits(task, &job->bench, work->batch.tests[index]);
    bool is_late = clock_seconds() > job->deadline;
    if (verdict->kind == KIND_WRONG_CODE || is_late || job->bench.generator->judge
            ? cause_find(task, job, verdict, traits)
            : causes_explain(&job->ledger->causes, verdict, traits)) {
        work->tally.repeats++;
        return true;
    }
    if (is_late && job->ledger->causes.first) {
        work->is_cut_short = true;
        return true;
    }
    return failure_reduce(task, job, work, index);
}

static bool case_generate(Task *task, const Job *job, Case *work) {
    Rng rng = rng_open(job->bench.seed, work->number);
    return job->bench.generator->generate(task, &job->bench, work->number, &rng, &work->batch);
}

static void case_drop_forbidden(Task *task, const Job *job, Case *work) {
    Batch *batch = &work->batch;
    const Test **kept = task_alloc(task, batch->count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (!causes_forbid(&job->ledger->causes, job->bench.generator->traits(task, batch->tests[i])))
            kept[count++] = batch->tests[i];
    work->tally.repeats += batch->count - count;
    *batch = (Batch){kept, count, batch->variant};
}

static void case_count(const Job *job, Case *work) {
    for (const Verdict *verdict = work->verdicts; verdict < work->verdicts + work->batch.count; verdict++) {
        work->tally.unjudged += verdict->kind == KIND_VOID;
        if (job->bench.compiler && verdict->ptx && (verdict->kind == KIND_PASS || verdict->kind == KIND_WRONG_CODE))
            coverage_count(job->bench.coverage, verdict->ptx, verdict->kind == KIND_WRONG_CODE);
    }
}

bool job_run_case(Task *task, Job *job, uint64_t number) {
    Case work = {number};
    if (!case_generate(task, job, &work))
        return false;
    work.tally.tests = work.batch.count;
    if (!job->bench.generator->judge) {
        ledger_refresh(job->ledger);
        case_drop_forbidden(task, job, &work);
    }
    work.verdicts = task_alloc(task, work.batch.count, sizeof *work.verdicts);
    if (!batch_judge(task, &job->bench, &work.batch, work.verdicts))
        return false;
    case_count(job, &work);
    for (Kind kind = KIND_WRONG_CODE; kind <= KIND_HANG; kind++)
        for (size_t i = 0; i < work.batch.count; i++)
            if (work.verdicts[i].kind == kind && !failure_pursue(task, job, &work, i))
                return false;
    return work.is_cut_short || ledger_record_case(task, job->ledger, number, work.tally);
}

bool job_bury_case(Task *task, Job *job, uint64_t number, const char *ending) {
    Case work = {number};
    if (!ledger_record_case(task, job->ledger, number, work.tally))
        return false;
    if (job->bench.compiler)
        return true;
    if (!case_generate(task, job, &work))
        return false;
    Verdict verdict = {KIND_CRASH, task_format(task, "the process that ran the case %s", ending)};
    Finding finding = finding_draft(task, job, number, &work.batch, &verdict);
    return finding_file(task, job, &finding, finding.traits);
}
