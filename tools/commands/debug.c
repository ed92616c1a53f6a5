/* debug.c: `ptxvm debug`, which steps through a launch for a person, a script or a program. */
#include <unistd.h>

#include "tools/commands/command.h"
#include "tools/debug/shell/prompt.h"
#include "tools/debug/shell/screen.h"
#include "tools/launch/device.h"
#include "tools/support/terminal.h"

static const OptionGroup debug_options = {
    "Debugger",
    (const Option[]){
        {"json", NULL, "answer each command with one line of JSON"},
        {"tui", NULL, "start in the full-screen view"},
        {0},
    },
};

static void debug_greet(Shell *shell, bool is_interactive) {
    if (is_interactive)
        terminal_print(stderr, STYLE_DIM,
                       "Try 'step', 'diverge', 'continue', 'back' and 'why'; 'help' lists the rest.\n");
    if (engine_is_compiler_output(shell->engine) && !engine_has_line_information(shell->engine))
        fprintf(stderr, "ptxvm: note: %s\n", engine_line_advice(shell->engine));
    if (shell->presenter == &text_presenter)
        shell->presenter->place(shell);
}

static int debug_main(Task *task, const CommandLine *line) {
    bool is_json = command_line_get(line, "json") != NULL;
    bool is_interactive = !is_json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    Shell shell;
    if (!shell_open(task, &shell, line, is_json ? &json_presenter : &text_presenter))
        return task->status;
    bool can_start = !command_line_get(line, "tui") || screen_open(&shell);
    if (can_start) {
        debug_greet(&shell, is_interactive);
        if (is_interactive)
            prompt_converse(&shell);
        else
            prompt_read_script(&shell, !is_json);
    }
    shell_close(&shell);
    return can_start ? STATUS_OK : (int)task->status;
}

const Command debug_command = {
    .name = "debug",
    .operands = "FILE.ptx [OPTION...] [ARG...]",
    .summary = "step through a launch, forwards and backwards",
    .details =
        "The launch is given as for 'ptxvm run', and its seed is 0 unless you give another. Commands follow gdb, and\n"
        "are read from stdin if that is no terminal; 'help' lists them.\n",
    .examples = "  ptxvm debug ptx-samples/collatz.ptx\n"
                "  ptxvm debug --tui ptx-samples/bug_barrier.ptx\n"
                "  printf 'diverge\\nwhy lane 0\\n' | ptxvm debug --json ptx-samples/collatz.ptx\n",
    .options = (const OptionGroup *const[]){&launch_options, &debug_options, &device_options, NULL},
    .run = debug_main,
};
