#include "runtime/cudart/texture/channels.h"

#include <string.h>

static const struct {
    CUarray_format format;
    cudaChannelFormatKind kind;
    int bits;
} PLAIN[] = {{CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
             {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
             {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
             {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
             {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
             {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
             {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
             {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32}};

enum { NORMALIZED_SHIFT = (int)CU_AD_FORMAT_UNORM_INT8X1 - (int)cudaChannelFormatKindUnsignedNormalized8X1 };

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return (cudaChannelFormatDesc){x, y, z, w, kind};
}

static cudaChannelFormatDesc alike(int bits, unsigned count, cudaChannelFormatKind kind) {
    return (cudaChannelFormatDesc){bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind};
}

cudaChannelFormatDesc channels_from_driver(CUarray_format format, unsigned count) {
    for (size_t i = 0; i < sizeof PLAIN / sizeof *PLAIN; i++)
        if (PLAIN[i].format == format)
            return alike(PLAIN[i].bits, count, PLAIN[i].kind);
    if (format == CU_AD_FORMAT_UNORM_INT_101010_2)
        return (cudaChannelFormatDesc){10, 10, 10, 2, cudaChannelFormatKindUnsignedNormalized1010102};
    unsigned index = format - CU_AD_FORMAT_UNORM_INT8X1;
    return alike(index / 3 % 2 ? 16 : 8, 1U << index % 3, (cudaChannelFormatKind)(format - NORMALIZED_SHIFT));
}

/* The format that it can only mean; 0 if there is none. */
static CUarray_format candidate(const cudaChannelFormatDesc *channels) {
    for (size_t i = 0; i < sizeof PLAIN / sizeof *PLAIN; i++)
        if (PLAIN[i].kind == channels->f && PLAIN[i].bits == channels->x)
            return PLAIN[i].format;
    if (channels->f >= cudaChannelFormatKindUnsignedNormalized8X1 &&
        channels->f <= cudaChannelFormatKindSignedNormalized16X4)
        return (CUarray_format)(channels->f + NORMALIZED_SHIFT);
    return channels->f == cudaChannelFormatKindUnsignedNormalized1010102 ? CU_AD_FORMAT_UNORM_INT_101010_2 : 0;
}

cudaError_t channels_to_driver(const cudaChannelFormatDesc *channels, CUarray_format *format, unsigned *count) {
    if (!channels)
        return cudaErrorInvalidValue;
    *count = channels->z ? 4 : channels->y ? 2 : 1;
    *format = candidate(channels);
    if (*format) {
        cudaChannelFormatDesc proper = channels_from_driver(*format, *count);
        return memcmp(&proper, channels, sizeof proper) == 0 ? cudaSuccess : cudaErrorInvalidChannelDescriptor;
    }
    if (channels->f < cudaChannelFormatKindNV12 || channels->f > cudaChannelFormatKindUnsignedBlockCompressed7SRGB)
        return cudaErrorInvalidChannelDescriptor;
    /* The driver refuses these by name. */
    *format = channels->f == cudaChannelFormatKindNV12 ? CU_AD_FORMAT_YUV444_16bit_SemiPlanar : CU_AD_FORMAT_BC1_UNORM;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width, const cudaChannelFormatDesc *channels, int device) {
    CUarray_format format = 0;
    unsigned count = 0;
    CUDA_TRY(channels_to_driver(channels, &format, &count));
    return cuDeviceGetTexture1DLinearMaxWidth(width, format, count, device);
}
