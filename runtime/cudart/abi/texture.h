/* texture.h: arrays, and texture and surface objects. Their handles are the driver's. */
#pragma once

#include "runtime/cuda/abi/texture.h"
#include "runtime/cudart/abi/memory.h"

typedef CUmipmappedArray cudaMipmappedArray_t;
typedef uint64_t cudaTextureObject_t, cudaSurfaceObject_t;

typedef enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned = 0,
    cudaChannelFormatKindUnsigned = 1,
    cudaChannelFormatKindFloat = 2,
    cudaChannelFormatKindNone = 3,
    cudaChannelFormatKindNV12 = 4,
    cudaChannelFormatKindUnsignedNormalized8X1 = 5, /* up to the next, in the order of the driver's formats */
    cudaChannelFormatKindSignedNormalized16X4 = 16,
    cudaChannelFormatKindUnsignedBlockCompressed7SRGB = 30,
    cudaChannelFormatKindUnsignedNormalized1010102 = 31
} cudaChannelFormatKind;

typedef struct cudaChannelFormatDesc {
    int x, y, z, w;
    cudaChannelFormatKind f;
} cudaChannelFormatDesc;

typedef struct cudaResourceDesc {
    CUresourcetype resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            cudaMipmappedArray_t mipmap;
        } mipmap;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
#if CUDART_MAJOR >= 13
        int reserved[32];
#endif
    } res;
#if CUDART_MAJOR >= 13
    unsigned flags;
#endif
} cudaResourceDesc;

typedef struct cudaResourceViewDesc {
    CUresourceViewFormat format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
#if CUDART_MAJOR >= 13
    unsigned reserved[16];
#endif
} cudaResourceViewDesc;

typedef enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat } cudaTextureReadMode;

typedef struct cudaTextureDesc {
    CUaddress_mode addressMode[3];
    CUfilter_mode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    CUfilter_mode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
} cudaTextureDesc;

CUDART_API_BARE cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind);
CUDART_API cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *channels, cudaArray_t array);
CUDART_API_NO_CONTEXT cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
                                                                       const cudaChannelFormatDesc *channels,
                                                                       int device);

CUDART_API cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *channels, size_t width,
                                       size_t height, unsigned flags);
CUDART_API cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *channels, cudaExtent extent,
                                         unsigned flags);
CUDART_API cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap, const cudaChannelFormatDesc *channels,
                                                cudaExtent extent, unsigned levels, unsigned flags);
CUDART_API cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *channels, cudaExtent *extent, unsigned *flags,
                                        cudaArray_t array);
CUDART_API cudaError_t cudaFreeArray(cudaArray_t array);
CUDART_API cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);
CUDART_FORWARD(cudaGetMipmappedArrayLevel, cuMipmappedArrayGetLevel);

CUDART_API cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                           size_t width, size_t height, cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                                size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_t from, size_t x, size_t y, size_t width,
                                             size_t height, cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_t from, size_t x, size_t y,
                                                  size_t width, size_t height, cudaMemcpyKind kind,
                                                  cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_t from,
                                                size_t from_x, size_t from_y, size_t width, size_t height,
                                                cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                                         cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                                              cudaMemcpyKind kind, cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpyFromArray(void *to, cudaArray_t from, size_t x, size_t y, size_t size,
                                           cudaMemcpyKind kind);
CUDART_API cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_t from, size_t x, size_t y, size_t size,
                                                cudaMemcpyKind kind, cudaStream_t stream);
CUDART_API cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_t from, size_t from_x,
                                              size_t from_y, size_t size, cudaMemcpyKind kind);

CUDART_API cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                               const cudaTextureDesc *sampler, const cudaResourceViewDesc *view);
CUDART_API cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource, cudaTextureObject_t texture);
CUDART_API cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampler, cudaTextureObject_t texture);
CUDART_API cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc *view, cudaTextureObject_t texture);
CUDART_FORWARD(cudaDestroyTextureObject, cuTexObjectDestroy);
CUDART_API cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface, const cudaResourceDesc *resource);
CUDART_API cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource, cudaSurfaceObject_t surface);
CUDART_FORWARD(cudaDestroySurfaceObject, cuSurfObjectDestroy);
