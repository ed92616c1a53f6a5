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

bool output_shared_path(const char *name, char path[PATH_MAX]) {
    const char *shared = getenv("PTXVM_EXEC_FOLDER");
    return shared && snprintf(path, PATH_MAX, "%s/%s", shared, name) < PATH_MAX;
}

void output_note_loss(void) {
    char path[PATH_MAX];
    if (output_shared_path(WHOLE_FILE, path))
        unlink(path);
}
