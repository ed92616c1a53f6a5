/* texture.h: the operands of texture and surface instructions, once they are checked.
 * - `place` is a vector of PLACE_PARTS: the handle, the sampler's handle or an absent operand, and the coordinates.
 * - Coordinates, gradients and offsets are vectors, which may be longer than the geometry needs.
 * - A depth to compare with stands in the place of an offset that was left out, and is no vector. */
#pragma once

#include "vm/module/module.h"

enum { PLACE_HANDLE, PLACE_SAMPLER, PLACE_COORDINATES, PLACE_PARTS };

typedef struct Geometry {
    uint8_t rank; /* the coordinates after any layer's number: 3 for a cubemap */
    bool is_layered, is_cubemap;
} Geometry;

Geometry mnemonic_geometry(const Mnemonic *mnemonic);
