/* texture.h: the instructions of textures and surfaces.
 * - All of them have their sources in the places below, some left out.
 * - A descriptor is copied and checked before it is used, and each texel's address is checked as any other access's. */
#pragma once

#include "vm/exec/issue.h"
#include "vm/module/texture.h"
#include "vm/texture/descriptor.h"

typedef enum TextureSource {
    TEXTURE_HANDLE,
    TEXTURE_SAMPLER,
    TEXTURE_LAYER,
    TEXTURE_COORDINATES,
    TEXTURE_LEVEL = TEXTURE_COORDINATES + 3,
    TEXTURE_VALUES = TEXTURE_LEVEL, /* the elements that a surface gets */
    TEXTURE_DEPTH,
    TEXTURE_OFFSETS,
    TEXTURE_GRADIENTS = TEXTURE_OFFSETS + 3, /* three along the screen's x, then three along its y */
    TEXTURE_SOURCES = TEXTURE_GRADIENTS + 6
} TextureSource;

/* X(constant, modifier) */
#define TEXTURE_QUERIES(X)                              \
    X(WIDTH, "width")                                   \
    X(HEIGHT, "height")                                 \
    X(DEPTH, "depth")                                   \
    X(EDGE_0, "addr_mode_0")                            \
    X(EDGE_1, "addr_mode_1")                            \
    X(EDGE_2, "addr_mode_2")                            \
    X(FILTER, "filter_mode")                            \
    X(FORCES_UNNORMALIZED, "force_unnormalized_coords") \
    X(IS_NORMALIZED, "normalized_coords")               \
    X(DATA_TYPE, "channel_data_type")                   \
    X(ORDER, "channel_order")                           \
    X(LAYERS, "array_size")                             \
    X(LEVELS, "num_mipmap_levels")                      \
    X(SAMPLES, "num_samples")                           \
    X(LAYOUT, "memory_layout")

typedef enum Query {
#define X(constant, modifier) QUERY_##constant,
    TEXTURE_QUERIES(X)
#undef X
} Query;

/* What a surface instruction does out of range. */
typedef enum Outside { OUTSIDE_TRAP, OUTSIDE_CLAMP, OUTSIDE_ZERO } Outside;

/* What an instruction's spelling settles beyond its Mods. */
typedef struct TextureOp {
    DescriptorTag tag; /* of what its handle must point to */
    Geometry geometry;
    bool gathers;
    uint8_t component; /* that `tld4` gathers */
    bool is_formatted; /* `.p`: x counts texels, and not bytes */
    Outside outside;
    Query query;
} TextureOp;

static inline const TextureOp *texture_op(const Insn *insn) {
    return insn->detail->meaning.specialised.data;
}

/* handle.c */

/* Copies what a source points to. False, with no fault, if there is no descriptor. */
bool handle_peek(Issue issue, TextureSource source, Descriptor *descriptor);
/* The same for one that has the tag and is sound. False after a fault. */
bool handle_read(Issue issue, TextureSource source, DescriptorTag tag, Descriptor *descriptor);

/* Runs `act` for each active lane, with the descriptor that its handles give. */
typedef bool HandleAct(Issue issue, const Descriptor *descriptor);
const Insn *handle_each(Cursor *cursor, const Insn *insn, HandleAct *act);

/* fetch.c, query.c and surface.c */
Handler op_texture_fetch, op_texture_query, op_istypep, op_surface_access;
