/* The settings of a texture reference. */
#include "runtime/cuda/result.h"
#include "runtime/cuda/texture/object.h"

#include <string.h>

/* Copies a field of its sampler in or out. */
#define SET(texture, field, value, is_valid) \
    set(texture, offsetof(CUDA_TEXTURE_DESC, field), value, sizeof(CUDA_TEXTURE_DESC){0}.field, is_valid)
#define GET(texture, field, value) \
    get(texture, offsetof(CUDA_TEXTURE_DESC, field), value, sizeof(CUDA_TEXTURE_DESC){0}.field)

static CUresult set(CUtexref texture, size_t offset, const void *value, size_t size, bool is_valid) {
    TextureObject *reference = NULL;
    CUDA_TRY(reference_find(KNOWN_TEXREF, texture, true, &reference));
    if (!is_valid || !value)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy((char *)&reference->sampler + offset, value, size);
    return reference_refresh(reference);
}

static CUresult get(CUtexref texture, size_t offset, void *value, size_t size) {
    TextureObject *reference = NULL;
    CUDA_TRY(reference_find(KNOWN_TEXREF, texture, true, &reference));
    if (!value)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(value, (char *)&reference->sampler + offset, size);
    return CUDA_SUCCESS;
}

CUresult cuTexRefSetAddressMode(CUtexref texture, int axis, CUaddress_mode mode) {
    return set(texture, (size_t)axis * sizeof mode, &mode, sizeof mode,
               axis >= 0 && axis < 3 && mode <= CU_TR_ADDRESS_MODE_BORDER);
}

CUresult cuTexRefGetAddressMode(CUaddress_mode *mode, CUtexref texture, int axis) {
    return get(texture, (size_t)axis * sizeof *mode, axis >= 0 && axis < 3 ? mode : NULL, sizeof *mode);
}

CUresult cuTexRefSetFilterMode(CUtexref texture, CUfilter_mode mode) {
    return SET(texture, filterMode, &mode, mode <= CU_TR_FILTER_MODE_LINEAR);
}

CUresult cuTexRefGetFilterMode(CUfilter_mode *mode, CUtexref texture) {
    return GET(texture, filterMode, mode);
}

CUresult cuTexRefSetMipmapFilterMode(CUtexref texture, CUfilter_mode mode) {
    return SET(texture, mipmapFilterMode, &mode, mode <= CU_TR_FILTER_MODE_LINEAR);
}

CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode *mode, CUtexref texture) {
    return GET(texture, mipmapFilterMode, mode);
}

CUresult cuTexRefSetMipmapLevelBias(CUtexref texture, float bias) {
    return SET(texture, mipmapLevelBias, &bias, true);
}

CUresult cuTexRefGetMipmapLevelBias(float *bias, CUtexref texture) {
    return GET(texture, mipmapLevelBias, bias);
}

CUresult cuTexRefSetMipmapLevelClamp(CUtexref texture, float least, float greatest) {
    CUDA_TRY(SET(texture, minMipmapLevelClamp, &least, true));
    return SET(texture, maxMipmapLevelClamp, &greatest, true);
}

CUresult cuTexRefGetMipmapLevelClamp(float *least, float *greatest, CUtexref texture) {
    CUDA_TRY(GET(texture, minMipmapLevelClamp, least));
    return GET(texture, maxMipmapLevelClamp, greatest);
}

CUresult cuTexRefSetMaxAnisotropy(CUtexref texture, unsigned anisotropy) {
    return SET(texture, maxAnisotropy, &anisotropy, true);
}

CUresult cuTexRefGetMaxAnisotropy(int *anisotropy, CUtexref texture) {
    return GET(texture, maxAnisotropy, anisotropy);
}

CUresult cuTexRefSetBorderColor(CUtexref texture, const float *color) {
    return SET(texture, borderColor, color, true);
}

CUresult cuTexRefGetBorderColor(float *color, CUtexref texture) {
    return GET(texture, borderColor, color);
}

CUresult cuTexRefSetFlags(CUtexref texture, unsigned flags) {
    return SET(texture, flags, &flags, !(flags & ~SAMPLER_FLAGS));
}

CUresult cuTexRefGetFlags(unsigned *flags, CUtexref texture) {
    return GET(texture, flags, flags);
}

/* It may follow the binding of linear memory, and applies to that too. */
CUresult cuTexRefSetFormat(CUtexref texture, CUarray_format format, int channels) {
    TextureObject *reference = NULL;
    Format decoded;
    CUDA_TRY(reference_find(KNOWN_TEXREF, texture, true, &reference));
    CUDA_TRY(format_decode(format, (unsigned)channels, &decoded));
    reference->format = format;
    reference->channels = (unsigned)channels;
    if (reference->resource.resType >= CU_RESOURCE_TYPE_LINEAR) {
        reference->resource.res.linear.format = format;
        reference->resource.res.linear.numChannels = reference->channels;
    }
    return reference_refresh(reference);
}

CUresult cuTexRefGetFormat(CUarray_format *format, int *channels, CUtexref texture) {
    TextureObject *reference = NULL;
    CUDA_TRY(reference_find(KNOWN_TEXREF, texture, format || channels, &reference));
    if (format)
        *format = reference->format;
    if (channels)
        *channels = (int)reference->channels;
    return CUDA_SUCCESS;
}
