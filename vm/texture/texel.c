#include "vm/texture/texel.h"

#include "vm/lanes/format.h"

#include <math.h>
#include <string.h>

typedef unsigned __int128 Bits;

/* The greatest integer that a channel holds. */
static int64_t greatest(Encoding encoding, unsigned channel) {
    return (INT64_C(1) << (encoding_bits(encoding, channel) - encoding_is_signed(encoding))) - 1;
}

static double srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static uint32_t channel_decode(Encoding encoding, unsigned channel, uint32_t bits) {
    unsigned unused = 32 - encoding_bits(encoding, channel);
    int64_t number =
        encoding_is_signed(encoding) ? (int32_t)(bits << unused) >> unused : (int64_t)(bits << unused >> unused);
    if (encoding == ENCODING_F16)
        return f32_bits(f16_value((uint32_t)number));
    if (encoding == ENCODING_F32 || encoding_is_integer(encoding))
        return (uint32_t)number;
    double fraction = fmax((double)number / (double)greatest(encoding, channel), -1);
    return f32_bits((float)(encoding == ENCODING_SRGB8 && channel < 3 ? srgb_to_linear(fraction) : fraction));
}

static uint32_t channel_encode(Encoding encoding, unsigned channel, uint32_t word) {
    if (encoding == ENCODING_F32 || encoding == ENCODING_F16)
        return encoding == ENCODING_F32 ? word : f16_nearest(f32_value(word));
    int64_t most = greatest(encoding, channel);
    bool is_signed = encoding_is_signed(encoding);
    if (encoding_is_integer(encoding))
        return (uint32_t)word_clamp(is_signed ? (int32_t)word : (int64_t)word, is_signed ? -most - 1 : 0, most);
    double value = isnan(f32_value(word)) ? 0 : f32_value(word);
    return (uint32_t)lround(fmin(fmax(value, is_signed ? -1 : 0), 1) * (double)most);
}

static Texel texel_of_absent_channels(const Image *image) {
    return (Texel){{0, 0, 0, encoding_is_integer(image->encoding) ? 1 : F32_ONE}};
}

Texel texel_decode(const Image *image, const void *bytes) {
    Texel texel = texel_of_absent_channels(image);
    Bits bits = 0;
    memcpy(&bits, bytes, image_texel_size(image));
    for (unsigned i = 0; i < image->channels; bits >>= encoding_bits(image->encoding, i++))
        texel.words[i] = channel_decode(image->encoding, i, (uint32_t)bits);
    return texel;
}

Texel texel_of_border(const Descriptor *descriptor) {
    const Image *image = &descriptor->image;
    Encoding encoding = image->encoding == ENCODING_SRGB8 ? ENCODING_UNORM8 : image->encoding;
    Texel texel = texel_of_absent_channels(image);
    for (unsigned i = 0; i < image->channels; i++)
        texel.words[i] = channel_decode(encoding, i, channel_encode(encoding, i, descriptor->sampler.border[i]));
    return texel;
}

void texel_encode(const Image *image, uint32_t words[CHANNELS]) {
    Bits bits = 0;
    for (unsigned i = image->channels; i-- > 0;) {
        unsigned width = encoding_bits(image->encoding, i);
        bits = bits << width | (channel_encode(image->encoding, i, words[i]) & UINT32_MAX >> (32 - width));
    }
    memcpy(words, &bits, sizeof bits);
}
