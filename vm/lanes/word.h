/* word.h: what all lane functions share: integer steps at the width of a type.
 * - A lane function takes an instruction's modifiers and its sources, extended to 64 bits by their types. The bits of
 *   its result above the destination's type hold anything, except from `cvt`, which extends them.
 * - It is total: no operand makes it trap, or leads to behaviour that C leaves undefined.
 * - Steps on types of up to 32 bits are written in 32 bits wherever a compiler would not narrow them itself, and
 *   choices are plain selections, so that a loop over lanes becomes vector code. */
#pragma once

#include "vm/isa/mods.h"

#define MAYBE_UNUSED __attribute__((unused))

ALWAYS_INLINE bool type_is_wide(Type type) {
    return type_bits(type) > 32;
}

ALWAYS_INLINE uint64_t type_highest(Type type) {
    return UINT64_MAX >> (64 - type_bits(type) + type_is_signed(type));
}

ALWAYS_INLINE int64_t type_lowest(Type type) {
    return type_is_signed(type) ? -(int64_t)type_highest(type) - 1 : 0;
}

ALWAYS_INLINE bool word_less(Type type, uint64_t a, uint64_t b) {
    if (type_is_wide(type))
        return type_is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
    return type_is_signed(type) || type_bits(type) < 32 ? (int32_t)a < (int32_t)b : (uint32_t)a < (uint32_t)b;
}

ALWAYS_INLINE uint64_t word_select(Type type, bool first, uint64_t a, uint64_t b) {
    if (type_is_wide(type))
        return first ? a : b;
    uint32_t chosen = first ? (uint32_t)a : (uint32_t)b;
    return chosen;
}

ALWAYS_INLINE uint64_t word_min(Type type, uint64_t a, uint64_t b) {
    return word_select(type, word_less(type, a, b), a, b);
}

ALWAYS_INLINE uint64_t word_max(Type type, uint64_t a, uint64_t b) {
    return word_select(type, word_less(type, b, a), a, b);
}

ALWAYS_INLINE uint64_t word_invert(Type type, uint64_t value) {
    uint32_t narrow = ~(uint32_t)value;
    return type_is_wide(type) ? ~value : narrow;
}

ALWAYS_INLINE uint64_t word_negate(Type type, uint64_t value) {
    uint32_t narrow = -(uint32_t)value;
    return type_is_wide(type) ? -value : narrow;
}

ALWAYS_INLINE int64_t word_clamp(int64_t value, int64_t lowest, int64_t highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

ALWAYS_INLINE int64_t word_saturate(Type type, int64_t value) {
    return word_clamp(value, type_lowest(type), (int64_t)type_highest(type));
}

ALWAYS_INLINE uint64_t wide_count_mask(uint32_t count) {
    return (uint64_t)(((int64_t)count - 64) >> 63);
}

/* A count of the type's width or more shifts every bit out. */
ALWAYS_INLINE uint64_t word_shift_left(Type type, uint64_t value, uint32_t count) {
    if (type_is_wide(type))
        return (value << (count & 63)) & wide_count_mask(count);
    return ((uint32_t)value << (count & 31)) & -(uint32_t)(count < 32);
}

ALWAYS_INLINE uint64_t word_shift_right(Type type, uint64_t value, uint32_t count) {
    if (type_is_signed(type) && type_is_wide(type))
        return (uint64_t)((int64_t)value >> (count < 63 ? count : 63));
    if (type_is_signed(type))
        return (uint32_t)((int32_t)value >> (count < 31 ? count : 31));
    if (type_is_wide(type))
        return (value >> (count & 63)) & wide_count_mask(count);
    return ((uint32_t)value >> (count & 31)) & -(uint32_t)(count < 32);
}

/* Element `index` of a word made of `bits`-bit elements. */
ALWAYS_INLINE int32_t word_element(uint32_t word, unsigned bits, unsigned index, bool is_signed) {
    uint32_t top = word << (32 - bits * (index + 1));
    return is_signed ? (int32_t)top >> (32 - bits) : (int32_t)(top >> (32 - bits));
}

ALWAYS_INLINE uint32_t word_from_halves(uint32_t high, uint32_t low) {
    return high << 16 | (low & 0xffff);
}

ALWAYS_INLINE bool truth_combine(Combine combine, bool a, bool b) {
    return combine == COMBINE_AND ? a & b : combine == COMBINE_OR ? a | b : a ^ b;
}
