#include "runtime/cudart/abi/symbol.h"

#include "runtime/cudart/registry/registry.h"

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
    CUdeviceptr found = 0;
    CUDA_TRY(registry_variable(symbol, &found, NULL));
    return GIVE(address, (void *)found);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    size_t found = 0;
    CUDA_TRY(registry_variable(symbol, NULL, &found));
    return GIVE(size, found);
}

/* The variable's end of a copy. `host_kind` is the direction that has the other end on the host. */
static cudaError_t end_find(const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                            cudaMemcpyKind host_kind, CUdeviceptr *address) {
    if (size == 0)
        return cudaSuccess;
    CUDA_TRY(registry_variable_range(symbol, offset, size, address));
    return kind == host_kind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault
               ? cudaSuccess
               : cudaErrorInvalidMemcpyDirection;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, cudaMemcpyKind kind) {
    CUdeviceptr to = 0;
    CUDA_TRY(end_find(symbol, size, offset, kind, cudaMemcpyHostToDevice, &to));
    return cudaMemcpy((void *)to, from, size, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    CUdeviceptr to = 0;
    CUDA_TRY(end_find(symbol, size, offset, kind, cudaMemcpyHostToDevice, &to));
    return cudaMemcpyAsync((void *)to, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
    CUdeviceptr from = 0;
    CUDA_TRY(end_find(symbol, size, offset, kind, cudaMemcpyDeviceToHost, &from));
    return cudaMemcpy(to, (const void *)from, size, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    CUdeviceptr from = 0;
    CUDA_TRY(end_find(symbol, size, offset, kind, cudaMemcpyDeviceToHost, &from));
    return cudaMemcpyAsync(to, (const void *)from, size, kind, stream);
}
