/* link.h: loads a checked module on a device, and readies its kernels. See program.h for what comes of it. */
#pragma once

#include "vm/exec/program.h"

/* What decides a program's addresses, so that another process can give it the same. */
typedef struct Placement {
    uint32_t serial;
    uint64_t *addresses; /* of each global variable in order, and then of any constant memory */
    size_t count;
    /* In place of the rest: a program of the same text, whose managed variables the new one shares. */
    const Program *original;
} Placement;

/* NULL if there is no memory, on the host or the device. The module must outlive the program.
 * With a placement, the program adopts the allocations that are there, as they are; NULL if they do not fit it. */
Program *program_load(Machine *machine, const Module *module, const Placement *placement);
/* The addresses are from malloc, and NULL if the host has no memory. */
Placement program_placement(const Program *program);
void program_unload(Program *program);

/* Where the host finds a global or constant variable, or 0 if nothing defines it. */
uint64_t program_variable_address(const Program *program, uint32_t variable);

/* Fills in each parameter's place in a kernel's packed parameters, and returns their size. */
uint32_t lay_out_parameters(const Module *module, const Function *function, uint32_t *offsets);

/* A function with a body, as the root of what it can reach. NULL if the host has no memory. */
Kernel *program_kernel(Program *program, uint32_t function);
