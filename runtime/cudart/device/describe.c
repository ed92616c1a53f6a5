/* describe.c: what the runtime says of the devices, and of itself. */
#include "runtime/cuda/call/call.h"
#include "runtime/cudart/abi/device.h"
#include "runtime/cudart/base/runtime.h"

enum { RUNTIME_VERSION = CUDART_MAJOR == 12 ? 12090 : 13000 };

cudaError_t cudaDriverGetVersion(int *version) {
    return cuDriverGetVersion(version);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return GIVE(version, RUNTIME_VERSION);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **address, unsigned version,
                                             unsigned long long flags, CUdriverProcAddressQueryResult *status) {
    if (flags == CU_GET_PROC_ADDRESS_DEFAULT && ptxvm_call_is_per_thread())
        flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    return cuGetProcAddress_v2(name, address, (int)version, flags, status);
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **address, unsigned long long flags,
                                    CUdriverProcAddressQueryResult *status) {
    return cudaGetDriverEntryPointByVersion(name, address, RUNTIME_VERSION, flags, status);
}

cudaError_t cudaGetDeviceCount(int *count) {
    CUDA_TRY(GIVE(count, 0)); /* many programs read the count and not the error */
    CUDA_TRY(runtime_start_driver());
    return cuDeviceGetCount(count);
}

static int attribute_of(int device, int attribute) {
    int value = 0;
    cuDeviceGetAttribute(&value, (CUdevice_attribute)attribute, device);
    return value;
}

static void attributes_read(int device, int first, int count, int *values) {
    for (int i = 0; i < count; i++)
        values[i] = attribute_of(device, first + i);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    CUDA_TRY(cuDeviceGet(&device, device));
    CUDA_TRY(GIVE(properties, (cudaDeviceProp){0}));
#define ONE(type, name, attribute) properties->name = (type)attribute_of(device, CU_DEVICE_ATTRIBUTE_##attribute);
#define ARRAY(name, count, attribute) attributes_read(device, CU_DEVICE_ATTRIBUTE_##attribute, count, properties->name);
    DEVICE_PROPERTIES(ONE, ARRAY)
    CUDA_TRY(cuDeviceGetName(properties->name, sizeof properties->name, device));
    CUDA_TRY(cuDeviceGetUuid_v2(&properties->uuid, device));
    return cuDeviceTotalMem_v2(&properties->totalGlobalMem, device);
}

/* The devices are all alike. */
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
    return wanted ? GIVE(device, 0) : cudaErrorInvalidValue;
}

cudaError_t cudaDeviceGetAttribute(int *value, CUdevice_attribute attribute, int device) {
    return cuDeviceGetAttribute(value, attribute, device);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
    return cuDeviceGetPCIBusId(text, size, device);
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text) {
    return cuDeviceGetByPCIBusId(device, text);
}
