#include "tools/debug/shell/complete.h"

#include <ctype.h>
#include <stdlib.h>

#include "tools/support/text.h"

enum { MOST_COMPLETIONS = 1000 };

static void offer(Completions *completions, const char *word) {
    if (!text_after(word, completions->typed) || completions->count == MOST_COMPLETIONS)
        return;
    for (size_t i = 0; i < completions->count; i++)
        if (text_equals(completions->words[i], word))
            return;
    completions->words[completions->count++] = word;
}

static void offer_each(Task *task, Completions *completions, const char *words) {
    for (char *rest = task_format(task, "%s", words); rest;)
        offer(completions, strsep(&rest, " "));
}

static void offer_locations(Completions *completions, const Engine *engine) {
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(engine_session(engine)); *listing; listing++) {
        offer(completions, (*listing)->function->name);
        for (const ptxvm_label *const *label = (*listing)->labels; *label; label++)
            offer(completions, (*label)->name);
    }
}

static void offer_registers(Completions *completions, const Engine *engine) {
    for (const ptxvm_register *const *reg = engine_scope(engine).instruction->listing->registers; *reg; reg++)
        offer(completions, (*reg)->name);
}

static void offer_values(Task *task, Completions *completions, const Engine *engine) {
    offer_registers(completions, engine);
    for (const ptxvm_symbol *const *symbol = ptxvm_session_symbols(engine_session(engine)); *symbol; symbol++)
        offer(completions, (*symbol)->name);
    static const char *const vectors[] = {"%tid",      "%ntid",    "%ctaid",   "%nctaid",
                                          "threadIdx", "blockDim", "blockIdx", "gridDim"};
    for (size_t i = 0; i < COUNT_OF(vectors) && *completions->typed; i++)
        for (const char *axis = "xyz"; *axis; axis++)
            offer(completions, task_format(task, "%s.%c", vectors[i], *axis));
    offer(completions, "lane");
}

static void offer_operands(Task *task, Completions *completions, const Engine *engine, const char *name,
                           const char *line) {
    if (text_equals(name, "info")) {
        offer_each(task, completions, "breakpoints registers");
    } else if (text_equals(name, "why")) {
        offer(completions, "lane");
        offer_registers(completions, engine);
    } else if ((text_equals(name, "break") && !strstr(line, " if ")) || text_equals(name, "list")) {
        offer_locations(completions, engine);
    } else if (text_equals(name, "x") || text_equals(name, "watch")) {
        offer_each(task, completions, "global shared local const param");
        offer_values(task, completions, engine);
    } else if (text_equals(name, "break") || text_equals(name, "print") || text_equals(name, "set")) {
        offer_values(task, completions, engine);
    }
}

static int words_compare(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

Completions completions_find(Task *task, const Engine *engine, const char *line) {
    line += strspn(line, " \t");
    size_t name_length = strcspn(line, " \t/");
    const char *typed = line[name_length] ? line + strlen(line) : line;
    while (typed > line && (isalnum((unsigned char)typed[-1]) || strchr("_$.%", typed[-1])))
        typed--;
    Completions completions = {typed, task_alloc(task, MOST_COMPLETIONS, sizeof *completions.words)};
    const Verb *verb = typed == line ? NULL : verb_find(task, task_copy(task, line, name_length));
    if (typed == line || (verb && text_equals(verb->name, "help")))
        for (const Verb *each = verbs; each->name; each++)
            offer(&completions, each->name);
    else if (verb)
        offer_operands(task, &completions, engine, verb->name, line);
    qsort(completions.words, completions.count, sizeof *completions.words, words_compare);
    completions.common = completions.count ? strlen(completions.words[0]) : 0;
    for (size_t i = 1; i < completions.count; i++)
        while (strncmp(completions.words[0], completions.words[i], completions.common) != 0)
            completions.common--;
    return completions;
}
