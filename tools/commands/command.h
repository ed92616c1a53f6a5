/* command.h: what `ptxvm` needs to know of each of its commands. Results go to stdout, and all else to stderr. */
#pragma once

#include "tools/support/options.h"

typedef struct Command {
    const char *name, *operands, *summary;
    const char *details, *examples; /* whole lines, for --help */
    const OptionGroup *const *options;
    OperandRule operand_rule;
    /* Returns the exit status. The caller prints the problem in the task, if there is one. */
    int (*run)(Task *task, const CommandLine *line);
} Command;

extern const Command run_command, debug_command, check_command, ir_command, isa_command, exec_command, trace_command,
    fuzz_command;
extern const Command dap_command, diff_command, profile_command, reduce_command;
