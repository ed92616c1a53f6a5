/* device.h: the calls that start the driver and describe its devices. */
#pragma once

#include "runtime/cuda/abi/attribute.h"
#include "runtime/cuda/abi/base.h"

typedef enum CUexecAffinityType { CU_EXEC_AFFINITY_TYPE_SM_COUNT } CUexecAffinityType;

typedef struct CUdevprop {
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int sharedMemPerBlock, totalConstantMemory, SIMDWidth, memPitch, regsPerBlock, clockRate, textureAlign;
} CUdevprop;

CUDA_API CUresult cuInit(unsigned flags);
CUDA_API CUresult cuDriverGetVersion(int *version);
CUDA_API CUresult cuGetExportTable(const void **table, const CUuuid *id);
CUDA_API CUresult cuDeviceGetCount(int *count);
CUDA_API CUresult cuDeviceGet(CUdevice *device, int ordinal);

CUDA_API CUresult cuDeviceGetName(char *name, int size, CUdevice device);
CUDA_API CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device);
CUDA_API CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device);
CUDA_API CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *text);
CUDA_API CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device);
CUDA_API CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device);
CUDA_API CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device);
CUDA_API CUresult cuDeviceGetProperties(CUdevprop *properties, CUdevice device);
CUDA_API CUresult cuDeviceGetExecAffinitySupport(int *is_supported, CUexecAffinityType type, CUdevice device);
