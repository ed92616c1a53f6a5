/* copy.h: the runtime's descriptions of a copy, in the driver's terms. */
#pragma once

#include "runtime/cudart/abi/memory.h"

/* The kinds of memory that a direction names. */
cudaError_t copy_read_kind(cudaMemcpyKind kind, CUmemorytype *to, CUmemorytype *from);
cudaError_t copy_translate(const cudaMemcpy3DParms *given, CUDA_MEMCPY3D *copy);
