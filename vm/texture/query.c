/* txq, suq and istypep. */
#include "vm/texture/texture.h"

/* The driver's CUarray_format. */
static uint32_t data_type(const Image *image) {
    static const uint8_t FORMATS[ENCODING_COUNT] = {1, 8, 2, 9, 3, 10, 16, 32, 1, 8, 2, 9, 1, 0x50};
    return FORMATS[image->encoding];
}

static uint32_t answer(const Descriptor *descriptor, Query query, uint32_t level) {
    const Image *image = &descriptor->image;
    const Sampler *sampler = &descriptor->sampler;
    switch (query) {
    case QUERY_WIDTH:
    case QUERY_HEIGHT:
    case QUERY_DEPTH: return level < image->level_count ? image_extent(image, query - QUERY_WIDTH, level) : 0;
    case QUERY_EDGE_0:
    case QUERY_EDGE_1:
    case QUERY_EDGE_2: return sampler->edges[query - QUERY_EDGE_0];
    case QUERY_FILTER: return sampler->blends_texels != 0;
    case QUERY_FORCES_UNNORMALIZED: return sampler->forces_unnormalized != 0;
    case QUERY_IS_NORMALIZED: return sampler->is_normalized != 0;
    case QUERY_DATA_TYPE: return data_type(image);
    case QUERY_ORDER: return image->channels;
    case QUERY_LAYERS: return image->layers;
    case QUERY_LEVELS: return image->level_count;
    default: return 0;
    }
}

static bool query_lane(Issue issue) {
    const TextureOp *op = texture_op(issue.insn);
    Descriptor descriptor;
    bool asks_sampler = op->query >= QUERY_EDGE_0 && op->query <= QUERY_FORCES_UNNORMALIZED &&
                        handle_peek(issue, TEXTURE_HANDLE, &descriptor) && descriptor.tag == TAG_SAMPLER;
    if (!handle_read(issue, TEXTURE_HANDLE, asks_sampler ? TAG_SAMPLER : op->tag, &descriptor))
        return false;
    uint32_t level = insn_has_source(issue.insn, TEXTURE_LEVEL) ? (uint32_t)issue_read(issue, TEXTURE_LEVEL) : 0;
    issue_write(issue, 0, answer(&descriptor, op->query, level));
    return true;
}

const Insn *op_texture_query(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, query_lane);
}

static bool test_lane(Issue issue) {
    Descriptor descriptor;
    issue_write(issue, 0,
                handle_peek(issue, TEXTURE_HANDLE, &descriptor) && descriptor.tag == texture_op(issue.insn)->tag);
    return true;
}

const Insn *op_istypep(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, test_lane);
}
