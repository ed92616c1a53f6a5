/* map.h: turns a lane function into the handler of a computational instruction.
 * - A lane function sees its operands extended to 64 bits by their types, a predicate as 0 or 1, and returns the
 *   result's bits. It also runs on inactive lanes, which hold anything, so it never traps and has no side effect.
 * - Where every source is the same in all warps, only the common row is computed. */
#pragma once

#include "vm/exec/insn.h"
#include "vm/exec/simd.h"

/* The types of the result and the sources; TYPE_NONE after the last. */
typedef struct Signature {
    Type d, sources[INSN_SOURCES];
} Signature;

typedef uint64_t LaneFn(uint64_t a, uint64_t b, uint64_t c, uint64_t d);

/* What `handler` leaves to shared code: writing out pending sources, and keeping the inactive lanes of the result. */
const Insn *map_with_care(Cursor *cursor, const Insn *insn, Handler *handler);

typedef struct MapSource {
    const void *place;
    uint32_t shape;
} MapSource;

ALWAYS_INLINE MapSource map_source(const Cursor *cursor, uint32_t operand, Type type) {
    switch (type_class(type)) {
    case CLASS_NONE: return (MapSource){NULL, SHAPE_UNIFORM};
    case CLASS_PRED: return (MapSource){cursor_predicate(cursor, operand), SHAPE_ANY};
    default: return (MapSource){cursor_slot(cursor, operand), cursor_slot(cursor, operand)->shape};
    }
}

/* A source's values in one row: where they are or, for a predicate, the mask. */
typedef struct MapRow {
    const void *values;
    uint32_t mask;
} MapRow;

ALWAYS_INLINE MapRow map_row(MapSource source, Type type, size_t row) {
    switch (type_class(type)) {
    case CLASS_NONE: return (MapRow){NULL, 0};
    case CLASS_PRED: return (MapRow){NULL, ((const uint32_t *)source.place)[row - 1]};
    default: return (MapRow){slot_row(source.place, type_class(type), row * ROW_BYTES & source.shape), 0};
    }
}

ALWAYS_INLINE uint64_t map_lane(MapRow row, Type type, unsigned lane) {
    switch (type_class(type)) {
    case CLASS_NONE: return 0;
    case CLASS_PRED: return (row.mask & LANE_BIT[lane]) == LANE_BIT[lane];
    case CLASS_32: return type_extend(type, ((const uint32_t *)row.values)[lane]);
    default: return ((const uint64_t *)row.values)[lane];
    }
}

/* Computes a row of f64 with `quick`, and stores it unless it may have a NaN: one would spread to the row's sum. */
ALWAYS_INLINE bool map_row_quickly(void *out, Signature types, MapRow a, MapRow b, MapRow c, LaneFn *quick) {
    typedef double Doubles __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
    enum { PER_VECTOR = sizeof(Doubles) / sizeof(double), VECTORS = WARP_SIZE / PER_VECTOR };
    union {
        uint64_t lanes[WARP_SIZE];
        Doubles vectors[VECTORS];
    } row;
    for (unsigned i = 0; i < WARP_SIZE; i++)
        row.lanes[i] = quick(map_lane(a, types.sources[0], i), map_lane(b, types.sources[1], i),
                             map_lane(c, types.sources[2], i), 0);
    Doubles sums = row.vectors[0];
    for (unsigned i = 1; i < VECTORS; i++)
        sums += row.vectors[i];
    bool has_nan = false;
    for (unsigned i = 0; i < PER_VECTOR; i += 2)
        has_nan |= __builtin_isunordered(sums[i], sums[i + 1]);
    if (__builtin_expect(has_nan, 0))
        return false;
    for (unsigned i = 0; i < VECTORS; i++)
        ((Doubles *)out)[i] = row.vectors[i];
    return true;
}

/* `self` is the handler that this is inlined into. `quick` is NULL, or a cheaper function of up to three sources that
 * gives either the same f64 as `lane` or else a NaN. Where the types name no second source, every lane gets `scalar`.
 */
ALWAYS_INLINE const Insn *map_rows(Cursor *cursor, const Insn *insn, Handler *self, Signature types, LaneFn *lane,
                                   LaneFn *quick, uint64_t scalar) {
    Type ta = types.sources[0], tb = types.sources[1], tc = types.sources[2], td = types.sources[3];
    MapSource a = map_source(cursor, insn->sources[0], ta), b = map_source(cursor, insn->sources[1], tb),
              c = map_source(cursor, insn->sources[2], tc), d = map_source(cursor, insn->sources[3], td);
    uint32_t shape = a.shape | b.shape | c.shape | d.shape;
    if (__builtin_expect((shape & SHAPE_PENDING) || (cursor->keep & insn->writes), 0))
        return map_with_care(cursor, insn, self);

    Class class = type_class(types.d);
    void *result = cursor->registers + insn->d;
    /* Truths are as wide as the values beside them, so that no vector has to change its width. */
    const bool is_wide = class == CLASS_64 || (class == CLASS_PRED && type_class(ta) == CLASS_64);
    uint32_t rows = shape & SHAPE_SPREAD ? cursor->rows : 1;
    if (class != CLASS_PRED)
        ((Slot *)result)->shape = shape & SHAPE_ANY;
    do {
        size_t row = (unsigned)__builtin_ctz(rows);
        MapRow ra = map_row(a, ta, row), rb = map_row(b, tb, row), rc = map_row(c, tc, row), rd = map_row(d, td, row);
        _Alignas(64) int32_t truths[WARP_SIZE];
        _Alignas(64) int64_t wide_truths[WARP_SIZE];
        void *out = class != CLASS_PRED ? slot_row(result, class, row * ROW_BYTES)
                    : is_wide           ? (void *)wide_truths
                                        : truths;
        if (quick && map_row_quickly(out, types, ra, rb, rc, quick))
            continue;
        VECTORISE
        for (unsigned i = 0; i < WARP_SIZE; i++) {
            uint64_t second = tb == TYPE_NONE ? scalar : map_lane(rb, tb, i);
            uint64_t third =
                tc == TYPE_PRED && is_wide ? (rc.mask & WIDE_LANE_BIT[i]) == WIDE_LANE_BIT[i] : map_lane(rc, tc, i);
            uint64_t value = lane(map_lane(ra, ta, i), second, third, map_lane(rd, td, i));
            if (is_wide)
                ((uint64_t *)out)[i] = class == CLASS_PRED ? -value : value;
            else
                ((uint32_t *)out)[i] = class == CLASS_PRED ? -(uint32_t)value : (uint32_t)value;
        }
        if (class != CLASS_PRED)
            continue;
        uint32_t mask = is_wide ? wide_row_signs(wide_truths) : row_signs(truths);
        if (row == 0)
            *(Lanes *)result = (Lanes){0} + mask;
        else
            ((uint32_t *)result)[row - 1] = mask;
    } while ((rows &= rows - 1));
    return insn + 1;
}

ALWAYS_INLINE const Insn *map(Cursor *cursor, const Insn *insn, Handler *self, Signature types, LaneFn *lane) {
    return map_rows(cursor, insn, self, types, lane, NULL, 0);
}
