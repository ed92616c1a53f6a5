#include "tools/launch/program.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/launch/environment.h"
#include "tools/support/child.h"
#include "tools/support/folder.h"
#include "tools/support/process.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

/* In seconds. */
static const double GRACE = 1;     /* for the program to end by itself, once it has given what was wanted */
static const double LONG_RUN = 2;  /* after which a person is told that Ctrl-C takes the launch */
static const double PATIENCE = 10; /* after which it counts as hung, if it is to be stepped and no person is there */

/* By rising interest. The drop-in says which in a file's name. */
typedef enum Fate { FATE_NONE, FATE_DONE, FATE_UNFINISHED, FATE_FAILED } Fate;

typedef struct Candidate {
    Fate fate;
    uint64_t number;
    char name[NAME_MAX + 1];
} Candidate;

typedef struct Watch {
    const char *folder, *name;
    bool wants_one, is_impatient;
    Child child;
    Candidate best;
    double since; /* when that became the best */
    bool has_told;
} Watch;

static Candidate candidate_find(const char *folder) {
    Task task = task_open();
    Candidate best = {FATE_NONE};
    for (const char **name = folder_list(&task, folder); *name; name++) {
        Candidate next = {strstr(*name, ".failed.")       ? FATE_FAILED
                          : strstr(*name, ".unfinished.") ? FATE_UNFINISHED
                                                          : FATE_DONE,
                          strtoull(*name, NULL, 10)};
        snprintf(next.name, sizeof next.name, "%s", *name);
        if (path_has_extension(*name, ".ptxcap") &&
            (next.fate > best.fate || (next.fate == best.fate && next.number < best.number)))
            best = next;
    }
    task_close(&task);
    return best;
}

/* Whether the program has given what is wanted of it. */
static bool watch_look(Watch *watch) {
    Candidate best = candidate_find(watch->folder);
    if (!text_equals(best.name, watch->best.name))
        watch->since = clock_seconds();
    watch->best = best;
    double age = clock_seconds() - watch->since;
    if (best.fate != FATE_UNFINISHED)
        return (best.fate == FATE_FAILED || (best.fate == FATE_DONE && watch->wants_one)) && age >= GRACE;
    if (age >= LONG_RUN && !watch->has_told) {
        fprintf(stderr, "ptxvm: launch %" PRIu64 " of %s is still running; %s\n", best.number, watch->name,
                watch->is_impatient ? "in a few seconds it will count as hung" : "if it hangs, Ctrl-C shows where");
        watch->has_told = true;
    }
    return watch->is_impatient && age >= PATIENCE;
}

/* Returns the signal that cut the wait short, or 0. */
static int watch_wait(Watch *watch) {
    int signal = 0;
    bool is_shared = false;
    while (!signal && !watch->child.has_ended && !watch_look(watch))
        signal = child_wait(&watch->child, &is_shared);
    if (!signal && watch->child.has_ended) /* Ctrl-C may have ended the program before it reached us */
        signal = child_wait(&watch->child, &is_shared);
    if (signal == SIGINT && is_shared)
        fputc('\n', stderr);
    return signal;
}

static void watch_stop_program(Watch *watch) {
    if (!watch->child.has_ended)
        fprintf(stderr, "ptxvm: stopping %s\n", watch->name);
    child_signal(&watch->child, SIGTERM);
    for (double end = clock_seconds() + GRACE; !watch->child.has_ended && clock_seconds() < end;)
        child_wait(&watch->child, &(bool){false});
    child_close(&watch->child);
}

const char *launches_describe(Task *task, const CommandLine *line, const char *shared) {
    struct stat status;
    size_t count = stat(path_join(task, shared, LAUNCHES_FILE), &status) == 0 ? (size_t)status.st_size : 0;
    const char *kernel = command_line_get(line, "kernel");
    const char *of = kernel ? task_format(task, " of a kernel named %s", kernel) : "";
    if (count == 0)
        return task_format(task, "the program made no launch%s", of);
    return task_format(task, "the program made %zu launch%s%s%s", count, count == 1 ? "" : "es", of,
                       command_line_get(line, "launch") ? ", and the first is number 0" : "");
}

static bool watch_take(Task *task, const CommandLine *line, Watch *watch, File *capture) {
    int signal = watch_wait(watch);
    bool has_ended_itself = watch->child.has_ended && !signal;
    watch_stop_program(watch);
    Candidate best = candidate_find(watch->folder);
    if (signal && (signal != SIGINT || best.fate < (watch->wants_one ? FATE_DONE : FATE_UNFINISHED)))
        return task_fail(task, STATUS_FAULT, "interrupted, with no launch %s", signal == SIGINT ? "running" : "taken");
    if (best.fate != FATE_FAILED && !path_exists(path_join(task, watch->folder, WHOLE_FILE)))
        return task_fail(task, STATUS_REJECTED, "a launch of %s could not be captured; TMPDIR chooses where they go",
                         watch->name);
    Process process = process_of_status(watch->child.wait_status);
    const char *ending = has_ended_itself && !process_succeeded(&process) ? process_describe(task, &process) : NULL;
    if (best.fate == FATE_NONE)
        return task_fail(task, command_line_get(line, "kernel") || watch->wants_one ? STATUS_USAGE : STATUS_REJECTED,
                         "%s: %s%s%s", watch->name, launches_describe(task, line, watch->folder), ending ? "; it " : "",
                         ending ? ending : "");
    if (ending && best.fate == FATE_DONE)
        fprintf(stderr, "ptxvm: note: %s %s\n", watch->name, ending);
    fprintf(stderr, "ptxvm: taking launch %" PRIu64 " of %s%s\n", best.number, watch->name,
            best.fate == FATE_FAILED       ? ", which failed"
            : best.fate == FATE_UNFINISHED ? ", which had not ended"
            : watch->wants_one             ? ""
                                           : ", as none failed; --kernel and --launch choose another");
    return file_read(task, path_join(task, watch->folder, best.name), capture);
}

static bool watch_start(Task *task, const CommandLine *line, LaunchUse use, char **words, Watch *watch) {
    bool has_terminal = isatty(STDIN_FILENO);
    watch->wants_one = command_line_get(line, "launch") != NULL;
    watch->is_impatient = use != USE_RUN && !has_terminal && !command_line_get(line, "max-steps");
    ChildSetup setup = {use == USE_DEBUG && !has_terminal, .prints_to_stderr = true, .is_apart = !has_terminal,
                        .withheld = "PTXVM_REPORT"}; /* only the replay writes it */
    return environment_export(task, line) && environment_export_capture(task, line, watch->folder, false) &&
           environment_set(task, "PTXVM_CAPTURE_FOR_TOOL", "1") && child_start(task, words, setup, &watch->child);
}

bool program_capture(Task *task, const CommandLine *line, LaunchUse use, const char *name, char **words,
                     File *capture) {
    Watch watch = {environment_share_folder(task), name};
    if (!watch.folder)
        return false;
    bool is_taken = watch_start(task, line, use, words, &watch) && watch_take(task, line, &watch, capture);
    folder_remove(watch.folder);
    capture->path = name;
    return is_taken;
}
