#include "runtime/cuda/output.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void output_explain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("ptxvm: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

void output_note_loss(void) {
    const char *shared = getenv("PTXVM_EXEC_FOLDER");
    char path[PATH_MAX];
    if (shared && snprintf(path, sizeof path, "%s/whole", shared) < (int)sizeof path)
        unlink(path);
}
