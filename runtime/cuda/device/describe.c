/* describe.c: a device's names and attributes. They are an H100's, but for its size and its identity. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/cuda/device/device.h"

enum { FIRST_BUS = 1 };

#define X(name, value) [CU_DEVICE_ATTRIBUTE_##name] = (value),
static const int h100[CU_DEVICE_ATTRIBUTE_MAX] = {DEVICE_ATTRIBUTES(X)};
#undef X

CUuuid slot_uuid(int slot) {
    return (CUuuid){{(char)slot, 'p', 't', 'x', 'v', 'm', '-', 'd', 'e', 'v', 'i', 'c', 'e', '-', '9', '0'}};
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    CUDA_TRY(device_check(device));
    if (!name || size <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    snprintf(name, (size_t)size, "ptxvm %s (sm_90)", ptxvm_version());
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    CUDA_TRY(device_check(device));
    return GIVE(uuid, slot_uuid(device_at(device)->slot));
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device) {
    CUDA_TRY(device_check(device));
    if (!text || size <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    int length = snprintf(text, (size_t)size, "0000:%02X:00.0", FIRST_BUS + device_at(device)->slot);
    return length < size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The forms are DOMAIN:BUS:DEVICE.FUNCTION, DOMAIN:BUS:DEVICE and BUS:DEVICE.FUNCTION. */
CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *text) {
    CUDA_TRY(device_check_initialised());
    unsigned domain = 0, bus = 0, unit = 0;
    if (!device || !text)
        return CUDA_ERROR_INVALID_VALUE;
    int parts = sscanf(text, "%8x:%8x:%8x", &domain, &bus, &unit);
    if (parts < 2)
        return CUDA_ERROR_INVALID_VALUE;
    if (parts == 2)
        unit = bus, bus = domain, domain = 0;
    for (CUdevice each = 0; each < device_count(); each++)
        if (domain == 0 && unit == 0 && bus == (unsigned)(FIRST_BUS + device_at(each)->slot))
            return GIVE(device, each);
    return CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device) {
    CUDA_TRY(device_check(device));
    return GIVE(size, device_at(device)->memory_size);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    CUDA_TRY(device_check(device));
    if (attribute == NO_DEVICE_ATTRIBUTE || attribute >= CU_DEVICE_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return GIVE(value, device_at(device)->multiprocessors);
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return GIVE(value, FIRST_BUS + device_at(device)->slot);
    case CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID: return GIVE(value, device);
    default: return GIVE(value, h100[attribute]);
    }
}

#define H100(name) h100[CU_DEVICE_ATTRIBUTE_##name]

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    CUDA_TRY(device_check(device));
    CUDA_TRY(GIVE(major, H100(COMPUTE_CAPABILITY_MAJOR)));
    return GIVE(minor, H100(COMPUTE_CAPABILITY_MINOR));
}

CUresult cuDeviceGetProperties(CUdevprop *properties, CUdevice device) {
    CUDA_TRY(device_check(device));
    CUdevprop known = {H100(MAX_THREADS_PER_BLOCK),
                       {H100(MAX_BLOCK_DIM_X), H100(MAX_BLOCK_DIM_Y), H100(MAX_BLOCK_DIM_Z)},
                       {H100(MAX_GRID_DIM_X), H100(MAX_GRID_DIM_Y), H100(MAX_GRID_DIM_Z)},
                       H100(MAX_SHARED_MEMORY_PER_BLOCK),
                       H100(TOTAL_CONSTANT_MEMORY),
                       H100(WARP_SIZE),
                       H100(MAX_PITCH),
                       H100(MAX_REGISTERS_PER_BLOCK),
                       H100(CLOCK_RATE),
                       H100(TEXTURE_ALIGNMENT)};
    return GIVE(properties, known);
}

/* Only the multi-process service offers any. */
CUresult cuDeviceGetExecAffinitySupport(int *is_supported, CUexecAffinityType type, CUdevice device) {
    CUDA_TRY(device_check(device));
    return type == CU_EXEC_AFFINITY_TYPE_SM_COUNT ? GIVE(is_supported, 0) : CUDA_ERROR_INVALID_VALUE;
}
