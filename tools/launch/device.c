#include "tools/launch/device.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/support/file.h"
#include "tools/support/process.h"
#include "tools/support/text.h"

const OptionGroup device_options = {
    "Execution (or set PTXVM_THREADS, PTXVM_MAX_STEPS and so on)",
    (const Option[]){
        {"threads", "N", "host threads; by default, the cores that ptxvm may use"},
        {"cpu", "LEVEL", "baseline, avx2 or avx512; by default, the host's best"},
        {"seed", "N", "one repeatable schedule"},
        {"model", "its|lockstep", "independent thread scheduling, or a pre-Volta warp"},
        {"max-steps", "N", "warp instructions after which a launch counts as hung"},
        {"lenient", NULL, "reads just outside a buffer give zeros and a warning"},
        {"lowering", "fast|plain", "plain keeps one IR instruction for each PTX instruction"},
        {"multiprocessors", "N", "fewer than an H100's 132, as a MIG slice has"},
        {"memory", "SIZE", "the device's memory, such as 512M or 10G; by default, 80G"},
        {"check", "all|KIND,...", "out-of-bounds, misaligned, use-after-free, uninitialized, race, barrier, leak"},
        {"report", "FILE", "write each finding there as a line of JSON; alone, it checks all"},
        {0},
    },
};

static const char *option_variable(Task *task, const Option *option) {
    char *variable = task_format(task, "PTXVM_%s", option->name);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return variable;
}

/* An overridden variable is never read, so a bad value in it does no harm. */
static bool option_apply(Task *task, const Option *option, const CommandLine *line, ptxvm_options *options) {
    const char *given = command_line_get(line, option->name);
    if (given)
        return task_check(task, ptxvm_options_set(options, option->name, given));
    const char *variable = option_variable(task, option), *inherited = getenv(variable);
    if (!inherited || !*inherited)
        return true;
    return task_check(task, ptxvm_options_set(options, option->name, inherited)) || task_blame(task, "%s", variable);
}

bool device_open(Task *task, const CommandLine *line, ptxvm_output_fn *output, void *context, ptxvm_device **device) {
    return device_open_over(task, line, (DeviceDefaults){0}, output, context, device);
}

bool device_open_over(Task *task, const CommandLine *line, DeviceDefaults defaults, ptxvm_output_fn *output,
                      void *context, ptxvm_device **device) {
    ptxvm_options *options = ptxvm_options_create();
    if (!options)
        return task_fail(task, STATUS_REJECTED, "out of memory");
    if (output)
        ptxvm_options_set_output(options, output, context);
    bool is_profiled = defaults.use == USE_PROFILE || (defaults.use == USE_TRACE && command_line_get(line, "html"));
    bool is_valid = (defaults.use == USE_RUN || task_check(task, ptxvm_options_set(options, "seed", "0"))) &&
                    (!is_profiled || task_check(task, ptxvm_options_set(options, "profile", "1")));
    for (const ptxvm_setting *const *each = defaults.settings; is_valid && each && *each; each++)
        is_valid = task_check(task, ptxvm_options_set(options, (*each)->name, (*each)->value)) ||
                   task_fail(task, STATUS_REJECTED, "the capture is damaged: %s", task->problem);
    for (const Option *option = device_options.options; is_valid && option->name; option++)
        is_valid = option_apply(task, option, line, options);
    is_valid = is_valid && task_check(task, ptxvm_device_create(options, device));
    ptxvm_options_destroy(options);
    return is_valid;
}

const char *options_spell(Task *task, const CommandLine *line, const OptionGroup *group) {
    const char *words = "";
    for (const Word *word = line->options; word < line->options + line->option_count; word++)
        for (const Option *option = group->options; option->name; option++)
            if (option == word->option && !text_equals(option->name, "check") && !text_equals(option->name, "report"))
                words = task_format(task, "%s --%s%s%s", words, option->name, option->value ? " " : "",
                                    option->value ? shell_quote(task, word->text) : "");
    return words;
}

const char *device_seed(const CommandLine *line) {
    const char *given = command_line_get(line, "seed"), *inherited = getenv("PTXVM_SEED");
    return given ? given : inherited && *inherited ? inherited : NULL;
}

bool device_begin_report(Task *task, const CommandLine *line) {
    const char *path = command_line_get(line, "report");
    struct stat status;
    if (!path ||
        (stat(path, &status) == 0 && !S_ISDIR(status.st_mode) && (!S_ISREG(status.st_mode) || file_is_stdout(&status))))
        return true;
    FILE *emptied = fopen(path, "we");
    return (emptied && fclose(emptied) == 0) ||
           task_fail(task, STATUS_REJECTED, "cannot write the report %s: %s", path, strerror(errno));
}

bool device_export_options(Task *task, const CommandLine *line) {
    ptxvm_device *trial = NULL;
    if (!device_open(task, line, NULL, NULL, &trial))
        return false;
    ptxvm_device_destroy(trial);
    for (const Option *option = device_options.options; option->name; option++) {
        const char *given = command_line_get(line, option->name);
        if (text_equals(option->name, "report") && (given = given ? given : getenv("PTXVM_REPORT")) && *given)
            given = path_make_absolute(task, given); /* the program may change its folder */
        if (given && setenv(option_variable(task, option), given, true) != 0)
            return task_fail(task, STATUS_REJECTED, "out of memory");
    }
    return true;
}
