/* base.h: what all areas of the CUDA driver's binary interface share.
 * - Calls carry the version suffix that programs link against, and numbers and layouts are the real driver's.
 * - Any thread may make any call. A handle must not be used after its module or context has been destroyed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/cuda/abi/result.h"

/* Marks a prototype for tools/gen/exports.py, which writes the symbol that programs call. */
#ifndef CUDA_API
#define CUDA_API
#endif

typedef int CUdevice;
typedef uint64_t CUdeviceptr;
typedef struct Context *CUcontext;
typedef struct ModuleHandle *CUmodule;
typedef struct Function *CUfunction;
typedef struct StreamHandle *CUstream;
typedef struct EventHandle *CUevent;

typedef struct CUuuid {
    char bytes[16];
} CUuuid;

typedef enum CUdriverProcAddressQueryResult {
    CU_GET_PROC_ADDRESS_SUCCESS,
    CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
    CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
} CUdriverProcAddressQueryResult;

enum { CU_GET_PROC_ADDRESS_DEFAULT, CU_GET_PROC_ADDRESS_LEGACY_STREAM, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM };

CUDA_API CUresult cuGetErrorName(CUresult result, const char **name);
CUDA_API CUresult cuGetErrorString(CUresult result, const char **text);
CUDA_API CUresult cuGetProcAddress(const char *name, void **address, int version, uint64_t flags);
CUDA_API CUresult cuGetProcAddress_v2(const char *name, void **address, int version, uint64_t flags,
                                      CUdriverProcAddressQueryResult *status);
