/* debug.c: `ptxvm debug`, which steps through a launch for a person, a script or a program. */
#include <unistd.h>

#include "tools/commands/command.h"
#include "tools/debug/shell/prompt.h"
#include "tools/debug/shell/screen.h"
#include "tools/launch/device.h"
#include "tools/launch/replay.h"
#include "tools/support/terminal.h"

enum { SECONDS_TO_REACH_HANG = 1 }; /* of a launch that had not ended, and may never */

static const OptionGroup debug_options = {
    "Debugger",
    (const Option[]){
        {"json", NULL, "answer each command with one line of JSON"},
        {"tui", NULL, "start in the full-screen view"},
        {"from-start", NULL, "start at the first instruction, even if the launch is known to fail"},
        {0},
    },
};

static void debug_greet(Shell *shell, bool is_interactive) {
    if (is_interactive)
        terminal_print(stderr, STYLE_DIM,
                       "Try 'step', 'diverge', 'continue', 'back' and 'why'; 'help' lists the rest.\n");
    if (engine_is_compiler_output(shell->engine) && !engine_has_line_information(shell->engine))
        fprintf(stderr, "ptxvm: note: %s\n", engine_line_advice(shell->engine));
}

/* A script that asks for JSON gets answers to its own commands alone. */
static void debug_begin(Shell *shell, const CommandLine *line) {
    const ptxvm_capture *capture = engine_launch(shell->engine)->capture;
    const ptxvm_capture_info *info = capture ? ptxvm_capture_describe(capture) : NULL;
    if (shell->presenter != &text_presenter)
        return;
    bool is_checked = ptxvm_device_describe(engine_launch(shell->engine)->device)->is_checked;
    if (!info || (info->has_ended && !info->fault && !is_checked) || command_line_get(line, "from-start")) {
        shell->presenter->place(shell);
        return;
    }
    fprintf(stderr, "ptxvm: going to where the launch %s; 'back' and 'reverse-continue' lead towards its start\n",
            !info->has_ended ? "seems to hang"
            : info->fault    ? "fails"
                             : "has a finding of its own, or else ends");
    prompt_obey_within(shell, "continue", info->has_ended ? 0 : SECONDS_TO_REACH_HANG);
    const ptxvm_session *session = engine_session(shell->engine);
    Likeness likeness = replay_compare(shell->task, engine_launch(shell->engine), ptxvm_session_fault(session));
    if (!ptxvm_session_next(session) && likeness.is_known && !likeness.is_same)
        fprintf(stderr, "ptxvm: warning: %s\n", likeness.text);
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
        debug_begin(&shell, line);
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
    .operands = "[OPTION...] LAUNCH",
    .summary = "step through a launch, forwards and backwards",
    .details = LAUNCH_FORMS
    "\nThe ARGs are those of 'ptxvm run'. The seed is 0 unless you give another. A launch that failed in its program\n"
    "opens where it fails. Commands follow gdb, and are read from stdin if that is no terminal; 'help' lists them.\n",
    .examples = "  ptxvm debug ptx-samples/collatz.ptx\n"
                "  ptxvm debug --tui ptx-samples/bug_barrier.ptx\n"
                "  ptxvm debug hang.cu\n"
                "  ptxvm debug -k scale --launch 2 -- python3 train.py\n"
                "  printf 'diverge\\nwhy lane 0\\n' | ptxvm debug --json ptx-samples/collatz.ptx\n",
    .options = (const OptionGroup *const[]){&launch_options, &debug_options, &device_options, NULL},
    .run = debug_main,
};
