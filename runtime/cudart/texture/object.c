/* Texture and surface objects. */
#include "runtime/cudart/texture/channels.h"

#include <string.h>

_Static_assert(sizeof(cudaResourceViewDesc) <= sizeof(CUDA_RESOURCE_VIEW_DESC), "a view is the start of the driver's");

static cudaError_t resource_to_driver(const cudaResourceDesc *from, CUDA_RESOURCE_DESC *to) {
    if (!from || from->resType > CU_RESOURCE_TYPE_PITCH2D)
        return cudaErrorInvalidValue;
    *to = (CUDA_RESOURCE_DESC){from->resType, .res.reserved = {0}};
#if CUDART_MAJOR >= 13
    to->flags = from->flags;
#endif
    memcpy(&to->res, &from->res, sizeof(CUdeviceptr)); /* each kind begins with its handle or its address */
    if (from->resType < CU_RESOURCE_TYPE_LINEAR)
        return cudaSuccess;
    memcpy(&to->res.pitch2D.width, &from->res.pitch2D.width,
           (from->resType == CU_RESOURCE_TYPE_LINEAR ? 1 : 3) * sizeof(size_t));
    return channels_to_driver(&from->res.linear.desc, &to->res.linear.format, &to->res.linear.numChannels);
}

static cudaError_t resource_from_driver(const CUDA_RESOURCE_DESC *from, cudaResourceDesc *to) {
    if (!to)
        return cudaErrorInvalidValue;
    memset(to, 0, sizeof *to);
    to->resType = from->resType;
    memcpy(&to->res, &from->res, sizeof(CUdeviceptr));
    if (from->resType < CU_RESOURCE_TYPE_LINEAR)
        return cudaSuccess;
    memcpy(&to->res.pitch2D.width, &from->res.pitch2D.width,
           (from->resType == CU_RESOURCE_TYPE_LINEAR ? 1 : 3) * sizeof(size_t));
    to->res.linear.desc = channels_from_driver(from->res.linear.format, from->res.linear.numChannels);
    return cudaSuccess;
}

static cudaError_t resource_channels(const CUDA_RESOURCE_DESC *resource, cudaChannelFormatDesc *channels) {
    CUarray array = resource->res.array.hArray;
    if (resource->resType >= CU_RESOURCE_TYPE_LINEAR) {
        *channels = channels_from_driver(resource->res.linear.format, resource->res.linear.numChannels);
        return cudaSuccess;
    }
    if (resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
        CUDA_TRY(cuMipmappedArrayGetLevel(&array, resource->res.mipmap.hMipmappedArray, 0));
    return cudaGetChannelDesc(channels, array);
}

static bool is_integer(cudaChannelFormatDesc channels) {
    return channels.f == cudaChannelFormatKindSigned || channels.f == cudaChannelFormatKindUnsigned;
}

static cudaError_t sampler_to_driver(const cudaTextureDesc *from, cudaChannelFormatDesc channels,
                                     CUDA_TEXTURE_DESC *to) {
    bool reads_integers = is_integer(channels) && from->readMode == cudaReadModeElementType;
    if (reads_integers && from->filterMode == CU_TR_FILTER_MODE_LINEAR)
        return cudaErrorInvalidFilterSetting;
    if (from->readMode == cudaReadModeNormalizedFloat && channels.f <= cudaChannelFormatKindFloat &&
        (!is_integer(channels) || channels.x > 16))
        return cudaErrorInvalidNormSetting;
    *to = (CUDA_TEXTURE_DESC){
        .filterMode = from->filterMode,
        .flags = (reads_integers ? CU_TRSF_READ_AS_INTEGER : 0) |
                 (from->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) | (from->sRGB ? CU_TRSF_SRGB : 0) |
                 (from->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
                 (from->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
        .maxAnisotropy = from->maxAnisotropy,
        .mipmapFilterMode = from->mipmapFilterMode,
        .mipmapLevelBias = from->mipmapLevelBias,
        .minMipmapLevelClamp = from->minMipmapLevelClamp,
        .maxMipmapLevelClamp = from->maxMipmapLevelClamp};
    memcpy(to->addressMode, from->addressMode, sizeof to->addressMode);
    memcpy(to->borderColor, from->borderColor, sizeof to->borderColor);
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampler, const cudaResourceViewDesc *view) {
    CUDA_RESOURCE_DESC driver_resource;
    CUDA_TEXTURE_DESC driver_sampler;
    CUDA_RESOURCE_VIEW_DESC driver_view = {0};
    cudaChannelFormatDesc channels;
    CUDA_TRY(sampler ? resource_to_driver(resource, &driver_resource) : cudaErrorInvalidValue);
    CUDA_TRY(resource_channels(&driver_resource, &channels));
    CUDA_TRY(sampler_to_driver(sampler, channels, &driver_sampler));
    if (view)
        memcpy(&driver_view, view, sizeof *view);
    return cuTexObjectCreate(texture, &driver_resource, &driver_sampler, view ? &driver_view : NULL);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource, cudaTextureObject_t texture) {
    CUDA_RESOURCE_DESC driver_resource;
    CUDA_TRY(cuTexObjectGetResourceDesc(&driver_resource, texture));
    return resource_from_driver(&driver_resource, resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampler, cudaTextureObject_t texture) {
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC from;
    cudaChannelFormatDesc channels;
    CUDA_TRY(sampler ? cuTexObjectGetResourceDesc(&resource, texture) : cudaErrorInvalidValue);
    CUDA_TRY(cuTexObjectGetTextureDesc(&from, texture));
    CUDA_TRY(resource_channels(&resource, &channels));
    bool is_promoted = is_integer(channels) && channels.x <= 16 && !(from.flags & CU_TRSF_READ_AS_INTEGER);
    *sampler =
        (cudaTextureDesc){.filterMode = from.filterMode,
                          .readMode = is_promoted ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
                          .sRGB = (from.flags & CU_TRSF_SRGB) != 0,
                          .normalizedCoords = (from.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
                          .maxAnisotropy = from.maxAnisotropy,
                          .mipmapFilterMode = from.mipmapFilterMode,
                          .mipmapLevelBias = from.mipmapLevelBias,
                          .minMipmapLevelClamp = from.minMipmapLevelClamp,
                          .maxMipmapLevelClamp = from.maxMipmapLevelClamp,
                          .disableTrilinearOptimization = (from.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0,
                          .seamlessCubemap = (from.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0};
    memcpy(sampler->addressMode, from.addressMode, sizeof from.addressMode);
    memcpy(sampler->borderColor, from.borderColor, sizeof from.borderColor);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc *view, cudaTextureObject_t texture) {
    CUDA_RESOURCE_VIEW_DESC driver_view;
    CUDA_TRY(view ? cuTexObjectGetResourceViewDesc(&driver_view, texture) : cudaErrorInvalidValue);
    memcpy(view, &driver_view, sizeof *view);
    return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface, const cudaResourceDesc *resource) {
    CUDA_RESOURCE_DESC driver_resource;
    CUDA_TRY(resource_to_driver(resource, &driver_resource));
    return cuSurfObjectCreate(surface, &driver_resource);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource, cudaSurfaceObject_t surface) {
    CUDA_RESOURCE_DESC driver_resource;
    CUDA_TRY(cuSurfObjectGetResourceDesc(&driver_resource, surface));
    return resource_from_driver(&driver_resource, resource);
}
