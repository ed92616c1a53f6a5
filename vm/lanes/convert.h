/* convert.h: `cvt`, whose types are the destination's and then the source's.
 * - Results are extended to 64 bits by the destination's type, as a wider register needs.
 * - The host converts where it rounds as asked, which is to nearest; format_round does the rest. */
#pragma once

#include "vm/lanes/half.h"

/* Integer to integer */

ALWAYS_INLINE uint64_t cvt_int(Mods mods, uint64_t a) {
    Type to = mods.types[0], from = mods.types[1];
    if (has(mods, FLAG_SAT) && type_lowest(to) > type_lowest(from))
        a = type_extend(from, word_max(from, a, (uint64_t)type_lowest(to)));
    if (has(mods, FLAG_SAT) && type_highest(to) < type_highest(from))
        a = type_extend(from, word_min(from, a, type_highest(to)));
    return type_extend(to, a);
}

ALWAYS_INLINE uint32_t packed_field(Type type, int32_t value) {
    int32_t lowest = (int32_t)type_lowest(type), highest = (int32_t)type_highest(type);
    value = value > lowest ? value : lowest;
    return (uint32_t)(value < highest ? value : highest) & ((1U << type_bits(type)) - 1);
}

ALWAYS_INLINE uint64_t cvt_pack(Mods mods, uint64_t a, uint64_t b) {
    Type type = mods.types[0];
    return packed_field(type, (int32_t)a) << type_bits(type) | packed_field(type, (int32_t)b);
}

ALWAYS_INLINE uint64_t cvt_pack_onto(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return (uint32_t)c << 2 * type_bits(mods.types[0]) | (uint32_t)cvt_pack(mods, a, b);
}

/* Integer to float */

/* Converts from the narrowest C type that holds the value, which is the one that vector units convert best. */
#define INT_AS(Float, type, value)                   \
    ((type) == TYPE_U64   ? (Float)(value)           \
     : (type) == TYPE_S64 ? (Float)(int64_t)(value)  \
     : (type) == TYPE_U32 ? (Float)(uint32_t)(value) \
                          : (Float)(int32_t)(value))

ALWAYS_INLINE uint64_t cvt_from_int(Mods mods, uint64_t a) {
    Type to = mods.types[0], from = mods.types[1];
    bool negative = type_is_signed(from) && (int64_t)a < 0;
    if (has(mods, FLAG_SAT))
        return negative || a == 0 ? 0 : format_one(type_format(to));
    if (mods.round == ROUND_RN && to == TYPE_F64)
        return f64_bits(INT_AS(double, from, a));
    float nearest = INT_AS(float, from, a);
    if (mods.round == ROUND_RN && to == TYPE_F32)
        return f32_bits(nearest);
    /* An integer that f32 rounds is far beyond the range of f16. */
    if (mods.round == ROUND_RN && (to == TYPE_F16 || type_bits(from) <= 16))
        return half_round(to, ROUND_RN, nearest);
    return format_round(type_format(to), mods.round, (Exact){negative, 0, negative ? -a : a});
}

/* Float to integer */

ALWAYS_INLINE bool round_is_integral(Round round) {
    return round == ROUND_RNI || round == ROUND_RZI || round == ROUND_RMI || round == ROUND_RPI;
}

ALWAYS_INLINE float f32_integral(Round round, float value) {
    switch (round) {
    case ROUND_RNI: return __builtin_rintf(value);
    case ROUND_RZI: return __builtin_truncf(value);
    case ROUND_RMI: return __builtin_floorf(value);
    case ROUND_RPI: return __builtin_ceilf(value);
    default: return value;
    }
}

ALWAYS_INLINE double f64_integral(Round round, double value) {
    switch (round) {
    case ROUND_RNI: return __builtin_rint(value);
    case ROUND_RZI: return __builtin_trunc(value);
    case ROUND_RMI: return __builtin_floor(value);
    case ROUND_RPI: return __builtin_ceil(value);
    default: return value;
    }
}

/* A source narrower than f64. `.ftz` is about f32 and its exponent range, so it leaves an f16 alone. */
ALWAYS_INLINE float cvt_source(Mods mods, uint32_t a) {
    Type from = mods.types[1];
    return type_is_f16(from) ? f16_value(a) : f32_operand(mods, type_is_bf16(from) ? a << 16 : a);
}

/* For destinations of up to 32 bits. C converts only what is in range, and truncates. */
ALWAYS_INLINE uint32_t f32_to_int(Type to, float value) {
    float lowest = (float)type_lowest(to), beyond = (float)(type_highest(to) + 1);
    float raised = value > lowest ? value : lowest, inside = value < beyond ? raised : 0;
    uint32_t whole = to == TYPE_U32 ? (uint32_t)inside : (uint32_t)(int32_t)inside;
    return value >= beyond ? (uint32_t)type_highest(to) : whole;
}

ALWAYS_INLINE uint64_t f64_to_int(Type to, double value) {
    double lowest = (double)type_lowest(to), highest = (double)type_highest(to);
    double raised = value > lowest ? value : lowest;
    uint64_t top_bit = (uint64_t)1 << (type_bits(to) - 1);
    if (!type_is_wide(to)) {
        double inside = raised < highest ? raised : highest;
        inside = value != value ? (type_is_signed(to) ? lowest : (double)top_bit) : inside;
        return to == TYPE_U32 ? (uint32_t)inside : (uint32_t)(int32_t)inside;
    }
    double inside = raised < highest ? raised : 0; /* `highest` was rounded up, out of range */
    uint64_t whole = type_is_signed(to) ? (uint64_t)(int64_t)inside : (uint64_t)inside;
    return value != value ? top_bit : value >= highest ? type_highest(to) : whole;
}

/* A NaN gives the destination's top bit if either type has 64 bits, and 0 otherwise. */
ALWAYS_INLINE uint64_t cvt_to_int(Mods mods, uint64_t a) {
    Type to = mods.types[0];
    Round round = mods.round == ROUND_RZI ? ROUND_NONE : mods.round;
    if (mods.types[1] == TYPE_F64)
        return type_extend(to, f64_to_int(to, f64_integral(round, f64_value(a))));
    float value = f32_integral(round, cvt_source(mods, a));
    return type_extend(to, type_is_wide(to) ? f64_to_int(to, value) : f32_to_int(to, value));
}

/* Float to float. To or from f64 a NaN keeps its payload; between narrower types it becomes all ones. */

ALWAYS_INLINE double f64_saturate(double value) {
    double positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

ALWAYS_INLINE uint64_t cvt_f64_f64(Mods mods, uint64_t a) {
    double value = f64_integral(mods.round, f64_value(a));
    return has(mods, FLAG_SAT) ? f64_bits(f64_saturate(value)) : mods.round ? f64_result(value, a) : a;
}

/* The host's own conversions between f32 and f64 treat a NaN as the GPU's do: IEEE 754 recommends it, and x86-64 and
 * AArch64 follow. */
ALWAYS_INLINE uint64_t cvt_to_f64(Mods mods, uint64_t a) {
    float value = cvt_source(mods, a);
    if (has(mods, FLAG_SAT))
        return f64_bits(f32_saturate(value));
    return f64_bits(has(mods, FLAG_FTZ) ? f32_value(f32_canonical(value)) : value);
}

ALWAYS_INLINE uint32_t f64_narrow(Type to, Round round, double value) {
    if (to == TYPE_F32 && round == ROUND_RN)
        return f32_bits((float)value);
    return format_convert(type_format(to), type_format(TYPE_F64), round, f64_bits(value));
}

/* `.ftz` is decided as in f32_inexact_result. */
ALWAYS_INLINE uint64_t cvt_from_f64(Mods mods, uint64_t a) {
    Type to = mods.types[0];
    double value = has(mods, FLAG_SAT) ? f64_saturate(f64_value(a)) : f64_value(a);
    uint32_t bits = f64_narrow(to, mods.round, value);
    if (!has(mods, FLAG_FTZ))
        return bits;
    return __builtin_fabsf(f32_value(f64_narrow(to, mods.round, value + value))) < 0x1p-125F ? bits & F32_SIGN : bits;
}

ALWAYS_INLINE uint64_t cvt_to_f32(Mods mods, uint64_t a) {
    float value = f32_integral(mods.round, cvt_source(mods, a));
    if (has(mods, FLAG_SAT))
        return f32_bits(f32_saturate(value));
    bool only_moves = mods.types[1] != TYPE_F16 && !has(mods, FLAG_FTZ) && !round_is_integral(mods.round);
    return only_moves ? f32_bits(value) : f32_canonical(value);
}

/* Rounds to one element of the destination's type, which is narrower than f32. */
ALWAYS_INLINE uint32_t cvt_narrow(Mods mods, float value) {
    Type to = mods.types[0];
    Format format = type_format(to);
    Round round = round_is_integral(mods.round) ? ROUND_RN : mods.round;
    value = has(mods, FLAG_SAT) ? f32_saturate(value) : has(mods, FLAG_RELU) ? f32_rectify(value) : value;
    uint32_t bits = type_is_f16(to) || type_is_bf16(to) ? half_round(to, round, value)
                    : value != value                    ? format_sign(format) - 1
                                     : format_convert(format, type_format(TYPE_F32), round, f32_bits(value));
    bool overflowed = (value == value) & ((uint32_t)format_magnitude(format, bits) == (uint32_t)format_beyond(format));
    return has(mods, FLAG_SATFINITE) ? bits - overflowed : bits;
}

/* On the way to f16 the GPU ignores `.ftz`, which shows when rounding away from zero. */
ALWAYS_INLINE uint64_t cvt_to_half(Mods mods, uint64_t a) {
    if (mods.types[0] == TYPE_F16)
        mods.flags &= ~(uint32_t)FLAG_FTZ;
    return cvt_narrow(mods, f32_integral(mods.round, cvt_source(mods, a)));
}

ALWAYS_INLINE uint32_t cvt_narrow_pair(Mods mods, float high, float low) {
    return cvt_narrow(mods, high) << type_bits(mods.types[0]) / 2 | cvt_narrow(mods, low);
}

ALWAYS_INLINE uint64_t cvt_to_pair(Mods mods, uint64_t a, uint64_t b) {
    return cvt_narrow_pair(mods, f32_value(a), f32_value(b));
}

/* An 8-bit float's fields fit those of an f16, so only its bias is left to correct. */
ALWAYS_INLINE float f8_value(Type type, uint32_t bits) {
    Format format = type_format(type);
    uint32_t as_f16 = (bits & 0x80) << 8 | (bits & 0x7f) << (10 - format.fraction_bits);
    float value = f16_value(as_f16) * (float)(1 << (15 - format_bias(format)));
    return format_is_nan(format, bits) ? f32_value(F32_NAN) : value;
}

ALWAYS_INLINE uint64_t cvt_pair(Mods mods, uint64_t a) {
    Type from = mods.types[1];
    if (from == TYPE_F16X2)
        return cvt_narrow_pair(mods, f16_value((uint32_t)a >> 16), f16_value(a));
    return cvt_narrow_pair(mods, f8_value(from, (uint32_t)a >> 8), f8_value(from, a));
}

enum { TF32_UNUSED_BITS = 13, TF32_LAST_PLACE = 1 << TF32_UNUSED_BITS };

ALWAYS_INLINE uint64_t cvt_to_tf32(Mods mods, uint64_t a) {
    return cvt_narrow(mods, f32_value(a)) << TF32_UNUSED_BITS;
}

/* The GPU does `.rna` with integer steps, which truncate a NaN and let `.satfinite` lower it. */
ALWAYS_INLINE uint64_t cvt_to_tf32_away(Mods mods, uint64_t a) {
    uint32_t bits = a;
    bits = ((bits & F32_INFINITY) == F32_INFINITY ? bits : bits + TF32_LAST_PLACE / 2) & -(uint32_t)TF32_LAST_PLACE;
    return has(mods, FLAG_SATFINITE) && (bits & F32_INFINITY) == F32_INFINITY ? bits - TF32_LAST_PLACE : bits;
}
