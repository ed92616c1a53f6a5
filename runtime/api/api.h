/* api.h: what stands behind the handles of ptxvm.h. */
#pragma once

#include "runtime/include/ptxvm.h"
#include "runtime/include/ptxvm_check.h"
#include "runtime/include/ptxvm_image.h"
#include "vm/exec/program.h"
#include "vm/memory/wordmap.h"
#include "vm/sched/pool.h"

#include <limits.h>

struct ptxvm_options {
    Settings settings; /* `threads` is 0 until it is set */
    ptxvm_output_fn *output;
    void *output_context;
    ptxvm_finding_fn *take_finding;
    void *finding_context;
    char report[PATH_MAX]; /* empty for none */
};

struct ptxvm_device {
    Machine machine;
    Pool *pool;
    ptxvm_options options;
    struct Observers *observers; /* or NULL */
    ptxvm_device_info info;
    pthread_mutex_t lock; /* for the next two */
    ptxvm_module *modules;
    WordMap texts; /* where the device runtime has put each string, by its address in the host */
    _Atomic bool has_session;
};

struct ptxvm_module {
    ptxvm_device *device;
    ptxvm_module *next, **link;
    Module *checked; /* its arena owns the lists below */
    Program *program;
    ptxvm_text text;
    const ptxvm_diagnostic *const *warnings;
    const ptxvm_function **functions;
    const ptxvm_variable **variables;
};

/* A ptxvm_function is always the first member of one of these. */
typedef struct FunctionHandle {
    ptxvm_function shown;
    ptxvm_module *module;
    uint32_t index;
} FunctionHandle;

static inline ptxvm_device *function_device(const ptxvm_function *function) {
    return ((const FunctionHandle *)function)->module->device;
}

/* launch.c: checks a request, and fills in a zeroed launch's code and its grid, but for what launch_bind gives. */
ptxvm_error *launch_check(const ptxvm_launch *given, Launch *launch);
/* Gives it its workspace, and its arguments in `parameters`. If that succeeds, launch_release undoes it. */
ptxvm_error *launch_bind(const ptxvm_launch *request, Launch *launch, char *parameters);
void launch_release(Launch *launch);
void launch_pack_arguments(const ptxvm_launch *launch, char *packed);

/* error.c */
__attribute__((format(printf, 2, 3))) ptxvm_error *error_new(ptxvm_status status, const char *format, ...);
ptxvm_error *error_out_of_host_memory(void);
ptxvm_error *error_of_module(const Module *module); /* reads its source and its diagnostics alone */
ptxvm_error *error_of_fault(const Fault *fault);
/* Of one that error_of_fault made. */
ptxvm_error *error_copy(const ptxvm_error *error);

/* diagnostics.c: the list ends with NULL. */
const ptxvm_diagnostic *const *diagnostics_of(Arena *arena, const Module *module);

/* memory.c: why a copy cannot use these bytes. */
ptxvm_error *error_of_range(Memory *memory, ptxvm_address address, uint64_t size);

/* options.c */
ptxvm_options options_default(void);

/* module.c: NULL if the host has no memory. */
Kernel *function_kernel(const ptxvm_function *function);
const Function *function_definition(const ptxvm_function *function);
/* ptxvm_module_load, with program_load's placement. */
struct Placement;
ptxvm_error *module_load(ptxvm_device *device, const char *name, const char *text, size_t size,
                         const struct Placement *placement, ptxvm_module **module);

/* image/texts.c: fills in the version and the target. */
void text_note_headers(ptxvm_text *text);
