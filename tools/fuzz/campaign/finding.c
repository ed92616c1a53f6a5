#include "tools/fuzz/campaign/finding.h"

#include <ctype.h>
#include <errno.h>

#include "tools/fuzz/campaign/report.h"
#include "tools/fuzz/kit/words.h"
#include "tools/report/json.h"
#include "tools/support/file.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

enum { FINDING_FORMAT = 1, LONGEST_TITLE = 48 };

static const char *const kind_names[] = {[KIND_PASS] = "pass",
                                         [KIND_VOID] = "void",
                                         [KIND_WRONG_CODE] = "wrong-code",
                                         [KIND_CRASH] = "crash",
                                         [KIND_INVALID_PTX] = "invalid-ptx",
                                         [KIND_HANG] = "hang"};

const char *kind_name(Kind kind) {
    return kind_names[kind];
}

const char *finding_name(Task *task, const Finding *finding) {
    const Verdict *verdict = &finding->verdict;
    const char *cause = verdict->kind == KIND_WRONG_CODE ? finding->traits : verdict->symptom;
    const char *last_part = strrchr(cause, ':');
    const char *words = verdict->kind == KIND_WRONG_CODE ? cause : last_part ? last_part : "";
    char title[LONGEST_TITLE + 2] = "-";
    size_t length = 1;
    for (; *words && length < LONGEST_TITLE; words++) {
        if (isalnum((unsigned char)*words))
            title[length++] = *words;
        else if (title[length - 1] != '-')
            title[length++] = '-';
    }
    return task_format(task, "%s%s%s%06x", kind_name(verdict->kind), title, title[length - 1] == '-' ? "" : "-",
                       text_hash(cause) >> 8);
}

static json_object *finding_to_json(Task *task, const Finding *finding) {
    const Verdict *verdict = &finding->verdict;
    const char *const texts[][2] = {
        {"kind", kind_name(verdict->kind)}, {"symptom", verdict->symptom}, {"detail", verdict->detail},
        {"compiler", finding->subject},     {"version", finding->version}, {"against", finding->against},
        {"language", finding->language},    {"variant", finding->variant}, {"command", verdict->command},
        {"traits", finding->traits},        {"forms", finding->forms},
    };
    json_object *object = json_object_new_object();
    json_object_object_add(object, "format", json_object_new_int(FINDING_FORMAT));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_add_text(object, texts[i][0], texts[i][1] ? texts[i][1] : "");
    json_object_object_add(object, "seed", json_object_new_uint64(finding->seed));
    json_object_object_add(object, "case", json_object_new_uint64(finding->number));
    json_object_object_add(object, "reduced", json_object_new_boolean(finding->is_reduced));
    if (verdict->trial)
        json_object_object_add(object, "launch", trial_to_json(task, verdict->trial));
    return object;
}

static const char *case_path(Task *task, const char *folder, const Finding *finding) {
    return task_format(task, "%s/case.%s", folder, finding->language);
}

bool finding_write(Task *task, const Finding *finding, const char *scratch, const char *findings) {
    const char *draft = path_join(task, scratch, "finding"), *folder = path_join(task, findings, finding->name);
    const char *ptx = text_equals(finding->language, "ptx") ? NULL : finding->verdict.ptx;
    folder_remove(draft);
    if (!folder_make(task, draft) || !path_write(task, case_path(task, draft, finding), finding->source) ||
        (ptx && !path_write(task, path_join(task, draft, "output.ptx"), ptx)) ||
        !path_write(task, path_join(task, draft, "README.md"), report_compose(task, finding)) ||
        !path_write_json(task, path_join(task, draft, "finding.json"), finding_to_json(task, finding)))
        return false;
    if (rename(draft, folder) == 0 || errno == ENOTEMPTY || errno == EEXIST)
        return true;
    return task_fail(task, STATUS_REJECTED, "cannot write %s: %s", folder, strerror(errno));
}

static bool finding_from_json(Task *task, json_object *object, Finding *finding) {
    Verdict *verdict = &finding->verdict;
    const char *kind = json_member_text(task, object, "kind");
    for (verdict->kind = KIND_HANG; !text_equals(kind_name(verdict->kind), kind); verdict->kind--)
        if (verdict->kind == KIND_WRONG_CODE)
            return task_fail(task, STATUS_REJECTED, "'%s' is not a kind of finding", kind);
    verdict->symptom = json_member_text(task, object, "symptom");
    finding->subject = json_member_text(task, object, "compiler");
    finding->version = json_member_text(task, object, "version");
    finding->against = json_member_text(task, object, "against");
    finding->language = json_member_text(task, object, "language");
    finding->variant = json_member_text(task, object, "variant");
    finding->traits = json_member_text(task, object, "traits");
    finding->forms = json_member_text(task, object, "forms");
    finding->seed = json_object_get_uint64(json_object_object_get(object, "seed"));
    finding->number = json_object_get_uint64(json_object_object_get(object, "case"));
    finding->is_reduced = json_object_get_boolean(json_object_object_get(object, "reduced"));
    if (strchr(finding->language, ' ') || !words_have("ll cu ptx", finding->language))
        return task_fail(task, STATUS_REJECTED, "the language is '%s', and not ll, cu or ptx", finding->language);
    json_object *launch = json_object_object_get(object, "launch");
    Trial *trial = launch ? task_alloc(task, 1, sizeof *trial) : NULL;
    verdict->trial = trial;
    return !launch || trial_from_json(task, launch, trial);
}

bool finding_read(Task *task, const char *folder, Finding *finding) {
    const char *path = path_join(task, folder, "finding.json");
    json_object *object = path_read_json(task, path, FINDING_FORMAT);
    if (!object)
        return false;
    *finding = (Finding){0};
    bool is_read = finding_from_json(task, object, finding) || task_blame(task, "%s", path);
    json_object_put(object);
    File source;
    if (!is_read || !file_read(task, case_path(task, folder, finding), &source))
        return false;
    finding->source = source.bytes;
    finding->name = finding_name(task, finding);
    return true;
}
