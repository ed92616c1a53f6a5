/* process.h: runs other programs, and code that may crash, under a time limit.
 * - At the limit, the program is killed with all that it started. So it is if we die first. */
#pragma once

#include "tools/support/task.h"

typedef enum Ending { ENDING_EXITED, ENDING_KILLED, ENDING_TIMED_OUT } Ending;

typedef struct Process {
    Ending ending;
    int code;           /* the exit status, or the signal */
    const char *output; /* the start of stdout and stderr together */
    double seconds;
} Process;

static inline bool process_succeeded(const Process *process) {
    return process->ending == ENDING_EXITED && process->code == 0;
}

/* Runs a shell command with no input. False only if no process could be started. */
bool process_run(Task *task, const char *command, double seconds, Process *process);
/* Calls `work` in a child process, and copies the `size` bytes at `data` back from it if it returns. */
bool process_call(Task *task, void (*work)(void *data), void *data, size_t size, double seconds, Process *process);
/* Fails if the shell could not find or start the command. */
bool process_check_started(Task *task, const Process *process, const char *command);
/* "exited with status 1", "was killed by SIGSEGV" or "did not finish". */
const char *process_describe(Task *task, const Process *process);

/* Forks a child that gets `signal` when we die. Returns as fork does. */
int process_fork(int signal);
/* From what waitpid gave. */
Process process_of_status(int status);
/* Zeroed memory that stays shared with children; free it with munmap. */
void *shared_alloc(Task *task, size_t size);

/* The word as a shell must see it. */
const char *shell_quote(Task *task, const char *word);
/* The command with each `placeholder`, such as "{in}", replaced by the quoted word. */
const char *shell_fill(Task *task, const char *command, const char *placeholder, const char *word);
/* Whether the shell can find a program of that name. */
bool shell_finds(Task *task, const char *program);

/* Seconds on a clock that never goes back. */
double clock_seconds(void);
