/* The formats and sizes that an H100 allows an array. */
#include "runtime/cuda/result.h"
#include "runtime/cuda/texture/array.h"

static CUresult set_format(Format *format, ptxvm_texel texel, uint32_t channel_size, uint32_t channels) {
    *format = (Format){texel, channels, channel_size * channels};
    return channels == 1 || channels == 2 || channels == 4 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult decode_normalized(uint32_t index, unsigned channels, Format *format) {
    static const ptxvm_texel TEXELS[] = {PTXVM_TEXEL_UNORM8, PTXVM_TEXEL_UNORM16, PTXVM_TEXEL_SNORM8,
                                         PTXVM_TEXEL_SNORM16};
    if (channels != 1U << index % 3)
        return CUDA_ERROR_INVALID_VALUE;
    return set_format(format, TEXELS[index / 3], 1 + index / 3 % 2, channels);
}

CUresult format_decode(CUarray_format code, unsigned channels, Format *format) {
    switch (code) {
    case CU_AD_FORMAT_UNSIGNED_INT8: return set_format(format, PTXVM_TEXEL_U8, 1, channels);
    case CU_AD_FORMAT_UNSIGNED_INT16: return set_format(format, PTXVM_TEXEL_U16, 2, channels);
    case CU_AD_FORMAT_UNSIGNED_INT32: return set_format(format, PTXVM_TEXEL_U32, 4, channels);
    case CU_AD_FORMAT_SIGNED_INT8: return set_format(format, PTXVM_TEXEL_S8, 1, channels);
    case CU_AD_FORMAT_SIGNED_INT16: return set_format(format, PTXVM_TEXEL_S16, 2, channels);
    case CU_AD_FORMAT_SIGNED_INT32: return set_format(format, PTXVM_TEXEL_S32, 4, channels);
    case CU_AD_FORMAT_HALF: return set_format(format, PTXVM_TEXEL_F16, 2, channels);
    case CU_AD_FORMAT_FLOAT: return set_format(format, PTXVM_TEXEL_F32, 4, channels);
    case CU_AD_FORMAT_UNORM_INT_101010_2:
        return channels == 4 ? set_format(format, PTXVM_TEXEL_UNORM_1010102, 1, channels) : CUDA_ERROR_INVALID_VALUE;
    default: break;
    }
    if (code >= CU_AD_FORMAT_UNORM_INT8X1 && code <= CU_AD_FORMAT_SNORM_INT16X4)
        return decode_normalized(code - CU_AD_FORMAT_UNORM_INT8X1, channels, format);
    if (code < CU_AD_FORMAT_BC1_UNORM || code > CU_AD_FORMAT_YUV444_16bit_SemiPlanar)
        return CUDA_ERROR_INVALID_VALUE;
    return result_unsupported(code <= CU_AD_FORMAT_BC7_UNORM_SRGB ? "block-compressed textures"
                                                                  : "arrays of YUV video");
}

enum { MOST_LAYERS = 2048, MOST_WIDTH = 131072, MOST_HEIGHT = 65536, MOST_SIDE = 32768, MOST_SIDE_3D = 16384 };

static bool fits(const CUDA_ARRAY3D_DESCRIPTOR *shape, size_t width, size_t height, size_t depth) {
    return shape->Width <= width && shape->Height <= height && shape->Depth <= depth;
}

static bool is_allowed(const CUDA_ARRAY3D_DESCRIPTOR *shape, bool is_mipmapped) {
    bool is_layered = shape->Flags & CUDA_ARRAY3D_LAYERED, is_surface = shape->Flags & CUDA_ARRAY3D_SURFACE_LDST;
    if (shape->Flags & CUDA_ARRAY3D_TEXTURE_GATHER)
        return shape->Height && !shape_has_layers(shape) && fits(shape, MOST_SIDE, MOST_SIDE, 0);
    if (shape->Flags & CUDA_ARRAY3D_CUBEMAP &&
        (shape->Width != shape->Height || (is_layered ? shape->Depth % 6 != 0 : shape->Depth != 6)))
        return false;
    if (shape_has_layers(shape))
        return shape->Depth && fits(shape, MOST_SIDE, MOST_SIDE, MOST_LAYERS);
    if (shape->Depth)
        return shape->Height && (fits(shape, MOST_SIDE_3D, MOST_SIDE_3D, MOST_SIDE_3D) ||
                                 (!is_surface && fits(shape, MOST_SIDE_3D / 2, MOST_SIDE_3D / 2, MOST_SIDE)));
    if (is_mipmapped || (is_surface && !shape->Height))
        return fits(shape, MOST_SIDE, MOST_SIDE, 0);
    return fits(shape, MOST_WIDTH, MOST_HEIGHT, 0);
}

CUresult shape_check(const CUDA_ARRAY3D_DESCRIPTOR *shape, bool is_mipmapped) {
    if (!shape || !shape->Width || shape->Flags >= 2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE ||
        !is_allowed(shape, is_mipmapped))
        return CUDA_ERROR_INVALID_VALUE;
    if (shape->Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING))
        return result_unsupported("sparse arrays and those with deferred mapping");
    return CUDA_SUCCESS;
}
