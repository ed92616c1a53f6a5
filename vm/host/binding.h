/* binding.h: host functions that stand in for a module's `.extern .func`s.
 * - Nothing of the host is called unless the user has bound it. A program's bound functions run one at a time.
 * - While a launch is observed, what each call did is kept, and a replay of that call re-uses it. */
#pragma once

#include "vm/exec/state.h"
#include "vm/host/signature.h"
#include "vm/memory/wordmap.h"

typedef struct HostBinding {
    void (*function)(void);
    const char *name;
    HostSignature signature;
} HostBinding;

typedef struct HostBindings {
    pthread_mutex_t calling; /* guards the rest, too */
    Arena arena;
    uint64_t recorded_launch;
    WordMap records; /* by a digest of a call's place and inputs */
    const HostBinding *_Atomic by_function[];
} HostBindings;

/* NULL unless that function of the module is bound. */
static inline const HostBinding *program_binding(const Program *program, uint32_t function) {
    const HostBindings *bindings = program->bindings;
    return bindings ? bindings->by_function[function] : NULL;
}

/* Whether a function is declared, and neither the module nor the device defines it. */
bool function_is_import(const Function *function);

/* Returns 0; ENOMEM; or EINVAL, with what is wrong in `problem`, which lasts as long as the program. */
int program_bind(Program *program, uint32_t function, const char *signature, void (*host)(void), const char **problem);
void bindings_free(HostBindings *bindings);
void bindings_forget_calls(HostBindings *bindings);

/* Makes the call for some lanes of the running path. It may fault. */
void binding_run(Exec *exec, const Insn *insn, const HostBinding *binding, const Lanes *lanes);
