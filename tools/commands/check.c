/* check.c: `ptxvm check`, which validates files and runs nothing. */
#include "tools/commands/command.h"
#include "tools/launch/source.h"
#include "tools/support/terminal.h"

static bool file_check(ptxvm_device *device, const char *path) {
    Task task = task_open();
    File source;
    ptxvm_module *module = NULL;
    bool is_valid = source_read(&task, path, &source) && source_load(&task, device, &source, &module);
    if (is_valid) {
        source_print_warnings(&source, module);
        ptxvm_module_unload(module);
        if (terminal_is_interactive(stdout))
            printf("%s: ok\n", source.path);
    } else {
        terminal_complain("error", task.problem);
    }
    task_close(&task);
    return is_valid;
}

static int check_main(Task *task, const CommandLine *line) {
    if (line->operand_count == 0) {
        task_record(task, STATUS_USAGE, "no PTX file was given; --help shows examples");
        return task->status;
    }
    ptxvm_device *device = NULL;
    if (!task_check(task, ptxvm_device_create(NULL, &device)))
        return task->status;
    bool are_valid = true;
    for (size_t i = 0; i < line->operand_count; i++)
        are_valid &= file_check(device, line->operands[i].text);
    ptxvm_device_destroy(device);
    return are_valid ? STATUS_OK : STATUS_REJECTED;
}

const Command check_command = {
    .name = "check",
    .operands = "FILE...",
    .summary = "validate PTX, and point at each mistake",
    .details = "Errors go to stderr as FILE:LINE:COL: error: message, and make the status 1.\n"
               "Legal PTX that ptxvm cannot run gets a warning. The file - is stdin.\n",
    .examples = "  ptxvm check ptx-samples/*.ptx\n"
                "  nvcc -ptx -o /dev/stdout kernel.cu | ptxvm check -\n",
    .options = (const OptionGroup *const[]){NULL},
    .operand_rule = OPERANDS_ONLY,
    .run = check_main,
};
