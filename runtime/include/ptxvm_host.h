/* ptxvm_host.h: kernels that call host functions, and host code that calls kernels as functions.
 *
 * A signature is text such as "f64(f64, ptr)" or "void({f32, f32}, s32)". Its types are u8 to u64, s8 to s64, f32, f64,
 * ptr, and structs of those in braces. Where it is NULL, the types are worked out from the PTX; if the PTX leaves one
 * in doubt, that is an error.
 */
#ifndef PTXVM_HOST_H
#define PTXVM_HOST_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Any C function, cast to this type. */
typedef void ptxvm_any_fn(void);

/* The name of the index-th function that the module declares and nothing defines; NULL past the last. */
PTXVM_API const char *ptxvm_module_import(const ptxvm_module *module, size_t index);

/* Calls of that import go to `function`: once for each thread, one call at a time, on any of the device's threads.
 * - A pointer into the device's memory, in any state space, arrives as a host pointer that is valid during the call.
 *   One that is returned must point into the memory of an argument. The host function's accesses are not checked.
 * - The function must not call ptxvm on this device. */
PTXVM_API ptxvm_error *ptxvm_module_bind(ptxvm_module *module, const char *name, const char *signature,
                                         ptxvm_any_fn *function);

typedef struct ptxvm_callable ptxvm_callable;

/* Makes a C function that runs `launch` on its own arguments and waits. It takes the kernel's parameters, with a
 * ptxvm_address for each pointer, and returns what ptxvm_run does. A signature's result is "void". */
PTXVM_API ptxvm_error *ptxvm_callable_create(const ptxvm_launch *launch, const char *signature,
                                             ptxvm_callable **callable);
/* Valid until the callable is destroyed or its module is unloaded. */
PTXVM_API ptxvm_any_fn *ptxvm_callable_function(const ptxvm_callable *callable);
PTXVM_API void ptxvm_callable_destroy(ptxvm_callable *callable);

#ifdef __cplusplus
}
#endif
#endif
