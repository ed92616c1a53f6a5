/* Turns the driver's descriptions of a texture into ptxvm's. */
#include "runtime/cuda/result.h"
#include "runtime/cuda/texture/object.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_PITCHED_WIDTH = 131072, MOST_PITCHED_HEIGHT = 65000, MOST_PITCH = 2097120 };

static CUresult describe_memory(const CUDA_RESOURCE_DESC *resource, ptxvm_texels *texels) {
    Format format;
    CUDA_TRY(format_decode(resource->res.linear.format, resource->res.linear.numChannels, &format));
    bool is_buffer = resource->resType == CU_RESOURCE_TYPE_LINEAR;
    size_t width = is_buffer ? resource->res.linear.sizeInBytes / format.size : resource->res.pitch2D.width;
    size_t height = is_buffer ? 0 : resource->res.pitch2D.height,
           pitch = is_buffer ? 0 : resource->res.pitch2D.pitchInBytes;
    CUdeviceptr address = resource->res.linear.devPtr;
    if (!address || address % TEXTURE_ALIGNMENT || width > (is_buffer ? MOST_BUFFER_TEXELS : MOST_PITCHED_WIDTH))
        return CUDA_ERROR_INVALID_VALUE;
    if (!is_buffer &&
        (!height || height > MOST_PITCHED_HEIGHT || !pitch || pitch > MOST_PITCH || pitch % PITCH_ALIGNMENT))
        return CUDA_ERROR_INVALID_VALUE;
    *texels = (ptxvm_texels){sizeof *texels,   format.texel,        format.channels,
                             (uint32_t)width,  (uint32_t)height,    .row_pitch = (uint32_t)pitch,
                             .level_count = 1, .levels = {address}, .is_buffer = is_buffer};
    return CUDA_SUCCESS;
}

static void describe_levels(const Array *levels, uint32_t count, ptxvm_texels *texels) {
    const CUDA_ARRAY3D_DESCRIPTOR *shape = &levels->shape;
    *texels = (ptxvm_texels){sizeof *texels,
                             levels->format.texel,
                             levels->format.channels,
                             (uint32_t)shape->Width,
                             (uint32_t)shape->Height,
                             .level_count = count,
                             .is_cubemap = shape->Flags & CUDA_ARRAY3D_CUBEMAP};
    *(shape_has_layers(shape) ? &texels->layers : &texels->depth) = (uint32_t)shape->Depth;
    for (uint32_t i = 0; i < count; i++)
        texels->levels[i] = levels[i].address;
}

static CUresult view_format(CUresourceViewFormat code, Format *format) {
    static const CUarray_format FORMATS[] = {
        CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_SIGNED_INT8,  CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16,
        CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
    if (code == CU_RES_VIEW_FORMAT_NONE)
        return CUDA_SUCCESS;
    if (code <= CU_RES_VIEW_FORMAT_FLOAT_4X32)
        return format_decode(FORMATS[(code - 1) / 3], 1U << (code - 1) % 3, format);
    return code <= CU_RES_VIEW_FORMAT_UNSIGNED_BC7 ? format_decode(CU_AD_FORMAT_BC1_UNORM, 4, format)
                                                   : CUDA_ERROR_INVALID_VALUE;
}

static CUresult describe_view(const Array *levels, uint32_t count, const CUDA_RESOURCE_VIEW_DESC *view,
                              ptxvm_texels *texels) {
    const CUDA_ARRAY3D_DESCRIPTOR *shape = &levels->shape;
    Format format = levels->format;
    CUDA_TRY(view_format(view->format, &format));
    if (format.size != levels->format.size || view->width != shape->Width || view->height != shape->Height ||
        view->depth != shape->Depth || view->firstMipmapLevel > view->lastMipmapLevel ||
        view->lastMipmapLevel >= count || view->firstLayer > view->lastLayer ||
        view->lastLayer >= (shape_has_layers(shape) ? shape->Depth : 1))
        return CUDA_ERROR_INVALID_VALUE;
    levels += view->firstMipmapLevel;
    describe_levels(levels, view->lastMipmapLevel - view->firstMipmapLevel + 1, texels);
    texels->texel = format.texel;
    texels->channels = format.channels;
    if (!(shape->Flags & CUDA_ARRAY3D_LAYERED))
        return CUDA_SUCCESS;
    texels->layers = view->lastLayer - view->firstLayer + 1;
    for (uint32_t i = 0; i < texels->level_count; i++)
        texels->levels[i] += view->firstLayer * array_extent(&levels[i]).width * array_extent(&levels[i]).height;
    return CUDA_SUCCESS;
}

static CUresult describe_texels(const TextureObject *object, ptxvm_texels *texels) {
    const CUDA_RESOURCE_DESC *resource = &object->resource;
    if (resource->flags || resource->resType > CU_RESOURCE_TYPE_PITCH2D)
        return CUDA_ERROR_INVALID_VALUE;
    if (resource->resType >= CU_RESOURCE_TYPE_LINEAR)
        return object->has_view ? CUDA_ERROR_INVALID_VALUE : describe_memory(resource, texels);
    CUmipmappedArray mipmap = resource->res.mipmap.hMipmappedArray;
    bool is_mipmap = resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
    CUDA_TRY(is_mipmap ? mipmap_check(mipmap) : array_check(resource->res.array.hArray));
    const Array *levels = is_mipmap ? mipmap->levels : resource->res.array.hArray;
    uint32_t count = is_mipmap ? mipmap->level_count : 1;
    if (object->has_view)
        return describe_view(levels, count, &object->view, texels);
    describe_levels(levels, count, texels);
    return CUDA_SUCCESS;
}

/* Unless they are to be read as integers, those of 8 and 16 bits become fractions. */
static ptxvm_texel texel_as_read(ptxvm_texel stored, unsigned flags) {
    bool is_promoted = stored <= PTXVM_TEXEL_S16 && !(flags & CU_TRSF_READ_AS_INTEGER);
    ptxvm_texel read = is_promoted ? (ptxvm_texel)(stored - PTXVM_TEXEL_U8 + PTXVM_TEXEL_UNORM8) : stored;
    return read == PTXVM_TEXEL_UNORM8 && flags & CU_TRSF_SRGB ? PTXVM_TEXEL_SRGB8 : read;
}

static ptxvm_sampler describe_sampler(const CUDA_TEXTURE_DESC *given, bool is_mipmap) {
    ptxvm_sampler sampler = {sizeof sampler,
                             .level_bias = given->mipmapLevelBias,
                             .least_level = given->minMipmapLevelClamp,
                             .greatest_level = given->maxMipmapLevelClamp,
                             .is_normalized = is_mipmap || given->flags & CU_TRSF_NORMALIZED_COORDINATES,
                             .blends_texels = given->filterMode == CU_TR_FILTER_MODE_LINEAR,
                             .blends_levels = given->mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR,
                             .is_anisotropic = given->maxAnisotropy > 1,
                             .is_seamless = given->flags & CU_TRSF_SEAMLESS_CUBEMAP};
    for (size_t axis = 0; axis < 3; axis++)
        sampler.edges[axis] = (ptxvm_edge)given->addressMode[axis];
    memcpy(sampler.border, given->borderColor, sizeof sampler.border);
    return sampler;
}

CUresult object_encode(const TextureObject *object, char descriptor[PTXVM_TEXTURE_BYTES]) {
    ptxvm_texels texels;
    const CUDA_RESOURCE_DESC *resource = &object->resource;
    CUDA_TRY(describe_texels(object, &texels));
    if (object->known.kind == KNOWN_SURFACE || object->known.kind == KNOWN_SURFREF) {
        if (resource->resType != CU_RESOURCE_TYPE_ARRAY ||
            !(resource->res.array.hArray->shape.Flags & CUDA_ARRAY3D_SURFACE_LDST))
            return CUDA_ERROR_INVALID_VALUE;
        return result_take(ptxvm_surface_encode(&texels, descriptor));
    }
    texels.texel = texel_as_read(texels.texel, object->sampler.flags);
    ptxvm_sampler sampler = describe_sampler(&object->sampler, resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY);
    return result_take(ptxvm_texture_encode(&texels, &sampler, descriptor));
}
