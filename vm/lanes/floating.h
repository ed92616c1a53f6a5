/* floating.h: f32 and f64 arithmetic.
 * - The host rounds: these functions ignore `mods.round`, and run with the host in that mode.
 * - Hosts differ in the NaNs that they make, so none is passed on. An f32 NaN is always F32_NAN. An f64 one is an
 *   operand's, made quiet, or F64_NAN if no operand was a NaN. */
#pragma once

#include "vm/lanes/format.h"

ALWAYS_INLINE uint32_t f32_flush(uint32_t bits) {
    return bits & F32_INFINITY ? bits : bits & F32_SIGN;
}

ALWAYS_INLINE float f32_operand(Mods mods, uint32_t bits) {
    return f32_value(has(mods, FLAG_FTZ) ? f32_flush(bits) : bits);
}

ALWAYS_INLINE uint32_t f32_canonical(float value) {
    return f32_bits(value != value ? f32_value(F32_NAN) : value);
}

/* NaN and -0 give +0. */
ALWAYS_INLINE float f32_saturate(float value) {
    float positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

ALWAYS_INLINE uint32_t f32_result(Mods mods, float value) {
    value = f32_operand(mods, f32_bits(value));
    return has(mods, FLAG_SAT) ? f32_bits(f32_saturate(value)) : f32_canonical(value);
}

/* `.ftz` flushes what would be subnormal if rounded to a full 24 bits. Rounded as a subnormal, that may have reached
 * the least normal number, so `doubled`, which is twice the exact result and rounded, decides. */
ALWAYS_INLINE uint32_t f32_inexact_result(Mods mods, float value, float doubled) {
    bool is_tiny = (__builtin_fabsf(value) <= 0x1p-126F) & (__builtin_fabsf(doubled) < 0x1p-125F);
    uint32_t bits = has(mods, FLAG_FTZ) && is_tiny ? f32_bits(value) & F32_SIGN : f32_bits(value);
    return has(mods, FLAG_SAT) ? f32_bits(f32_saturate(f32_value(bits))) : f32_canonical(f32_value(bits));
}

ALWAYS_INLINE uint64_t add_f32(Mods mods, uint64_t a, uint64_t b) {
    return f32_result(mods, f32_operand(mods, a) + f32_operand(mods, b));
}

ALWAYS_INLINE uint64_t sub_f32(Mods mods, uint64_t a, uint64_t b) {
    return f32_result(mods, f32_operand(mods, a) - f32_operand(mods, b));
}

ALWAYS_INLINE uint64_t mul_f32(Mods mods, uint64_t a, uint64_t b) {
    float x = f32_operand(mods, a), y = f32_operand(mods, b);
    return f32_inexact_result(mods, x * y, (x + x) * y);
}

ALWAYS_INLINE uint64_t fma_f32(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    float x = f32_operand(mods, a), y = f32_operand(mods, b), z = f32_operand(mods, c);
    return f32_inexact_result(mods, __builtin_fmaf(x, y, z), __builtin_fmaf(x + x, y, z + z));
}

ALWAYS_INLINE uint64_t div_f32(Mods mods, uint64_t a, uint64_t b) {
    float x = f32_operand(mods, a), y = f32_operand(mods, b);
    return f32_inexact_result(mods, x / y, (x + x) / y);
}

ALWAYS_INLINE uint64_t rcp_f32(Mods mods, uint64_t a) {
    return div_f32(mods, F32_ONE, a);
}

ALWAYS_INLINE uint64_t sqrt_f32(Mods mods, uint64_t a) {
    return f32_canonical(__builtin_sqrtf(f32_operand(mods, a)));
}

ALWAYS_INLINE uint64_t abs_f32(Mods mods, uint64_t a) {
    return f32_canonical(__builtin_fabsf(f32_operand(mods, a)));
}

ALWAYS_INLINE uint64_t neg_f32(Mods mods, uint64_t a) {
    return f32_canonical(-f32_operand(mods, a));
}

/* min and max, for the 16-bit types too. -0 is less than +0: of equal operands, the signs are combined. */
ALWAYS_INLINE float f32_extreme(Mods mods, bool greater, float a, float b) {
    uint32_t sign = has(mods, FLAG_XORSIGN) ? (f32_bits(a) ^ f32_bits(b)) & F32_SIGN : 0;
    if (has(mods, FLAG_ABS)) {
        a = __builtin_fabsf(a);
        b = __builtin_fabsf(b);
    }
    float tie = f32_value(greater ? f32_bits(a) & f32_bits(b) : f32_bits(a) | f32_bits(b));
    float chosen = (greater ? a > b : a < b) ? a : b;
    chosen = a == b ? tie : chosen;
    chosen = (has(mods, FLAG_NAN) ? a != a : b != b) ? a : chosen;
    return f32_value(f32_bits(chosen) | sign);
}

ALWAYS_INLINE uint64_t min_f32(Mods mods, uint64_t a, uint64_t b) {
    return f32_canonical(f32_extreme(mods, false, f32_operand(mods, a), f32_operand(mods, b)));
}

ALWAYS_INLINE uint64_t max_f32(Mods mods, uint64_t a, uint64_t b) {
    return f32_canonical(f32_extreme(mods, true, f32_operand(mods, a), f32_operand(mods, b)));
}

ALWAYS_INLINE uint64_t copy_sign(Mods mods, uint64_t a, uint64_t b) {
    uint64_t sign = format_sign(type_format(mods.types[0]));
    return (a & sign) | (b & (sign - 1));
}

/* f64. The quick functions leave the choice of a NaN to the full ones. */

ALWAYS_INLINE uint64_t f64_nan_or(uint64_t bits, uint64_t otherwise) {
    return f64_value(bits) != f64_value(bits) ? bits : otherwise;
}

/* `nan` is the one to give if the value is a NaN. */
ALWAYS_INLINE uint64_t f64_result(double value, uint64_t nan) {
    return value != value ? nan | F64_QUIET : f64_bits(value);
}

ALWAYS_INLINE uint64_t add_f64_quick(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return f64_bits(f64_value(a) + f64_value(b));
}

ALWAYS_INLINE uint64_t add_f64(Mods mods, uint64_t a, uint64_t b) {
    return f64_result(f64_value(add_f64_quick(mods, a, b)), f64_nan_or(b, f64_nan_or(a, F64_NAN)));
}

ALWAYS_INLINE uint64_t sub_f64_quick(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return f64_bits(f64_value(a) - f64_value(b));
}

ALWAYS_INLINE uint64_t sub_f64(Mods mods, uint64_t a, uint64_t b) {
    return f64_result(f64_value(sub_f64_quick(mods, a, b)), f64_nan_or(b, f64_nan_or(a, F64_NAN)));
}

ALWAYS_INLINE uint64_t mul_f64_quick(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return f64_bits(f64_value(a) * f64_value(b));
}

ALWAYS_INLINE uint64_t mul_f64(Mods mods, uint64_t a, uint64_t b) {
    return f64_result(f64_value(mul_f64_quick(mods, a, b)), f64_nan_or(b, f64_nan_or(a, F64_NAN)));
}

ALWAYS_INLINE uint64_t fma_f64_quick(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return f64_bits(__builtin_fma(f64_value(a), f64_value(b), f64_value(c)));
}

ALWAYS_INLINE uint64_t fma_f64(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return f64_result(f64_value(fma_f64_quick(mods, a, b, c)), f64_nan_or(b, f64_nan_or(c, f64_nan_or(a, F64_NAN))));
}

ALWAYS_INLINE uint64_t div_f64(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return f64_result(f64_value(a) / f64_value(b), f64_nan_or(a, f64_nan_or(b, F64_NAN)));
}

/* The assembler takes `.ftz` here, and ignores it. */
ALWAYS_INLINE uint64_t rcp_f64(MAYBE_UNUSED Mods mods, uint64_t a) {
    return f64_result(1 / f64_value(a), a);
}

ALWAYS_INLINE uint64_t sqrt_f64(MAYBE_UNUSED Mods mods, uint64_t a) {
    return f64_result(__builtin_sqrt(f64_value(a)), f64_nan_or(a, F64_NAN));
}

ALWAYS_INLINE uint64_t abs_f64(MAYBE_UNUSED Mods mods, uint64_t a) {
    return f64_result(__builtin_fabs(f64_value(a)), a);
}

ALWAYS_INLINE uint64_t neg_f64(MAYBE_UNUSED Mods mods, uint64_t a) {
    return f64_result(-f64_value(a), a);
}

ALWAYS_INLINE uint64_t f64_extreme(bool greater, uint64_t a, uint64_t b) {
    double x = f64_value(a), y = f64_value(b);
    double chosen = (greater ? x > y : x < y) ? x : y;
    chosen = x == y ? f64_value(greater ? a & b : a | b) : chosen;
    return f64_result(y != y ? x : chosen, b);
}

ALWAYS_INLINE uint64_t min_f64(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return f64_extreme(false, a, b);
}

ALWAYS_INLINE uint64_t max_f64(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b) {
    return f64_extreme(true, a, b);
}
