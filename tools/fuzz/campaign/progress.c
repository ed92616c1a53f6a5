#include "tools/fuzz/campaign/progress.h"

#include <inttypes.h>

#include "tools/support/folder.h"
#include "tools/support/terminal.h"

enum { LOG_SECONDS = 10 };

static size_t findings_count(const Ledger *ledger) {
    Task task = task_open();
    size_t count = 0;
    for (const char **name = folder_list(&task, ledger->findings); *name; name++)
        count += path_exists(task_format(&task, "%s/%s/finding.json", ledger->findings, *name));
    task_close(&task);
    return count;
}

Progress progress_start(const Ledger *ledger) {
    double now = clock_seconds();
    if (ledger->cases)
        fprintf(stderr, "Going on after the %" PRIu64 " cases in %s.\n", ledger->cases, ledger->plan->out);
    return (Progress){ledger, ledger->causes.first, now, now, ledger->cases, findings_count(ledger)};
}

static void line_erase(Progress *progress) {
    if (progress->has_open_line)
        fputs("\r\033[K", stderr);
    progress->has_open_line = false;
}

static void line_print(Progress *progress, bool is_redrawn) {
    const Ledger *ledger = progress->ledger;
    progress->last_line = clock_seconds();
    double seconds = progress->last_line - progress->start;
    Task task = task_open();
    const char *line = task_format(&task,
                                   "%u:%02u  %" PRIu64 " cases (%.1f/s), %zu findings, %zu PTX forms; %" PRIu64
                                   " tests, %" PRIu64 " known to fail, %" PRIu64 " not judged",
                                   (unsigned)seconds / 60, (unsigned)seconds % 60, ledger->cases,
                                   (double)(ledger->cases - progress->cases_at_start) / seconds,
                                   progress->finding_count, coverage_size(ledger->coverage), ledger->tally.tests,
                                   ledger->tally.repeats, ledger->tally.unjudged);
    line_erase(progress);
    if (is_redrawn)
        fprintf(stderr, "%.*s", (int)terminal_width(stderr) - 1, line);
    else
        fprintf(stderr, "%s\n", line);
    progress->has_open_line = is_redrawn;
    task_close(&task);
}

static void findings_tell(Progress *progress) {
    const Ledger *ledger = progress->ledger;
    for (const Cause *cause = ledger->causes.first; cause != progress->last_told; cause = cause->next) {
        if (!cause->forms)
            continue;
        line_erase(progress);
        printf("%s/%s: %s\n", ledger->findings, cause->name, cause->symptom);
        fflush(stdout);
        progress->finding_count++;
    }
    progress->last_told = ledger->causes.first;
}

void progress_update(Progress *progress) {
    findings_tell(progress);
    bool is_redrawn = terminal_is_interactive(stderr);
    if (is_redrawn || clock_seconds() - progress->last_line >= LOG_SECONDS)
        line_print(progress, is_redrawn);
}

void progress_warn(Progress *progress, const char *message) {
    line_erase(progress);
    terminal_complain("warning", message);
}

bool progress_finish(Task *task, Progress *progress) {
    const Ledger *ledger = progress->ledger;
    findings_tell(progress);
    progress->finding_count = findings_count(ledger);
    line_print(progress, false);
    if (ledger->tally.tests > 0 && ledger->tally.unjudged == ledger->tally.tests)
        progress_warn(progress, "no test could be judged: the reference failed, or the kernels could not be run");
    return path_write(task, path_join(task, ledger->plan->out, "coverage.txt"),
                      coverage_describe(task, ledger->coverage));
}

Status totals_print(uint64_t cases, size_t findings) {
    printf("%" PRIu64 " cases, %zu findings\n", cases, findings);
    return findings ? STATUS_MISMATCH : STATUS_OK;
}
