/* options.h: splits a command's words into options and operands, by tables that also give its help.
 * Options may stand anywhere before `--`, and a negative number is an operand. */
#pragma once

#include <stdio.h>

#include "tools/support/task.h"

typedef struct Option {
    const char *name;
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
    char letter;
} Option;

/* `options` ends with a null name. A command has a list of these that ends with NULL. */
typedef struct OptionGroup {
    const char *title; /* NULL keeps the group out of the help */
    const Option *options;
} OptionGroup;

typedef struct Word {
    const Option *option; /* NULL for an operand */
    const char *text;     /* the operand, or the option's value: "1" for one that takes none */
    const char *file;     /* the file that holds the word, which its paths are relative to; NULL if it was typed */
} Word;

typedef struct CommandLine {
    Word *options, *operands;
    size_t option_count, operand_count;
    char **program; /* the words after `--`, ending with NULL; NULL if there are none */
    bool wants_help;
} CommandLine;

typedef enum OperandRule {
    OPERANDS_THEN_PROGRAM, /* the words after `--` are a program */
    OPERANDS_ONLY,         /* they are operands too */
    OPERAND_STARTS_PROGRAM /* `--` may be left out */
} OperandRule;

/* `words` ends with NULL. */
bool command_line_parse(Task *task, const OptionGroup *const *groups, OperandRule rule, char **words,
                        CommandLine *line);
/* The value of the option's last use, or NULL. */
const char *command_line_get(const CommandLine *line, const char *name);

void options_print_help(FILE *stream, const OptionGroup *const *groups);
