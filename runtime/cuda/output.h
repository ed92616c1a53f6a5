/* output.h: the explanations that the drop-ins write to the program's stderr. */
#pragma once

__attribute__((format(printf, 1, 2))) void output_explain(const char *format, ...);
/* Tells `ptxvm exec` that a file which it asked for was not written. It needs no room on any disk. */
void output_note_loss(void);
