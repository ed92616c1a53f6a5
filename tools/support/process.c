/* The work runs under a keeper, which leads a process group and kills it when the work ends or when we die. */
#include "tools/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tools/support/draft.h"
#include "tools/support/text.h"

enum {
    OUTPUT_LIMIT = 1 << 14,
    POLL_MILLISECONDS = 100,
    SHELL_SIGNAL_BASE = 128,
    SHELL_CANNOT_RUN = 126,
    SHELL_NOT_FOUND = 127
};

typedef struct Mailbox {
    atomic_bool has_ended;
    bool has_returned;
    int wait_status;
    _Alignas(max_align_t) unsigned char data[];
} Mailbox;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void *shared_alloc(Task *task, size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    task_record(task, STATUS_REJECTED, "cannot map shared memory: %s", strerror(errno));
    return NULL;
}

int process_fork(int signal) {
    pid_t parent = getpid();
    fflush(NULL);
    pid_t child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, signal) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

Process process_of_status(int status) {
    return WIFEXITED(status) ? (Process){ENDING_EXITED, WEXITSTATUS(status)}
                             : (Process){ENDING_KILLED, WTERMSIG(status)};
}

static void group_kill(int cause) {
    (void)cause;
    kill(0, SIGKILL);
}

static _Noreturn void keeper_run(void (*work)(void *), void *data, size_t size, int output, Mailbox *mailbox) {
    if (setpgid(0, 0) != 0)
        _exit(EXIT_FAILURE);
    signal(SIGHUP, group_kill);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    pid_t worker = process_fork(SIGKILL);
    if (worker == 0) {
        signal(SIGHUP, SIG_DFL);
        work(data);
        if (size)
            memcpy(mailbox->data, data, size);
        mailbox->has_returned = true;
        _exit(EXIT_SUCCESS);
    }
    if (worker > 0 && waitpid(worker, &mailbox->wait_status, 0) == worker)
        mailbox->has_ended = true;
    group_kill(0);
    _exit(EXIT_FAILURE);
}

/* Returns false at the deadline. A daemon may keep the pipe open after the work has ended. */
static bool output_collect(int input, const Mailbox *mailbox, double deadline, FILE *out) {
    while (clock_seconds() < deadline) {
        if (poll(&(struct pollfd){input, POLLIN}, 1, POLL_MILLISECONDS) <= 0) {
            if (mailbox->has_ended)
                return true;
            continue;
        }
        char bytes[BUFSIZ];
        ssize_t count = read(input, bytes, sizeof bytes);
        if (count <= 0)
            return true;
        if (ftell(out) < OUTPUT_LIMIT)
            fwrite(bytes, 1, count, out);
    }
    return mailbox->has_ended;
}

static void keeper_await(Task *task, pid_t keeper, int input, const Mailbox *mailbox, double seconds,
                         Process *process) {
    double start = clock_seconds();
    Draft draft;
    bool is_in_time = output_collect(input, mailbox, start + seconds, draft_open(&draft));
    kill(keeper, SIGKILL);
    kill(-keeper, SIGKILL);
    while (waitpid(keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
    int status = mailbox->has_ended ? mailbox->wait_status : W_EXITCODE(0, SIGKILL);
    *process = is_in_time ? process_of_status(status) : (Process){ENDING_TIMED_OUT};
    process->output = draft_close(task, &draft);
    process->seconds = clock_seconds() - start;
}

bool process_call(Task *task, void (*work)(void *data), void *data, size_t size, double seconds, Process *process) {
    Mailbox *mailbox = shared_alloc(task, sizeof *mailbox + size);
    if (!mailbox)
        return false;
    int ends[2] = {-1, -1};
    pid_t keeper = pipe2(ends, O_CLOEXEC) == 0 ? process_fork(SIGHUP) : -1;
    if (keeper == 0)
        keeper_run(work, data, size, ends[1], mailbox);
    if (keeper < 0)
        task_record(task, STATUS_REJECTED, "cannot start a process: %s", strerror(errno));
    if (ends[1] >= 0)
        close(ends[1]);
    if (keeper > 0)
        keeper_await(task, keeper, ends[0], mailbox, seconds, process);
    if (ends[0] >= 0)
        close(ends[0]);
    if (mailbox->has_returned && size)
        memcpy(data, mailbox->data, size);
    munmap(mailbox, sizeof *mailbox + size);
    return keeper > 0;
}

static void shell_exec(void *command) {
    execl("/bin/sh", "sh", "-c", (const char *)command, NULL);
    _exit(SHELL_NOT_FOUND);
}

bool process_run(Task *task, const char *command, double seconds, Process *process) {
    if (!process_call(task, shell_exec, (void *)command, 0, seconds, process))
        return false;
    int signal = process->code - SHELL_SIGNAL_BASE;
    if (process->ending == ENDING_EXITED && signal > 0 && signal <= SIGSYS) {
        process->ending = ENDING_KILLED;
        process->code = signal;
    }
    return true;
}

bool process_check_started(Task *task, const Process *process, const char *command) {
    if (process->ending != ENDING_EXITED || (process->code != SHELL_CANNOT_RUN && process->code != SHELL_NOT_FOUND))
        return true;
    return task_fail(task, STATUS_USAGE, "cannot run '%s': %s", command,
                     text_trim(task_format(task, "%s", process->output)));
}

const char *process_describe(Task *task, const Process *process) {
    if (process->ending == ENDING_TIMED_OUT)
        return "did not finish";
    if (process->ending == ENDING_EXITED)
        return task_format(task, "exited with status %d", process->code);
    const char *name = sigabbrev_np(process->code);
    return name ? task_format(task, "was killed by SIG%s", name)
                : task_format(task, "was killed by signal %d", process->code);
}

static const char *text_replace(Task *task, const char *text, const char *old, const char *new) {
    Draft draft;
    FILE *out = draft_open(&draft);
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        fprintf(out, "%.*s%s", (int)(at - text), text, new);
    fputs(text, out);
    return draft_close(task, &draft);
}

const char *shell_quote(Task *task, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_-+=.,:/@";
    if (*word && !word[strspn(word, plain)])
        return word;
    return task_format(task, "'%s'", text_replace(task, word, "'", "'\\''"));
}

const char *shell_fill(Task *task, const char *command, const char *placeholder, const char *word) {
    return text_replace(task, command, placeholder, shell_quote(task, word));
}

bool shell_finds(Task *task, const char *program) {
    if (strchr(program, '/'))
        return access(program, X_OK) == 0;
    const char *folders = getenv("PATH");
    for (char *rest = task_format(task, "%s", folders ? folders : "/usr/bin:/bin"); rest;) {
        const char *folder = strsep(&rest, ":");
        if (access(task_format(task, "%s/%s", *folder ? folder : ".", program), X_OK) == 0)
            return true;
    }
    return false;
}
