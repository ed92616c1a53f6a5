/* The copies that take an array as one run of bytes. */
#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/result.h"
#include "runtime/cuda/texture/array.h"

static CUresult locate(CUarray array, size_t offset, size_t size, CUdeviceptr *address) {
    CUDA_TRY(context_check());
    CUDA_TRY(array_check(array));
    ptxvm_extent whole = array_extent(array);
    uint64_t bytes = whole.width * whole.height;
    *address = array->address + offset;
    return offset <= bytes && size <= bytes - offset ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t offset, const void *from, size_t size) {
    CUdeviceptr address = 0;
    CUDA_TRY(locate(to, offset, size, &address));
    return cuMemcpyHtoD_v2(address, from, size);
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void *from, size_t size, CUstream stream) {
    CUdeviceptr address = 0;
    CUDA_TRY(locate(to, offset, size, &address));
    return cuMemcpyHtoDAsync_v2(address, from, size, stream);
}

CUresult cuMemcpyAtoH_v2(void *to, CUarray from, size_t offset, size_t size) {
    CUdeviceptr address = 0;
    CUDA_TRY(locate(from, offset, size, &address));
    return cuMemcpyDtoH_v2(to, address, size);
}

CUresult cuMemcpyAtoHAsync_v2(void *to, CUarray from, size_t offset, size_t size, CUstream stream) {
    CUdeviceptr address = 0;
    CUDA_TRY(locate(from, offset, size, &address));
    return cuMemcpyDtoHAsync_v2(to, address, size, stream);
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
    CUdeviceptr address = 0;
    CUDA_TRY(locate(to, offset, size, &address));
    return cuMemcpyDtoD_v2(address, from, size);
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
    CUdeviceptr address = 0;
    CUDA_TRY(locate(from, offset, size, &address));
    return cuMemcpyDtoD_v2(to, address, size);
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size) {
    CUdeviceptr address = 0;
    CUDA_TRY(locate(to, to_offset, size, &address));
    return cuMemcpyAtoD_v2(address, from, from_offset, size);
}
