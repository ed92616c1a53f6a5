/* ptxvm_texture.h: textures and surfaces.
 *
 * Texels lie in ordinary memory. Encode their description, write it to the device's memory, and hand its address to a
 * kernel: that is the handle which `tex` and `suld` take. To bind a module's `.texref` or `.surfref`, write the
 * description to that variable.
 */
#ifndef PTXVM_TEXTURE_H
#define PTXVM_TEXTURE_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PTXVM_TEXTURE_BYTES = 256, PTXVM_MAX_TEXTURE_LEVELS = 16 };

/* How each channel is stored. The first six are fetched as integers, and never blended; the rest as floats. */
typedef enum ptxvm_texel {
    PTXVM_TEXEL_U8,
    PTXVM_TEXEL_S8,
    PTXVM_TEXEL_U16,
    PTXVM_TEXEL_S16,
    PTXVM_TEXEL_U32,
    PTXVM_TEXEL_S32,
    PTXVM_TEXEL_F16,
    PTXVM_TEXEL_F32,
    PTXVM_TEXEL_UNORM8, /* from 0 to 1 */
    PTXVM_TEXEL_SNORM8, /* from -1 to 1 */
    PTXVM_TEXEL_UNORM16,
    PTXVM_TEXEL_SNORM16,
    PTXVM_TEXEL_SRGB8,
    PTXVM_TEXEL_UNORM_1010102 /* four channels in 32 bits */
} ptxvm_texel;

typedef struct ptxvm_texels {
    size_t size; /* sizeof(ptxvm_texels) */
    ptxvm_texel texel;
    uint32_t channels;             /* 1, 2 or 4 */
    uint32_t width, height, depth; /* 0 for a dimension that it lacks */
    uint32_t layers;               /* 0 if it has none; a cubemap has six for each cube */
    uint32_t row_pitch;            /* in bytes, where there is a single level; or 0, for packed rows */
    uint32_t level_count;          /* each level halves the width, height and depth, down to 1 */
    ptxvm_address levels[PTXVM_MAX_TEXTURE_LEVELS];
    bool is_cubemap;
    bool is_buffer; /* CUDA's linear memory: one dimension, no blending, and zeros out of range */
} ptxvm_texels;

/* What lies beyond the texels. Coordinates that are not normalised are clamped in place of a wrap or a mirror. */
typedef enum ptxvm_edge { PTXVM_EDGE_WRAP, PTXVM_EDGE_CLAMP, PTXVM_EDGE_MIRROR, PTXVM_EDGE_BORDER } ptxvm_edge;

typedef struct ptxvm_sampler {
    size_t size; /* sizeof(ptxvm_sampler) */
    ptxvm_edge edges[3];
    float border[4]; /* for integer texels, the bits of integers */
    float level_bias, least_level, greatest_level;
    bool is_normalized;                /* coordinates run from 0 to 1 */
    bool blends_texels, blends_levels; /* linear filtering */
    bool is_anisotropic;               /* `tex.grad` is refused, as ptxvm lacks that filter */
    bool is_seamless;                  /* blends across a cubemap's faces */
} ptxvm_sampler;

/* Each writes PTXVM_TEXTURE_BYTES. A surface is the first level of its texels. */
PTXVM_API ptxvm_error *ptxvm_texture_encode(const ptxvm_texels *texels, const ptxvm_sampler *sampler, void *texture);
PTXVM_API ptxvm_error *ptxvm_surface_encode(const ptxvm_texels *texels, void *surface);

#ifdef __cplusplus
}
#endif
#endif
