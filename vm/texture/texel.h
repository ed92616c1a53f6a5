/* texel.h: between a texel's bytes and the four words that a kernel sees, which are integers or f32 by its encoding. */
#pragma once

#include "vm/texture/descriptor.h"

enum { MOST_TEXEL_BYTES = 16 };

typedef struct Texel {
    uint32_t words[CHANNELS];
} Texel;

/* A channel that the image lacks is 0, or 1 for the fourth. */
Texel texel_decode(const Image *image, const void *bytes);
/* The sampler's border, as far as the image's encoding can hold it. */
Texel texel_of_border(const Descriptor *descriptor);
/* Replaces the words with the texel's bytes. What is out of range is clamped. */
void texel_encode(const Image *image, uint32_t words[CHANNELS]);
