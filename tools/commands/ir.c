/* ir.c: `ptxvm ir`, which shows what a file's functions are lowered to. */
#include "tools/commands/command.h"
#include "tools/launch/device.h"
#include "tools/launch/names.h"
#include "tools/launch/source.h"

static bool function_print(Task *task, const ptxvm_function *function) {
    char *text = NULL;
    if (!task_check(task, ptxvm_function_disassemble(function, &text)))
        return false;
    fputs(task_take(task, text), stdout);
    return true;
}

static bool module_print(Task *task, const ptxvm_module *module, const char *name, size_t *printed) {
    if (name) {
        const ptxvm_function *function = function_choose(task, module, name);
        return function && function_print(task, function);
    }
    for (const ptxvm_function *const *function = ptxvm_module_functions(module); *function; function++) {
        if ((*printed)++)
            putchar('\n');
        if (!function_print(task, *function))
            return false;
    }
    return true;
}

/* With a kernel's name, only the one that has it. */
static bool texts_read(Task *task, const CommandLine *line, Texts *texts) {
    const char *kernel = command_line_get(line, "kernel");
    File file;
    if (!file_read(task, line->operands[0].text, &file) ||
        !source_unpack(task, (Compilation){&file, command_line_get(line, "compiler")}, texts) ||
        (kernel && !source_choose(task, file.path, *texts, kernel, texts->items)))
        return false;
    texts->count = kernel ? 1 : texts->count;
    return true;
}

static int ir_main(Task *task, const CommandLine *line) {
    if (line->operand_count != 1) {
        task_record(task, STATUS_USAGE, "ir takes one PTX file; --help shows examples");
        return task->status;
    }
    Texts texts;
    ptxvm_device *device = NULL;
    if (!texts_read(task, line, &texts) || !device_open(task, line, NULL, NULL, &device))
        return task->status;
    bool is_shown = true;
    for (size_t i = 0, printed = 0; is_shown && i < texts.count; i++) {
        ptxvm_module *module = NULL;
        is_shown = source_load(task, device, &texts.items[i], &module) &&
                   module_print(task, module, command_line_get(line, "kernel"), &printed);
    }
    ptxvm_device_destroy(device);
    return is_shown ? STATUS_OK : task->status;
}

static const OptionGroup ir_options = {
    "Choice",
    (const Option[]){{"kernel", "NAME", "only this kernel or .func", 'k'}, {0}},
};

const Command ir_command = {
    .name = "ir",
    .operands = "FILE.ptx [OPTION...]",
    .summary = "show the IR that PTX is lowered to",
    .details = "This is the IR that 'ptxvm run' executes with the same options.\n",
    .examples = "  ptxvm ir ptx-samples/vector_add.ptx\n"
                "  ptxvm ir ptx-samples/recursion.ptx -k factorial --lowering plain\n",
    .options = (const OptionGroup *const[]){&ir_options, &compiler_options, &device_options, NULL},
    .operand_rule = OPERANDS_ONLY,
    .run = ir_main,
};
