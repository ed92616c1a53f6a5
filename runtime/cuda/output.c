#include "runtime/cuda/output.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_bool has_printed;

void output_write(void *context, ptxvm_channel channel, const char *text, size_t length) {
    (void)context;
    fwrite(text, 1, length, channel == PTXVM_PRINTF ? stdout : stderr);
    if (channel == PTXVM_PRINTF)
        has_printed = true;
}

void output_flush(void) {
    if (has_printed) {
        has_printed = false;
        fflush(stdout);
    }
}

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
