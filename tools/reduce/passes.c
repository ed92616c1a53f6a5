#include "tools/reduce/passes.h"

#include <ctype.h>

#include "tools/reduce/units.h"
#include "tools/support/text.h"

typedef struct Survey {
    const char *text;
    Units units;
    Edits edits; /* with no items while they are being counted */
} Survey;

static void edit_add(Survey *survey, Edit edit) {
    if (survey->edits.items)
        survey->edits.items[survey->edits.count] = edit;
    survey->edits.count++;
}

/* The cut takes its whole lines if nothing else is on them. */
static Edit cut_of(const Survey *survey, const char *start, const char *end) {
    const char *before = start, *after = end + strspn(end, " \t\r");
    while (before > survey->text && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    bool starts_line = before == survey->text || before[-1] == '\n';
    if (starts_line && *after == '\n')
        return (Edit){before, after + 1};
    return (Edit){*after == '\n' ? before : start, after};
}

static void unit_cut(Survey *survey, const Unit *unit, unsigned kind) {
    if (unit->kind == kind)
        edit_add(survey, cut_of(survey, unit->start, unit->end));
}

static const Unit *brace_match(const Survey *survey, const Unit *open) {
    size_t depth = 0;
    for (const Unit *unit = open; unit < survey->units.items + survey->units.count; unit++) {
        depth += (unit->kind == UNIT_OPEN) - (unit->kind == UNIT_CLOSE);
        if (depth == 0)
            return unit;
    }
    return open;
}

/* A function, a section or a scope, with all that it holds; or only a scope's braces. */
static void block_cut(Survey *survey, const Unit *unit, unsigned keeps_contents) {
    if (unit->kind != UNIT_OPEN)
        return;
    const Unit *head = unit > survey->units.items && unit[-1].kind == UNIT_HEAD ? unit - 1 : unit;
    const Unit *close = brace_match(survey, unit);
    Edit edit = cut_of(survey, head->start, keeps_contents ? unit->end : close->end);
    edit.partner = keeps_contents ? close->start : NULL;
    if (!keeps_contents || head == unit)
        edit_add(survey, edit);
}

static void guard_cut(Survey *survey, const Unit *unit, unsigned unused) {
    (void)unused;
    if (unit->kind != UNIT_INSTRUCTION || *unit->start != '@')
        return;
    const char *end = unit->start + strspn(unit->start, "@! \t");
    end += name_length(end);
    edit_add(survey, (Edit){unit->start, end + strspn(end, " \t")});
}

/* Registers such as %rd1 and %rd27 are likely to be of one type. */
static bool names_are_alike(Name a, Name b) {
    size_t stem = strcspn(a.text, DIGITS);
    if (stem >= a.length)
        return (a.text[0] == '%') == (b.text[0] == '%') && !isdigit((unsigned char)b.text[0]);
    return stem < b.length && strncmp(a.text, b.text, stem) == 0 && isdigit((unsigned char)b.text[stem]);
}

/* Cuts an instruction, and has its readers read one of its sources: that shortens a chain and does not break it. */
static void instruction_bypass(Survey *survey, const Unit *unit, unsigned source) {
    if (unit->kind != UNIT_INSTRUCTION || *unit->start == '@')
        return;
    const char *at = unit->start + strcspn(unit->start, " \t\n;");
    at += strspn(at, " \t\n");
    Edit edit = cut_of(survey, unit->start, unit->end);
    edit.old_name = (Name){at, name_length(at)};
    while (edit.old_name.length && at < unit->end && (at = memchr(at, ',', (size_t)(unit->end - at)))) {
        at += strspn(at, ", \t\n");
        edit.new_name = (Name){at, name_length(at)};
        if (edit.new_name.length && names_are_alike(edit.old_name, edit.new_name) && source-- == 0) {
            edit_add(survey, edit);
            return;
        }
    }
}

/* A parameter, a declared name or an initial value, with the comma after it; or the last, with the comma before. */
static void item_cut(Survey *survey, const Unit *unit, unsigned unused) {
    (void)unused;
    if (unit->kind != UNIT_HEAD && unit->kind != UNIT_DECLARATION)
        return;
    const char *opener = NULL;
    for (const char *at = unit->start; at < unit->end; at++) {
        if (*at == ',' && !opener) {
            const char *name = at;
            while (name > unit->start && !isspace((unsigned char)name[-1]))
                name--;
            edit_add(survey, (Edit){name, at + 1 + strspn(at + 1, " ")});
        } else if (*at == ',' && *opener != ',') {
            edit_add(survey, (Edit){opener + 1, at + 1 + strspn(at + 1, " ")});
        } else if (opener && strchr(",)};", *at) && at > opener + 1) {
            edit_add(survey, (Edit){opener + (*opener != ','), at});
        }
        opener = strchr(",({", *at) ? at : strchr(")}", *at) ? NULL : opener;
    }
}

/* Blank lines, and line breaks inside a statement. */
static void lines_join(Survey *survey, const Unit *unit, unsigned unused) {
    (void)unused;
    const char *gap = unit > survey->units.items ? unit[-1].end : survey->text;
    const char *first = memchr(gap, '\n', (size_t)(unit->start - gap));
    const char *last = memrchr(gap, '\n', (size_t)(unit->start - gap));
    if (first != last || (first && gap == survey->text))
        edit_add(survey, (Edit){gap == survey->text ? gap : first + 1, last + 1});
    if (unit->kind == UNIT_COMMENT || memmem(unit->start, (size_t)(unit->end - unit->start), "//", 2))
        return;
    for (const char *at = unit->start; (at = memchr(at, '\n', (size_t)(unit->end - at)));) {
        const char *end = at + strspn(at, " \t\r\n");
        end = end < unit->end ? end : unit->end;
        edit_add(survey, (Edit){at, end, .leaves_space = at[-1] != '(' && *end != ')'});
        at = end;
    }
}

static const struct Pass {
    void (*visit)(Survey *survey, const Unit *unit, unsigned argument);
    unsigned argument;
} PASSES[] = {
    {block_cut, false},
    {unit_cut, UNIT_NOTE},
    {unit_cut, UNIT_COMMENT},
    {instruction_bypass, 0},
    {unit_cut, UNIT_INSTRUCTION},
    {instruction_bypass, 1},
    {guard_cut},
    {unit_cut, UNIT_LABEL},
    {unit_cut, UNIT_DECLARATION},
    {block_cut, true},
    {item_cut},
    {lines_join},
};

static void pass_survey(const struct Pass *pass, Survey *survey) {
    survey->edits.count = 0;
    for (size_t i = 0; i < survey->units.count; i++)
        pass->visit(survey, &survey->units.items[i], pass->argument);
}

bool pass_list(Task *task, size_t pass, const char *text, Edits *edits) {
    if (pass >= COUNT_OF(PASSES))
        return false;
    Survey survey = {text, units_split(task, text)};
    pass_survey(&PASSES[pass], &survey);
    survey.edits.items = task_alloc(task, survey.edits.count + 1, sizeof(Edit));
    pass_survey(&PASSES[pass], &survey);
    *edits = survey.edits;
    return true;
}
