/* program.h: a module loaded on a device, and a kernel of it made ready to launch.
 * - Loading gives addresses to global and constant variables. Shared memory is laid out for each kernel, from the
 *   functions that it can reach, so each kernel has its own Code for them.
 * - Functions are lowered when first needed. Everything here may be used from any thread. */
#pragma once

#include "vm/exec/code.h"
#include "vm/exec/machine.h"

typedef struct Kernel Kernel;

typedef struct Program {
    Machine *machine;
    const Module *module;
    uint32_t serial;
    uint64_t *addresses;            /* of each global or constant variable, in its own space; 0 if nothing defines it */
    Region constants;               /* the allocation that holds the constant variables */
    const struct Program *original; /* the owner of its managed variables, or NULL if it is that itself */
    pthread_mutex_t lock;
    Arena arena;                           /* guarded by `lock` */
    Kernel *_Atomic *kernels;              /* by function */
    struct HostBindings *_Atomic bindings; /* NULL until a host function is bound */
} Program;

/* A function that a kernel can reach. */
typedef struct Routine {
    uint32_t function;
    Service service;
    const Code *_Atomic code;
} Routine;

typedef struct SharedVariable {
    uint32_t variable, address;
} SharedVariable;

struct Kernel {
    Program *program;
    const Function *function;
    Routine *routines, *root; /* in the order of the module's functions */
    uint32_t routine_count;
    VEC(SharedVariable) shared; /* in the order of the module's variables */
    uint64_t dynamic_shared_address;
    bool has_ranked_addresses; /* it can reach a `mapa` or a `getctarank`: see address.h */
    bool has_reserved_shared;  /* it can ask where that lies; Block.shared then has all of it before it */
    uint32_t *parameter_offsets, parameter_size;
    /* Lowers a routine that has no code yet; NULL if the host has no memory. */
    const Code *(*lower)(Kernel *kernel, Routine *routine);
};

static inline uint64_t kernel_static_shared_size(const Kernel *kernel) {
    return kernel->dynamic_shared_address - SHARED_BASE;
}

enum { FUNCTION_ADDRESS_SHIFT = 4, PROGRAM_SERIAL_SHIFT = 28 };

static inline uint64_t function_address(const Program *program, uint32_t function) {
    uint64_t serial = program->serial % (1U << (TAG_SHIFT - PROGRAM_SERIAL_SHIFT));
    return (uint64_t)TAG_FUNCTION << TAG_SHIFT | serial << PROGRAM_SERIAL_SHIFT |
           (uint64_t)function << FUNCTION_ADDRESS_SHIFT;
}

/* NULL if the kernel cannot reach that function. */
static inline Routine *kernel_routine(const Kernel *kernel, uint64_t function) {
    uint32_t low = 0, high = kernel->routine_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (kernel->routines[middle].function < function)
            low = middle + 1;
        else
            high = middle;
    }
    return low < kernel->routine_count && kernel->routines[low].function == function ? &kernel->routines[low] : NULL;
}

static inline const Code *routine_code(Kernel *kernel, Routine *routine) {
    const Code *code = atomic_load_explicit(&routine->code, memory_order_acquire);
    return code ? code : kernel->lower(kernel, routine);
}
