/* device.h: the calls that choose, describe and tune devices. */
#pragma once

#include "runtime/cuda/abi/context.h"
#include "runtime/cuda/abi/device.h"
#include "runtime/cudart/abi/base.h"
#include "runtime/cudart/abi/properties.h"

enum { cudaDeviceMapHost = CU_CTX_MAP_HOST, cudaInitDeviceFlagsAreValid = 1 };

CUDART_API_NO_DRIVER cudaError_t cudaDriverGetVersion(int *version);
CUDART_API_NO_DRIVER cudaError_t cudaRuntimeGetVersion(int *version);
CUDART_API_NO_CONTEXT cudaError_t cudaGetDriverEntryPoint(const char *name, void **address, unsigned long long flags,
                                                          CUdriverProcAddressQueryResult *status);
CUDART_API_NO_CONTEXT cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **address, unsigned version,
                                                                   unsigned long long flags,
                                                                   CUdriverProcAddressQueryResult *status);

CUDART_API_NO_CONTEXT cudaError_t cudaGetDevice(int *device);
CUDART_API_NO_CONTEXT cudaError_t cudaSetDevice(int device);
CUDART_API_NO_CONTEXT cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags);
CUDART_API_NO_CONTEXT cudaError_t cudaSetValidDevices(const int *devices, int count);
CUDART_API_NO_CONTEXT cudaError_t cudaGetDeviceFlags(unsigned *flags);
CUDART_API_NO_CONTEXT cudaError_t cudaSetDeviceFlags(unsigned flags);
CUDART_API_NO_CONTEXT cudaError_t cudaDeviceReset(void);

CUDART_API_NO_DRIVER cudaError_t cudaGetDeviceCount(int *count);
CUDART_API_NO_CONTEXT cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
CUDART_API_NO_CONTEXT cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted);
CUDART_API_NO_CONTEXT cudaError_t cudaDeviceGetAttribute(int *value, CUdevice_attribute attribute, int device);
CUDART_API_NO_CONTEXT cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device);
CUDART_API_NO_CONTEXT cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text);

CUDART_FORWARD(cudaDeviceSynchronize, cuCtxSynchronize);
CUDART_FORWARD(cudaDeviceGetLimit, cuCtxGetLimit);
CUDART_FORWARD(cudaDeviceSetLimit, cuCtxSetLimit);
CUDART_FORWARD(cudaDeviceGetCacheConfig, cuCtxGetCacheConfig);
CUDART_FORWARD(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig);
CUDART_FORWARD(cudaDeviceGetSharedMemConfig, cuCtxGetSharedMemConfig);
CUDART_FORWARD(cudaDeviceSetSharedMemConfig, cuCtxSetSharedMemConfig);
CUDART_FORWARD(cudaCtxResetPersistingL2Cache, cuCtxResetPersistingL2Cache);
CUDART_FORWARD(cudaProfilerStart, cuProfilerStart);
CUDART_FORWARD(cudaProfilerStop, cuProfilerStop);

#if CUDART_MAJOR == 12
CUDART_FORWARD(cudaGetDeviceProperties_v2, cudaGetDeviceProperties);
CUDART_FORWARD(cudaThreadExit, cudaDeviceReset);
CUDART_FORWARD(cudaThreadSynchronize, cuCtxSynchronize);
CUDART_FORWARD(cudaThreadGetLimit, cuCtxGetLimit);
CUDART_FORWARD(cudaThreadSetLimit, cuCtxSetLimit);
CUDART_FORWARD(cudaThreadGetCacheConfig, cuCtxGetCacheConfig);
CUDART_FORWARD(cudaThreadSetCacheConfig, cuCtxSetCacheConfig);
#endif
