/* bits.h: logic, shifts, bit fields and byte permutation. Bits are counted with arithmetic that vector units have, in
 * place of the scalar instructions that a compiler's built-ins would give. */
#pragma once

#include "vm/lanes/format.h"

ALWAYS_INLINE uint64_t and_bits(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return a & b;
}

ALWAYS_INLINE uint64_t or_bits(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return a | b;
}

ALWAYS_INLINE uint64_t xor_bits(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return a ^ b;
}

ALWAYS_INLINE uint64_t not_bits(Mods mods, uint64_t a) {
    return mods.types[0] == TYPE_PRED ? a ^ 1 : word_invert(mods.types[0], a);
}

ALWAYS_INLINE uint64_t is_zero(MAYBE_UNUSED Mods mods, uint64_t a) {
    return a == 0;
}

/* The bits of `ones` where the mask is set, and those of `zeros` elsewhere. */
ALWAYS_INLINE uint64_t bits_mix(uint64_t mask, uint64_t ones, uint64_t zeros) {
    return zeros ^ (mask & (ones ^ zeros));
}

/* The function of b and c that the low four bits of a truth table describe. */
ALWAYS_INLINE uint32_t logic_2(uint32_t b, uint32_t c, uint32_t table) {
    return bits_mix(b, bits_mix(c, word_element(table, 1, 3, true), word_element(table, 1, 2, true)),
                    bits_mix(c, word_element(table, 1, 1, true), word_element(table, 1, 0, true)));
}

ALWAYS_INLINE uint64_t logic_3(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    return bits_mix(a, logic_2(b, c, (uint32_t)table >> 4), logic_2(b, c, table));
}

ALWAYS_INLINE uint64_t logic_3_test(Mods mods, uint64_t result, uint64_t q) {
    return truth_combine(mods.combine, result != 0, q);
}

/* Shifts */

ALWAYS_INLINE uint64_t shift_left(Mods mods, uint64_t a, uint64_t count) {
    return word_shift_left(mods.types[0], a, count);
}

ALWAYS_INLINE uint64_t shift_right(Mods mods, uint64_t a, uint64_t count) {
    return word_shift_right(mods.types[0], a, count);
}

/* A count under `.clamp` or `.wrap`. */
ALWAYS_INLINE uint32_t count_limit(Mods mods, uint32_t count) {
    return has(mods, FLAG_WRAP) ? count & 31 : count < 32 ? count : 32;
}

ALWAYS_INLINE uint64_t shift_funnel(Mods mods, uint64_t low, uint64_t high, uint64_t count) {
    uint32_t right = mods.mode == MODE_R ? count_limit(mods, count) : 32 - count_limit(mods, count);
    return word_shift_left(TYPE_B32, high, 32 - right) | word_shift_right(TYPE_B32, low, right);
}

/* Counting */

ALWAYS_INLINE uint32_t ones_in_word(uint32_t word) {
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    word = (word + (word >> 4)) & 0x0f0f0f0f;
    word += word >> 8;
    return (word + (word >> 16)) & 63;
}

ALWAYS_INLINE uint64_t count_ones(MAYBE_UNUSED Mods mods, uint64_t a) {
    return ones_in_word(a) + ones_in_word(a >> 32);
}

/* The place of the highest set bit, or -1: the exponent of as much of the word as a float holds exactly. */
ALWAYS_INLINE int32_t top_of_word(uint32_t word) {
    int32_t high = (int32_t)(f32_bits((float)(int32_t)(word >> 8)) >> 23) - 127 + 8;
    int32_t low = (int32_t)(f32_bits((float)(int32_t)(word & 0xff) + 0.5F) >> 23) - 127;
    return high > low ? high : low;
}

ALWAYS_INLINE int32_t top_bit(Type type, uint64_t value) {
    int32_t low = top_of_word(value), high = top_of_word(value >> 32);
    return type_is_wide(type) && high >= 0 ? high + 32 : low;
}

ALWAYS_INLINE uint64_t count_leading_zeros(Mods mods, uint64_t a) {
    return type_bits(mods.types[0]) - 1 - (uint32_t)top_bit(mods.types[0], a);
}

ALWAYS_INLINE uint64_t find_top_bit(Mods mods, uint64_t a) {
    Type type = mods.types[0];
    int32_t top = top_bit(type, type_is_signed(type) ? a ^ word_shift_right(type, a, 63) : a);
    return has(mods, FLAG_SHIFTAMT) && top >= 0 ? type_bits(type) - 1 - (uint32_t)top : (uint32_t)top;
}

ALWAYS_INLINE uint32_t word_reverse(uint32_t word) {
    word = (word >> 1 & 0x55555555) | (word & 0x55555555) << 1;
    word = (word >> 2 & 0x33333333) | (word & 0x33333333) << 2;
    word = (word >> 4 & 0x0f0f0f0f) | (word & 0x0f0f0f0f) << 4;
    return __builtin_bswap32(word);
}

ALWAYS_INLINE uint64_t reverse_bits(Mods mods, uint64_t a) {
    return type_is_wide(mods.types[0]) ? (uint64_t)word_reverse(a) << 32 | word_reverse(a >> 32) : word_reverse(a);
}

ALWAYS_INLINE uint64_t find_nth_set(MAYBE_UNUSED Mods mods, uint64_t mask, uint64_t base, uint64_t offset) {
    int32_t signed_offset = (int32_t)offset;
    if (signed_offset == INT32_MIN) /* the GPU's search overflows, and ends at bit 0 */
        return 0;
    if (signed_offset == 0)
        return (uint32_t)base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    int32_t step = signed_offset > 0 ? 1 : -1;
    for (uint32_t place = base; place < 32; place += (uint32_t)step)
        if (mask >> place & 1 && (signed_offset -= step) == 0)
            return place;
    return UINT32_MAX;
}

/* Fields */

ALWAYS_INLINE uint64_t low_ones(Type type, uint32_t count) {
    return word_invert(type, word_shift_left(type, UINT64_MAX, count));
}

/* The low `count` bits of a value, extended as the type says. */
ALWAYS_INLINE uint64_t field_extend(Type type, uint64_t value, uint32_t count) {
    uint64_t field = value & low_ones(type, count);
    uint64_t sign = type_is_signed(type) ? word_shift_left(type, 1, count - 1) : 0;
    return (field ^ sign) - sign;
}

/* The GPU takes the low byte of a 32-bit field's place and length, and the whole of a 64-bit field's. */
ALWAYS_INLINE uint32_t field_count(Type type, uint32_t count) {
    return type_is_wide(type) ? count : count & 0xff;
}

ALWAYS_INLINE uint64_t field_extract(Mods mods, uint64_t a, uint64_t place, uint64_t length) {
    Type type = mods.types[0];
    return field_extend(type, word_shift_right(type, a, field_count(type, place)), field_count(type, length));
}

ALWAYS_INLINE uint64_t field_insert(Mods mods, uint64_t a, uint64_t b, uint64_t place, uint64_t length) {
    Type type = mods.types[0];
    uint64_t mask = word_shift_left(type, low_ones(type, field_count(type, length)), field_count(type, place));
    return bits_mix(mask, word_shift_left(type, a, field_count(type, place)), b);
}

ALWAYS_INLINE uint64_t field_mask(Mods mods, uint64_t place, uint64_t length) {
    return word_shift_left(TYPE_B32, low_ones(TYPE_B32, count_limit(mods, length)), count_limit(mods, place));
}

ALWAYS_INLINE uint64_t extend_low_bits(Mods mods, uint64_t a, uint64_t count) {
    return field_extend(mods.types[0], a, count_limit(mods, count));
}

/* Bytes */

/* Byte `index` of a permutation: the one of b:a that a digit of `digits` names or, with 8 added, its sign. */
ALWAYS_INLINE uint32_t permuted_byte(uint32_t a, uint32_t b, uint32_t digits, unsigned index) {
    uint32_t digit = digits >> 4 * index;
    int32_t top = (int32_t)((digit & 4 ? b : a) << (~digit << 3 & 24));
    return (uint32_t)(digit & 8 ? top >> 31 : top) >> 24 << 8 * index;
}

ALWAYS_INLINE uint32_t permutation_digits(Mode mode, uint32_t c) {
    static const uint16_t digits[][4] = {
        [MODE_F4E] = {0x3210, 0x4321, 0x5432, 0x6543}, [MODE_B4E] = {0x5670, 0x6701, 0x7012, 0x0123},
        [MODE_RC8] = {0x0000, 0x1111, 0x2222, 0x3333}, [MODE_ECL] = {0x3210, 0x3211, 0x3222, 0x3333},
        [MODE_ECR] = {0x0000, 0x1110, 0x2210, 0x3210}, [MODE_RC16] = {0x1010, 0x3232, 0x1010, 0x3232},
    };
    return mode == MODE_NONE ? c : digits[mode][c & 3];
}

ALWAYS_INLINE uint64_t permute_bytes(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    uint32_t digits = permutation_digits(mods.mode, c);
    return permuted_byte(a, b, digits, 0) | permuted_byte(a, b, digits, 1) | permuted_byte(a, b, digits, 2) |
           permuted_byte(a, b, digits, 3);
}
