#include "tools/fuzz/campaign/report.h"

#include <inttypes.h>

#include "tools/support/draft.h"
#include "tools/support/text.h"

enum { ELEMENTS_SHOWN = 64 };

static void block_print(FILE *out, const char *title, const char *language, const char *text) {
    if (!text || !*text)
        return;
    if (title)
        fprintf(out, "\n## %s\n", title);
    fprintf(out, "\n```%s\n%s%s```\n", language, text, text[strlen(text) - 1] == '\n' ? "" : "\n");
}

static void values_print(Task *task, FILE *out, const Trial *trial) {
    fprintf(out,
            "\n## Inputs, expected and actual values\n\n`%s` runs as a grid of %ux%ux%u blocks of %ux%ux%u threads.",
            trial->kernel, trial->grid.x, trial->grid.y, trial->grid.z, trial->block.x, trial->block.y, trial->block.z);
    fputs(" Values are bit patterns.\n\n| argument | type | input | expected | actual |\n| --- | --- | --- | --- | --- "
          "|\n",
          out);
    for (size_t i = 0; i < trial->argument_count; i++) {
        const TrialArgument *argument = &trial->arguments[i];
        const void *const columns[] = {argument->initial, argument->expected,
                                       argument->expected ? argument->actual : NULL};
        fprintf(out, "| %s | %s%s |", argument->name, argument->type, argument->is_buffer ? " buffer" : "");
        for (size_t j = 0; j < COUNT_OF(columns); j++) {
            if (columns[j])
                fprintf(out, " `%s`", trial_elements(task, argument, columns[j], ELEMENTS_SHOWN));
            fputs(" |", out);
        }
        fputc('\n', out);
    }
}

static const char *commands_compose(Task *task, const Finding *finding) {
    const Verdict *verdict = &finding->verdict;
    Draft draft;
    FILE *out = draft_open(&draft);
    if (verdict->command)
        fprintf(out, "%s\n", verdict->command);
    if (verdict->kind == KIND_INVALID_PTX)
        fputs("ptxvm check case.ptx\n", out);
    else if (verdict->trial)
        fprintf(out, "ptxvm run case.ptx %s\n", trial_words(task, verdict->trial));
    fprintf(out, "# To test a fix, which gives status 0:\nptxvm fuzz --replay . --compiler %s\n",
            shell_quote(task, finding->subject));
    return draft_close(task, &draft);
}

const char *report_compose(Task *task, const Finding *finding) {
    const Verdict *verdict = &finding->verdict;
    bool is_ptx = text_equals(finding->language, "ptx");
    Draft draft;
    FILE *out = draft_open(&draft);
    fprintf(out, "# %s: %s\n\nWith `%s`, %s.\n", kind_name(verdict->kind), finding->name, finding->subject,
            verdict->symptom);
    block_print(out, NULL, "text", verdict->detail);
    if (finding->opinions && *finding->opinions)
        fprintf(out, "\n%s\n", finding->opinions);
    block_print(out, "Version", "text", finding->version);
    block_print(out, task_format(task, "case.%s", finding->language),
                is_ptx                                 ? "ptx"
                : text_equals(finding->language, "ll") ? "llvm"
                                                       : "cuda",
                finding->source);
    block_print(out, "Commands", "sh", commands_compose(task, finding));
    if (verdict->trial)
        values_print(task, out, verdict->trial);
    block_print(out, "PTX", "ptx", is_ptx ? NULL : verdict->ptx);
    fprintf(out, "\nFound by ptxvm %s in case %" PRIu64 " of seed %" PRIu64 ".%s\n", ptxvm_version(), finding->number,
            finding->seed, finding->is_reduced ? "" : " It may be possible to reduce the case further.");
    return draft_close(task, &draft);
}
