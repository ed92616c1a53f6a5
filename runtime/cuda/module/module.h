/* module.h: what the driver's module and function handles point to.
 * - A kernel has one handle in each module, which owns it.
 * - A call that takes a CUfunction may be given a library's CUkernel, so it goes through function_resolve. */
#pragma once

#include "runtime/cuda/abi/module.h"
#include "runtime/cuda/context/context.h"
#include "runtime/cuda/function/attributes.h"

enum { SHARED_DEFAULT_LIMIT = 48 * 1024, SHARED_OPT_IN_LIMIT = 227 * 1024 };

typedef struct Function {
    char mark[8];          /* tells a handle from a host function that a program gave in its place */
    struct Module *module; /* NULL in a library's Kernel, which starts with a Function */
    const ptxvm_function *kernel;
    _Atomic bool is_ready; /* the rest is filled in */
    uint32_t static_shared_size;
    Settings settings;
    struct Staged *staged; /* from malloc, or NULL */
} Function;

typedef struct Module {
    Resource resource;
    CUmodule handle;
    ptxvm_module *loaded;
    Function *functions; /* one for each kernel, in the order of their names */
    unsigned function_count;
    struct Library *library; /* or NULL */
    LIST_ENTRY(Module) in_library;
} Module;

/* The ready function that a CUfunction or a CUkernel stands for in the context. Call it with no lock held. */
CUresult function_resolve(CUfunction handle, Context *context, Function **function);
/* The same, in the calling thread's context. */
CUresult function_resolve_here(CUfunction handle, Function **function);
/* For a call that takes a module and needs a context. */
CUresult module_find(CUmodule handle, Module **module);
