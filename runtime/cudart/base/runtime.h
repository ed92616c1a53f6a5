/* runtime.h: the state that the runtime keeps for each thread: its device and its last error. */
#pragma once

#include "runtime/cuda/output.h"
#include "runtime/cuda/result.h" /* for CUDA_TRY */
#include "runtime/cudart/abi/base.h"

cudaError_t runtime_start_driver(void);
/* Leaves the thread with a current context: its own, or else the primary context of its device. */
cudaError_t runtime_start_context(void);
/* Keeps an error for cudaGetLastError, and returns it. */
cudaError_t runtime_keep_error(cudaError_t error);
/* The primary context of a device, which the runtime retains from its first use. */
cudaError_t runtime_primary_context(int device, CUcontext *context);
