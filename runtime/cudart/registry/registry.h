/* registry.h: leads from the host's stubs and shadow variables to the kernels and variables that they stand for.
 * - A fat binary becomes a library of the driver when something of it is first needed, and the driver loads that into
 *   each context that uses it. So a program pays only for the code that it runs.
 * - The library stays when its binary is unregistered, as other threads and queued work may still be using it. */
#pragma once

#include "runtime/cuda/abi/module.h"
#include "runtime/cudart/base/runtime.h"

cudaError_t registry_kernel(const void *stub, CUkernel *kernel);
/* In the current context. A cudaKernel_t or a CUfunction may stand for the stub. */
cudaError_t registry_function(const void *stub, CUfunction *function);
/* The stub of a function of the current context, or the function itself if it has none. */
const void *registry_stub(CUfunction function);

/* In the current context. */
cudaError_t registry_variable(const void *symbol, CUdeviceptr *address, size_t *size);
/* The address of `size` bytes at an offset, which must lie within the variable. */
cudaError_t registry_variable_range(const void *symbol, size_t offset, size_t size, CUdeviceptr *address);
