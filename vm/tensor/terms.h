/* terms.h: the factors of an 8 by 8 patch of a product, decoded for summing.
 * - A float holds any element exactly, and any product of two unless it is out of range.
 * - A plane has one element of each of a tile's words. Word i of A's row r is at 4r + i, as in the tile; word i of B's
 *   column c is at 8i + c, so that a vector runs along a row of the patch.
 * - An exponent is a code. The sum of two tells what their product is, with no need to look at either. */
#pragma once

#include "vm/lanes/format.h"
#include "vm/tensor/plans.h"

enum {
    CODE_ABSENT = 0, /* no part of the sum, not even as a zero that meets an infinity */
    CODE_ZERO = 1,
    CODE_NUMBER = 1 << 10, /* plus the exponent's field in an f32 */
    CODE_ONE = CODE_NUMBER + 127,
    CODE_SPECIAL = 1 << 13, /* or a little more: an infinity or a NaN */
    CODE_BITS = 16,
};

enum { MAX_PLANES = 8 * MAX_DEPTH, MAX_FLOAT_PLANES = 4 * MAX_DEPTH };

typedef struct Terms {
    _Alignas(64) float values[MAX_PLANES][WARP_SIZE];
    uint32_t codes[MAX_FLOAT_PLANES / 2][WARP_SIZE]; /* of two planes each; integers have none */
    unsigned planes;
} Terms;

/* Row by row. Halves are held as floats. */
typedef union Patch {
    _Alignas(64) float floats[PATCH_SIZE];
    uint32_t words[PATCH_SIZE];
} Patch;

typedef struct Summing {
    int term_bits;        /* a term is cut off this far below the greatest exponent */
    int least_exponent;   /* of the accumulator */
    uint32_t result_mask; /* the bits that an f32 result keeps */
    bool is_half;
} Summing;

ALWAYS_INLINE int type_least_exponent(Type type) {
    return 1 - format_bias(type_format(type));
}

ALWAYS_INLINE int32_t exponent_code(uint32_t float_bits, int least_exponent) {
    int32_t magnitude = (int32_t)(float_bits & ~F32_SIGN), code = CODE_NUMBER + (magnitude >> 23);
    code = code > CODE_ONE + least_exponent ? code : CODE_ONE + least_exponent;
    code = magnitude >= (int32_t)F32_INFINITY ? CODE_SPECIAL : code;
    return magnitude ? code : CODE_ZERO;
}

/* exact.c: the definition of one element of a patch, which sum.c follows wherever floats allow. */
float sum_exactly(const Summing *summing, const Terms *a, const Terms *b, unsigned row, unsigned column, float c);

/* sparse.c: writes out one row of A's tiles in full, and sets the bits of `present` where it stored an element. Only
 * the bits of `mask` in each word count as stored. */
void sparse_expand(const Product *product, const void *const *a, const uint32_t *metadata, unsigned row, uint32_t mask,
                   Tile *dense, Tile *present);
