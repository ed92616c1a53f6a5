#include "tools/support/child.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/support/process.h"

static const struct timespec MOMENT = {.tv_nsec = 50000000};

static sigset_t held_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    return set;
}

static _Noreturn void child_become(char *const *words, ChildSetup setup, const sigset_t *held, int complaints) {
    if (setup.is_apart)
        setpgid(0, 0);
    if (setup.has_no_input)
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (setup.prints_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (setup.withheld)
        unsetenv(setup.withheld);
    sigprocmask(SIG_SETMASK, held, NULL);
    execvp(words[0], words);
    int cause = errno;
    _exit(write(complaints, &cause, sizeof cause) > 0 ? STATUS_CANNOT_EXECUTE : EXIT_FAILURE);
}

/* Returns why the program did not start, or 0. The pipe closes, empty, as it does. */
static int child_fork(char *const *words, ChildSetup setup, Child *child) {
    int ends[2], cause = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    child->id = process_fork(SIGKILL);
    if (child->id == 0)
        child_become(words, setup, &child->held_before, ends[1]);
    cause = child->id < 0 ? errno : 0;
    close(ends[1]);
    if (read(ends[0], &cause, sizeof cause) < 0)
        cause = errno;
    close(ends[0]);
    return cause;
}

bool child_start(Task *task, char *const *words, ChildSetup setup, Child *child) {
    *child = (Child){.is_apart = setup.is_apart};
    sigset_t held = held_signals();
    signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &held, &child->held_before);
    int cause = child_fork(words, setup, child);
    if (!cause)
        return true;
    child_close(child);
    task_record(task, STATUS_REJECTED, "cannot run %s: %s", words[0], strerror(cause));
    errno = cause;
    return false;
}

int child_wait(Child *child, bool *is_shared) {
    sigset_t held = held_signals();
    siginfo_t info;
    int number = sigtimedwait(&held, &info, &MOMENT);
    child->has_ended = child->has_ended || waitpid(child->id, &child->wait_status, WNOHANG) != 0;
    *is_shared = number > 0 && info.si_code == SI_KERNEL && !child->is_apart;
    return number > 0 && number != SIGCHLD ? number : 0;
}

void child_signal(const Child *child, int signal) {
    if (!child->has_ended)
        kill(child->is_apart ? -child->id : child->id, signal);
}

void child_attend(Child *child) {
    while (!child->has_ended) {
        bool is_shared = false;
        int number = child_wait(child, &is_shared);
        if (number && !is_shared)
            child_signal(child, number);
    }
}

void child_close(Child *child) {
    if (child->id > 0 && !child->has_ended) {
        child_signal(child, SIGKILL);
        waitpid(child->id, &child->wait_status, 0);
    }
    child->has_ended = true;
    pthread_sigmask(SIG_SETMASK, &child->held_before, NULL);
}

const char *scratch_create(Task *task) {
    const char *parent = getenv("TMPDIR");
    char *path = task_format(task, "%s/ptxvm-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    if (mkdtemp(path))
        return path;
    task_record(task, STATUS_REJECTED, "cannot make the folder %s: %s", path, strerror(errno));
    return NULL;
}

const char *words_quote(Task *task, char *const *words) {
    const char *text = "";
    for (; *words; words++)
        text = task_format(task, "%s%s%s", text, *text ? " " : "", shell_quote(task, *words));
    return text;
}

char **words_split(Task *task, const char *text) {
    char **split = buildargv(text);
    size_t count = (size_t)countargv(split);
    char **words = task_alloc(task, count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = task_format(task, "%s", split[i]);
    freeargv(split);
    return words;
}
