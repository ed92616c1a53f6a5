#include "tools/fuzz/kit/compiler.h"

#include <unistd.h>

#include "tools/fuzz/kit/words.h"
#include "tools/support/file.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

enum { IR_SECONDS = 10, CUDA_SECONDS = 40 };

static const struct {
    const char *name, *language, *flags;
} families[] = {
    [FAMILY_LLC] = {"llc", "ll", "-march=nvptx64"},
    [FAMILY_CLANG] = {"clang", "cu", "-x cuda --cuda-device-only -nocudainc -nocudalib -fno-crash-diagnostics -w -S"},
    [FAMILY_NVCC] = {"nvcc", "cu", "-ptx -w"},
};

/* Each row has the spellings of one setting. */
static const char *const settings[] = {"-O -G", "-mcpu --mcpu -mattr --mattr",
                                       "-arch --gpu-architecture -gencode --cuda-gpu-arch --offload-arch"};

static bool flags_start_with(Task *task, const char *flags, const char *prefixes) {
    for (char **flag = words_list(task, flags, " \t"); *flag; flag++)
        for (char **prefix = words_list(task, prefixes, " "); *prefix; prefix++)
            if (text_after(*flag, *prefix))
                return true;
    return false;
}

static bool flag_is_overridden(Task *task, const char *flag, const char *given) {
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (flags_start_with(task, flag, settings[i]))
            return flags_start_with(task, given, settings[i]);
    return flags_start_with(task, given, task_copy(task, flag, strcspn(flag, "=")));
}

static const char *command_spell(Task *task, const Compiler *compiler, const char *variant, const char *in,
                                 const char *out) {
    if (compiler->family == FAMILY_TEMPLATE)
        return shell_fill(task, shell_fill(task, compiler->command, "{in}", in), "{out}", out);
    const char *command = task_format(task, "%s %s", compiler->program, families[compiler->family].flags);
    for (char **flag = words_list(task, variant ? variant : "", " "); *flag; flag++)
        if (!flag_is_overridden(task, *flag, compiler->flags))
            command = task_format(task, "%s %s", command, shell_quote(task, *flag));
    return task_format(task, "%s%s%s %s -o %s", command, *compiler->flags ? " " : "", compiler->flags,
                       shell_quote(task, in), shell_quote(task, out));
}

bool compiler_build(Task *task, const Compiler *compiler, const char *folder, const char *source, const char *variant,
                    Build *build) {
    const char *name = task_format(task, "case.%s", compiler->language);
    const char *in = path_join(task, folder, name), *out = path_join(task, folder, "case.ptx");
    *build = (Build){.command = command_spell(task, compiler, variant, name, "case.ptx")};
    unlink(out);
    Process *process = &build->process;
    if (!path_write(task, in, source) ||
        !process_run(task, command_spell(task, compiler, variant, in, out), compiler->time_limit, process))
        return false;
    process->output = shell_fill(task, process->output, path_join(task, folder, "case."), "case.");
    if (!process_check_started(task, process, compiler->command))
        return false;
    if (!process_succeeded(process) || !path_exists(out))
        return true;
    File ptx;
    if (!file_read(task, out, &ptx))
        return false;
    build->ptx = ptx.bytes;
    return true;
}

static bool template_open(Task *task, Compiler *compiler) {
    if (!strstr(compiler->command, "{in}") || !strstr(compiler->command, "{out}"))
        return task_fail(task, STATUS_USAGE, "the command '%s' needs both {in} and {out}", compiler->command);
    if (!compiler->language)
        return task_fail(task, STATUS_USAGE, "a command with {in} and {out} needs --lang ll or --lang cu");
    compiler->family = FAMILY_TEMPLATE;
    compiler->version = "unknown";
    return true;
}

static bool family_open(Task *task, Compiler *compiler) {
    const char *slash = strrchr(compiler->program, '/'), *name = slash ? slash + 1 : compiler->program;
    while (compiler->family < FAMILY_TEMPLATE && !strstr(name, families[compiler->family].name))
        compiler->family++;
    if (compiler->family == FAMILY_TEMPLATE)
        return task_fail(task, STATUS_USAGE,
                         "'%s' is not an llc, a clang or an nvcc; any other command needs {in}, {out} and --lang",
                         compiler->program);
    const char *language = families[compiler->family].language;
    if (compiler->language && !text_equals(compiler->language, language))
        return task_fail(task, STATUS_USAGE, "%s takes --lang %s; for another language, give it {in} and {out}",
                         compiler->program, language);
    compiler->language = language;
    if (!shell_finds(task, compiler->program))
        return task_fail(task, STATUS_USAGE, "cannot find the compiler %s", compiler->program);
    Process process;
    if (!process_run(task, task_format(task, "%s --version", compiler->program), CUDA_SECONDS, &process))
        return false;
    const char *targets = strstr(process.output, "\n\n"); /* llc goes on to list them all */
    char *version =
        task_copy(task, process.output, targets ? (size_t)(targets - process.output) : strlen(process.output));
    compiler->version = process_succeeded(&process) ? text_trim(version) : "unknown";
    return true;
}

bool compiler_open(Task *task, const char *command, const char *language, Compiler *compiler) {
    char *trimmed = text_trim(task_format(task, "%s", command));
    size_t length = strcspn(trimmed, " \t");
    *compiler = (Compiler){.command = command, .program = task_copy(task, trimmed, length), .language = language};
    compiler->flags = text_trim(trimmed + length);
    if (language && !text_equals(language, "ll") && !text_equals(language, "cu"))
        return task_fail(task, STATUS_USAGE, "--lang takes ll or cu, not '%s'", language);
    bool is_template = strstr(command, "{in}") || strstr(command, "{out}");
    if (!(is_template ? template_open(task, compiler) : family_open(task, compiler)))
        return false;
    compiler->time_limit = text_equals(compiler->language, "ll") ? IR_SECONDS : CUDA_SECONDS;
    return true;
}
