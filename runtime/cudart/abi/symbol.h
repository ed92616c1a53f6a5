/* symbol.h: the calls that reach a device variable through its shadow on the host. */
#pragma once

#include "runtime/cudart/abi/memory.h"

CUDART_API cudaError_t cudaGetSymbolAddress(void **address, const void *symbol);
CUDART_API cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol);
CUDART_API cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                                          cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                               cudaMemcpyKind kind, cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                            cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                                 cudaMemcpyKind kind, cudaStream_t stream);
