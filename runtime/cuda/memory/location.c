#include "runtime/cuda/memory/location.h"

CUresult location_check(CUmemLocation location) {
    switch (location.type) {
    case CU_MEM_LOCATION_TYPE_DEVICE: return device_check(location.id);
    case CU_MEM_LOCATION_TYPE_HOST: return CUDA_SUCCESS;
    case CU_MEM_LOCATION_TYPE_HOST_NUMA:
        return (unsigned)location.id < NUMA_NODE_LIMIT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

Device *location_device(CUmemLocation location) {
    return device_at(location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : 0);
}

CUresult accesses_check(const CUmemAccessDesc *accesses, size_t count) {
    if (!accesses)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < count; i++) {
        CUDA_TRY(location_check(accesses[i].location));
        if (accesses[i].flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE &&
            accesses[i].flags > CU_MEM_ACCESS_FLAGS_PROT_READ)
            return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUmemAccess_flags access_of_device(CUdeviceptr address, const Device *device) {
    ptxvm_permit access = ptxvm_memory_access(device->vm, address);
    return access == PTXVM_ACCESS_READ_WRITE ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : (CUmemAccess_flags)access;
}

void access_give(CUdeviceptr address, const Device *device, CUmemAccess_flags flags) {
    ptxvm_permit access = flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE ? PTXVM_ACCESS_READ_WRITE : (ptxvm_permit)flags;
    result_take(ptxvm_memory_set_access(device->vm, address, access));
}

CUresult handle_types_check(CUmemAllocationHandleType types, CUmemLocation location) {
    if (types && location.type == CU_MEM_LOCATION_TYPE_HOST)
        return CUDA_ERROR_INVALID_VALUE;
    return types & ~(CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR | CU_MEM_HANDLE_TYPE_FABRIC) ? CUDA_ERROR_INVALID_VALUE
                                                                                           : CUDA_SUCCESS;
}
