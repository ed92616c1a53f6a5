/* base.h: what all areas of the CUDA runtime's binary interface share. CUDART_MAJOR is 12 or 13.
 * - Streams, events and the like are the driver's own handles.
 * - A call returns its error and no more: its export keeps that for cudaGetLastError. */
#pragma once

#include "runtime/cuda/abi/base.h"
#include "runtime/cudart/abi/result.h"

/* These mark prototypes for tools/gen/exports.py, and say what the export does before it calls the function. */
#ifndef CUDART_API
#define CUDART_API            /* starts the driver, and gives the thread a context if it has none */
#define CUDART_API_NO_CONTEXT /* starts the driver */
#define CUDART_API_NO_DRIVER  /* nothing */
#define CUDART_API_BARE       /* nothing, and what the function returns is not kept as the last error */
/* A call that needs no function, as it hands its arguments to another: the driver's, or a later version's. */
#define CUDART_FORWARD(call, other) struct call
#endif

typedef CUstream cudaStream_t;
typedef CUevent cudaEvent_t;

typedef struct dim3 {
    unsigned x, y, z;
} dim3;

CUDART_API_BARE cudaError_t cudaGetLastError(void);
CUDART_API_BARE cudaError_t cudaPeekAtLastError(void);
CUDART_API_BARE const char *cudaGetErrorName(cudaError_t error);
CUDART_API_BARE const char *cudaGetErrorString(cudaError_t error);
