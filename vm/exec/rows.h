/* rows.h: sets of lanes, and reading and writing slots of any shape. All of it is inline, so that it is compiled for
 * the CPU level of whoever uses it. A Lanes is passed by value only to such functions: the levels' calling
 * conventions for it differ. */
#pragma once

#include "vm/exec/code.h"

#include <string.h>

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALL_LANES UINT32_MAX

/* Each warp among some rows. */
#define EACH_WARP(warp, rows) EACH_BIT (warp, (rows) >> 1)

/* A bit for each warp that has none of its lanes in the set. */
ALWAYS_INLINE uint32_t lanes_empty_warps(Lanes lanes) {
#if defined(__AVX2__)
    return (uint32_t)_mm256_movemask_ps((__m256)_mm256_cmpeq_epi32((__m256i)lanes, _mm256_setzero_si256()));
#elif defined(__SSE2__)
    union {
        Lanes whole;
        __m128i half[2];
    } parts = {lanes};
    return (uint32_t)(_mm_movemask_ps((__m128)_mm_cmpeq_epi32(parts.half[0], _mm_setzero_si128())) |
                      _mm_movemask_ps((__m128)_mm_cmpeq_epi32(parts.half[1], _mm_setzero_si128())) << 4);
#else
    uint32_t warps = 0;
    for (unsigned warp = 0; warp < GROUP_WARPS; warp++)
        warps |= (uint32_t)(lanes[warp] == 0) << warp;
    return warps;
#endif
}

ALWAYS_INLINE uint32_t lanes_warps(Lanes lanes) {
    return lanes_empty_warps(lanes) ^ ((1U << GROUP_WARPS) - 1);
}

ALWAYS_INLINE bool lanes_any(Lanes lanes) {
#ifdef __AVX2__
    return !_mm256_testz_si256((__m256i)lanes, (__m256i)lanes);
#else
    return lanes_warps(lanes) != 0;
#endif
}

ALWAYS_INLINE unsigned lanes_count(Lanes lanes) {
    unsigned count = 0;
    for (unsigned warp = 0; warp < GROUP_WARPS; warp += 2)
        count += (unsigned)__builtin_popcountll(lanes[warp] | (uint64_t)lanes[warp + 1] << WARP_SIZE);
    return count;
}

ALWAYS_INLINE bool lanes_equal(Lanes a, Lanes b) {
    return !lanes_any(a ^ b);
}

/* Every lane of the warps that have a bit. */
ALWAYS_INLINE Lanes lanes_of_warps(uint32_t warps) {
    Lanes lanes;
    for (unsigned warp = 0; warp < GROUP_WARPS; warp++)
        lanes[warp] = warps & LANE_BIT[warp] ? ALL_LANES : 0;
    return lanes;
}

/* Lanes are numbered through the group. The set must not be empty. */
ALWAYS_INLINE unsigned lanes_first(Lanes lanes) {
    unsigned warp = (unsigned)__builtin_ctz(lanes_warps(lanes));
    return warp * WARP_SIZE + (unsigned)__builtin_ctz(lanes[warp]);
}

ALWAYS_INLINE void cursor_activate(Cursor *cursor, Lanes lanes) {
    cursor->active = lanes;
    cursor->rows = lanes_warps(lanes) << 1;
}

ALWAYS_INLINE Lanes guard_passes(const Cursor *cursor, const Detail *detail) {
    return (*cursor_predicate(cursor, detail->guard.offset) ^ (detail->guard_negated ? ALL_LANES : 0)) & cursor->active;
}

ALWAYS_INLINE size_t class_row_bytes(Class class) {
    return class == CLASS_64 ? 2 * ROW_BYTES : ROW_BYTES;
}

ALWAYS_INLINE uint64_t row_get(const void *row, Class class, size_t lane) {
    return class == CLASS_64 ? ((const uint64_t *)row)[lane] : ((const uint32_t *)row)[lane];
}

ALWAYS_INLINE void row_set(void *row, Class class, size_t lane, uint64_t value) {
    if (class == CLASS_64)
        ((uint64_t *)row)[lane] = value;
    else
        ((uint32_t *)row)[lane] = (uint32_t)value;
}

ALWAYS_INLINE void row_fill(void *row, Class class, uint64_t value) {
    vectors_fill(row, class_row_bytes(class), value, class_row_bytes(class) / WARP_SIZE);
}

ALWAYS_INLINE void row_add(void *to, const void *from, Class class, uint64_t addend) {
    VECTORISE
    for (unsigned i = 0; i < WARP_SIZE; i++)
        row_set(to, class, i, row_get(from, class, i) + addend);
}

ALWAYS_INLINE void row_copy(void *to, const void *from, Class class) {
    vectors_copy(to, from, class_row_bytes(class));
}

/* Copies the lanes of a mask. */
ALWAYS_INLINE void row_blend(void *to, const void *from, Class class, uint32_t mask) {
    vectors_blend(to, from, class == CLASS_64 ? sizeof(uint64_t) : sizeof(uint32_t), mask);
}

/* The row that a warp reads, once the slot is settled. */
ALWAYS_INLINE void *slot_warp_row(const Slot *slot, Class class, size_t warp) {
    return slot_row(slot, class, (warp + 1) * ROW_BYTES & slot->shape);
}

/* The row that a warp writes. */
ALWAYS_INLINE void *slot_own_row(const Slot *slot, Class class, size_t warp) {
    return slot_row(slot, class, (warp + 1) * ROW_BYTES);
}

ALWAYS_INLINE uint64_t slot_step(const Slot *slot) {
    return slot->shape & SHAPE_STEPPED ? slot->step : 0;
}

/* Whether every warp's values follow from the common row. */
ALWAYS_INLINE bool shape_is_regular(uint32_t shape) {
    return (shape & (SHAPE_SPREAD | SHAPE_STEPPED)) != SHAPE_SPREAD;
}

ALWAYS_INLINE bool slot_is_uniform(const Slot *slot) {
    return !(slot->shape & SHAPE_ANY);
}

ALWAYS_INLINE void slot_set_uniform(Slot *slot, Class class, uint64_t value) {
    slot->shape = SHAPE_UNIFORM;
    row_fill(slot_row(slot, class, 0), class, value);
}

/* Gives some warps their own rows, from the common one. */
ALWAYS_INLINE void slot_write_out(Slot *slot, Class class, uint32_t rows) {
    uint64_t step = slot_step(slot);
    EACH_WARP (warp, rows)
        row_add(slot_own_row(slot, class, warp), slot_row(slot, class, 0), class, warp * step);
}

/* Makes slot_warp_row true of a slot. */
ALWAYS_INLINE void slot_settle(Slot *slot, Class class, uint32_t all_rows) {
    if (UNLIKELY(slot->shape & SHAPE_PENDING)) {
        slot_write_out(slot, class, all_rows);
        slot->shape &= ~(uint32_t)SHAPE_PENDING;
    }
}

/* Readies a slot for writes to some lanes' own rows. The warps of `rows` keep their values. */
ALWAYS_INLINE void slot_open(Slot *slot, Class class, uint32_t rows) {
    if ((slot->shape & (SHAPE_SPREAD | SHAPE_PENDING)) != SHAPE_SPREAD)
        slot_write_out(slot, class, rows);
    slot->shape = SHAPE_ANY;
}

/* Copies a slot for the warps of `rows`, and leaves anything in the others. */
ALWAYS_INLINE void slot_copy(Slot *to, const Slot *from, Class class, uint32_t rows) {
    if (shape_is_regular(from->shape)) {
        *to = *from;
        to->shape |= from->shape & SHAPE_STEPPED ? SHAPE_PENDING : 0;
        row_copy(slot_row(to, class, 0), slot_row(from, class, 0), class);
        return;
    }
    to->shape = SHAPE_ANY;
    EACH_WARP (warp, rows)
        row_copy(slot_own_row(to, class, warp), slot_own_row(from, class, warp), class);
}

/* Copies some lanes of a settled slot, and keeps the others. */
ALWAYS_INLINE void slot_merge(Slot *to, const Slot *from, Class class, Lanes lanes, uint32_t all_rows) {
    uint32_t whole = lanes_empty_warps(~lanes) << 1;
    slot_open(to, class, all_rows & ~whole);
    EACH_WARP (warp, whole)
        row_copy(slot_own_row(to, class, warp), slot_warp_row(from, class, warp), class);
    EACH_WARP (warp, lanes_warps(lanes) << 1 & ~whole)
        row_blend(slot_own_row(to, class, warp), slot_warp_row(from, class, warp), class, lanes[warp]);
}

ALWAYS_INLINE uint32_t row_lanes_equal(const void *row, Class class, uint64_t value) {
    _Alignas(64) int32_t equal[WARP_SIZE];
    for (unsigned i = 0; i < WARP_SIZE; i++)
        equal[i] = -(int32_t)(class == CLASS_64 ? row_get(row, class, i) == value
                                                : (uint32_t)row_get(row, class, i) == (uint32_t)value);
    return row_signs(equal);
}

/* Whether a row is another plus a number in every lane. */
ALWAYS_INLINE bool row_is_offset(const void *row, const void *from, Class class, uint64_t addend) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    for (unsigned i = 0; i < WARP_SIZE; i++) {
        uint64_t difference = row_get(row, class, i) - row_get(from, class, i) - addend;
        wide |= difference;
        narrow |= (uint32_t)difference;
    }
    return class == CLASS_64 ? !wide : !narrow;
}

/* Gives a slot the most telling shape that is true of it. Every lane must hold a value. */
ALWAYS_INLINE void slot_compact(Slot *slot, Class class, uint32_t all_rows) {
    void *common = slot_row(slot, class, 0);
    if (!shape_is_regular(slot->shape)) {
        const void *first = slot_own_row(slot, class, 0);
        uint64_t step = all_rows & 4 ? row_get(slot_own_row(slot, class, 1), class, 0) - row_get(first, class, 0) : 0;
        EACH_WARP (warp, all_rows)
            if (!row_is_offset(slot_own_row(slot, class, warp), first, class, warp * step))
                return;
        row_copy(common, first, class);
        slot->step = step;
        slot->shape = step ? SHAPE_ANY | SHAPE_STEPPED : SHAPE_MIXED;
    }
    if (row_lanes_equal(common, class, row_get(common, class, 0)) == ALL_LANES)
        slot->shape &= ~(uint32_t)SHAPE_MIXED;
}

/* ---- One lane at a time, for what is rare. Lanes are numbered through the group. ---- */

static inline uint64_t register_get(const char *registers, SlotRef ref, unsigned lane) {
    unsigned warp = lane / WARP_SIZE;
    if (ref.class == CLASS_PRED)
        return ((const uint32_t *)(registers + ref.offset))[warp] >> lane % WARP_SIZE & 1;
    const Slot *slot = (const Slot *)(registers + ref.offset);
    if (!(slot->shape & SHAPE_PENDING))
        return row_get(slot_warp_row(slot, ref.class, warp), ref.class, lane % WARP_SIZE);
    uint64_t value = row_get(slot_row(slot, ref.class, 0), ref.class, lane % WARP_SIZE) + warp * slot->step;
    return ref.class == CLASS_64 ? value : (uint32_t)value;
}

/* Keeps every other lane. An operand that is left out takes nothing. */
static inline void register_set(char *registers, SlotRef ref, unsigned lane, uint64_t value, uint32_t all_rows) {
    unsigned warp = lane / WARP_SIZE;
    if (ref.class == CLASS_PRED) {
        uint32_t *mask = (uint32_t *)(registers + ref.offset) + warp, bit = LANE_BIT[lane % WARP_SIZE];
        *mask = value ? *mask | bit : *mask & ~bit;
    } else if (ref.class != CLASS_NONE) {
        Slot *slot = (Slot *)(registers + ref.offset);
        if (slot->shape != SHAPE_ANY)
            slot_open(slot, ref.class, all_rows);
        row_set(slot_own_row(slot, ref.class, warp), ref.class, lane % WARP_SIZE, value);
    }
}

/* The lanes, among some, where a register has the value that it has in the first of them. */
ALWAYS_INLINE Lanes register_alike(const char *registers, SlotRef ref, Lanes lanes, uint64_t *value) {
    *value = register_get(registers, ref, lanes_first(lanes));
    if (slot_is_uniform((const Slot *)(registers + ref.offset)))
        return lanes;
    EACH_BIT (warp, lanes_warps(lanes))
        EACH_BIT (lane, lanes[warp])
            if (register_get(registers, ref, warp * WARP_SIZE + lane) != *value)
                lanes[warp] &= ~LANE_BIT[lane];
    return lanes;
}
