/* child.h: runs a user's program in the foreground, with our setup.
 * From child_start to child_close the signals that would end us are held, and child_wait hands them to the caller. The
 * child is killed if we die all the same. */
#pragma once

#include <signal.h>

#include "tools/support/task.h"

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NO_SUCH_PROGRAM = 127 }; /* as a shell gives */

typedef struct ChildSetup {
    bool has_no_input;
    bool prints_to_stderr; /* so that stdout holds only our results */
    bool is_apart;         /* in a process group of its own, which child_signal reaches whole */
    const char *withheld;  /* a variable that it does not inherit, or NULL */
} ChildSetup;

typedef struct Child {
    pid_t id;
    bool is_apart, has_ended;
    int wait_status;
    sigset_t held_before;
} Child;

/* After a failure, errno has the cause. */
bool child_start(Task *task, char *const *words, ChildSetup setup, Child *child);
/* Waits a moment for the child to end. Returns a signal that came meanwhile, or 0. `is_shared` tells whether the
 * terminal sent it, and so the child has had it too. */
int child_wait(Child *child, bool *is_shared);
void child_signal(const Child *child, int signal);
/* Waits for the end, and passes signals on. */
void child_attend(Child *child);
/* Kills the child if it has not ended. */
void child_close(Child *child);

/* A new, private folder among the temporary files; the caller removes it. */
const char *scratch_create(Task *task);
/* The words as a shell must see them. They end with NULL. */
const char *words_quote(Task *task, char *const *words);
/* Splits as a shell does, with quotation marks. The list ends with NULL. */
char **words_split(Task *task, const char *text);
