/* main.c: finds the command, gives help, and turns a problem into a message and an exit status. */
#include "tools/commands/command.h"
#include "tools/launch/device.h"
#include "tools/support/file.h"
#include "tools/support/near_miss.h"
#include "tools/support/streams.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

static const Command *const commands[] = {&run_command,     &debug_command, &dap_command,  &check_command,
                                          &ir_command,      &isa_command,   &exec_command, &trace_command,
                                          &profile_command, &fuzz_command,  &diff_command, &reduce_command};

static void overview_print(FILE *stream) {
    fputs("ptxvm runs PTX kernels on the CPU, with a GPU's results and every access checked.\n\n", stream);
    terminal_print(stream, STYLE_BOLD, "Usage:");
    fputs(" ptxvm COMMAND ...\n", stream);
    terminal_print(stream, STYLE_BOLD, "\nCommands:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-7s %s\n", commands[i]->name, commands[i]->summary);
    terminal_print(stream, STYLE_BOLD, "\nExamples:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "%.*s\n", (int)strcspn(commands[i]->examples, "\n"), commands[i]->examples);
    fputs("\n'ptxvm COMMAND --help' gives a command's options, and 'ptxvm --version' the version.\n"
          "Exit status: 0 success, 1 input rejected, 2 bad usage, 3 the kernel faulted or hung, 4 a finding or a "
          "mismatch.\n",
          stream);
}

static void command_print_help(const Command *command) {
    printf("ptxvm %s: %s.\n\n", command->name, command->summary);
    terminal_print(stdout, STYLE_BOLD, "Usage:");
    printf(" ptxvm %s %s\n\n%s", command->name, command->operands, command->details);
    options_print_help(stdout, command->options);
    terminal_print(stdout, STYLE_BOLD, "\nExamples:\n");
    fputs(command->examples, stdout);
}

static const Command *command_find(Task *task, const char *name) {
    NearMiss near_miss = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equals(commands[i]->name, name))
            return commands[i];
        near_miss_offer(&near_miss, commands[i]->name);
    }
    if (path_has_extension(name, ".ptx"))
        near_miss.best = task_format(task, "run %s", name);
    task_record(task, STATUS_USAGE, "unknown command '%s'%s", name,
                near_miss.best ? near_miss_text(task, &near_miss, "ptxvm ") : "; 'ptxvm --help' lists them");
    return NULL;
}

static int words_obey(Task *task, char **words) {
    if (!words[0]) {
        overview_print(stderr);
        return STATUS_USAGE;
    }
    if (text_equals(words[0], "--version")) {
        printf("ptxvm %s\n", ptxvm_version());
        return STATUS_OK;
    }
    bool wants_help = text_equals(words[0], "help") || text_equals(words[0], "--help") || text_equals(words[0], "-h");
    if (wants_help && !words[1]) {
        overview_print(stdout);
        return STATUS_OK;
    }
    words += wants_help;
    const Command *command = command_find(task, words[0]);
    CommandLine line;
    if (!command || !command_line_parse(task, command->options, command->operand_rule, words + 1, &line))
        return task->status;
    if (!wants_help && !line.wants_help)
        return device_begin_report(task, &line) ? command->run(task, &line) : (int)task->status;
    command_print_help(command);
    return STATUS_OK;
}

int main(int argc, char **argv) {
    Task task = task_open();
    streams_prepare();
    int status = words_obey(&task, argv + (argc > 0));
    const char *problem = status != STATUS_OK ? task.problem : NULL;
    if (problem)
        terminal_complain("error", problem);
    if (!(problem && status == STATUS_REJECTED) && !streams_finish(&task)) {
        terminal_complain("error", task.problem);
        status = status == STATUS_OK ? STATUS_REJECTED : status;
    }
    task_close(&task);
    return status;
}
