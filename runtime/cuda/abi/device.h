/* device.h: the calls that start the driver and describe its devices. */
#pragma once

#include "runtime/cuda/abi/base.h"

CUDA_API CUresult cuInit(unsigned flags);
CUDA_API CUresult cuDriverGetVersion(int *version);
CUDA_API CUresult cuDeviceGetCount(int *count);
CUDA_API CUresult cuDeviceGet(CUdevice *device, int ordinal);
CUDA_API CUresult cuDeviceGetName(char *name, int size, CUdevice device);
