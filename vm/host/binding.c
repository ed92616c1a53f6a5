#include "vm/host/binding.h"

#include "vm/exec/handlers.h"

#include <errno.h>
#include <stdlib.h>

bool function_is_import(const Function *function) {
    return !function->has_body && !function->is_kernel && !service_named(function->name);
}

static HostBindings *bindings_of(Program *program) {
    pthread_mutex_lock(&program->lock);
    HostBindings *made = program->bindings
                             ? NULL
                             : calloc(1, sizeof *made + program->module->functions.count * sizeof *made->by_function);
    if (made) {
        pthread_mutex_init(&made->calling, NULL);
        program->bindings = made;
    }
    pthread_mutex_unlock(&program->lock);
    return program->bindings;
}

static int bind_locked(Program *program, uint32_t index, const char *signature, void (*host)(void),
                       const char **problem) {
    Arena *arena = &program->bindings->arena;
    if (setjmp(*arena->exhausted))
        return ENOMEM;
    const Function *function = &program->module->functions.items[index];
    HostBinding *binding = ARENA_NEW(arena, HostBinding, 1);
    *binding = (HostBinding){host, function->name};
    *problem = signature_make(arena, program->module, function, signature, NULL, &binding->signature);
    if (*problem)
        return EINVAL;
    program->bindings->by_function[index] = binding;
    return 0;
}

int program_bind(Program *program, uint32_t function, const char *signature, void (*host)(void), const char **problem) {
    HostBindings *bindings = bindings_of(program);
    if (!bindings)
        return ENOMEM;
    jmp_buf exhausted;
    pthread_mutex_lock(&bindings->calling);
    bindings->arena.exhausted = &exhausted;
    int status = bind_locked(program, function, signature, host, problem);
    bindings->arena.exhausted = NULL;
    pthread_mutex_unlock(&bindings->calling);
    return status;
}

void bindings_forget_calls(HostBindings *bindings) {
    for (size_t i = 0; i < bindings->records.capacity; i++)
        free((void *)(uintptr_t)bindings->records.entries[i].value);
    wordmap_clear(&bindings->records);
}

void bindings_free(HostBindings *bindings) {
    if (!bindings)
        return;
    bindings_forget_calls(bindings);
    arena_release(&bindings->arena);
    pthread_mutex_destroy(&bindings->calling);
    free(bindings);
}
