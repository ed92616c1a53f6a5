/* check.c: `ptxvm check`, which validates files and runs nothing. */
#include "tools/commands/command.h"
#include "tools/launch/source.h"
#include "tools/support/terminal.h"

static bool text_check(Task *task, ptxvm_device *device, const File *text) {
    ptxvm_module *module = NULL;
    if (!source_load(task, device, text, &module))
        return false;
    source_print_warnings(module);
    ptxvm_module_unload(module);
    return true;
}

static bool file_check(ptxvm_device *device, const char *path, const char *compiler) {
    Task task = task_open();
    File file;
    Texts texts;
    bool is_read = file_read(&task, path, &file) && source_unpack(&task, (Compilation){&file, compiler}, &texts);
    bool is_valid = is_read;
    for (size_t i = 0; is_read && i < texts.count; i++)
        is_valid &= text_check(&task, device, &texts.items[i]);
    if (!is_valid)
        terminal_complain("error", task.problem);
    else if (terminal_is_interactive(stdout))
        printf("%s: ok\n", file.path);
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
        are_valid &= file_check(device, line->operands[i].text, command_line_get(line, "compiler"));
    ptxvm_device_destroy(device);
    return are_valid ? STATUS_OK : STATUS_REJECTED;
}

const Command check_command = {
    .name = "check",
    .operands = "FILE...",
    .summary = "validate PTX, and point at each mistake",
    .details = "Errors go to stderr as FILE:LINE:COL: error: message, and make the status 1.\n"
               "Legal PTX that ptxvm cannot run gets a warning. The file - is stdin.\n"
               "A .cu file, a capture, a fat binary or an executable stands for the PTX in it.\n",
    .examples = "  ptxvm check ptx-samples/*.ptx\n"
                "  nvcc -ptx -o /dev/stdout kernel.cu | ptxvm check -\n",
    .options = (const OptionGroup *const[]){&compiler_options, NULL},
    .operand_rule = OPERANDS_ONLY,
    .run = check_main,
};
