/* Encodes the descriptors of textures and surfaces. */
#include "runtime/api/api.h"
#include "runtime/include/ptxvm_texture.h"
#include "vm/texture/descriptor.h"

#include <string.h>

_Static_assert((int)PTXVM_TEXTURE_BYTES == DESCRIPTOR_BYTES && (int)PTXVM_MAX_TEXTURE_LEVELS == MAX_LEVELS &&
                   (int)PTXVM_TEXEL_UNORM_1010102 == ENCODING_UNORM_1010102 && (int)PTXVM_EDGE_BORDER == EDGE_BORDER,
               "the public numbers are the descriptor's");

/* A number that does not fit stays one that no field allows. */
static uint8_t narrow(uint32_t number) {
    return number < UINT8_MAX ? (uint8_t)number : UINT8_MAX;
}

static void set_image(Image *image, const ptxvm_texels *texels) {
    for (uint32_t i = 0; i < texels->level_count && i < MAX_LEVELS; i++)
        image->levels[i] = texels->levels[i];
    image->row_pitch = texels->row_pitch;
    image->extents[0] = texels->width;
    image->extents[1] = texels->height;
    image->extents[2] = texels->depth;
    image->layers = texels->layers;
    image->level_count = narrow(texels->level_count);
    image->encoding = narrow(texels->texel);
    image->channels = narrow(texels->channels);
    image->is_cubemap = texels->is_cubemap;
    image->is_buffer = texels->is_buffer;
}

static void set_sampler(Sampler *to, const ptxvm_sampler *from) {
    memcpy(to->border, from->border, sizeof to->border);
    to->level_bias = from->level_bias;
    to->least_level = from->least_level;
    to->greatest_level = from->greatest_level;
    for (size_t axis = 0; axis < sizeof to->edges; axis++)
        to->edges[axis] = narrow(from->edges[axis]);
    to->blends_texels = from->blends_texels;
    to->blends_levels = from->blends_levels;
    to->is_anisotropic = from->is_anisotropic;
    to->is_normalized = from->is_normalized;
    to->is_seamless = from->is_seamless;
}

/* Fields are set one by one, so that the padding stays zero. */
static ptxvm_error *encode(const ptxvm_texels *texels, const ptxvm_sampler *sampler, void *bytes) {
    if (texels->size < sizeof *texels || (sampler && sampler->size < sizeof *sampler))
        return error_new(PTXVM_INVALID_ARGUMENT,
                         "set `size` to the size of the ptxvm_texels, and of the ptxvm_sampler");
    union {
        char bytes[DESCRIPTOR_BYTES];
        Descriptor descriptor;
    } made = {{0}};
    made.descriptor.tag = sampler ? TAG_TEXTURE : TAG_SURFACE;
    set_image(&made.descriptor.image, texels);
    if (sampler)
        set_sampler(&made.descriptor.sampler, sampler);
    const char *objection = descriptor_objection(&made.descriptor);
    if (objection)
        return error_new(PTXVM_INVALID_ARGUMENT, "no such %s can be made: %s", sampler ? "texture" : "surface",
                         objection);
    memcpy(bytes, made.bytes, sizeof made.bytes);
    return NULL;
}

ptxvm_error *ptxvm_texture_encode(const ptxvm_texels *texels, const ptxvm_sampler *sampler, void *texture) {
    return sampler ? encode(texels, sampler, texture) : error_new(PTXVM_INVALID_ARGUMENT, "a texture needs a sampler");
}

ptxvm_error *ptxvm_surface_encode(const ptxvm_texels *texels, void *surface) {
    return encode(texels, NULL, surface);
}
