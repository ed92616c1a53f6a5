/* slot.h: how registers are stored.
 *
 * Up to GROUP_WARPS warps of a block form a group, and one dispatch serves them all. A slot holds one register for a
 * group: a header, then rows of 32 lanes. Row 0 is the common row, and row 1 + w belongs to warp w.
 * - Registers of up to 32 bits have 4-byte lanes whose unused bits hold anything, so readers extend. 64-bit registers
 *   have 8-byte lanes. A predicate is a Lanes, with no header.
 * - The header's shape says where the values are. It is true of every lane whose value is still wanted; the other
 *   lanes hold anything. */
#pragma once

#include "vm/isa/types.h"

#include <stddef.h>

enum { WARP_SIZE = 32, GROUP_WARPS = 8, GROUP_LANES = GROUP_WARPS * WARP_SIZE };
enum { ROW_BYTES = 4 * WARP_SIZE, SLOT_HEADER_BYTES = 64 };

/* A set of a group's lanes: one mask for each warp. */
typedef uint32_t Lanes __attribute__((vector_size(4 * GROUP_WARPS), aligned(4 * GROUP_WARPS)));

typedef enum Shape {
    SHAPE_UNIFORM = 0,      /* every lane of every warp has the same value, which fills the common row */
    SHAPE_MIXED = 1 << 0,   /* the lanes of a warp may differ; with this alone, each warp reads the common row */
    SHAPE_STEPPED = 1 << 1, /* warp w has the common row plus w times `step` */
    SHAPE_PENDING = 1 << 2, /* stepped, and the warps' own rows are not written yet */
    /* The warps may differ, and each has its own row. These are the bits of a row's offset, so `offset & shape` is
     * that row where there is one, and the common row where there is not. */
    SHAPE_SPREAD = 15 * ROW_BYTES,
    SHAPE_PATTERNED = 1 << 3, /* `pattern` is true of the common row */
    SHAPE_ANY = SHAPE_SPREAD | SHAPE_MIXED
} Shape;

/* What memory accesses have learnt of a common row, as differences from its first lane. */
typedef struct RowPattern {
    int32_t stride; /* between neighbours within each run of eight lanes, or PATTERN_IRREGULAR */
    int32_t lowest, highest;
    uint32_t bits;    /* all the differences, or-ed together */
    bool is_straight; /* the stride holds between the runs too */
    bool is_wild;     /* a difference needs over 32 bits, and the rest says nothing */
} RowPattern;

enum { PATTERN_IRREGULAR = INT32_MIN };

typedef struct Slot {
    uint32_t shape;
    RowPattern pattern;
    uint64_t step;
    _Alignas(SLOT_HEADER_BYTES) char rows[];
} Slot;

/* How a value of a type is stored. */
typedef enum __attribute__((packed)) Class { CLASS_NONE, CLASS_PRED, CLASS_32, CLASS_64 } Class;

ALWAYS_INLINE Class type_class(Type type) {
    return type == TYPE_NONE ? CLASS_NONE : type == TYPE_PRED ? CLASS_PRED : type_bits(type) > 32 ? CLASS_64 : CLASS_32;
}

/* `offset` is the row's number times ROW_BYTES. */
ALWAYS_INLINE void *slot_row(const Slot *slot, Class class, size_t offset) {
    return __builtin_assume_aligned(slot->rows + (class == CLASS_64 ? 2 * offset : offset), SLOT_HEADER_BYTES);
}

#define EACH_BIT(bit, bits)                                                                                     \
    for (uint64_t bit##_rest = (bits), bit = 0; bit##_rest && (bit = (unsigned)__builtin_ctzll(bit##_rest), 1); \
         bit##_rest &= bit##_rest - 1)
