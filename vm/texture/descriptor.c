#include "vm/texture/descriptor.h"

static const char *format_objection(const Image *image) {
    if (image->encoding >= ENCODING_COUNT)
        return "its kind of texel is unknown";
    if (image->encoding == ENCODING_UNORM_1010102 && image->channels != CHANNELS)
        return "a packed texel has 4 channels";
    if (image->channels != 1 && image->channels != 2 && image->channels != CHANNELS)
        return "a texel has 1, 2 or 4 channels";
    return NULL;
}

static const char *shape_objection(const Image *image) {
    const uint32_t *extents = image->extents;
    if (extents[0] > MAX_IMAGE_EXTENT || extents[1] > MAX_IMAGE_EXTENT || extents[2] > MAX_IMAGE_EXTENT ||
        image->layers > MAX_IMAGE_EXTENT)
        return "no dimension may exceed 2^28";
    if (!extents[0] || (extents[2] && (!extents[1] || image->layers)))
        return "it needs a width, and a depth needs a height and no layers";
    if (image->is_cubemap && (extents[0] != extents[1] || !image->layers || image->layers % CUBE_FACES))
        return "a cubemap is square, and has a multiple of 6 layers";
    if (image->level_count < 1 || image->level_count > MAX_LEVELS)
        return "it has from 1 to 16 levels";
    if (image->is_buffer && (extents[1] || image->layers || image->level_count > 1))
        return "a buffer has one dimension and one level";
    return NULL;
}

static const char *layout_objection(const Image *image) {
    uint32_t size = image_texel_size(image);
    if (image->row_pitch && (image->level_count > 1 || image->row_pitch / size < image->extents[0]))
        return "a row pitch is for a single level, and covers its width";
    uint64_t offsets = image->row_pitch;
    for (unsigned level = 0; level < image->level_count; level++)
        offsets |= image->levels[level];
    return offsets % size ? "its addresses and its row pitch are multiples of a texel's size" : NULL;
}

const char *descriptor_objection(const Descriptor *descriptor) {
    const uint8_t *edges = descriptor->sampler.edges;
    if (edges[0] >= EDGE_COUNT || edges[1] >= EDGE_COUNT || edges[2] >= EDGE_COUNT)
        return "one of its address modes is unknown";
    if (descriptor->tag == TAG_SAMPLER)
        return NULL;
    const char *objection = format_objection(&descriptor->image);
    objection = objection ? objection : shape_objection(&descriptor->image);
    return objection ? objection : layout_objection(&descriptor->image);
}
