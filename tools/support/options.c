#include "tools/support/options.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>

#include "tools/support/near_miss.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

enum { OPTION_LIMIT = 64, FIRST_CODE = 256, HELP_COLUMN = 28 };

static const Option help_option = {"help", .letter = 'h'};

/* A command's options as getopt_long wants them. It returns an option's letter, or else FIRST_CODE plus its index. */
typedef struct Table {
    const Option *options[OPTION_LIMIT];
    struct option names[OPTION_LIMIT + 1];
    char letters[2 * OPTION_LIMIT + 3];
    int count;
} Table;

static void table_add(Table *table, const Option *option) {
    assert(table->count < OPTION_LIMIT);
    int code = option->letter ? option->letter : FIRST_CODE + table->count;
    table->options[table->count] = option;
    table->names[table->count++] =
        (struct option){option->name, option->value ? required_argument : no_argument, NULL, code};
    if (option->letter)
        snprintf(strchr(table->letters, '\0'), 3, "%c%s", option->letter, option->value ? ":" : "");
}

static const Option *table_find(const Table *table, int code) {
    for (int i = 0; i < table->count; i++)
        if (table->names[i].val == code)
            return table->options[i];
    return NULL;
}

static bool option_refuse(Task *task, const Table *table, const char *word) {
    const char *name = word + strspn(word, "-");
    NearMiss near_miss = {.typed = task_copy(task, name, strcspn(name, "="))};
    for (int i = 0; i < table->count; i++)
        near_miss_offer(&near_miss, table->options[i]->name);
    return task_fail(task, STATUS_USAGE, "unknown option %.*s%s", (int)strcspn(word, "="), word,
                     near_miss_text(task, &near_miss, "--"));
}

/* Reads the option at the start of `*words`, and steps past it. getopt_long sees no more than that option, since it
 * would take a negative number for another. */
static bool option_read(Task *task, const Table *table, char ***words, CommandLine *line) {
    char *window[] = {"ptxvm", (*words)[0], (*words)[1], NULL};
    optind = 0;
    int code = getopt_long(window[2] ? 3 : 2, window, table->letters, table->names, NULL);
    const Option *option = table_find(table, code == '?' || code == ':' ? optopt : code);
    if (!option || optind == 1)
        return option_refuse(task, table, window[1]);
    *words += optind - 1;
    if (option == &help_option) {
        line->wants_help = true;
        return true;
    }
    if (code == ':')
        return task_fail(task, STATUS_USAGE, "--%s needs a value: %s", option->name, option->value);
    if (code == '?')
        return task_fail(task, STATUS_USAGE, "--%s takes no value", option->name);
    line->options[line->option_count++] = (Word){option, option->value ? optarg : "1"};
    return true;
}

static bool word_is_option(const char *word) {
    if (word[0] != '-' || word[1] == '\0' || word[1] == '.' || isdigit((unsigned char)word[1]))
        return false;
    return strcasecmp(word, "-inf") != 0 && strcasecmp(word, "-infinity") != 0 && strcasecmp(word, "-nan") != 0;
}

bool command_line_parse(Task *task, const OptionGroup *const *groups, OperandRule rule, char **words,
                        CommandLine *line) {
    Table table = {.letters = "+:"};
    table_add(&table, &help_option);
    for (; *groups; groups++)
        for (const Option *option = (*groups)->options; option->name; option++)
            table_add(&table, option);

    size_t count = 0;
    while (words[count])
        count++;
    *line = (CommandLine){task_alloc(task, count, sizeof(Word)), task_alloc(task, count, sizeof(Word))};

    while (*words && !line->wants_help) {
        if (text_equals(*words, "--")) {
            for (words++; rule == OPERANDS_ONLY && *words; words++)
                line->operands[line->operand_count++] = (Word){.text = *words};
            line->program = *words ? words : NULL;
            break;
        }
        if (word_is_option(*words)) {
            if (!option_read(task, &table, &words, line))
                return false;
        } else if (rule == OPERAND_STARTS_PROGRAM) {
            line->program = words;
            break;
        } else {
            line->operands[line->operand_count++] = (Word){.text = *words++};
        }
    }
    return true;
}

const char *command_line_get(const CommandLine *line, const char *name) {
    for (size_t i = line->option_count; i-- > 0;)
        if (text_equals(line->options[i].option->name, name))
            return line->options[i].text;
    return NULL;
}

static void option_print_help(FILE *stream, const Option *option) {
    int width = option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "  ");
    width += fprintf(stream, "--%s %s", option->name, option->value ? option->value : "");
    fprintf(stream, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
}

void options_print_help(FILE *stream, const OptionGroup *const *groups) {
    for (; *groups; groups++) {
        if ((*groups)->title)
            terminal_print(stream, STYLE_BOLD, "\n%s:\n", (*groups)->title);
        for (const Option *option = (*groups)->options; option->name; option++)
            option_print_help(stream, option);
    }
}
