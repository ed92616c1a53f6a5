#include "tools/fuzz/campaign/reference.h"

#include "tools/fuzz/kit/words.h"
#include "tools/launch/launch.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

/* Clang has no CUDA headers here, so it is told what they would say of the keywords. */
const char *compiler_plain_variant(const Compiler *compiler) {
    if (!compiler || compiler->family != FAMILY_CLANG)
        return "";
    return "-O2 --cuda-gpu-arch=sm_70 -include__clang_cuda_builtin_vars.h -D__global__=__attribute__((global)) "
           "-D__device__=__attribute__((device)) -D__host__=__attribute__((host)) "
           "-D__shared__=__attribute__((shared)) -D__constant__=__attribute__((constant))";
}

const char *launch_line_find(Task *task, const char *text) {
    for (char **line = words_list(task, text, "\r\n"); *line; line++) {
        size_t marks = strspn(*line, "/; \t");
        const char *words = text_after(*line + marks, "launch:");
        if (words && strcspn(*line, "/;") < marks)
            return words;
    }
    return NULL;
}

static Compiler compiler_unoptimised(Task *task, const Compiler *subject) {
    Compiler compiler = *subject;
    compiler.flags = subject->family == FAMILY_NVCC ? "-G" : "-O0";
    for (char **flag = words_list(task, subject->flags, " \t"); *flag; flag++)
        if (!text_after(*flag, "-O") && !text_equals(*flag, "-G"))
            compiler.flags = task_format(task, "%s %s", compiler.flags, *flag);
    return compiler;
}

static const char *launch_line_guess(Task *task, const ptxvm_function *kernel) {
    const char *words = task_format(task, "-k %s", shell_quote(task, kernel->name));
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const ptxvm_parameter *parameter = kernel->parameters[i];
        if (parameter->is_array)
            words = task_format(task, "%s 'inline u8:%u=1'", words, parameter->size);
        else if (parameter->size == sizeof(ptxvm_address) && parameter->type[0] != 'f')
            words = task_format(task, "%s u32:4096=iota", words);
        else
            words = task_format(task, "%s 32", words);
    }
    return words;
}

static TrialArgument argument_of_launch(Task *task, const Launch *launch, size_t index) {
    const ptxvm_parameter *parameter = launch->request.kernel->parameters[index];
    const void *value = launch->request.arguments[index];
    for (const Buffer *buffer = launch->buffers.first; buffer; buffer = buffer->next) {
        if (buffer->role != BUFFER_ARGUMENT || parameter->size != sizeof buffer->address ||
            memcmp(value, &buffer->address, sizeof buffer->address) != 0)
            continue;
        const char *type = buffer->array.type->kind == VALUE_UNTYPED ? "u8" : buffer->array.type->name;
        return (TrialArgument){task_format(task, "%s", buffer->name), type, array_size(&buffer->array), true,
                               buffer->array.bytes};
    }
    const ValueType *type = parameter->is_array ? NULL : value_type_sized(VALUE_UNSIGNED, parameter->size);
    return (TrialArgument){task_format(task, "%s", parameter->name), type ? type->name : "u8", parameter->size, false,
                           value};
}

/* Sets the launch up as `ptxvm run` would, from a copy of the PTX that starts with the line. */
static bool trial_prepare(Task *task, const Bench *bench, const char *ptx, const char *words, Trial *trial) {
    Word file = {.text = path_join(task, bench->scratch, "reference.ptx")};
    if (!path_write(task, file.text, task_format(task, "// launch: %s\n%s", words, ptx)))
        return false;
    Launch launch;
    bool is_ready = launch_prepare(task, &(CommandLine){.options = &file, .operands = &file, .operand_count = 1}, NULL,
                                   NULL, &launch);
    if (is_ready) {
        const ptxvm_launch *request = &launch.request;
        *trial = (Trial){task_format(task, "%s", request->kernel->name), request->grid, request->block,
                         request->shared_size, .argument_count = request->kernel->parameter_count};
        trial->arguments = task_alloc(task, trial->argument_count, sizeof *trial->arguments);
        for (size_t i = 0; i < trial->argument_count; i++)
            trial->arguments[i] = argument_of_launch(task, &launch, i);
    }
    launch_close(&launch);
    return is_ready;
}

/* Each launch has a module of its own, as it will when the subject's build runs. */
static void launch_try(Task *task, const Bench *bench, const char *ptx, const char *words, Reference *reference) {
    Trial *trial = &reference->trials[reference->count];
    ptxvm_module *module = NULL;
    if (!trial_prepare(task, bench, ptx, words, trial) ||
        !task_check(task, ptxvm_module_load(bench->device, "reference.ptx", ptx, strlen(ptx), &module)))
        return;
    if (task_check(task, trial_run(task, bench->device, module, trial))) {
        trial_adopt(trial);
        reference->count++;
    }
    ptxvm_module_unload(module);
}

static void launches_try(Task *task, const Bench *bench, const char *ptx, const char *launch_line,
                         Reference *reference) {
    ptxvm_module *module = NULL;
    if (!task_check(task, ptxvm_module_load(bench->device, "reference.ptx", ptx, strlen(ptx), &module)))
        return;
    const ptxvm_function *const *functions = ptxvm_module_functions(module);
    size_t count = 0;
    while (functions[count])
        count++;
    reference->trials = task_alloc(task, count + 1, sizeof *reference->trials);
    if (launch_line)
        launch_try(task, bench, ptx, launch_line, reference);
    for (size_t i = 0; !launch_line && i < count; i++)
        if (functions[i]->is_kernel)
            launch_try(task, bench, ptx, launch_line_guess(task, functions[i]), reference);
    ptxvm_module_unload(module);
}

bool reference_run(Task *task, const Bench *bench, const char *text, const char *launch_line, Reference *reference) {
    *reference = (Reference){!bench->compiler || bench->against || bench->compiler->family != FAMILY_TEMPLATE};
    Build build = {.ptx = bench->compiler ? NULL : text};
    if (reference->is_offered && bench->compiler) {
        Compiler compiler = bench->against ? *bench->against : compiler_unoptimised(task, bench->compiler);
        if (!compiler_build(task, &compiler, bench->scratch, text, compiler_plain_variant(&compiler), &build))
            return false;
    }
    reference->has_compiled = build.ptx != NULL;
    if (build.ptx)
        launches_try(task, bench, build.ptx, launch_line, reference);
    task->problem = NULL; /* a reference that fails only leaves the case without a verdict */
    return true;
}
