/* Binds host functions to a module's imports, and hands out kernels as C functions. */
#include "runtime/api/api.h"
#include "runtime/include/ptxvm_host.h"
#include "vm/host/binding.h"

#include <errno.h>
#include <stdlib.h>

const char *ptxvm_module_import(const ptxvm_module *module, size_t index) {
    VEC_EACH (function, module->checked->functions)
        if (function_is_import(function) && !index--)
            return function->name;
    return NULL;
}

ptxvm_error *ptxvm_module_bind(ptxvm_module *module, const char *name, const char *signature, ptxvm_any_fn *function) {
    if (!name || !function)
        return error_new(PTXVM_INVALID_ARGUMENT, "a binding needs a name and a function");
    for (uint32_t i = 0; i < module->checked->functions.count; i++) {
        const Function *declared = &module->checked->functions.items[i];
        if (strcmp(declared->name, name) != 0 || !function_is_import(declared))
            continue;
        const char *problem = NULL;
        int status = program_bind(module->program, i, signature, function, &problem);
        return status == EINVAL ? error_new(PTXVM_INVALID_ARGUMENT, "cannot bind %s: %s", name, problem)
               : status         ? error_out_of_host_memory()
                                : NULL;
    }
    return error_new(PTXVM_NOT_FOUND, "%s declares no .extern .func %s that is left to define",
                     module->checked->source.name, name);
}

struct ptxvm_callable {
    ptxvm_launch launch;
    Arena arena;
    HostSignature signature;
    ffi_closure *closure;
    void *code;
};

static void run_callable(__attribute__((unused)) ffi_cif *cif, void *result, void **arguments, void *context) {
    ptxvm_launch launch = ((const ptxvm_callable *)context)->launch;
    launch.arguments = (const void *const *)arguments;
    launch.packed_arguments = NULL;
    *(ptxvm_error **)result = ptxvm_run(&launch);
}

static ptxvm_error *fill_callable(ptxvm_callable *callable, const char *signature) {
    if (setjmp(*callable->arena.exhausted))
        return error_out_of_host_memory();
    const FunctionHandle *handle = (const FunctionHandle *)callable->launch.kernel;
    const Module *module = handle->module->checked;
    const char *problem = signature_make(&callable->arena, module, &module->functions.items[handle->index], signature,
                                         &ffi_type_pointer, &callable->signature);
    if (problem)
        return error_new(PTXVM_INVALID_ARGUMENT, "cannot make a C function of %s: %s", handle->shown.name, problem);
    callable->closure = ffi_closure_alloc(sizeof *callable->closure, &callable->code);
    if (!callable->closure || ffi_prep_closure_loc(callable->closure, &callable->signature.cif, run_callable, callable,
                                                   callable->code) != FFI_OK)
        return error_out_of_host_memory();
    return NULL;
}

ptxvm_error *ptxvm_callable_create(const ptxvm_launch *launch, const char *signature, ptxvm_callable **callable) {
    *callable = NULL;
    if (launch->size < sizeof *launch || !launch->kernel || !launch->kernel->is_kernel)
        return error_new(PTXVM_INVALID_ARGUMENT, "a callable needs a launch with its `size` and an .entry as `kernel`");
    ptxvm_callable *made = calloc(1, sizeof *made);
    if (!made)
        return error_out_of_host_memory();
    jmp_buf exhausted;
    made->launch = *launch;
    made->arena.exhausted = &exhausted;
    ptxvm_error *error = fill_callable(made, signature);
    made->arena.exhausted = NULL;
    if (error)
        ptxvm_callable_destroy(made);
    else
        *callable = made;
    return error;
}

ptxvm_any_fn *ptxvm_callable_function(const ptxvm_callable *callable) {
    return FFI_FN(callable->code);
}

void ptxvm_callable_destroy(ptxvm_callable *callable) {
    if (!callable)
        return;
    if (callable->closure)
        ffi_closure_free(callable->closure);
    arena_release(&callable->arena);
    free(callable);
}
