/* integer.h: integer arithmetic.
 * - The carry flag is the adder's: a subtraction adds the complement, and sets the flag when it does not borrow. That
 *   shows only in a chain that mixes additions and subtractions, where it is what the GPU does.
 * - Division by zero gives all ones, as quotient and as remainder. */
#pragma once

#include "vm/lanes/word.h"

ALWAYS_INLINE uint64_t add_int(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return a + b;
}

ALWAYS_INLINE uint64_t sub_int(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return a - b;
}

ALWAYS_INLINE uint64_t add_saturating(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return (uint64_t)word_saturate(TYPE_S32, (int64_t)(a + b));
}

ALWAYS_INLINE uint64_t sub_saturating(Mods mods, uint64_t a, uint64_t b) {
    return add_saturating(mods, a, -b);
}

ALWAYS_INLINE uint64_t add_int_pair(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return word_from_halves(((uint32_t)a >> 16) + ((uint32_t)b >> 16), (uint32_t)(a + b));
}

ALWAYS_INLINE uint64_t neg_int(Mods mods, uint64_t a) {
    return word_negate(mods.types[0], a);
}

ALWAYS_INLINE uint64_t abs_int(Mods mods, uint64_t a) {
    return word_select(mods.types[0], word_less(mods.types[0], a, 0), neg_int(mods, a), a);
}

ALWAYS_INLINE uint64_t int_extreme(Mods mods, Type type, bool greater, uint64_t a, uint64_t b) {
    uint64_t chosen = greater ? word_max(type, a, b) : word_min(type, a, b);
    return has(mods, FLAG_RELU) ? word_max(type, chosen, 0) : chosen;
}

ALWAYS_INLINE uint64_t min_int(Mods mods, uint64_t a, uint64_t b) {
    return int_extreme(mods, mods.types[0], false, a, b);
}

ALWAYS_INLINE uint64_t max_int(Mods mods, uint64_t a, uint64_t b) {
    return int_extreme(mods, mods.types[0], true, a, b);
}

ALWAYS_INLINE uint32_t int_half_extreme(Mods mods, bool greater, uint32_t a, uint32_t b, unsigned half) {
    bool is_signed = type_is_signed(mods.types[0]);
    return int_extreme(mods, TYPE_S32, greater, word_element(a, 16, half, is_signed),
                       word_element(b, 16, half, is_signed));
}

ALWAYS_INLINE uint64_t min_int_pair(Mods mods, uint64_t a, uint64_t b) {
    return word_from_halves(int_half_extreme(mods, false, a, b, 1), int_half_extreme(mods, false, a, b, 0));
}

ALWAYS_INLINE uint64_t max_int_pair(Mods mods, uint64_t a, uint64_t b) {
    return word_from_halves(int_half_extreme(mods, true, a, b, 1), int_half_extreme(mods, true, a, b, 0));
}

ALWAYS_INLINE uint64_t sad_int(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return max_int(mods, a, b) - min_int(mods, a, b) + c;
}

/* Products */

ALWAYS_INLINE uint64_t product_high(Type type, uint64_t a, uint64_t b) {
    if (type_is_wide(type) && type_is_signed(type))
        return (uint64_t)((__int128)(int64_t)a * (int64_t)b >> 64);
    if (type_is_wide(type))
        return (uint64_t)((unsigned __int128)a * b >> 64);
    if (type_bits(type) == 16)
        return (uint32_t)a * (uint32_t)b >> 16;
    return type_is_signed(type) ? (uint64_t)((int64_t)a * (int64_t)b >> 32) : a * b >> 32;
}

ALWAYS_INLINE uint64_t mul_int(Mods mods, uint64_t a, uint64_t b) {
    Type type = mods.types[0];
    if (mods.mode == MODE_HI)
        return product_high(type, a, b);
    if (mods.mode == MODE_WIDE && type == TYPE_S32)
        return (uint64_t)((int64_t)(int32_t)a * (int32_t)b);
    return type_is_wide(type) || (mods.mode == MODE_WIDE && type == TYPE_U32) ? a * b : (uint32_t)a * (uint32_t)b;
}

ALWAYS_INLINE uint64_t product_plus(Mods mods, uint64_t product, uint64_t c) {
    return has(mods, FLAG_SAT) ? add_saturating(mods, type_extend(TYPE_S32, product), c) : product + c;
}

ALWAYS_INLINE uint64_t mad_int(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return product_plus(mods, mul_int(mods, a, b), c);
}

ALWAYS_INLINE uint64_t mad_carryless(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    for (unsigned i = 0; i < 64; i++)
        c ^= -(a >> i & 1) & (mods.mode == MODE_HI ? b >> 1 >> (63 - i) : b << i);
    return c;
}

ALWAYS_INLINE uint64_t mul_24(Mods mods, uint64_t a, uint64_t b) {
    bool is_signed = type_is_signed(mods.types[0]);
    int32_t x = word_element(a, 24, 0, is_signed), y = word_element(b, 24, 0, is_signed);
    return mods.mode == MODE_HI ? (uint64_t)((int64_t)x * y) >> 16 : (uint32_t)x * (uint32_t)y;
}

ALWAYS_INLINE uint64_t mad_24(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return product_plus(mods, mul_24(mods, a, b), c);
}

/* Element `i` of a, whose elements have `bits` bits, times byte `j` of b. */
ALWAYS_INLINE uint32_t dot_term(Mods mods, uint32_t a, unsigned bits, unsigned i, uint32_t b, unsigned j) {
    return (uint32_t)(word_element(a, bits, i, type_is_signed(mods.types[0])) *
                      word_element(b, 8, j, type_is_signed(mods.types[1])));
}

ALWAYS_INLINE uint64_t dot_4(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return (uint32_t)c + dot_term(mods, a, 8, 0, b, 0) + dot_term(mods, a, 8, 1, b, 1) + dot_term(mods, a, 8, 2, b, 2) +
           dot_term(mods, a, 8, 3, b, 3);
}

ALWAYS_INLINE uint64_t dot_2(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    unsigned first = mods.mode == MODE_HI ? 2 : 0;
    return (uint32_t)c + dot_term(mods, a, 16, 0, b, first) + dot_term(mods, a, 16, 1, b, first + 1);
}

/* Division */

/* Vector units divide only floats. A double holds 32-bit operands exactly, and its rounding never carries a quotient
 * up to the next integer. Divisors that would trap or overflow are replaced by 1. */
ALWAYS_INLINE uint64_t quotient_of(Type type, uint64_t a, uint64_t b) {
    if (type_is_wide(type) && type_is_signed(type))
        return b + 1 <= 1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    if (type_is_wide(type))
        return a / (b + (b == 0));
    uint32_t x = a, y = b;
    if (type == TYPE_U32)
        return (uint32_t)((double)x / (double)(y > 1 ? y : 1));
    uint32_t replaced = -(uint32_t)(y + 1 <= 1), divisor = (y & ~replaced) - replaced;
    return ((uint32_t)(int32_t)((double)(int32_t)x / (double)(int32_t)divisor) ^ replaced) - replaced;
}

ALWAYS_INLINE uint64_t ones_if_zero(Type type, uint64_t divisor) {
    return type_is_wide(type) ? -(uint64_t)(divisor == 0) : -(uint32_t)((uint32_t)divisor == 0);
}

ALWAYS_INLINE uint64_t div_int(Mods mods, uint64_t a, uint64_t b) {
    return quotient_of(mods.types[0], a, b) | ones_if_zero(mods.types[0], b);
}

ALWAYS_INLINE uint64_t rem_int(Mods mods, uint64_t a, uint64_t b) {
    return (a - mul_int(mods, quotient_of(mods.types[0], a, b), b)) | ones_if_zero(mods.types[0], b);
}

/* Carry chains */

ALWAYS_INLINE uint64_t addc_int(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b, uint64_t carry) {
    return a + b + carry;
}

ALWAYS_INLINE uint64_t addc_carry(Mods mods, uint64_t a, uint64_t b, uint64_t carry) {
    Type type = mods.types[0];
    uint64_t carries = (a & b) | ((a | b) & word_invert(type, a + b + carry));
    return type_is_wide(type) ? (int64_t)carries < 0 : (int32_t)carries < 0;
}

ALWAYS_INLINE uint64_t add_carry(Mods mods, uint64_t a, uint64_t b) {
    return addc_carry(mods, a, b, 0);
}

ALWAYS_INLINE uint64_t subc_int(Mods mods, uint64_t a, uint64_t b, uint64_t carry) {
    return addc_int(mods, a, word_invert(mods.types[0], b), carry);
}

ALWAYS_INLINE uint64_t subc_carry(Mods mods, uint64_t a, uint64_t b, uint64_t carry) {
    return addc_carry(mods, a, word_invert(mods.types[0], b), carry);
}

ALWAYS_INLINE uint64_t sub_carry(Mods mods, uint64_t a, uint64_t b) {
    return subc_carry(mods, a, b, 1);
}

ALWAYS_INLINE uint64_t addc_saturating(Mods mods, uint64_t a, uint64_t b, uint64_t carry) {
    return add_saturating(mods, a, b + carry);
}

ALWAYS_INLINE uint64_t subc_saturating(Mods mods, uint64_t a, uint64_t b, uint64_t carry) {
    return addc_saturating(mods, a, ~b, carry);
}

/* The GPU has no 16-bit form, and runs the 32-bit one on extended operands: `.hi` is then only the product's sign.
 * The assembler takes `.sat` here, and ignores it. */
ALWAYS_INLINE uint64_t madc_int(Mods mods, uint64_t a, uint64_t b, uint64_t c, uint64_t carry) {
    if (type_bits(mods.types[0]) == 16)
        mods.types[0] = type_is_signed(mods.types[0]) ? TYPE_S32 : TYPE_U32;
    return addc_int(mods, mul_int(mods, a, b), c, carry);
}

ALWAYS_INLINE uint64_t madc_carry(Mods mods, uint64_t a, uint64_t b, uint64_t c, uint64_t carry) {
    return addc_carry(mods, mul_int(mods, a, b), c, carry);
}

ALWAYS_INLINE uint64_t mad_carry(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return madc_carry(mods, a, b, c, 0);
}
