/* box.h: the part of a tensor that one copy moves, as a sequence of rows.
 * - A row is a run of global memory, of which the ends or all may be outside the tensor. In shared memory the rows
 *   follow each other at a fixed pitch, before any swizzle.
 * - Tiled and im2col copies differ only in how their axes start, wrap and end. */
#pragma once

#include "vm/async/async.h"
#include "vm/async/tensor_map.h"

enum { MAX_ROW_BYTES = 256 * sizeof(uint64_t) };

/* One dimension's coordinate. It goes up by `step`; at `end` it goes back to `start`, and the next axis moves on. */
typedef struct Axis {
    int64_t position, start, end, step;
    int64_t offset; /* added to the position to find the element */
    uint64_t size, stride;
} Axis;

typedef struct Box {
    TensorMap map;
    Type type;
    uint32_t rank;
    uint32_t row_count, row_bytes, row_pitch;
    uint32_t swizzle_mask; /* the bits of a shared address that those three places up are xor-ed into */
    Axis axes[MAX_TENSOR_RANK];
} Box;

/* Only the row's bytes from `first` to `end` are in the tensor, and `address` is that of the first of them. */
typedef struct Row {
    uint64_t address;
    uint32_t first, end;
} Row;

/* Reads and checks the map at a source, and the instruction's coordinates. False after a fault. */
bool box_open(Box *box, Issue issue, AsyncSource map);
Row box_next_row(Box *box);

/* The bytes of shared memory that the box lies in. */
static inline uint32_t box_span(const Box *box) {
    return (box->row_count * box->row_pitch + box->swizzle_mask) & ~box->swizzle_mask;
}
