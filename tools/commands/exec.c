/* exec.c: `ptxvm exec`, which runs another program with the drop-in libraries first on the loader's path.
 * It becomes the program, unless it has to stay behind to gather what the program's processes found or captured. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ptxvm_image.h"
#include "tools/commands/command.h"
#include "tools/launch/device.h"
#include "tools/launch/environment.h"
#include "tools/launch/program.h"
#include "tools/launch/source.h"
#include "tools/profile/program.h"
#include "tools/support/child.h"
#include "tools/support/folder.h"
#include "tools/support/process.h"
#include "tools/support/text.h"
#include "tools/values/value.h"

static const OptionGroup exec_options = {
    "Program",
    (const Option[]){
        {"capture", "DIR", "write each launch there, for 'ptxvm run', 'debug' and 'trace'"},
        {"kernel", "NAME", "only this kernel's launches, by its PTX or plain C++ name", 'k'},
        {"launch", "N[..M]", "only these of them, counted from 0"},
        {"failing", NULL, "only those that fault, hang, never end or have a finding"},
        {"dump-ptx", "DIR", "write each module's PTX there"},
        {"replace", "FILE.ptx", "its kernels stand in for the program's own of the same name"},
        {"log-api", NULL, "print each CUDA call on stderr"},
        {"devices", "N", "how many devices the program sees; by default, 1"},
        {0},
    },
};

static bool folder_prepare(Task *task, const char *option, const char *folder) {
    return (folder_make(task, folder) &&
            (access(folder, W_OK) == 0 ||
             task_fail(task, STATUS_REJECTED, "cannot write in %s: %s", folder, strerror(errno)))) ||
           task_blame(task, "--%s", option);
}

static bool capture_export(Task *task, const CommandLine *line) {
    static const char *const filters[] = {"kernel", "launch", "failing"};
    const char *folder = command_line_get(line, "capture");
    if (folder)
        return environment_export_capture(task, line, folder, true) && folder_prepare(task, "capture", folder);
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (command_line_get(line, filters[i]))
            return task_fail(task, STATUS_USAGE, "--%s chooses what to capture, so it needs --capture DIR", filters[i]);
    return true;
}

static bool dump_export(Task *task, const char *folder) {
    return !folder || (folder_prepare(task, "dump-ptx", folder) &&
                       environment_set(task, "PTXVM_DUMP_PTX", path_make_absolute(task, folder)));
}

/* A mistake in it is found now, and not in the middle of the program. Returns a path that has it as plain PTX. */
static const char *replacement_prepare(Task *task, const char *path, const char *spare_folder) {
    File file, plain;
    Texts texts;
    if (!file_read(task, path, &file))
        return NULL;
    plain = file;
    if (!source_unpack(task, (Compilation){&plain}, &texts) || !source_choose(task, file.path, texts, NULL, &plain) ||
        !source_check_error(task, plain.path,
                            ptxvm_text_check(&(ptxvm_text){plain.path, plain.bytes, plain.size}, false)))
        return NULL;
    struct stat status;
    const char *absolute = path_make_absolute(task, path);
    if (plain.bytes == file.bytes && !strchr(absolute, ':') && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return absolute;
    char *name = task_format(task, "%s", basename(plain.path));
    for (char *colon = name; (colon = strchr(colon, ':'));)
        *colon = '_';
    const char *copy = path_join(task, spare_folder, name);
    return folder_make(task, spare_folder) && path_write(task, copy, plain.bytes) ? copy : NULL;
}

static bool replacements_export(Task *task, const CommandLine *line, const char *shared) {
    const char *paths = NULL;
    for (size_t i = 0; i < line->option_count; i++) {
        if (!text_equals(line->options[i].option->name, "replace"))
            continue;
        const char *path = replacement_prepare(task, line->options[i].text, task_format(task, "%s/%zu", shared, i));
        if (!path)
            return task_blame(task, "--replace");
        paths = paths ? task_format(task, "%s:%s", paths, path) : path;
    }
    return !paths || environment_set(task, "PTXVM_REPLACE", paths);
}

static bool devices_export(Task *task, const char *text) {
    enum { MOST_DEVICES = 16 }; /* that libcuda.so.1 offers */
    uint64_t count = 0;
    if (text && (!count_parse(task, text, MOST_DEVICES, &count) || count == 0))
        return task_fail(task, STATUS_USAGE, "--devices takes a number from 1 to %d, not '%s'", MOST_DEVICES, text);
    return !text || environment_set(task, "PTXVM_DEVICES", task_format(task, "%" PRIu64, count));
}

/* What a fault's message offers as the way into the debugger. */
static const char *debug_command_spell(Task *task, const CommandLine *line) {
    const char *own = "";
    for (const Word *word = line->options; word < line->options + line->option_count; word++)
        if (text_equals(word->option->name, "replace") || text_equals(word->option->name, "devices"))
            own = task_format(task, "%sptxvm exec --%s %s -- ", own, word->option->name, shell_quote(task, word->text));
    return task_format(task, "ptxvm debug%s -- %s%s", options_spell(task, line, &device_options), own,
                       words_quote(task, line->program));
}

static bool options_export(Task *task, const CommandLine *line) {
    enum { LONGEST_COMMAND = 400 };
    const char *debug = debug_command_spell(task, line);
    bool is_inside = getenv("PTXVM_DEBUG_COMMAND") != NULL;
    return environment_export(task, line) && devices_export(task, command_line_get(line, "devices")) &&
           capture_export(task, line) && program_profile_begin(task, line) &&
           dump_export(task, command_line_get(line, "dump-ptx")) &&
           (!command_line_get(line, "log-api") || environment_set(task, "PTXVM_LOG_API", "1")) &&
           (is_inside || strlen(debug) > LONGEST_COMMAND || environment_set(task, "PTXVM_DEBUG_COMMAND", debug));
}

static int status_of_cause(int cause) {
    return cause == ENOENT ? STATUS_NO_SUCH_PROGRAM : STATUS_CANNOT_EXECUTE;
}

static int program_become(Task *task, char **words) {
    execvp(words[0], words);
    int cause = errno;
    task_record(task, STATUS_REJECTED, "cannot run %s: %s", words[0], strerror(cause));
    return status_of_cause(cause);
}

static size_t captures_count(Task *task, const char *folder) {
    size_t count = 0;
    for (const char **name = folder_list(task, folder); *name; name++)
        count += path_has_extension(*name, ".ptxcap");
    return count;
}

static void captures_report(Task *task, const CommandLine *line, const char *shared, size_t count_before) {
    const char *folder = command_line_get(line, "capture");
    size_t count = captures_count(task, folder);
    if (count > count_before)
        fprintf(stderr, "ptxvm: wrote %zu capture%s in %s\n", count - count_before, plural(count - count_before),
                folder);
    else if (path_exists(path_join(task, shared, WHOLE_FILE)))
        fprintf(stderr, "ptxvm: nothing was captured: %s%s\n", launches_describe(task, line, shared),
                command_line_get(line, "failing") ? "; none that was watched failed" : "");
}

/* So that our own parent sees what it would have seen of the program. */
static int signal_repeat(int number) {
    enum { SHELL_SIGNAL_BASE = 128 };
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    raise(number);
    return SHELL_SIGNAL_BASE + number;
}

static int program_attend(Task *task, const CommandLine *line, const char *shared) {
    const char *captures = command_line_get(line, "capture");
    size_t count_before = captures ? captures_count(task, captures) : 0;
    Child child;
    if (!child_start(task, line->program, (ChildSetup){0}, &child)) {
        int cause = errno;
        folder_remove(shared);
        return status_of_cause(cause);
    }
    child_attend(&child);
    if (captures)
        captures_report(task, line, shared, count_before);
    bool has_findings = path_exists(path_join(task, shared, FOUND_FILE));
    bool is_whole = program_profile_finish(task, line, shared) && path_exists(path_join(task, shared, WHOLE_FILE));
    folder_remove(shared);
    child_close(&child);
    if (WIFSIGNALED(child.wait_status))
        return signal_repeat(WTERMSIG(child.wait_status));
    int status = WEXITSTATUS(child.wait_status);
    if (!is_whole && !task->problem)
        task_record(task, STATUS_REJECTED, "not every file that was asked for could be written");
    return status != STATUS_OK ? status : has_findings ? STATUS_MISMATCH : is_whole ? STATUS_OK : STATUS_REJECTED;
}

static bool needs_attendance(const CommandLine *line) {
    static const char *const options[] = {"capture", "dump-ptx", "replace"};
    const char *checkers = getenv("PTXVM_CHECK"), *report = getenv("PTXVM_REPORT");
    bool is_needed = (checkers && *checkers) || (report && *report) || program_profile_is_wanted(line);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        is_needed |= command_line_get(line, options[i]) != NULL;
    return is_needed;
}

static int exec_main(Task *task, const CommandLine *line) {
    if (!line->program) {
        task_record(task, STATUS_USAGE, "no program was given; --help shows examples");
        return task->status;
    }
    if (!options_export(task, line))
        return task->status;
    if (!needs_attendance(line))
        return program_become(task, line->program);
    const char *shared = environment_share_folder(task);
    if (shared && replacements_export(task, line, shared))
        return program_attend(task, line, shared);
    if (shared)
        folder_remove(shared);
    return task->status;
}

const Command exec_command = {
    .name = "exec",
    .operands = "[OPTION...] -- PROGRAM [ARG...]",
    .summary = "run a CUDA program, and its children, with no GPU",
    .details = "The program must hold PTX and load CUDA dynamically: nvcc -cudart shared -arch=sm_90.\n"
               "The status is the program's own, but if that is 0: 4 if a checker found something, 1 if a file was not "
               "written.\n",
    .examples = "  ptxvm exec -- ./app\n"
                "  ptxvm exec --seed 7 --max-steps 1000000 -- python3 test_kernels.py\n"
                "  ptxvm exec --check all --report findings.jsonl -- ./app\n"
                "  ptxvm exec --profile --timeline app.json -- ./app\n"
                "  ptxvm exec --capture launches --kernel scale --launch 0..2 -- ./app\n",
    .options = (const OptionGroup *const[]){&exec_options, &program_profile_options, &device_options, NULL},
    .operand_rule = OPERAND_STARTS_PROGRAM,
    .run = exec_main,
};
