#include "tools/support/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void signal_pass(int number) {
    (void)number;
}

void streams_prepare(void) {
    /* Or else the next file to be opened would take a closed stream's number, and get what is printed. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    /* A write past `ulimit -f` then fails, and its draft is removed. */
    if (signal(SIGXFSZ, signal_pass) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

bool streams_finish(Task *task) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    /* The write that failed may be long past, and its cause with it. */
    bool has_cause = write(STDOUT_FILENO, "\n", 1) < 0;
    return task_fail(task, STATUS_REJECTED, "cannot write to stdout: %s",
                     has_cause ? strerror(errno) : "some of the output was lost");
}
