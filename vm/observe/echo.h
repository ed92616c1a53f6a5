/* echo.h: keeps a replay from printing again what has been printed.
 * A text is passed on only when the present course has printed it more often than any earlier course did, so the
 * repeats are found even if they come in another order. */
#pragma once

#include "vm/exec/machine.h"
#include "vm/memory/wordmap.h"

typedef struct Echo {
    Machine *machine; /* NULL unless it stands between the machine and its output */
    OutputFn *output;
    void *output_context;
    uint64_t *log; /* a digest of each text of the present course */
    size_t count, capacity;
    WordMap undone; /* by digest: how many were printed, and then gone back over */
} Echo;

void echo_attach(Echo *echo, Machine *machine);
void echo_detach(Echo *echo);
/* Goes back to when `count` texts had been printed. */
void echo_rewind(Echo *echo, size_t count);
