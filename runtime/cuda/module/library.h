/* library.h: a library, which is code that any context may use, and what it shares with modules. Private to module/
 * and function/.
 * - It is loaded once when it is made. The first context of that device to need it takes that load as its module, and
 *   every other context gets a copy. Managed variables are those of the first load, so they outlive any context. */
#pragma once

#include <pthread.h>

#include "runtime/cuda/handle.h"
#include "runtime/cuda/module/module.h"

typedef struct Kernel {
    Function head; /* its settings are not used */
    struct Library *library;
    _Atomic(Settings *) by_device; /* NULL until one is set */
} Kernel;

typedef struct Library {
    CUlibrary handle;
    ptxvm_module *original;
    Device *untaken_on; /* the device of `original`, until a context takes it */
    Kernel *kernels;    /* in the order of each module's functions */
    unsigned kernel_count;
    pthread_mutex_t loading;     /* taken before the resource lock */
    LIST_HEAD(, Module) modules; /* under the resource lock */
} Library;

CUresult library_module(Library *library, Context *context, Module **module);

/* module.c: on success the module owns `loaded`, unless that is the library's original. */
CUresult module_create(Context *context, ptxvm_module *loaded, Library *library, Module **module);
CUresult variable_find(const ptxvm_module *loaded, const char *name, CUdeviceptr *address, size_t *size);

/* function.c */
CUresult function_prepare(Function *function);
/* The kernels of a load in the order of their names, as an array of zeroed items that each start with a Function. */
void *functions_list(const ptxvm_module *loaded, size_t item_size, unsigned *count);
void *functions_find(void *items, unsigned count, size_t item_size, const char *name);
