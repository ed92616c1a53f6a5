#include "tools/fuzz/cuda/scalar.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const ScalarInfo scalars[SCALAR_COUNT] = {
    [SCALAR_S32] = {"int", "", "u32", "i32", 32, true},
    [SCALAR_U32] = {"unsigned", "u", "u32", "i32", 32, false},
    [SCALAR_S64] = {"long long", "ll", "u64", "i64", 64, true},
    [SCALAR_U64] = {"unsigned long long", "ull", "u64", "i64", 64, false},
    [SCALAR_S16] = {"short", NULL, "u16", "i16", 16, true},
    [SCALAR_U16] = {"unsigned short", NULL, "u16", "i16", 16, false},
    [SCALAR_S8] = {"signed char", NULL, "u8", "i8", 8, true},
    [SCALAR_U8] = {"unsigned char", NULL, "u8", "i8", 8, false},
    [SCALAR_BOOL] = {"bool", NULL, "u8", "bool", 1, false},
    [SCALAR_S128] = {"__int128", NULL, "u64", "i128", 128, true},
    [SCALAR_U128] = {"unsigned __int128", NULL, "u64", "i128", 128, false},
    [SCALAR_F32] = {"float", "f", "f32", "f32", 32, true},
    [SCALAR_F64] = {"double", "", "f64", "f64", 64, true},
};

Scalar scalar_between(Scalar from, Scalar to) {
    ScalarSet pair = 1u << from | 1u << to;
    return (pair & SET_128) && (pair & SET_FLOATS) ? SCALAR_S64 : SCALAR_NONE;
}

Scalar scalar_draw(Rng *rng, ScalarSet set) {
    for (uint64_t skips = rng_below(rng, __builtin_popcount(set)); skips; skips--)
        set &= set - 1;
    return __builtin_ctz(set);
}

Datum datum_truncate(Datum datum, unsigned width) {
    Wide top = datum.bits << (128 - width);
    datum.bits = scalars[datum.type].is_signed ? (Wide)((__int128)top >> (128 - width)) : top >> (128 - width);
    return datum;
}

Datum datum_of_integer(Scalar type, Wide bits) {
    if (scalar_is_in(type, SET_FLOATS))
        return datum_of_real(type, type == SCALAR_F32 ? (float)(__int128)bits : (double)(__int128)bits);
    return datum_truncate((Datum){type == SCALAR_BOOL ? bits != 0 : bits, type}, scalars[type].bits);
}

Datum datum_of_real(Scalar type, double real) {
    double rounded = type == SCALAR_F32 ? (float)real : real;
    uint64_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return (Datum){bits, type};
}

double datum_real(Datum datum) {
    uint64_t bits = datum.bits;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static Datum real_to_integer(double real, Scalar type) {
    if (type == SCALAR_BOOL)
        return datum_of_integer(type, real != 0);
    const ScalarInfo *info = &scalars[type];
    double whole = trunc(real), end = ldexp(1, (int)info->bits - info->is_signed);
    bool fits = whole < end && whole >= (info->is_signed ? -end : 0);
    return fits ? datum_of_integer(type, (__int128)whole) : DATUM_UNDEFINED;
}

Datum datum_convert(Datum datum, Scalar type) {
    if (datum.type == type || !datum.type)
        return datum;
    Scalar between = scalar_between(datum.type, type);
    if (between)
        return datum_convert(datum_convert(datum, between), type);
    bool is_real = scalar_is_in(datum.type, SET_FLOATS);
    if (is_real && !scalar_is_in(type, SET_FLOATS))
        return real_to_integer(datum_real(datum), type);
    Datum result = is_real ? datum_of_real(type, datum_real(datum)) : datum_of_integer(type, datum.bits);
    result.is_fusable = datum.is_fusable;
    return result;
}

Wide datum_encode(Datum datum) {
    if (datum.type != SCALAR_F32)
        return datum.bits;
    float real = (float)datum_real(datum);
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

Datum datum_decode(Scalar type, Wide bits) {
    if (type == SCALAR_F64)
        return (Datum){(uint64_t)bits, type};
    if (type != SCALAR_F32)
        return datum_of_integer(type, bits);
    uint32_t word = bits;
    float real;
    memcpy(&real, &word, sizeof real);
    return datum_of_real(type, real);
}

Datum datum_draw(Rng *rng, Scalar type) {
    switch (type) {
    case SCALAR_F32: return datum_decode(type, rng_boundary_float(rng, 8, 23));
    case SCALAR_F64: return datum_decode(type, rng_boundary_float(rng, 11, 52));
    case SCALAR_BOOL: return datum_of_integer(type, rng_below(rng, 2));
    default: return datum_of_integer(type, rng_boundary_integer(rng, scalars[type].bits));
    }
}

static const char *real_literal(Task *task, double real, const char *suffix) {
    if (isnan(real))
        return task_format(task, "__builtin_nan%s(\"\")", suffix);
    if (signbit(real))
        return task_format(task, "(-%s)", real_literal(task, -real, suffix));
    if (isinf(real))
        return task_format(task, "__builtin_huge_val%s()", suffix);
    if (real < 1e6 && real * 2 == trunc(real * 2))
        return task_format(task, "%.1f%s", real, suffix);
    return task_format(task, "%a%s", real, suffix);
}

static const char *integer_literal(Task *task, Datum datum) {
    const ScalarInfo *info = &scalars[datum.type];
    uint64_t bits = datum.bits;
    if (!info->is_signed)
        return task_format(task, bits < 1000 ? "%" PRIu64 "%s" : "%#" PRIx64 "%s", bits, info->suffix);
    if ((int64_t)bits >= 0)
        return task_format(task, "%" PRIu64 "%s", bits, info->suffix);
    bool is_least = -bits == (uint64_t)1 << (info->bits - 1); /* whose magnitude is no literal of the type */
    return task_format(task, "(-%" PRIu64 "%s%s)", -bits - is_least, info->suffix, is_least ? " - 1" : "");
}

const char *datum_literal(Task *task, Datum datum) {
    const ScalarInfo *info = &scalars[datum.type];
    if (scalar_is_in(datum.type, SET_FLOATS))
        return real_literal(task, datum_real(datum), info->suffix);
    if (datum.type == SCALAR_BOOL)
        return datum.bits ? "true" : "false";
    if (info->suffix)
        return integer_literal(task, datum);
    Datum small = datum_of_integer(SCALAR_S32, datum.bits);
    if (small.bits == datum.bits)
        return task_format(task, "(%s)%s", info->spelling, integer_literal(task, small));
    return task_format(task, "(%s)((unsigned __int128)%#" PRIx64 "ull << 64 | %#" PRIx64 "ull)", info->spelling,
                       (uint64_t)(datum.bits >> 64), (uint64_t)datum.bits);
}
