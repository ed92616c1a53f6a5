/* launch.h: a kernel's launch, as streams and graphs take it. As on a GPU, a call reports only a launch that is
 * refused; a fault is kept in the context for the calls that follow. */
#pragma once

#include "runtime/cuda/stream/submit.h"

/* It points into the call's arguments. */
typedef struct KernelWork {
    ptxvm_launch launch;
    CUfunction function;
    CUmodule module;
    const CUlaunchAttribute *attributes;
    unsigned attribute_count;
    void *padded; /* arguments that were too short; the caller of kernel_prepare frees it, after an error too */
} KernelWork;

/* `function` may be a CUkernel. The configuration's stream is not looked at. */
CUresult kernel_prepare(Context *context, const CUlaunchConfig *config, CUfunction function, void **arguments,
                        void **extra, KernelWork *kernel);
/* NULL for a CUkernel, which is in no context. */
Context *function_context(CUfunction function);
/* For a launch that was kept, whose module may have gone since. */
CUresult kernel_check_loaded(const KernelWork *kernel);
