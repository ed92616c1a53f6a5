/* format.h: floating-point formats as data, and conversion between them in any rounding mode.
 * - format_round is the one general rounding routine. It uses integers only, so the host's mode does not matter.
 * - The f16 and bf16 functions are vectorisable cases of it, and need the host to round to nearest. */
#pragma once

#include "vm/lanes/word.h"

#define F32_SIGN 0x80000000U
#define F32_INFINITY 0x7f800000U
#define F32_LEAST_NORMAL 0x00800000U
#define F32_ONE 0x3f800000U
#define F32_NAN 0x7fffffffU         /* the one that arithmetic gives */
#define F64_NAN 0xfff8000000000000U /* the one that an invalid operation gives */
#define F64_QUIET 0x0008000000000000U
#define HALF_SIGN 0x8000U
#define HALF_NAN 0x7fffU

ALWAYS_INLINE float f32_value(uint32_t bits) {
    return (union {
               uint32_t bits;
               float value;
           }){.bits = bits}
        .value;
}

ALWAYS_INLINE uint32_t f32_bits(float value) {
    return (union {
               float value;
               uint32_t bits;
           }){.value = value}
        .bits;
}

ALWAYS_INLINE double f64_value(uint64_t bits) {
    return (union {
               uint64_t bits;
               double value;
           }){.bits = bits}
        .value;
}

ALWAYS_INLINE uint64_t f64_bits(double value) {
    return (union {
               double value;
               uint64_t bits;
           }){.value = value}
        .bits;
}

typedef struct Format {
    uint8_t exponent_bits, fraction_bits;
    bool lacks_infinity; /* the top exponent holds numbers too, and only all ones is a NaN */
} Format;

/* The format of a type, or of each of its elements. That of tf32 is the top 19 bits of its word. */
ALWAYS_INLINE Format type_format(Type type) {
    switch (type) {
    case TYPE_F64: return (Format){11, 52, false};
    case TYPE_TF32: return (Format){8, 10, false};
    case TYPE_F16:
    case TYPE_F16X2: return (Format){5, 10, false};
    case TYPE_BF16:
    case TYPE_BF16X2: return (Format){8, 7, false};
    case TYPE_E5M2:
    case TYPE_E5M2X2: return (Format){5, 2, false};
    case TYPE_E4M3:
    case TYPE_E4M3X2: return (Format){4, 3, true};
    default: return (Format){8, 23, false};
    }
}

ALWAYS_INLINE int format_bias(Format format) {
    return (1 << (format.exponent_bits - 1)) - 1;
}

ALWAYS_INLINE uint64_t format_sign(Format format) {
    return (uint64_t)1 << (format.exponent_bits + format.fraction_bits);
}

ALWAYS_INLINE uint64_t format_least_normal(Format format) {
    return (uint64_t)1 << format.fraction_bits;
}

ALWAYS_INLINE uint64_t format_one(Format format) {
    return (uint64_t)format_bias(format) << format.fraction_bits;
}

/* The magnitude after the greatest number: infinity, where there is one. */
ALWAYS_INLINE uint64_t format_beyond(Format format) {
    return format_sign(format) - (format.lacks_infinity ? 1 : format_least_normal(format));
}

ALWAYS_INLINE uint64_t format_magnitude(Format format, uint64_t bits) {
    return bits & (format_sign(format) - 1);
}

ALWAYS_INLINE bool format_is_nan(Format format, uint64_t bits) {
    return format_magnitude(format, bits) > format_beyond(format) - format.lacks_infinity;
}

/* The number significand * 2^exponent, with a sign. */
typedef struct Exact {
    bool negative;
    int exponent;
    uint64_t significand;
} Exact;

/* `bits` is finite. */
ALWAYS_INLINE Exact format_decode(Format format, uint64_t bits) {
    int field = (int)(format_magnitude(format, bits) >> format.fraction_bits);
    uint64_t fraction = bits & (format_least_normal(format) - 1);
    return (Exact){(bits & format_sign(format)) != 0, (field ? field : 1) - format_bias(format) - format.fraction_bits,
                   field ? fraction | format_least_normal(format) : fraction};
}

/* `dropped` is what lies below the last place kept, as a fraction of 2^64. */
ALWAYS_INLINE bool rounds_away(Round round, bool negative, bool odd, uint64_t dropped) {
    const uint64_t half = (uint64_t)1 << 63;
    switch (round) {
    case ROUND_RZ: return false;
    case ROUND_RM: return negative && dropped;
    case ROUND_RP: return !negative && dropped;
    default: return dropped > half || (dropped == half && odd);
    }
}

static inline uint64_t format_round(Format format, Round round, Exact number) {
    uint64_t sign = number.negative ? format_sign(format) : 0;
    if (number.significand == 0)
        return sign;
    int zeros = __builtin_clzll(number.significand);
    uint64_t significand = number.significand << zeros;
    int field = number.exponent + 63 - zeros + format_bias(format);
    int drop = 63 - format.fraction_bits + (field < 1 ? 1 - field : 0);
    uint64_t kept = drop < 64 ? significand >> drop : 0;
    uint64_t dropped = drop <= 64 ? significand << (64 - drop) : 1;

    /* The leading bit adds one to the exponent's field, and so does a carry out of the fraction. */
    uint64_t magnitude = ((uint64_t)(field < 1 ? 0 : field - 1) << format.fraction_bits) + kept +
                         rounds_away(round, number.negative, kept & 1, dropped);
    if (magnitude >= format_beyond(format))
        magnitude = format_beyond(format) - !rounds_away(round, number.negative, true, UINT64_MAX);
    return sign | magnitude;
}

/* A NaN keeps its sign and the top of its payload, and becomes quiet. */
ALWAYS_INLINE uint64_t format_convert(Format to, Format from, Round round, uint64_t bits) {
    uint64_t magnitude = format_magnitude(from, bits);
    if (magnitude < format_beyond(from))
        return format_round(to, round, format_decode(from, bits));
    uint64_t beyond = (bits & format_sign(from) ? format_sign(to) : 0) | format_beyond(to);
    uint64_t payload = magnitude << (64 - from.fraction_bits) >> (64 - to.fraction_bits);
    return format_is_nan(from, bits) ? beyond | payload | format_least_normal(to) >> 1 : beyond;
}

enum { F16_REBIAS = (127 - 15) << 23, F16_LEAST_NORMAL_AS_F32 = F16_REBIAS + (1 << 23) };

/* A subnormal is made by subtraction, since hosts are slow to multiply one. */
ALWAYS_INLINE float f16_value(uint32_t bits) {
    int32_t shifted = (int32_t)(bits & 0x7fff) << 13;
    uint32_t normal = (uint32_t)shifted + (shifted >= 0x7c00 << 13 ? 2 * F16_REBIAS : F16_REBIAS);
    float subnormal = f32_value((uint32_t)shifted + F16_LEAST_NORMAL_AS_F32) - f32_value(F16_LEAST_NORMAL_AS_F32);
    return f32_value((shifted < 0x400 << 13 ? f32_bits(subnormal) : normal) | (bits & HALF_SIGN) << 16);
}

/* The last place of 0.5F is that of a subnormal f16, so adding it rounds one. */
ALWAYS_INLINE uint32_t f16_nearest(float value) {
    int32_t magnitude = (int32_t)(f32_bits(value) & ~F32_SIGN);
    int32_t normal = (magnitude - F16_REBIAS + 0xfff + (magnitude >> 13 & 1)) >> 13;
    int32_t subnormal = (int32_t)(f32_bits(f32_value((uint32_t)magnitude) + 0.5F) - f32_bits(0.5F));
    int32_t rounded = magnitude < F16_LEAST_NORMAL_AS_F32 ? subnormal : normal;
    uint32_t bits = (uint32_t)(rounded < 0x7c00 ? rounded : 0x7c00) | (f32_bits(value) >> 16 & HALF_SIGN);
    return value != value ? HALF_NAN : bits;
}

ALWAYS_INLINE float bf16_value(uint32_t bits) {
    return f32_value(bits << 16);
}

ALWAYS_INLINE uint32_t bf16_nearest(float value) {
    uint32_t bits = f32_bits(value);
    return value != value ? HALF_NAN : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

ALWAYS_INLINE bool type_is_f16(Type type) {
    return type == TYPE_F16 || type == TYPE_F16X2;
}

ALWAYS_INLINE bool type_is_bf16(Type type) {
    return type == TYPE_BF16 || type == TYPE_BF16X2;
}

ALWAYS_INLINE bool round_is_nearest(Round round) {
    return round == ROUND_NONE || round == ROUND_RN;
}

/* The low 16 bits, as f16 or bf16. */
ALWAYS_INLINE float half_value(Type type, uint32_t bits) {
    return type_is_f16(type) ? f16_value(bits) : bf16_value(bits);
}

ALWAYS_INLINE uint32_t half_round(Type type, Round round, float value) {
    if (round_is_nearest(round))
        return type_is_f16(type) ? f16_nearest(value) : bf16_nearest(value);
    return value != value ? HALF_NAN : format_convert(type_format(type), type_format(TYPE_F32), round, f32_bits(value));
}
