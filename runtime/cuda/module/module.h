/* module.h: what the driver's module and function handles point to. A kernel has one handle, which its module owns. */
#pragma once

#include "runtime/cuda/abi/module.h"
#include "runtime/cuda/context/context.h"

enum { SHARED_DEFAULT_LIMIT = 48 * 1024, SHARED_OPT_IN_LIMIT = 227 * 1024 };

typedef struct Function {
    const ptxvm_function *kernel;
    uint32_t static_shared_size;
    _Atomic uint32_t dynamic_shared_limit;
    _Atomic uint32_t cluster[3]; /* zeros until cuFuncSetAttribute requires a shape */
    _Atomic bool allows_large_cluster;
} Function;

typedef struct Module {
    Resource resource;
    ptxvm_module *loaded;
    void *functions; /* a tsearch tree of those handed out, under the resource lock */
} Module;
