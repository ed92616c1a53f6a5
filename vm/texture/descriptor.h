/* descriptor.h: what a texture's, sampler's or surface's handle points to.
 * - A descriptor lies in global memory, and its address is the handle. A `.texref` variable is one.
 * - A kernel can overwrite it, so it has only plain numbers, and is checked each time that it is read.
 * - Captures hold descriptors: another layout needs other tags. */
#pragma once

#include "vm/isa/types.h"

#include <stddef.h>

enum { DESCRIPTOR_BYTES = 256, MAX_LEVELS = 16, CHANNELS = 4, CUBE_FACES = 6 };
enum { MAX_IMAGE_EXTENT = 1 << 28 };

/* "tex1", "smp1" and "srf1". */
typedef enum DescriptorTag {
    TAG_TEXTURE = 0x31786574,
    TAG_SAMPLER = 0x31706d73,
    TAG_SURFACE = 0x31667273
} DescriptorTag;

static inline DescriptorTag descriptor_tag(Type opaque) {
    return opaque == TYPE_TEXREF ? TAG_TEXTURE : opaque == TYPE_SURFREF ? TAG_SURFACE : TAG_SAMPLER;
}

/* How a channel is stored, and what a fetch makes of it. Numbered as ptxvm_texel. */
typedef enum Encoding {
    ENCODING_U8,
    ENCODING_S8,
    ENCODING_U16,
    ENCODING_S16,
    ENCODING_U32,
    ENCODING_S32,
    ENCODING_F16,
    ENCODING_F32,
    ENCODING_UNORM8,
    ENCODING_SNORM8,
    ENCODING_UNORM16,
    ENCODING_SNORM16,
    ENCODING_SRGB8,
    ENCODING_UNORM_1010102,
    ENCODING_COUNT
} Encoding;

/* Numbered as ptxvm_edge. */
typedef enum Edge { EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER, EDGE_COUNT } Edge;

typedef struct Image {
    uint64_t levels[MAX_LEVELS]; /* each holds its layers or slices one after another */
    uint32_t row_pitch;          /* of a single level; 0 where the rows are packed */
    uint32_t extents[3];         /* 0 for a dimension that it lacks */
    uint32_t layers;             /* 0 if it has none; a cubemap's count its faces */
    uint8_t level_count;         /* 0 in a reference that is not bound */
    uint8_t encoding, channels;
    uint8_t is_cubemap, is_buffer;
} Image;

typedef struct Sampler {
    uint32_t border[CHANNELS];
    float level_bias, least_level, greatest_level;
    uint8_t edges[3];
    uint8_t blends_texels, blends_levels, is_anisotropic;
    uint8_t is_normalized, forces_unnormalized, is_seamless;
} Sampler;

typedef struct Descriptor {
    uint32_t tag;
    Image image;
    Sampler sampler;
} Descriptor;

_Static_assert(sizeof(Descriptor) <= DESCRIPTOR_BYTES, "a descriptor fits its place");

/* What is wrong with one that has texels, or NULL. */
const char *descriptor_objection(const Descriptor *descriptor);

static inline bool encoding_is_integer(Encoding encoding) {
    return encoding <= ENCODING_S32;
}

static inline bool encoding_is_signed(Encoding encoding) {
    return encoding == ENCODING_S8 || encoding == ENCODING_S16 || encoding == ENCODING_S32 ||
           encoding == ENCODING_SNORM8 || encoding == ENCODING_SNORM16;
}

static inline unsigned encoding_bits(Encoding encoding, unsigned channel) {
    static const uint8_t BITS[ENCODING_COUNT] = {8, 8, 16, 16, 32, 32, 16, 32, 8, 8, 16, 16, 8, 10};
    return encoding == ENCODING_UNORM_1010102 && channel == 3 ? 2 : BITS[encoding];
}

static inline uint32_t image_texel_size(const Image *image) {
    return image->encoding == ENCODING_UNORM_1010102 ? 4 : encoding_bits(image->encoding, 0) / 8 * image->channels;
}

/* 1 in a dimension that it lacks. */
static inline uint32_t image_extent(const Image *image, unsigned axis, unsigned level) {
    uint32_t extent = image->extents[axis] >> level;
    return extent ? extent : 1;
}

static inline uint64_t image_row_pitch(const Image *image, unsigned level) {
    return image->row_pitch ? image->row_pitch : (uint64_t)image_extent(image, 0, level) * image_texel_size(image);
}
