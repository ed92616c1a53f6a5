/* output.h: the explanations that the drop-ins write to the program's stderr. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "runtime/cuda/exec_folder.h"

__attribute__((format(printf, 1, 2))) void output_explain(const char *format, ...);
/* Writes the path of a file in the folder that `ptxvm exec` shares with its programs. False if there is no folder. */
bool output_shared_path(const char *name, char path[PATH_MAX]);
/* Tells `ptxvm exec` that a file which it asked for was not written. It needs no room on any disk. */
void output_note_loss(void);
