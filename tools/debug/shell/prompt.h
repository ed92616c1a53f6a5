/* prompt.h: feeds a shell with commands until `quit` or the end of input.
 * Ctrl-C ends the command under way, or the line being typed, and nothing else. Whatever signal ends or stops the
 * process, the terminal first gets its settings and its screen back. */
#pragma once

#include "tools/debug/shell/shell.h"

/* With line editing, history and completion. */
void prompt_converse(Shell *shell);
/* From a file or a pipe. `echoes` shows each command after a prompt, so that the output reads as a session. */
void prompt_read_script(Shell *shell, bool echoes);
/* One command, before either of those. It is interrupted after that many seconds, unless they are 0. */
void prompt_obey_within(Shell *shell, const char *command, unsigned seconds);
