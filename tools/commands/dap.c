/* dap.c: `ptxvm dap`, the debugger for an editor. */
#include "tools/commands/command.h"
#include "tools/dap/adapter.h"

static int dap_main(Task *task, const CommandLine *line) {
    if (line->operand_count > 0 || line->program) {
        task_record(task, STATUS_USAGE, "dap takes no operands: the editor's launch request names the file");
        return task->status;
    }
    return adapter_serve(task) ? STATUS_OK : (int)task->status;
}

const Command dap_command = {
    .name = "dap",
    .operands = "",
    .summary = "serve the debugger to an editor, by the Debug Adapter Protocol",
    .details = "An editor starts this command, and speaks to it on stdin and stdout. Its launch request takes:\n"
               "  program       the PTX file\n"
               "  args          the rest of a launch, as a list of words\n"
               "  cwd           where relative paths start\n"
               "  stopOnEntry   stop before the first instruction\n"
               "  stopAtExit    stop after the last, so that going back still works\n"
               "  view          source (the default, where there is line information) or ptx\n",
    .examples = "  ptxvm dap\n",
    .options = (const OptionGroup *const[]){NULL},
    .run = dap_main,
};
