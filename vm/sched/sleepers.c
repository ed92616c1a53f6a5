#include "vm/sched/sleepers.h"

#include "vm/exec/digest.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_SIZE = 8192, FUTEX_TIMEOUT_ARGUMENT = 3 };

/* Empty if it cannot be read. */
static char *read_about(pid_t tid, const char *topic, char text[TEXT_SIZE]) {
    snprintf(text, TEXT_SIZE, "/proc/self/task/%d/%s", tid, topic);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
    return text;
}

static bool sleeps_for_good(pid_t tid, const void *held) {
    char text[TEXT_SIZE], *at = NULL;
    uint64_t arguments[FUTEX_TIMEOUT_ARGUMENT + 1];
    if (strtol(read_about(tid, "syscall", text), &at, 10) != SYS_futex)
        return false;
    for (unsigned i = 0; i <= FUTEX_TIMEOUT_ARGUMENT; i++)
        arguments[i] = strtoull(at, &at, 16);
    return arguments[0] != (uintptr_t)held && !arguments[FUTEX_TIMEOUT_ARGUMENT];
}

static uint64_t times_asleep(pid_t tid) {
    static const char KEY[] = "\nvoluntary_ctxt_switches:";
    char text[TEXT_SIZE];
    const char *line = strstr(read_about(tid, "status", text), KEY);
    return line ? strtoull(line + strlen(KEY), NULL, 10) : 0;
}

uint64_t sleepers_digest(ThreadFilter *is_left_out, const void *context, const void *held) {
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return 0;
    uint64_t digest = 1;
    for (const struct dirent *task = NULL; digest && (task = readdir(tasks));) {
        pid_t tid = (pid_t)strtol(task->d_name, NULL, 10);
        if (tid && tid != gettid() && !is_left_out(context, tid))
            digest =
                sleeps_for_good(tid, held) ? digest_word(digest_word(digest, (uint64_t)tid), times_asleep(tid)) | 1 : 0;
    }
    closedir(tasks);
    return digest;
}
