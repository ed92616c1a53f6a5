#include "tools/debug/shell/shell.h"

#include <ctype.h>
#include <stdlib.h>

#include "tools/support/near_miss.h"
#include "tools/support/text.h"

static void shell_collect(void *context, ptxvm_channel channel, const char *text, size_t length) {
    const Shell *shell = context;
    fwrite(text, 1, length, channel == PTXVM_PRINTF ? shell->output : stderr);
}

bool shell_open(Task *task, Shell *shell, const CommandLine *line, const Presenter *presenter) {
    *shell = (Shell){.presenter = presenter, .task = task};
    shell->output = open_memstream(&shell->output_text, &shell->output_size);
    if (!shell->output)
        return task_fail(task, STATUS_REJECTED, "out of memory");
    shell->engine = engine_open(task, line, shell_collect, shell);
    if (!shell->engine)
        shell_close(shell);
    return shell->engine != NULL;
}

void shell_close(Shell *shell) {
    if (shell->engine)
        engine_close(shell->engine);
    fclose(shell->output);
    free(shell->output_text);
    *shell = (Shell){0};
}

const char *shell_take_output(Shell *shell, size_t *size) {
    fflush(shell->output);
    *size = shell->output_size;
    const char *text = task_copy(shell->task, shell->output_text, *size);
    rewind(shell->output);
    return text;
}

Scope shell_scope(const Shell *shell) {
    Place place = engine_place(shell->engine, engine_focus(shell->engine).warp);
    size_t count = 0;
    return engine_backtrace(shell->task, shell->engine, &place, &count)[shell->frame];
}

static bool verb_has_alias(const Verb *verb, const char *name) {
    for (const char *alias = verb->aliases; *alias; alias = strchr(alias, ' ') + 1) {
        const char *rest = text_after(alias, name);
        if (rest && *rest == ' ')
            return true;
    }
    return false;
}

const Verb *verb_find(Task *task, const char *name) {
    NearMiss near_miss = {.typed = name};
    const Verb *found = NULL;
    const char *candidates = NULL;
    size_t count = 0;
    for (const Verb *verb = verbs; verb->name; verb++) {
        if (text_equals(verb->name, name) || verb_has_alias(verb, name))
            return verb;
        near_miss_offer(&near_miss, verb->name);
        if (text_after(verb->name, name)) {
            candidates = task_join(task, candidates, verb->name);
            found = verb;
            count++;
        }
    }
    if (count == 1)
        return found;
    if (count > 1)
        task_record(task, STATUS_USAGE, "'%s' could be %s", name, candidates);
    else
        task_record(task, STATUS_USAGE, "unknown command '%.60s'%s", name,
                    near_miss.best ? near_miss_text(task, &near_miss, "") : "; 'help' lists them");
    return NULL;
}

/* The name ends where its letters do, so `x/4f` and `p%r1` need no space. */
static const Verb *shell_dispatch(Shell *shell, char *line) {
    size_t length = 0;
    while (isalpha((unsigned char)line[length]) || (line[length] == '-' && isalpha((unsigned char)line[length + 1])))
        length++;
    length = length ? length : strcspn(line, " \t");
    const Verb *verb = verb_find(shell->task, task_copy(shell->task, line, length));
    char *operands = text_trim(line + length);
    if (verb && *operands && !*verb->operands) {
        task_record(shell->task, STATUS_USAGE, "%s takes nothing after it", verb->name);
        return NULL;
    }
    if (verb && !*operands && *verb->operands && verb->operands[strlen(verb->operands) - 1] != ']') {
        task_record(shell->task, STATUS_USAGE, "usage: %s %s", verb->name, verb->operands);
        return NULL;
    }
    shell->verb = verb;
    return verb && (verb->obey ? verb->obey(shell, operands) : verb->obey_alone(shell)) ? verb : NULL;
}

const Verb *shell_obey(Shell *shell, const char *line) {
    Task task = task_open(), *outer = shell->task;
    shell->task = &task;
    char *words = text_trim(task_format(&task, "%s", line));
    const Verb *verb = NULL;
    if (*words && *words != '#' && !(verb = shell_dispatch(shell, words)))
        shell->presenter->error(shell, task.problem);
    fflush(stdout);
    shell->task = outer;
    task_close(&task);
    return verb;
}
