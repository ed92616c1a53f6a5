#include "tools/launch/defaults.h"

#include "tools/support/child.h"
#include "tools/support/text.h"

#define BLANKS " \t"

/* The text after "// launch:", or NULL. */
static char *defaults_find(Task *task, const File *source, size_t *line_number) {
    const char *line = file_text(source);
    for (*line_number = 1; *line; ++*line_number) {
        const char *comment = text_after(line + strspn(line, BLANKS), "//");
        const char *words = comment ? text_after(comment + strspn(comment, BLANKS), "launch:") : NULL;
        if (words)
            return text_trim(task_copy(task, words, strcspn(words, "\r\n")));
        line = strchrnul(line, '\n');
        line += *line != '\0';
    }
    return NULL;
}

bool defaults_apply(Task *task, const File *source, const OptionGroup *const *groups, CommandLine *line) {
    size_t line_number = 0;
    const char *text = defaults_find(task, source, &line_number);
    if (!text || !*text)
        return true;
    CommandLine defaults;
    if (!command_line_parse(task, groups, OPERANDS_THEN_PROGRAM, words_split(task, text), &defaults))
        return task_fail(task, STATUS_REJECTED, "%s:%zu: in the launch line: %s", source->path, line_number,
                         task->problem);
    if (defaults.program || defaults.wants_help || command_line_get(&defaults, "compiler") ||
        command_line_get(&defaults, "report"))
        return task_fail(task, STATUS_REJECTED, "%s:%zu: a launch line holds only a launch's options and ARGs",
                         source->path, line_number);

    Word *options = task_alloc(task, defaults.option_count + line->option_count, sizeof *options);
    for (size_t i = 0; i < defaults.option_count; i++)
        options[i] = (Word){defaults.options[i].option, defaults.options[i].text, source->path};
    memcpy(options + defaults.option_count, line->options, line->option_count * sizeof *options);
    line->options = options;
    line->option_count += defaults.option_count;

    if (line->operand_count == 0) {
        line->operands = defaults.operands;
        line->operand_count = defaults.operand_count;
        for (size_t i = 0; i < line->operand_count; i++)
            line->operands[i].file = source->path;
    }
    return true;
}
