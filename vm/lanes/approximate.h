/* approximate.h: the approximate instructions. Each is the special-function unit's result, with the scaling that the
 * GPU's assembler puts around it for what the unit would flush. */
#pragma once

#include "vm/lanes/half.h"
#include "vm/lanes/sfu.h"

ALWAYS_INLINE bool needs_scaling(Mods mods, float value) {
    return !has(mods, FLAG_FTZ) && __builtin_fabsf(value) < 0x1p-126F;
}

/* The factor that brings a divisor and its reciprocal among the normal numbers. */
ALWAYS_INLINE float divisor_scale(Mods mods, float divisor) {
    return __builtin_fabsf(divisor) > 0x1p126F ? 0.25F : needs_scaling(mods, divisor) ? 0x1p24F : 1;
}

ALWAYS_INLINE uint64_t rcp_approx(Mods mods, uint64_t a) {
    float value = f32_value(a), scale = divisor_scale(mods, value);
    return has(mods, FLAG_FTZ) ? sfu_rcp(value) : f32_canonical(f32_value(sfu_rcp(value * scale)) * scale);
}

ALWAYS_INLINE uint64_t div_approx(Mods mods, uint64_t a, uint64_t b) {
    float scale = needs_scaling(mods, f32_value(b)) ? 0x1p24F : 1;
    return mul_f32(mods, f32_bits(f32_value(a) * scale), sfu_rcp(f32_value(b) * scale));
}

ALWAYS_INLINE uint64_t div_full(Mods mods, uint64_t a, uint64_t b) {
    float scale = divisor_scale(mods, f32_value(b));
    return mul_f32(mods, mul_f32(mods, a, f32_bits(scale)), sfu_rcp(f32_value(b) * scale));
}

ALWAYS_INLINE float scaled_up(Mods mods, float value) {
    return value * (needs_scaling(mods, value) ? 0x1p24F : 1);
}

/* The result for a scaled subnormal is corrected in its exponent. */
ALWAYS_INLINE uint32_t root_rescale(Mods mods, float value, uint32_t root, int32_t power) {
    return needs_scaling(mods, value) && value > 0 ? root + (uint32_t)(power * (1 << 23)) : root;
}

ALWAYS_INLINE uint64_t sqrt_approx(Mods mods, uint64_t a) {
    return root_rescale(mods, f32_value(a), sfu_sqrt(scaled_up(mods, f32_value(a))), -12);
}

ALWAYS_INLINE uint64_t rsqrt_approx(Mods mods, uint64_t a) {
    return root_rescale(mods, f32_value(a), sfu_rsqrt(scaled_up(mods, f32_value(a))), 12);
}

ALWAYS_INLINE uint64_t lg2_approx(Mods mods, uint64_t a) {
    uint32_t result = sfu_lg2(scaled_up(mods, f32_value(a)));
    if (has(mods, FLAG_FTZ))
        return result;
    return f32_canonical(f32_value(result) - (needs_scaling(mods, f32_value(a)) ? 24.0F : 0));
}

ALWAYS_INLINE uint64_t ex2_approx(Mods mods, uint64_t a) {
    float value = f32_value(a);
    bool is_halved = !has(mods, FLAG_FTZ) && value < -126;
    float result = f32_value(sfu_ex2(value * (is_halved ? 0.5F : 1)));
    return f32_bits(is_halved ? result * result : result);
}

/* a / 2pi, as an f32 product that is rounded towards zero. */
ALWAYS_INLINE float radians_to_turns(uint32_t a) {
    return (float)f64_value(f64_bits((double)f32_value(a) * 0x1.45f306p-3) >> 29 << 29);
}

ALWAYS_INLINE uint32_t nan_unless_finite(uint32_t a, uint32_t result) {
    return (a & F32_INFINITY) == F32_INFINITY ? F32_NAN : result;
}

ALWAYS_INLINE uint64_t sin_approx(MAYBE_UNUSED Mods mods, uint64_t a) {
    return nan_unless_finite(a, sfu_sine(radians_to_turns(a), 0) ^ ((uint32_t)a & F32_SIGN));
}

ALWAYS_INLINE uint64_t cos_approx(MAYBE_UNUSED Mods mods, uint64_t a) {
    return nan_unless_finite(a, sfu_sine(radians_to_turns(a), 1));
}

ALWAYS_INLINE uint64_t tanh_approx(MAYBE_UNUSED Mods mods, uint64_t a) {
    return sfu_tanh(f32_value(a));
}

/* f16 and bf16. The f32 result is truncated, but overflows to infinity. */

ALWAYS_INLINE uint32_t half_approx(Mods mods, bool is_tanh, uint32_t a) {
    Type type = mods.types[0];
    float value = half_value(type, a), result = f32_value(is_tanh ? sfu_tanh(value) : sfu_ex2(value));
    return half_round(type, type_is_f16(type) && result >= 0x1p16F ? ROUND_RN : ROUND_RZ, result);
}

ALWAYS_INLINE uint32_t half_approx_map(Mods mods, bool is_tanh, uint32_t a) {
    uint32_t low = half_approx(mods, is_tanh, a);
    return type_is_packed(mods.types[0]) ? half_approx(mods, is_tanh, a >> 16) << 16 | low : low;
}

ALWAYS_INLINE uint64_t ex2_approx_half(Mods mods, uint64_t a) {
    return half_approx_map(mods, false, a);
}

ALWAYS_INLINE uint64_t tanh_approx_half(Mods mods, uint64_t a) {
    return half_approx_map(mods, true, a);
}

/* f64. The unit reads and writes only the high word, whose fraction has three bits fewer than an f32's. */

enum { HIGH_LEAST_NORMAL = 1 << 20, HIGH_INFINITY = 0x7ff << 20, HIGH_NAN = INT32_MAX };

ALWAYS_INLINE uint64_t rcp_approx_f64(MAYBE_UNUSED Mods mods, uint64_t a) {
    uint32_t high = a >> 32;
    int32_t magnitude = (int32_t)(high & INT32_MAX);
    uint32_t result = (2044U << 20) - (high & HIGH_INFINITY) + (sfu_rcp_significand(high << 3 & F32_FRACTION) >> 3);
    result = magnitude < HIGH_LEAST_NORMAL ? HIGH_INFINITY : result;
    result = magnitude > 2045 << 20 ? 0 : result;
    return (uint64_t)(magnitude > HIGH_INFINITY ? HIGH_NAN : result | (high & F32_SIGN)) << 32;
}

ALWAYS_INLINE uint64_t rsqrt_approx_f64(MAYBE_UNUSED Mods mods, uint64_t a) {
    uint32_t high = a >> 32, raised = high + HIGH_LEAST_NORMAL;
    uint32_t result = (1533U << 20) - (raised >> 21 << 20) + (sfu_rsqrt_significand(raised << 3 & 0xffffff) >> 3);
    result = high == HIGH_INFINITY ? 0 : result;
    result = high > HIGH_INFINITY ? HIGH_NAN : result;
    return (uint64_t)(high & HIGH_INFINITY ? result : high >> 31 << 31 | HIGH_INFINITY) << 32;
}

/* One third-order step from the unit's estimate. */
ALWAYS_INLINE uint64_t rsqrt_refined_f64(Mods mods, uint64_t a) {
    double value = f64_value(a);
    bool is_subnormal = value < 0x1p-1022;
    double scaled = value * (is_subnormal ? 0x1p54 : 1), estimate = f64_value(rsqrt_approx_f64(mods, f64_bits(scaled)));
    double error = __builtin_fma(scaled, -(estimate * estimate), 1);
    double refined = __builtin_fma(__builtin_fma(error, 0.375, 0.5), estimate * error, estimate);
    bool is_exact = (value == 0) | (value == __builtin_inf());
    return f64_result(is_exact ? estimate : refined * (is_subnormal ? 0x1p27 : 1), f64_nan_or(a, F64_NAN));
}
