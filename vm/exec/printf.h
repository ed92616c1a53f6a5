/* printf.h: formats a kernel's vprintf, as the host's C library would in the C locale.
 * The format is the kernel's data, so it is never given to the host's printf whole: each conversion is rebuilt. */
#pragma once

#include "vm/exec/state.h"

#include <stdio.h>

/* A lane that is making a call, and whose fault it is if an address is bad. */
typedef struct Caller {
    Exec *exec;
    const Insn *insn;
    unsigned lane;
    const struct ServiceInfo *service;
} Caller;

/* A string from a generic address, from malloc; NULL after a fault. */
char *caller_read_string(const Caller *caller, uint64_t address);

/* Returns how many arguments the format took, or -1 after a fault. */
int format_arguments(const Caller *caller, FILE *out, const char *format, uint64_t arguments);
