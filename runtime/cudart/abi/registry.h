/* registry.h: the calls with which compilers' output registers its kernels and variables, and launches with <<< >>>. */
#pragma once

#include "runtime/cudart/abi/base.h"

typedef struct Binary Binary;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
CUDART_API_BARE Binary *__cudaRegisterFatBinary(const void *wrapper);
CUDART_API_BARE void __cudaRegisterFatBinaryEnd(Binary *binary);
CUDART_API_BARE void __cudaUnregisterFatBinary(Binary *binary);
/* Compilers pass more arguments to these three, which the PTX makes needless. */
CUDART_API_BARE void __cudaRegisterFunction(Binary *binary, const void *stub, const void *unused, const char *name);
CUDART_API_BARE void __cudaRegisterVar(Binary *binary, const void *shadow, const void *unused, const char *name);
CUDART_API_BARE void __cudaRegisterManagedVar(Binary *binary, void **pointer, const void *unused, const char *name);
/* Comes before the host's first use of a managed variable. */
CUDART_API_BARE char __cudaInitModule(Binary *binary);

CUDART_API_BARE cudaError_t __cudaGetKernel(const void **handle, const void *stub);
CUDART_API_NO_DRIVER cudaError_t __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size,
                                                             cudaStream_t stream);
CUDART_API_NO_DRIVER cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
                                                            cudaStream_t *stream);
/* NOLINTEND(bugprone-reserved-identifier) */
