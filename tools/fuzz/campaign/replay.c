#include "tools/fuzz/campaign/replay.h"

#include <errno.h>
#include <stdlib.h>

#include "tools/fuzz/campaign/judge.h"
#include "tools/fuzz/campaign/progress.h"
#include "tools/support/file.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

static bool finding_judge(Task *task, const Bench *bench, const Finding *finding, Verdict *verdict) {
    const Trial *trial = finding->verdict.trial;
    *verdict = (Verdict){0};
    if (!bench->compiler)
        return bench->generator->replay(task, bench, finding->source, finding->variant, trial, verdict);
    return source_judge(task, bench, finding->source, finding->variant, trial, verdict);
}

/* With --out, what still fails is a finding there. */
static bool verdict_tell(Task *task, const Plan *plan, const Bench *bench, Finding finding, const Verdict *verdict) {
    if (verdict->kind == KIND_VOID)
        return task_fail(task, STATUS_REJECTED, "the case cannot be judged%s%s", verdict->detail ? ": " : "",
                         verdict->detail ? verdict->detail : "");
    if (verdict->kind == KIND_PASS) {
        printf("%s: passes\n", finding.name);
        return true;
    }
    printf("%s: %s\n", finding.name, verdict->symptom);
    if (verdict->detail && *verdict->detail)
        printf("%s\n", text_trim(task_format(task, "%s", verdict->detail)));
    finding.verdict = *verdict;
    finding.subject = bench->subject;
    finding.version = bench->version;
    finding.name = finding_name(task, &finding);
    const char *findings = plan->out ? path_join(task, plan->out, "findings") : NULL;
    return !findings || (folder_make(task, findings) && finding_write(task, &finding, bench->scratch, findings));
}

static bool finding_replay(Task *task, const Plan *plan, const Finding *finding, Verdict *verdict) {
    if (plan->out && !folder_make(task, plan->out))
        return false;
    const char *temporary = getenv("TMPDIR");
    char *scratch = task_format(task, "%s/ptxvm-replay-XXXXXX", plan->out ? plan->out : temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch))
        return task_fail(task, STATUS_REJECTED, "cannot make the folder %s: %s", scratch, strerror(errno));
    Bench bench = plan->bench;
    bench.scratch = scratch;
    bench.seed = finding->seed;
    bench.coverage = coverage_open(task);
    bool is_told = bench_open(task, &bench);
    if (is_told) {
        is_told = finding_judge(task, &bench, finding, verdict) && verdict_tell(task, plan, &bench, *finding, verdict);
        bench_close(&bench);
    }
    coverage_close(bench.coverage);
    folder_remove(scratch);
    return is_told;
}

Status replay_run(Task *task, const CommandLine *line) {
    const char *folder = command_line_get(line, "replay");
    if (path_has_extension(folder, ".json"))
        folder = path_beside(task, folder, ".");
    Finding finding;
    Plan plan;
    if (!finding_read(task, folder, &finding) || !plan_read(task, line, finding.subject, finding.language, &plan))
        return task->status;
    if (!text_equals(plan.bench.generator->language, finding.language)) {
        task_record(task, STATUS_USAGE, "%s cannot replay a case.%s", plan.bench.subject, finding.language);
        return task->status;
    }
    if (!command_line_get(line, "compiler"))
        fprintf(stderr, "Replaying with the finding's own compiler: %s\n", finding.subject);
    Verdict verdict;
    return finding_replay(task, &plan, &finding, &verdict) ? totals_print(1, kind_is_failure(verdict.kind))
                                                           : task->status;
}
