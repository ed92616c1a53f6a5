/* memory.h: the runtime's calls that allocate, copy and fill memory. Most structs are the driver's, under another name.
 */
#pragma once

#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/abi/pool.h"
#include "runtime/cudart/abi/base.h"

typedef CUarray cudaArray_t;

typedef struct cudaPos {
    size_t x, y, z;
} cudaPos;

typedef struct cudaExtent {
    size_t width, height, depth;
} cudaExtent;

typedef struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
} cudaPitchedPtr;

typedef enum cudaMemoryType {
    cudaMemoryTypeUnregistered,
    cudaMemoryTypeHost,
    cudaMemoryTypeDevice,
    cudaMemoryTypeManaged
} cudaMemoryType;

typedef struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
#if CUDART_MAJOR >= 13
    long reserved[8];
#endif
} cudaPointerAttributes;

CUDART_API cudaError_t cudaMalloc(CUdeviceptr *address, size_t size);
CUDART_API cudaError_t cudaMallocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height);
CUDART_API cudaError_t cudaMalloc3D(cudaPitchedPtr *volume, cudaExtent extent);
CUDART_API cudaError_t cudaMallocManaged(CUdeviceptr *address, size_t size, unsigned flags);
CUDART_API cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer);
CUDART_FORWARD(cudaFree, cuMemFree_v2);
CUDART_FORWARD(cudaMemGetInfo, cuMemGetInfo_v2);
CUDART_FORWARD(cudaMallocHost, cuMemAllocHost_v2);
CUDART_FORWARD(cudaHostAlloc, cuMemHostAlloc);
CUDART_FORWARD(cudaFreeHost, cuMemFreeHost);
CUDART_FORWARD(cudaHostRegister, cuMemHostRegister_v2);
CUDART_FORWARD(cudaHostUnregister, cuMemHostUnregister);
CUDART_FORWARD(cudaHostGetDevicePointer, cuMemHostGetDevicePointer_v2);
CUDART_FORWARD(cudaHostGetFlags, cuMemHostGetFlags);

CUDART_FORWARD(cudaMemRangeGetAttribute, cuMemRangeGetAttribute);
CUDART_FORWARD(cudaMemRangeGetAttributes, cuMemRangeGetAttributes);
CUDART_FORWARD(cudaStreamAttachMemAsync, cuStreamAttachMemAsync);

CUDART_FORWARD(cudaMallocAsync, cuMemAllocAsync);
CUDART_FORWARD(cudaMallocFromPoolAsync, cuMemAllocFromPoolAsync);
CUDART_FORWARD(cudaFreeAsync, cuMemFreeAsync);
CUDART_FORWARD(cudaMemPoolCreate, cuMemPoolCreate);
CUDART_FORWARD(cudaMemPoolDestroy, cuMemPoolDestroy);
CUDART_FORWARD(cudaMemPoolTrimTo, cuMemPoolTrimTo);
CUDART_FORWARD(cudaMemPoolGetAttribute, cuMemPoolGetAttribute);
CUDART_FORWARD(cudaMemPoolSetAttribute, cuMemPoolSetAttribute);
CUDART_FORWARD(cudaMemPoolGetAccess, cuMemPoolGetAccess);
CUDART_FORWARD(cudaMemPoolSetAccess, cuMemPoolSetAccess);
CUDART_FORWARD(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool);
CUDART_FORWARD(cudaDeviceGetMemPool, cuDeviceGetMemPool);
CUDART_FORWARD(cudaDeviceSetMemPool, cuDeviceSetMemPool);

CUDART_FORWARD(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer);
CUDART_FORWARD(cudaDeviceGetP2PAttribute, cuDeviceGetP2PAttribute);
CUDART_API cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
CUDART_API cudaError_t cudaDeviceDisablePeerAccess(int peer);

typedef enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
} cudaMemcpyKind;

/* If an array takes part, the extent's width and that array's `x` count its elements. */
typedef struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
} cudaMemcpy3DParms;

typedef struct cudaMemcpy3DPeerParms {
    cudaArray_t srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    int srcDevice;
    cudaArray_t dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    int dstDevice;
    cudaExtent extent;
} cudaMemcpy3DPeerParms;

CUDART_API cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                                       cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                    size_t height, cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                         size_t height, cudaMemcpyKind kind, cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy);
CUDART_API cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpyPeer(CUdeviceptr to, int to_device, CUdeviceptr from, int from_device, size_t size);
CUDART_API cudaError_t cudaMemcpyPeerAsync(CUdeviceptr to, int to_device, CUdeviceptr from, int from_device,
                                           size_t size, cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *copy);
CUDART_API cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *copy, cudaStream_t stream);

CUDART_API cudaError_t cudaMemset(CUdeviceptr to, int value, size_t size);
CUDART_API cudaError_t cudaMemsetAsync(CUdeviceptr to, int value, size_t size, cudaStream_t stream);
CUDART_API cudaError_t cudaMemset2D(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height);
CUDART_API cudaError_t cudaMemset2DAsync(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height,
                                         cudaStream_t stream);
CUDART_API cudaError_t cudaMemset3D(cudaPitchedPtr volume, int value, cudaExtent extent);
CUDART_API cudaError_t cudaMemset3DAsync(cudaPitchedPtr volume, int value, cudaExtent extent, cudaStream_t stream);

#if CUDART_MAJOR == 12
CUDART_FORWARD(cudaMemAdvise, cuMemAdvise);
CUDART_FORWARD(cudaMemAdvise_v2, cuMemAdvise_v2);
CUDART_FORWARD(cudaMemPrefetchAsync, cuMemPrefetchAsync);
CUDART_FORWARD(cudaMemPrefetchAsync_v2, cuMemPrefetchAsync_v2);
CUDART_FORWARD(cudaMemcpyBatchAsync, cuMemcpyBatchAsync);
CUDART_FORWARD(cudaMemcpy3DBatchAsync, cuMemcpy3DBatchAsync);
#else
CUDART_FORWARD(cudaMemAdvise, cuMemAdvise_v2);
CUDART_FORWARD(cudaMemPrefetchAsync, cuMemPrefetchAsync_v2);
CUDART_FORWARD(cudaMemcpyBatchAsync, cuMemcpyBatchAsync_v2);
CUDART_FORWARD(cudaMemcpy3DBatchAsync, cuMemcpy3DBatchAsync_v2);
CUDART_FORWARD(cudaMemPrefetchBatchAsync, cuMemPrefetchBatchAsync);
CUDART_FORWARD(cudaMemDiscardBatchAsync, cuMemDiscardBatchAsync);
CUDART_FORWARD(cudaMemDiscardAndPrefetchBatchAsync, cuMemDiscardAndPrefetchBatchAsync);
CUDART_FORWARD(cudaMemGetDefaultMemPool, cuMemGetDefaultMemPool);
CUDART_FORWARD(cudaMemGetMemPool, cuMemGetMemPool);
CUDART_FORWARD(cudaMemSetMemPool, cuMemSetMemPool);
#endif
