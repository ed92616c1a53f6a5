#include "tools/fuzz/campaign/causes.h"

#include "tools/fuzz/kit/words.h"
#include "tools/support/text.h"

void causes_add(Causes *causes, const Cause *cause) {
    Task *task = causes->task;
    Cause *copy = task_alloc(task, 1, sizeof *copy);
    *copy = (Cause){causes->first,
                    task_format(task, "%s", cause->name),
                    cause->kind,
                    task_format(task, "%s", cause->symptom),
                    task_format(task, "%s", cause->traits),
                    cause->forms ? task_format(task, "%s", cause->forms) : NULL};
    causes->first = copy;
}

const Cause *causes_named(const Causes *causes, const char *name) {
    const Cause *cause = causes->first;
    while (cause && !text_equals(cause->name, name))
        cause = cause->next;
    return cause;
}

/* One wrong instruction gives a wrong value in one test, and a fault in another. */
static bool cause_looks_like(const Cause *cause, const Verdict *verdict) {
    return cause->kind == verdict->kind &&
           (cause->kind == KIND_WRONG_CODE || text_equals(cause->symptom, verdict->symptom));
}

const Cause *causes_explain(const Causes *causes, const Verdict *verdict, const char *traits) {
    const Cause *cause = causes->first;
    while (cause && !(cause_looks_like(cause, verdict) && words_have_all(traits, cause->traits)))
        cause = cause->next;
    return cause;
}

const Cause *causes_relate(Task *task, const Causes *causes, Coverage *coverage, const Verdict *verdict) {
    const char *forms = coverage_scan(task, coverage, verdict->ptx ? verdict->ptx : "");
    for (const Cause *cause = causes->first; cause; cause = cause->next) {
        if (!cause->forms || !cause_looks_like(cause, verdict))
            continue;
        if (cause->kind != KIND_WRONG_CODE)
            return cause;
        for (char **form = words_list(task, cause->forms, " "); *form; form++)
            if (words_have(forms, *form) && coverage_suspects(coverage, *form))
                return cause;
    }
    return NULL;
}

/* A crash with no traits may be one that comes and goes, and would forbid every test. Only a hang is worth that. */
bool causes_forbid(const Causes *causes, const char *traits) {
    for (const Cause *cause = causes->first; cause; cause = cause->next)
        if (cause->kind != KIND_WRONG_CODE && (*cause->traits || cause->kind == KIND_HANG) &&
            words_have_all(traits, cause->traits))
            return true;
    return false;
}
