#include "tools/fuzz/campaign/coverage.h"

#include <libiberty/hashtab.h>

#include "tools/fuzz/kit/words.h"
#include "tools/support/draft.h"
#include "tools/support/text.h"

enum { LONGEST_FORM = 160, FIRST_TABLE_SIZE = 1024 };

/* A suspect's tests fail at least this often, and this much more often than all tests do, unless most tests fail. */
static const double SUSPECT_RATE = 0.2, SUSPECT_FACTOR = 2, RUINOUS_RATE = 0.4;

typedef struct Entry {
    const char *name;
    bool is_instruction, is_covered;
    uint64_t tests, failures;
    uint64_t last_test; /* so that a test counts once */
    struct Entry *next_fresh;
} Entry;

struct Coverage {
    Task *task;
    htab_t entries;
    Entry *fresh;
    size_t size;
    uint64_t tests, failures;
};

static hashval_t entry_hash(const void *entry) {
    return htab_hash_string(((const Entry *)entry)->name);
}

static int entries_equal(const void *a, const void *b) {
    return text_equals(((const Entry *)a)->name, ((const Entry *)b)->name);
}

Coverage *coverage_open(Task *task) {
    Coverage *coverage = task_alloc(task, 1, sizeof *coverage);
    *coverage = (Coverage){task, htab_create(FIRST_TABLE_SIZE, entry_hash, entries_equal, NULL)};
    return coverage;
}

void coverage_close(Coverage *coverage) {
    htab_delete(coverage->entries);
}

static bool form_has_opcode(const char *form, const char *opcode) {
    const char *rest = text_after(form, opcode);
    return rest && (*rest == '.' || !*rest);
}

static Entry *entry_get(Coverage *coverage, const char *name) {
    Entry **slot = (Entry **)htab_find_slot(coverage->entries, &(Entry){name}, INSERT);
    if (*slot)
        return *slot;
    Entry *entry = *slot = task_alloc(coverage->task, 1, sizeof *entry);
    entry->name = task_copy(coverage->task, name, strlen(name));
    for (size_t i = 0; !entry->is_instruction && ptxvm_form_at(i); i++)
        entry->is_instruction = form_has_opcode(name, ptxvm_form_at(i)->opcode);
    return entry;
}

/* The next instruction that starts a line, as compilers and generators lay PTX out. */
static Entry *entry_next(Coverage *coverage, const char **text) {
    while (**text) {
        const char *word = *text + strspn(*text, " \t{");
        *text = strchrnul(word, '\n');
        *text += **text != '\0';
        if (*word == '@')
            word += strcspn(word, " \t\n");
        word += strspn(word, " \t");
        size_t length = strcspn(word, " \t\r\n;(");
        if (*word < 'a' || *word > 'z' || length >= LONGEST_FORM || word[length - 1] == ':')
            continue;
        char name[LONGEST_FORM] = {0};
        Entry *entry = entry_get(coverage, memcpy(name, word, length));
        if (entry->is_instruction)
            return entry;
    }
    return NULL;
}

const char *coverage_scan(Task *task, Coverage *coverage, const char *ptx) {
    Draft draft;
    FILE *out = draft_open(&draft);
    for (const Entry *entry; (entry = entry_next(coverage, &ptx));)
        fprintf(out, "%s ", entry->name);
    return words_normalise(task, draft_close(task, &draft));
}

static void entry_cover(Coverage *coverage, Entry *entry) {
    coverage->size += !entry->is_covered;
    entry->is_covered = true;
}

void coverage_count(Coverage *coverage, const char *ptx, bool has_failed) {
    coverage->tests++;
    coverage->failures += has_failed;
    for (Entry *entry; (entry = entry_next(coverage, &ptx));) {
        if (entry->last_test == coverage->tests)
            continue;
        entry->last_test = coverage->tests;
        entry->tests++;
        entry->failures += has_failed;
        if (!entry->is_covered) {
            entry->next_fresh = coverage->fresh;
            coverage->fresh = entry;
        }
        entry_cover(coverage, entry);
    }
}

void coverage_restore(Coverage *coverage, const char *form) {
    entry_cover(coverage, entry_get(coverage, form));
}

const char *coverage_take_fresh(Coverage *coverage) {
    const Entry *entry = coverage->fresh;
    if (!entry)
        return NULL;
    coverage->fresh = entry->next_fresh;
    return entry->name;
}

/* The extra test keeps a form that has hardly been seen from looking certain. */
static double failure_rate(uint64_t failures, uint64_t tests) {
    return (double)failures / (double)(tests + 1);
}

bool coverage_suspects(Coverage *coverage, const char *form) {
    const Entry *entry = entry_get(coverage, form);
    double rate = failure_rate(entry->failures, entry->tests),
           overall = failure_rate(coverage->failures, coverage->tests);
    return rate > SUSPECT_RATE && (overall >= RUINOUS_RATE || rate > SUSPECT_FACTOR * overall);
}

size_t coverage_size(const Coverage *coverage) {
    return coverage->size;
}

static int entry_print(void **slot, void *out) {
    const Entry *entry = *slot;
    if (entry->is_covered)
        fprintf(out, "%s ", entry->name);
    return true;
}

const char *coverage_describe(Task *task, const Coverage *coverage) {
    Draft draft;
    htab_traverse_noresize(coverage->entries, entry_print, draft_open(&draft));
    char **forms = words_list(task, words_normalise(task, draft_close(task, &draft)), " ");
    FILE *out = draft_open(&draft);
    fprintf(out, "# %zu PTX form%s ran\n", coverage->size, plural(coverage->size));
    for (char **form = forms; *form; form++)
        fprintf(out, "%s\n", *form);
    fputs("# These opcodes did not:", out);
    for (size_t i = 0; ptxvm_form_at(i); i++) {
        const char *opcode = ptxvm_form_at(i)->opcode;
        bool is_told = i > 0 && text_equals(opcode, ptxvm_form_at(i - 1)->opcode);
        for (char **form = forms; !is_told && *form; form++)
            is_told = form_has_opcode(*form, opcode);
        if (!is_told)
            fprintf(out, " %s", opcode);
    }
    fputc('\n', out);
    return draft_close(task, &draft);
}
