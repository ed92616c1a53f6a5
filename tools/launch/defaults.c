#include "tools/launch/defaults.h"

#include <libiberty/libiberty.h>

#include "tools/support/text.h"

#define BLANKS " \t"

/* The text after "// launch:", or NULL. */
static char *defaults_find(Scope *scope, const File *source, size_t *line_number) {
    const char *line = file_text(source);
    for (*line_number = 1; *line; ++*line_number) {
        const char *comment = text_after(line + strspn(line, BLANKS), "//");
        const char *words = comment ? text_after(comment + strspn(comment, BLANKS), "launch:") : NULL;
        if (words)
            return text_trim(scope_copy(scope, words, strcspn(words, "\r\n")));
        line = strchrnul(line, '\n');
        line += *line != '\0';
    }
    return NULL;
}

/* Splits as a shell does, with quotation marks. */
static char **words_split(Scope *scope, const char *text) {
    char **split = buildargv(text);
    size_t count = (size_t)countargv(split);
    char **words = scope_alloc(scope, count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = scope_format(scope, "%s", split[i]);
    freeargv(split);
    return words;
}

bool defaults_apply(Scope *scope, const File *source, const OptionGroup *const *groups, CommandLine *line) {
    size_t line_number = 0;
    const char *text = defaults_find(scope, source, &line_number);
    if (!text || !*text)
        return true;
    CommandLine defaults;
    if (!command_line_parse(scope, groups, OPERANDS_THEN_PROGRAM, words_split(scope, text), &defaults))
        return scope_fail(scope, STATUS_REJECTED, "%s:%zu: in the launch line: %s", source->path, line_number,
                          scope->problem);
    if (defaults.program || defaults.wants_help)
        return scope_fail(scope, STATUS_REJECTED, "%s:%zu: a launch line holds only a launch's options and ARGs",
                          source->path, line_number);

    Word *options = scope_alloc(scope, defaults.option_count + line->option_count, sizeof *options);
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
