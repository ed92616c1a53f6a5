/* memory.h: the calls that allocate, copy and fill memory. */
#pragma once

#include "runtime/cuda/abi/base.h"

CUDA_API CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size);
CUDA_API CUresult cuMemFree_v2(CUdeviceptr address);
CUDA_API CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size);
CUDA_API CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size);
CUDA_API CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size);
CUDA_API CUresult cuMemsetD8_v2(CUdeviceptr to, uint8_t value, size_t count);
CUDA_API CUresult cuMemsetD16_v2(CUdeviceptr to, uint16_t value, size_t count);
CUDA_API CUresult cuMemsetD32_v2(CUdeviceptr to, uint32_t value, size_t count);
