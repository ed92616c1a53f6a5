#include "tools/fuzz/cuda/reference.h"

#include "tools/fuzz/cuda/print.h"
#include "tools/fuzz/cuda/signature.h"
#include "tools/fuzz/kit/folder.h"
#include "tools/fuzz/kit/host.h"
#include "tools/fuzz/kit/page.h"
#include "tools/fuzz/kit/process.h"

enum { BUILD_SECONDS = 120, RUN_SECONDS = 20 };

static const char HOST_CUDA[] = {
#include "tools/fuzz/cuda/host_cuda_bytes.h"
    0};

static const char FLAGS[] = "-std=gnu++17 -w -shared -fPIC -pthread -ffp-contract=off "
                            "-fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error";

const char *reference_compiler(Task *task) {
    static const char *const names[] = {"c++", "g++", "clang++"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (shell_finds(task, names[i]))
            return names[i];
    return NULL;
}

/* Prints a function that launches the kernel, and returns the trial of that function, which takes only addresses. */
static Trial launcher_print(Task *task, FILE *out, const Trial *trial) {
    Trial launcher = *trial_copy(task, trial);
    launcher.kernel = task_format(task, "launch_%s", trial->kernel);
    const char *parameters = NULL, *arguments = trial->kernel;
    for (size_t i = 0; i < trial->argument_count; i++) {
        launcher.arguments[i].is_buffer = true;
        parameters = task_join(task, parameters, task_format(task, "void *a%zu", i));
        arguments = task_join(task, arguments, task_format(task, "a%zu", i));
    }
    fprintf(out, "extern \"C\" void %s(%s) { launch(%u, %u, %u, [=] { call(%s); }); }\n", launcher.kernel,
            parameters ? parameters : "", trial->grid.x, trial->block.x, trial->block.y, arguments);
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
    Page page;
    FILE *out = page_open(&page);
    fputs(HOST_CUDA, out);
    for (size_t i = 0; i < count; i++) {
        trials[i] = kernel_trial(task, kernels[i], task_format(task, "test%zu", i));
        if (trials[i].kernel) {
            kernel_print(task, out, kernels[i], trials[i].kernel);
            launchers[i] = launcher_print(task, out, &trials[i]);
        }
        opinions[i] = OPINION_NONE;
    }
    const char *source = path_join(task, folder, "reference.cpp"), *library = path_join(task, folder, "reference.so");
    const char *command =
        task_format(task, "%s %s %s -o %s", compiler, FLAGS, shell_quote(task, source), shell_quote(task, library));
    Process process;
    if (!path_write(task, source, page_close(task, &page)) || !process_run(task, command, BUILD_SECONDS, &process))
        return false;
    if (!process_succeeded(&process))
        return true;
    if (!host_expect(task, library, launchers, count, RUN_SECONDS))
        return false;
    for (size_t i = 0; i < count; i++)
        opinions[i] = launcher_agrees(task, &trials[i], &launchers[i]) ? OPINION_AGREES : OPINION_DIFFERS;
    return true;
}
