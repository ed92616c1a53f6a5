/* reduce.c: `ptxvm reduce`, which runs the user's test on each candidate, in a folder of its own. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/commands/command.h"
#include "tools/launch/source.h"
#include "tools/reduce/reducer.h"
#include "tools/support/child.h"
#include "tools/support/folder.h"
#include "tools/support/process.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"
#include "tools/values/value.h"

enum { LONGEST_TIMEOUT = 86400, LEAST_TIMEOUT = 2, TIMEOUT_FACTOR = 10 };

typedef struct Tester {
    Task *task;                       /* takes a problem that stops the work */
    const char *command, *path, *out; /* the candidate goes to `path`, and if it is kept to `out`, which may be NULL */
    double timeout;
    size_t test_count;
    bool is_interactive;
} Tester;

static volatile sig_atomic_t is_interrupted;

static void interrupt_note(int signal_number) {
    (void)signal_number;
    is_interrupted = true;
}

static size_t line_count(const char *text) {
    return text_count(text, '\n') + (*text && text[strlen(text) - 1] != '\n');
}

/* The command with `{in}` wherever it has the file's path as a word. */
static const char *path_replace(Task *task, const char *command, const char *path) {
    static const char borders[] = " \t\n;|&<>()=";
    size_t length = strlen(path);
    for (const char *at = strstr(command, path); at; at = strstr(at + 1, path))
        if ((at == command || strchr(borders, at[-1])) && strchr(borders, at[length]))
            return task_format(task, "%.*s{in}%s", (int)(at - command), command, path_replace(task, at + length, path));
    return command;
}

static const char *command_complete(Task *task, const char *typed, const char *file, const char *candidate) {
    static const char *const mentions[] = {"{in}", "{}", "$1", "${1}", "$@"};
    const char *command = text_equals(file, "-") ? typed : path_replace(task, typed, file);
    bool is_mentioned = false;
    for (size_t i = 0; i < COUNT_OF(mentions); i++)
        is_mentioned |= strstr(command, mentions[i]) != NULL;
    command = task_format(task, "set -- {in}; %s%s", command, is_mentioned ? "" : " {in}");
    return shell_fill(task, shell_fill(task, command, "{}", candidate), "{in}", candidate);
}

static bool test_run(Task *task, Tester *tester, const char *text, Process *process) {
    tester->test_count++;
    return path_write(task, tester->path, text) && process_run(task, tester->command, tester->timeout, process);
}

static Answer candidate_test(Task *task, void *context, const char *candidate) {
    Tester *tester = context;
    Process process;
    if (is_interrupted)
        return ANSWER_STOP;
    if (!test_run(task, tester, candidate, &process) ||
        (process_succeeded(&process) && tester->out && !path_write(task, tester->out, candidate))) {
        task_record(tester->task, task->status, "%s", task->problem);
        return ANSWER_STOP;
    }
    if (!process_succeeded(&process))
        return ANSWER_DISCARD;
    if (tester->is_interactive)
        fprintf(stderr, "\r%zu lines, after %zu tests\033[K", line_count(candidate), tester->test_count);
    return ANSWER_KEEP;
}

static bool original_test(Task *task, Tester *tester, const File *source, bool has_timeout) {
    Process process;
    if (!test_run(task, tester, file_text(source), &process))
        return false;
    if (!process_succeeded(&process))
        return task_fail(task, STATUS_REJECTED, "the test must pass on %s as it is, but it %s%s%s", source->path,
                         process_describe(task, &process), *process.output ? ":\n" : "",
                         text_trim(task_format(task, "%s", process.output)));
    if (!has_timeout)
        tester->timeout = LEAST_TIMEOUT + TIMEOUT_FACTOR * process.seconds;
    return !tester->out || path_write(task, tester->out, file_text(source));
}

/* Whatever stops it, the best so far is given. */
static void source_reduce(Task *task, Tester *tester, ptxvm_device *device, const File *source) {
    struct sigaction action = {.sa_handler = interrupt_note, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    const char *result = ptx_reduce(task, device, file_text(source), candidate_test, tester);
    if (tester->is_interactive)
        fputs("\r\033[K", stderr);
    if (!tester->out)
        fputs(result, stdout);
    fflush(stdout);
    fprintf(stderr, "ptxvm: %s from %zu lines to %zu, in %zu tests\n",
            is_interrupted ? "interrupted; reduced" : "reduced", line_count(source->bytes), line_count(result),
            tester->test_count);
    if (!strchr(result, ';') && !strchr(result, '{'))
        terminal_complain("warning", "the test passes on an empty module; does it read the path that it is given?");
}

static bool paths_are_one(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool folder_reduce(Task *task, const CommandLine *line, ptxvm_device *device, const char *folder) {
    const char *file = line->operands[0].text, *timeout = command_line_get(line, "timeout");
    const char *slash = strrchr(file, '/'), *name = slash ? slash + 1 : file;
    Tester tester = {task, .path = path_join(task, folder, path_has_extension(name, ".ptx") ? name : "case.ptx"),
                     .out = command_line_get(line, "out"), .is_interactive = terminal_is_interactive(stderr)};
    tester.command = command_complete(task, command_line_get(line, "test"), file, tester.path);
    uint64_t seconds = LONGEST_TIMEOUT;
    if (timeout && (!count_parse(task, timeout, LONGEST_TIMEOUT, &seconds) || seconds == 0))
        return task_fail(task, STATUS_USAGE, "--timeout takes 1 to %d seconds, not '%s'", LONGEST_TIMEOUT, timeout);
    tester.timeout = (double)seconds;
    if (tester.out && paths_are_one(file, tester.out))
        return task_fail(task, STATUS_USAGE, "--out is %s itself, which reduce never overwrites", file);
    File source;
    ptxvm_module *module = NULL;
    if (!source_read(task, file, line, &source) || !source_load(task, device, &source, &module) ||
        !original_test(task, &tester, &source, timeout != NULL))
        return false;
    source_reduce(task, &tester, device, &source);
    return task->status == STATUS_OK;
}

static int reduce_main(Task *task, const CommandLine *line) {
    const char *folder = NULL;
    ptxvm_device *device = NULL;
    if (line->operand_count != 1 || !command_line_get(line, "test")) {
        task_record(task, STATUS_USAGE, "reduce takes one PTX file and --test COMMAND; --help shows examples");
    } else if ((folder = scratch_create(task))) {
        if (task_check(task, ptxvm_device_create(NULL, &device)))
            folder_reduce(task, line, device, folder);
        ptxvm_device_destroy(device);
        folder_remove(folder);
    }
    return task->status;
}

static const OptionGroup reduce_options = {
    "Options",
    (const Option[]){
        {"test", "COMMAND", "a shell command that exits 0 for a candidate worth keeping"},
        {"out", "FILE", "keep the best so far in this file, in place of printing the result", 'o'},
        {"timeout", "N", "seconds that a test may take; by default, 2 plus ten times the first's"},
        {0},
    },
};

const Command reduce_command = {
    .name = "reduce",
    .operands = "FILE.ptx --test COMMAND [OPTION...]",
    .summary = "shrink PTX for as long as a test passes",
    .details = "The result goes to stdout, and FILE.ptx is never changed. Every candidate is valid PTX.\n"
               "Its path stands for {in}, $1 or FILE.ptx in COMMAND, or else is added as the last word.\n"
               "Ctrl-C gives the best so far.\n",
    .examples = "  ptxvm reduce big.ptx --test 'ptxas -arch=sm_90 {in} 2>&1 | grep -q Segmentation' > small.ptx\n"
                "  ptxvm reduce big.ptx --test ./still-wrong.sh -o small.ptx\n",
    .options = (const OptionGroup *const[]){&reduce_options, NULL},
    .operand_rule = OPERANDS_ONLY,
    .run = reduce_main,
};
