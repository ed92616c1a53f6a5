/* texture.h: texture and surface objects, and the references that modules declare. */
#pragma once

#include "runtime/cuda/abi/array.h"

typedef uint64_t CUtexObject, CUsurfObject;
typedef struct TextureObject *CUtexref, *CUsurfref;

typedef enum CUresourcetype {
    CU_RESOURCE_TYPE_ARRAY,
    CU_RESOURCE_TYPE_MIPMAPPED_ARRAY,
    CU_RESOURCE_TYPE_LINEAR,
    CU_RESOURCE_TYPE_PITCH2D
} CUresourcetype;

typedef struct CUDA_RESOURCE_DESC {
    CUresourcetype resType;
    union {
        struct {
            CUarray hArray;
        } array;
        struct {
            CUmipmappedArray hMipmappedArray;
        } mipmap;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t sizeInBytes;
        } linear;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t width, height, pitchInBytes;
        } pitch2D;
        int reserved[32];
    } res;
    unsigned flags;
} CUDA_RESOURCE_DESC;

typedef enum CUaddress_mode {
    CU_TR_ADDRESS_MODE_WRAP,
    CU_TR_ADDRESS_MODE_CLAMP,
    CU_TR_ADDRESS_MODE_MIRROR,
    CU_TR_ADDRESS_MODE_BORDER
} CUaddress_mode;

typedef enum CUfilter_mode { CU_TR_FILTER_MODE_POINT, CU_TR_FILTER_MODE_LINEAR } CUfilter_mode;

enum {
    CU_TRSF_READ_AS_INTEGER = 0x01,
    CU_TRSF_NORMALIZED_COORDINATES = 0x02,
    CU_TRSF_SRGB = 0x10,
    CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION = 0x20,
    CU_TRSF_SEAMLESS_CUBEMAP = 0x40
};

typedef struct CUDA_TEXTURE_DESC {
    CUaddress_mode addressMode[3];
    CUfilter_mode filterMode;
    unsigned flags, maxAnisotropy;
    CUfilter_mode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    float borderColor[4];
    int reserved[12];
} CUDA_TEXTURE_DESC;

/* Between these come 1, 2 and 4 channels of u8, s8, u16, s16, u32, s32, f16 and f32, and then the compressed ones. */
typedef enum CUresourceViewFormat {
    CU_RES_VIEW_FORMAT_NONE = 0x00,
    CU_RES_VIEW_FORMAT_FLOAT_4X32 = 0x18,
    CU_RES_VIEW_FORMAT_UNSIGNED_BC7 = 0x22
} CUresourceViewFormat;

typedef struct CUDA_RESOURCE_VIEW_DESC {
    CUresourceViewFormat format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
    unsigned reserved[16];
} CUDA_RESOURCE_VIEW_DESC;

CUDA_API CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                                    const CUDA_TEXTURE_DESC *sampler, const CUDA_RESOURCE_VIEW_DESC *view);
CUDA_API CUresult cuTexObjectDestroy(CUtexObject texture);
CUDA_API CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject texture);
CUDA_API CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampler, CUtexObject texture);
CUDA_API CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *view, CUtexObject texture);
CUDA_API CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource);
CUDA_API CUresult cuSurfObjectDestroy(CUsurfObject surface);
CUDA_API CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject surface);
CUDA_API CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format, unsigned channels,
                                                     CUdevice device);

CUDA_API CUresult cuModuleGetTexRef(CUtexref *texture, CUmodule module, const char *name);
CUDA_API CUresult cuModuleGetSurfRef(CUsurfref *surface, CUmodule module, const char *name);
CUDA_API CUresult cuParamSetTexRef(CUfunction function, int unit, CUtexref texture);
CUDA_API CUresult cuTexRefCreate(CUtexref *texture);
CUDA_API CUresult cuTexRefDestroy(CUtexref texture);
CUDA_API CUresult cuTexRefSetArray(CUtexref texture, CUarray array, unsigned flags);
CUDA_API CUresult cuTexRefSetMipmappedArray(CUtexref texture, CUmipmappedArray mipmap, unsigned flags);
CUDA_API CUresult cuTexRefSetAddress_v2(size_t *offset, CUtexref texture, CUdeviceptr address, size_t size);
CUDA_API CUresult cuTexRefSetAddress2D_v3(CUtexref texture, const CUDA_ARRAY_DESCRIPTOR *shape, CUdeviceptr address,
                                          size_t pitch);
CUDA_API CUresult cuTexRefSetFormat(CUtexref texture, CUarray_format format, int channels);
CUDA_API CUresult cuTexRefSetAddressMode(CUtexref texture, int axis, CUaddress_mode mode);
CUDA_API CUresult cuTexRefSetFilterMode(CUtexref texture, CUfilter_mode mode);
CUDA_API CUresult cuTexRefSetMipmapFilterMode(CUtexref texture, CUfilter_mode mode);
CUDA_API CUresult cuTexRefSetMipmapLevelBias(CUtexref texture, float bias);
CUDA_API CUresult cuTexRefSetMipmapLevelClamp(CUtexref texture, float least, float greatest);
CUDA_API CUresult cuTexRefSetMaxAnisotropy(CUtexref texture, unsigned anisotropy);
CUDA_API CUresult cuTexRefSetBorderColor(CUtexref texture, const float *color);
CUDA_API CUresult cuTexRefSetFlags(CUtexref texture, unsigned flags);
CUDA_API CUresult cuTexRefGetArray(CUarray *array, CUtexref texture);
CUDA_API CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *mipmap, CUtexref texture);
CUDA_API CUresult cuTexRefGetAddress_v2(CUdeviceptr *address, CUtexref texture);
CUDA_API CUresult cuTexRefGetFormat(CUarray_format *format, int *channels, CUtexref texture);
CUDA_API CUresult cuTexRefGetAddressMode(CUaddress_mode *mode, CUtexref texture, int axis);
CUDA_API CUresult cuTexRefGetFilterMode(CUfilter_mode *mode, CUtexref texture);
CUDA_API CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode *mode, CUtexref texture);
CUDA_API CUresult cuTexRefGetMipmapLevelBias(float *bias, CUtexref texture);
CUDA_API CUresult cuTexRefGetMipmapLevelClamp(float *least, float *greatest, CUtexref texture);
CUDA_API CUresult cuTexRefGetMaxAnisotropy(int *anisotropy, CUtexref texture);
CUDA_API CUresult cuTexRefGetBorderColor(float *color, CUtexref texture);
CUDA_API CUresult cuTexRefGetFlags(unsigned *flags, CUtexref texture);
CUDA_API CUresult cuSurfRefSetArray(CUsurfref surface, CUarray array, unsigned flags);
CUDA_API CUresult cuSurfRefGetArray(CUarray *array, CUsurfref surface);
