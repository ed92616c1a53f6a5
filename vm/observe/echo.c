#include "vm/observe/echo.h"

#include "vm/exec/digest.h"

#include <stdlib.h>

/* With no memory to note a text, it may be printed twice. */
static void note(Echo *echo, uint64_t digest) {
    if (echo->count == echo->capacity) {
        uint64_t *longer = reallocarray(echo->log, 2 * echo->capacity + 1, sizeof *longer);
        if (!longer)
            return;
        echo->log = longer;
        echo->capacity = 2 * echo->capacity + 1;
    }
    echo->log[echo->count++] = digest;
}

static void filter(void *context, Channel channel, const char *text, size_t length) {
    Echo *echo = context;
    uint64_t digest = digest_bytes(channel, text, length) >> 1;
    uint64_t *undone = echo->undone.count ? wordmap_at(&echo->undone, digest) : NULL;
    note(echo, digest);
    if (undone && *undone)
        --*undone;
    else
        echo->output(echo->output_context, channel, text, length);
}

void echo_attach(Echo *echo, Machine *machine) {
    *echo = (Echo){machine, machine->output, machine->output_context};
    machine->output = filter;
    machine->output_context = echo;
}

void echo_detach(Echo *echo) {
    if (echo->machine) {
        echo->machine->output = echo->output;
        echo->machine->output_context = echo->output_context;
    }
    free(echo->log);
    wordmap_clear(&echo->undone);
    *echo = (Echo){0};
}

void echo_rewind(Echo *echo, size_t count) {
    while (echo->count > count) {
        uint64_t *undone = wordmap_at(&echo->undone, echo->log[--echo->count]);
        if (undone)
            ++*undone;
    }
}
