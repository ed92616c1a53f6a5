/* tensor_map.h: the 128 bytes that describe a tensor, and the box of it that one copy moves.
 * - The layout is the GPU's, so a map that a real driver made means the same here.
 * - A kernel can put any bytes in one: every field reads as some number in its range, and users check the rest. */
#pragma once

#include "vm/isa/types.h"

enum { TENSOR_MAP_BYTES = 128, TENSOR_MAP_ALIGN = 64, MAX_TENSOR_RANK = 5, TENSOR_GRAIN = 16 };

typedef struct TensorMap {
    uint32_t words[TENSOR_MAP_BYTES / 4];
} TensorMap;

/* Those from MAP_GLOBAL_STRIDE on have a value for each dimension, or each that they apply to. */
typedef enum MapField {
    MAP_GLOBAL_ADDRESS,
    MAP_IS_IM2COL,
    MAP_RANK,       /* less one */
    MAP_ELEMTYPE,   /* an Element; setting one of the tf32 kinds also sets MAP_ROUNDS_TO_TF32, for good */
    MAP_INTERLEAVE, /* 0, or the bytes of channels that lie together, over 16 */
    MAP_SWIZZLE,    /* 0, or the log of its width in bytes over 16 */
    MAP_FILLS_NAN,
    MAP_ROUNDS_TO_TF32,
    MAP_L2_PROMOTION,
    MAP_PIXELS,        /* in an im2col map */
    MAP_GLOBAL_STRIDE, /* in bytes; ordinal 0 is that of dimension 1 */
    MAP_GLOBAL_DIM,
    MAP_ELEMENT_STRIDE,
    MAP_BOX_DIM,      /* an im2col map has only the first, its channels */
    MAP_LOWER_CORNER, /* signed, in an im2col map whose rank is set */
    MAP_UPPER_CORNER,
} MapField;

/* In the order of `tensormap.replace`. */
typedef enum Element {
    ELEMENT_U8,
    ELEMENT_U16,
    ELEMENT_U32,
    ELEMENT_S32,
    ELEMENT_U64,
    ELEMENT_S64,
    ELEMENT_F16,
    ELEMENT_F32,
    ELEMENT_F32_FTZ,
    ELEMENT_F64,
    ELEMENT_BF16,
    ELEMENT_TF32, /* a map holds these two as the f32 kinds */
    ELEMENT_TF32_FTZ,
    ELEMENT_COUNT
} Element;

/* TYPE_NONE for a number that is no Element. */
Type element_type_of(uint64_t element);

uint64_t tensor_map_get(const TensorMap *map, MapField field, unsigned ordinal);
/* Keeps as much of the value as the field has room for. */
void tensor_map_set(TensorMap *map, MapField field, unsigned ordinal, uint64_t value);

/* The bits that each corner and im2col offset has, in a tensor of rank 3 or more. */
static inline unsigned im2col_bits(unsigned rank) {
    return 16 / (rank - 2);
}
