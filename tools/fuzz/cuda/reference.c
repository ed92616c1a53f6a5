#include "tools/fuzz/cuda/reference.h"

#include "tools/fuzz/cuda/print.h"
#include "tools/fuzz/cuda/signature.h"
#include "tools/fuzz/kit/host.h"
#include "tools/support/draft.h"
#include "tools/support/folder.h"
#include "tools/support/process.h"

enum { BUILD_SECONDS = 120, RUN_SECONDS = 20 };

static const char HOST_CUDA[] = {
#include "tools/fuzz/cuda/host_cuda_bytes.h"
    0};

static const char FLAGS[] =
    "-std=gnu++17 -w -shared -fPIC -pthread -ffp-contract=off "
    "-fsanitize=shift,signed-integer-overflow,integer-divide-by-zero,float-cast-overflow,bounds "
    "-fsanitize-undefined-trap-on-error";

const char *reference_compiler(Task *task) {
    static const char *const names[] = {"c++", "g++", "clang++"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (shell_finds(task, names[i]))
            return names[i];
    return NULL;
}

static bool node_meets(const Node *node) {
    bool meets = node->shape >= NODE_EXCHANGE && node->shape <= NODE_GATHER;
    for (unsigned i = 0; !meets && i < node->child_count; i++)
        meets = node_meets(node->children[i]);
    return meets;
}

/* The kernel's arguments, from an array `a` of their addresses. */
static const char *arguments_spell(Task *task, const Kernel *kernel, const char *name) {
    const char *list = NULL;
    unsigned count = 0;
    VariableSet values = signature_scalars(kernel);
    EACH_MEMBER (buffer, signature_buffers(kernel))
        list = task_join(task, list,
                         task_format(task, "(%s *)a[%u]", scalars[kernel->variables[buffer].type].spelling, count++));
    if (values && kernel->packs_parameters)
        return task_join(task, list, task_format(task, "*(%s_P *)a[%u]", name, count));
    EACH_MEMBER (value, values)
        list = task_join(task, list,
                         task_format(task, "*(%s *)a[%u]", scalars[kernel->variables[value].type].spelling, count++));
    return list ? list : "";
}

/* Prints a function that launches the kernel, and returns the trial of that function, which takes only addresses. */
static Trial launcher_print(Task *task, FILE *out, const Kernel *kernel, const Trial *trial) {
    Trial launcher = *trial_copy(task, trial);
    const char *name = trial->kernel, *parameters = NULL, *addresses = "";
    launcher.kernel = task_format(task, "launch_%s", name);
    for (size_t i = 0; i < trial->argument_count; i++) {
        launcher.arguments[i].is_buffer = true;
        parameters = task_join(task, parameters, task_format(task, "void *a%zu", i));
        addresses = task_format(task, "%sa%zu, ", addresses, i);
    }
    fprintf(out, "static void call_%s(void **a) { %s(%s); }\n", name, name, arguments_spell(task, kernel, name));
    fprintf(out, "extern \"C\" void %s(%s) {\n  void *a[] = {%s0};\n  launch(%u, %u, %u, %d, call_%s, a);\n}\n",
            launcher.kernel, parameters ? parameters : "", addresses, kernel->blocks, kernel->columns, kernel->rows,
            node_meets(kernel->body), name);
    return launcher;
}

static bool launcher_agrees(Task *task, Trial *trial, const Trial *launcher) {
    if (!launcher->kernel)
        return false;
    for (size_t i = 0; i < trial->argument_count; i++)
        trial->arguments[i].actual = launcher->arguments[i].expected;
    return !trial_mismatch(task, trial);
}

bool reference_consult(Task *task, const char *compiler, const char *folder, const Kernel *const *kernels, size_t count,
                       Opinion *opinions) {
    Trial *trials = task_alloc(task, count, sizeof *trials), *launchers = task_alloc(task, count, sizeof *launchers);
    Draft draft;
    FILE *out = draft_open(&draft);
    fputs(HOST_CUDA, out);
    for (size_t i = 0; i < count; i++) {
        trials[i] = kernel_trial(task, kernels[i], task_format(task, "test%zu", i));
        if (trials[i].kernel) {
            kernel_print(task, out, kernels[i], trials[i].kernel);
            launchers[i] = launcher_print(task, out, kernels[i], &trials[i]);
        }
        opinions[i] = OPINION_NONE;
    }
    const char *source = path_join(task, folder, "reference.cpp"), *library = path_join(task, folder, "reference.so");
    const char *command =
        task_format(task, "%s %s %s -o %s", compiler, FLAGS, shell_quote(task, source), shell_quote(task, library));
    Process process;
    if (!path_write(task, source, draft_close(task, &draft)) || !process_run(task, command, BUILD_SECONDS, &process))
        return false;
    if (!process_succeeded(&process))
        return true;
    if (!host_expect(task, library, launchers, count, RUN_SECONDS))
        return false;
    for (size_t i = 0; i < count; i++)
        opinions[i] = launcher_agrees(task, &trials[i], &launchers[i]) ? OPINION_AGREES : OPINION_DIFFERS;
    return true;
}
