#include "tools/fuzz/campaign/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#include "tools/fuzz/kit/words.h"
#include "tools/report/json.h"
#include "tools/support/draft.h"
#include "tools/support/file.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

enum { CAMPAIGN_FORMAT = 1, READ_SIZE = 1 << 16, FILE_MODE = 0666 };

/* Whose lines are being read. */
typedef enum Origin { ORIGIN_THIS_RUN, ORIGIN_SAME_CASES, ORIGIN_OTHER_CASES, ORIGIN_KNOWN } Origin;

static bool finding_learn(Task *task, Ledger *ledger, const char *folder) {
    Finding finding;
    if (!finding_read(task, folder, &finding))
        return false;
    const Verdict *verdict = &finding.verdict;
    causes_add(&ledger->causes,
               &(Cause){NULL, finding.name, verdict->kind, verdict->symptom, finding.traits, finding.forms});
    return true;
}

static bool findings_learn(Task *task, Ledger *ledger, const char *findings) {
    for (const char **name = folder_list(task, findings); *name; name++) {
        const char *folder = path_join(task, findings, *name);
        if (path_exists(path_join(task, folder, "finding.json")) && !finding_learn(task, ledger, folder))
            return false;
    }
    return true;
}

/* The cause of a finding that has been deleted is forgotten. */
static void cause_line_read(Ledger *ledger, char *line, Origin origin) {
    const char *name = strsep(&line, " "), *traits = line ? line : "";
    if (origin == ORIGIN_THIS_RUN && !causes_named(&ledger->causes, name)) {
        Task task = task_open();
        finding_learn(&task, ledger, path_join(&task, ledger->findings, name));
        task_close(&task);
    }
    const Cause *cause = causes_named(&ledger->causes, name);
    if (cause && !text_equals(cause->traits, traits))
        causes_add(&ledger->causes, &(Cause){NULL, name, cause->kind, cause->symptom, traits});
}

static void case_line_read(Ledger *ledger, char *line, Origin origin) {
    uint64_t number = strtoull(line, &line, 10);
    if (origin == ORIGIN_SAME_CASES) {
        size_t count = ledger->earlier_count++;
        if ((count & (count - 1)) == 0)
            ledger->earlier = xrealloc(ledger->earlier, (2 * count + 1) * sizeof number);
        ledger->earlier[count] = number;
    } else if (origin == ORIGIN_THIS_RUN) {
        ledger->cases++;
        ledger->tally.tests += strtoull(line, &line, 10);
        ledger->tally.unjudged += strtoull(line, &line, 10);
        ledger->tally.repeats += strtoull(line, &line, 10);
    }
}

/* Returns the length of the whole lines. A last line with no end was cut short, or is still being written. */
static size_t lines_read(Ledger *ledger, char *text, Origin origin) {
    char *line = text;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        char *rest = line;
        const char *keyword = strsep(&rest, " ");
        if (rest && text_equals(keyword, "case"))
            case_line_read(ledger, rest, origin);
        else if (rest && text_equals(keyword, "cause"))
            cause_line_read(ledger, rest, origin);
        else if (rest && text_equals(keyword, "form") && origin != ORIGIN_KNOWN)
            coverage_restore(ledger->coverage, rest);
    }
    return line - text;
}

void ledger_refresh(Ledger *ledger) {
    char text[READ_SIZE + 1];
    for (size_t used = 1; used > 0; ledger->offset += (off_t)used) {
        ssize_t size = pread(ledger->journal, text, READ_SIZE, ledger->offset);
        text[size > 0 ? size : 0] = '\0';
        used = lines_read(ledger, text, ORIGIN_THIS_RUN);
    }
}

/* `key` starts the names of the journals whose cases are ours; it is NULL for another campaign's folder. */
static bool journals_read(Task *task, Ledger *ledger, const char *campaign, const char *key) {
    const char *journals = path_join(task, campaign, "journal");
    for (const char **name = folder_list(task, journals); *name; name++) {
        File file;
        if (!file_read(task, path_join(task, journals, *name), &file))
            return false;
        lines_read(ledger, file.bytes,
                   !key                     ? ORIGIN_KNOWN
                   : text_after(*name, key) ? ORIGIN_SAME_CASES
                                            : ORIGIN_OTHER_CASES);
    }
    return true;
}

/* The folder is a campaign, its findings, or one of them. */
static bool known_read(Task *task, Ledger *ledger, const char *folder) {
    if (!path_exists(folder))
        return task_fail(task, STATUS_USAGE, "--known: there is no folder %s", folder);
    if (path_exists(path_join(task, folder, "finding.json")))
        return finding_learn(task, ledger, folder) &&
               journals_read(task, ledger, path_join(task, folder, "../.."), NULL);
    const char *findings = path_join(task, folder, "findings");
    if (!path_exists(findings))
        findings = folder;
    return findings_learn(task, ledger, findings) && journals_read(task, ledger, path_join(task, findings, ".."), NULL);
}

static int number_compare(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void earlier_count_cases(Ledger *ledger) {
    if (!ledger->earlier)
        return;
    qsort(ledger->earlier, ledger->earlier_count, sizeof *ledger->earlier, number_compare);
    for (size_t i = 0; i < ledger->earlier_count; i++)
        ledger->cases += ledger->earlier[i] % ledger->plan->shard_count == ledger->plan->shard &&
                         (i == 0 || ledger->earlier[i] != ledger->earlier[i - 1]);
}

bool ledger_has_case(const Ledger *ledger, uint64_t number) {
    return ledger->earlier && bsearch(&number, ledger->earlier, ledger->earlier_count, sizeof number, number_compare);
}

/* Findings of one compiler would hide those of another, so a folder is for one. */
static bool manifest_check(Task *task, const Plan *plan) {
    const char *path = path_join(task, plan->out, "campaign.json"), *subject = plan->bench.subject;
    if (!path_exists(path)) {
        json_object *object = json_object_new_object();
        json_object_object_add(object, "format", json_object_new_int(CAMPAIGN_FORMAT));
        json_add_text(object, "compiler", subject);
        return path_write_json(task, path, object);
    }
    json_object *object = path_read_json(task, path, CAMPAIGN_FORMAT);
    if (!object)
        return false;
    const char *earlier = json_member_text(task, object, "compiler");
    json_object_put(object);
    return text_equals(earlier, subject) ||
           task_fail(task, STATUS_USAGE, "%s holds a campaign for --compiler %s; choose another --out", plan->out,
                     shell_quote(task, earlier));
}

/* Runs with the same key give the same case the same number. */
static const char *plan_key(Task *task, const Plan *plan) {
    const char *features = "";
    for (const char *const *name = plan->bench.without; *name; name++)
        features = task_format(task, "%s %s", features, *name);
    const char *text = task_format(task, "%s\n%s\n%s", words_normalise(task, features), plan->supply,
                                   plan->bench.against ? plan->bench.against->command : "");
    return task_format(task, "%" PRIu64 "-%08x-", plan->bench.seed, text_hash(text));
}

/* A run holds a lock on its journal for as long as it lives. */
static void scratch_sweep(Task *task, const char *campaign) {
    for (const char **run = folder_list(task, path_join(task, campaign, "scratch")); *run; run++) {
        int journal = open(task_format(task, "%s/journal/%s.log", campaign, *run), O_RDWR | O_CLOEXEC);
        if (journal < 0)
            continue;
        if (flock(journal, LOCK_EX | LOCK_NB) == 0)
            folder_remove(task_format(task, "%s/scratch/%s", campaign, *run));
        close(journal);
    }
}

static bool journal_start(Task *task, Ledger *ledger, const char *key) {
    const char *campaign = ledger->plan->out;
    uint64_t salt = 0;
    if (getrandom(&salt, sizeof salt, 0) < 0)
        return task_fail(task, STATUS_REJECTED, "cannot name a journal: %s", strerror(errno));
    const char *run = task_format(task, "%s%016" PRIx64, key, salt);
    ledger->journal_path = task_format(ledger->task, "%s/journal/%s.log", campaign, run);
    ledger->journal = open(ledger->journal_path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, FILE_MODE);
    if (ledger->journal < 0)
        return task_fail(task, STATUS_REJECTED, "cannot write %s: %s", ledger->journal_path, strerror(errno));
    flock(ledger->journal, LOCK_EX);
    const char *scratch = task_format(task, "%s/scratch/%s", campaign, run);
    if (!folder_make(task, scratch))
        return false;
    ledger->scratch = task_take(ledger->task, realpath(scratch, NULL)); /* a compiler's command may change folder */
    return ledger->scratch || task_fail(task, STATUS_REJECTED, "cannot find %s: %s", scratch, strerror(errno));
}

static bool ledger_read(Task *task, Ledger *ledger) {
    const Plan *plan = ledger->plan;
    for (const char **folder = plan->known; *folder; folder++)
        if (!known_read(task, ledger, *folder))
            return false;
    const char *key = plan_key(task, plan);
    if (!folder_make(task, plan->out) || !manifest_check(task, plan) || !folder_make(task, ledger->findings) ||
        !folder_make(task, path_join(task, plan->out, "journal")) || !findings_learn(task, ledger, ledger->findings) ||
        !journals_read(task, ledger, plan->out, key))
        return false;
    earlier_count_cases(ledger);
    scratch_sweep(task, plan->out);
    return journal_start(task, ledger, key);
}

bool ledger_open(Task *task, const Plan *plan, Ledger *ledger) {
    *ledger = (Ledger){task,
                       plan,
                       path_join(task, plan->out, "findings"),
                       .journal = -1,
                       .causes.task = task,
                       .coverage = coverage_open(task)};
    Task reading = task_open();
    bool is_read = ledger_read(&reading, ledger) || task_fail(task, reading.status, "%s", reading.problem);
    task_close(&reading);
    return is_read;
}

void ledger_close(Ledger *ledger) {
    if (ledger->scratch)
        folder_remove(ledger->scratch);
    if (ledger->journal >= 0) {
        if (lseek(ledger->journal, 0, SEEK_END) == 0)
            unlink(ledger->journal_path);
        close(ledger->journal);
    }
    coverage_close(ledger->coverage);
    free(ledger->earlier);
}

static bool journal_append(Task *task, const Ledger *ledger, const char *lines) {
    errno = ENOSPC; /* the cause of a short write */
    return write(ledger->journal, lines, strlen(lines)) == (ssize_t)strlen(lines) ||
           task_fail(task, STATUS_REJECTED, "cannot write %s: %s", ledger->journal_path, strerror(errno));
}

bool ledger_record_case(Task *task, Ledger *ledger, uint64_t number, Tally tally) {
    Draft draft;
    FILE *out = draft_open(&draft);
    for (const char *form; (form = coverage_take_fresh(ledger->coverage));)
        fprintf(out, "form %s\n", form);
    fprintf(out, "case %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", number, tally.tests, tally.unjudged,
            tally.repeats);
    return journal_append(task, ledger, draft_close(task, &draft));
}

/* Traits too long for one read would hardly be seen again. */
bool ledger_record_cause(Task *task, Ledger *ledger, const char *name, const char *traits) {
    if (strlen(traits) < READ_SIZE / 2 &&
        !journal_append(task, ledger, task_format(task, "cause %s %s\n", name, traits)))
        return false;
    ledger_refresh(ledger);
    return true;
}

void ledger_lock(Ledger *ledger) {
    ledger->lock = open(path_join(ledger->task, ledger->scratch, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, FILE_MODE);
    if (ledger->lock >= 0)
        flock(ledger->lock, LOCK_EX);
    ledger_refresh(ledger);
}

void ledger_unlock(Ledger *ledger) {
    if (ledger->lock >= 0)
        close(ledger->lock);
}
