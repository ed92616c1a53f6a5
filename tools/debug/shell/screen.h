/* screen.h: the full-screen view. Panes at the top of the terminal's alternate screen are drawn again before each
 * prompt, and commands scroll beneath them. There is one terminal, so there is at most one screen. */
#pragma once

#include "tools/debug/shell/shell.h"

bool screen_open(Shell *shell);
/* These two do nothing if it is not open. */
void screen_close(Shell *shell);
void screen_draw(Shell *shell);
/* Gives the terminal its ordinary screen back, until the next drawing. Safe in a signal handler. */
void screen_suspend(void);
