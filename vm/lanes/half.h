/* half.h: f16 and bf16 arithmetic, on one value or a packed pair, as `mods.types[0]` says.
 * - Values are computed as f32 and rounded again. An f32 has over twice their precision, so a sum or product is
 *   rounded as if once. A fused one is first rounded to odd, which has the same effect.
 * - Every NaN result is HALF_NAN. */
#pragma once

#include "vm/lanes/floating.h"

/* What a tensor copy fills in for an element that is out of bounds. */
#define HALF_OUT_OF_BOUNDS 0x7ff7U

typedef enum HalfOp { HALF_ADD, HALF_SUB, HALF_MUL, HALF_FMA, HALF_MIN, HALF_MAX, HALF_ABS, HALF_NEG } HalfOp;

ALWAYS_INLINE uint32_t half_flush(Type type, uint32_t bits) {
    return bits & (uint32_t)format_beyond(type_format(type)) ? bits : bits & HALF_SIGN;
}

ALWAYS_INLINE float half_operand(Mods mods, Type type, uint32_t bits) {
    return half_value(type, has(mods, FLAG_FTZ) ? half_flush(type, bits) : bits);
}

/* Keeps a NaN, and turns -0 into +0. */
ALWAYS_INLINE float f32_rectify(float value) {
    return value <= 0 ? 0 : value;
}

/* Only f16 has `.ftz`. As for f32, it flushes what would be subnormal if rounded to full precision. */
ALWAYS_INLINE uint32_t half_result(Mods mods, float value) {
    Type type = mods.types[0];
    value = has(mods, FLAG_SAT) ? f32_saturate(value) : has(mods, FLAG_RELU) ? f32_rectify(value) : value;
    uint32_t bits = half_round(type, ROUND_RN, value);
    return has(mods, FLAG_FTZ) && __builtin_fabsf(value) < 0x0.fffp-14F ? bits & HALF_SIGN : bits;
}

/* Of the two f32 on either side of an exact result, the odd one. `nearest` was rounded from it; `excess` has the sign
 * of what rounding left out, and is 0 or a NaN if there is nothing to do. */
ALWAYS_INLINE float f32_to_odd(float nearest, float excess) {
    uint32_t bits = f32_bits(nearest);
    uint32_t truncated = bits - ((bits ^ f32_bits(excess)) >> 31);
    return f32_value(__builtin_fabsf(excess) > 0 ? truncated | 1 : bits);
}

/* The product of two f16 is exact in f32, and the error of the sum is recovered by Knuth's two-sum. */
ALWAYS_INLINE float f16_fused(float a, float b, float c) {
    float product = a * b, sum = product + c, c_part = sum - product;
    return f32_to_odd(sum, (product - (sum - c_part)) + (c - c_part));
}

/* That of two bf16 needs the range of a double. */
ALWAYS_INLINE float bf16_fused(double a, double b, double c) {
    double product = a * b, sum = product + c, c_part = sum - product;
    float nearest = (float)sum;
    double excess = (sum - nearest) + ((product - (sum - c_part)) + (c - c_part));
    return f32_to_odd(nearest, (float)(excess * 0x1p200));
}

ALWAYS_INLINE uint32_t half_element(Mods mods, HalfOp op, uint32_t a, uint32_t b, uint32_t c) {
    Type type = mods.types[0];
    float x = half_operand(mods, type, a), y = half_operand(mods, type, b), z = half_operand(mods, type, c), value;
    switch (op) {
    case HALF_ADD: value = x + y; break;
    case HALF_SUB: value = x - y; break;
    case HALF_MUL: value = x * y; break;
    case HALF_FMA: value = type_is_f16(type) ? f16_fused(x, y, z) : bf16_fused(x, y, z); break;
    case HALF_ABS: value = __builtin_fabsf(x); break;
    case HALF_NEG: value = -x; break;
    default: value = f32_extreme(mods, op == HALF_MAX, x, y);
    }
    bool is_outside = (a & HALF_NAN) == HALF_OUT_OF_BOUNDS || (b & HALF_NAN) == HALF_OUT_OF_BOUNDS;
    return has(mods, FLAG_OOB) && is_outside ? 0 : half_result(mods, value);
}

ALWAYS_INLINE uint32_t half_map(Mods mods, HalfOp op, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t low = half_element(mods, op, a, b, c);
    return type_is_packed(mods.types[0]) ? half_element(mods, op, a >> 16, b >> 16, c >> 16) << 16 | low : low;
}

ALWAYS_INLINE uint64_t add_half(Mods mods, uint64_t a, uint64_t b) {
    return half_map(mods, HALF_ADD, a, b, 0);
}

ALWAYS_INLINE uint64_t sub_half(Mods mods, uint64_t a, uint64_t b) {
    return half_map(mods, HALF_SUB, a, b, 0);
}

ALWAYS_INLINE uint64_t mul_half(Mods mods, uint64_t a, uint64_t b) {
    return half_map(mods, HALF_MUL, a, b, 0);
}

ALWAYS_INLINE uint64_t fma_half(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return half_map(mods, HALF_FMA, a, b, c);
}

/* The assembler takes `.rz`, `.rm` and `.rp` on bf16, which the manual does not list. For a pair it ignores them. For
 * one value it takes the bits as f16, rounds so to f32 and then to nearest, and ignores the other modifiers. */
ALWAYS_INLINE uint64_t fma_bf16_directed(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    Format f16 = type_format(TYPE_F16), f32 = type_format(TYPE_F32);
    float x = f32_value(format_convert(f32, f16, ROUND_RN, a)), y = f32_value(format_convert(f32, f16, ROUND_RN, b));
    float value = __builtin_fmaf(x, y, f32_value(format_convert(f32, f16, ROUND_RN, c)));
    return value != value ? HALF_NAN : format_convert(f16, f32, ROUND_RN, f32_bits(value));
}

ALWAYS_INLINE uint64_t min_half(Mods mods, uint64_t a, uint64_t b) {
    return half_map(mods, HALF_MIN, a, b, 0);
}

ALWAYS_INLINE uint64_t max_half(Mods mods, uint64_t a, uint64_t b) {
    return half_map(mods, HALF_MAX, a, b, 0);
}

ALWAYS_INLINE uint64_t abs_half(Mods mods, uint64_t a) {
    return half_map(mods, HALF_ABS, a, 0, 0);
}

ALWAYS_INLINE uint64_t neg_half(Mods mods, uint64_t a) {
    return half_map(mods, HALF_NEG, a, 0, 0);
}
