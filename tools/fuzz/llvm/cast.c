/* cast.c: conversions from T to U. */
#include <math.h>

#include "tools/fuzz/llvm/op.h"

static bool truncate_integer(const Pick *pick, const Wide *x, Wide *result) {
    *result = x[0] & ir_mask(pick->other);
    return !(pick->flags & FLAG_NUW && *result != x[0]) &&
           !(pick->flags & FLAG_NSW && ir_signed(pick->other, *result) != ir_signed(pick->type, x[0]));
}

static bool zero_extend(const Pick *pick, const Wide *x, Wide *result) {
    *result = x[0];
    return !(pick->flags & FLAG_NNEG && x[0] & ir_sign_bit(pick->type));
}

static bool sign_extend(const Pick *pick, const Wide *x, Wide *result) {
    *result = (Wide)ir_signed(pick->type, x[0]);
    return true;
}

static bool float_convert(const Pick *pick, const Wide *x, Wide *result) {
    *result = ir_from_number(pick->other, ir_to_number(pick->type, x[0]));
    return true;
}

/* Bits that a long double cannot hold leave a trace in its last one, so that it can be rounded again. */
static long double magnitude_to_odd(Wide magnitude) {
    enum { KEPT_BITS = 60 };
    int exponent = 0;
    for (; magnitude >> KEPT_BITS; exponent++)
        magnitude = magnitude >> 1 | (magnitude & 1);
    return ldexpl((long double)(uint64_t)magnitude, exponent);
}

static bool unsigned_to_float(const Pick *pick, const Wide *x, Wide *result) {
    *result = ir_from_number(pick->other, magnitude_to_odd(x[0]));
    return !(pick->flags & FLAG_NNEG && x[0] & ir_sign_bit(pick->type));
}

static bool signed_to_float(const Pick *pick, const Wide *x, Wide *result) {
    bool is_negative = x[0] & ir_sign_bit(pick->type);
    long double magnitude = magnitude_to_odd(is_negative ? -x[0] & ir_mask(pick->type) : x[0]);
    *result = ir_from_number(pick->other, is_negative ? -magnitude : magnitude);
    return true;
}

/* Saturates, and returns whether the number fits. The second choice is the signed one. */
static bool float_to_integer(const Pick *pick, const Wide *x, Wide *result) {
    bool is_signed = pick->choice;
    double whole = trunc(ir_to_number(pick->type, x[0])), end = ldexp(1, (int)pick->other.bits - is_signed);
    double least = is_signed ? -end : 0;
    if (whole >= end)
        *result = ir_mask(pick->other) >> is_signed;
    else if (whole < least)
        *result = is_signed ? ir_sign_bit(pick->other) : 0;
    else
        *result = isnan(whole) ? 0 : whole < 0 ? -(Wide)-whole : (Wide)whole;
    return whole >= least && whole < end;
}

static bool float_to_integer_saturating(const Pick *pick, const Wide *x, Wide *result) {
    float_to_integer(pick, x, result);
    return true;
}

static bool value_has_nan(IrType type, const IrValue *value) {
    for (unsigned i = 0; ir_is_float(type) && i < ir_length(type); i++)
        if (isnan(ir_to_number(type, value->elements[i])))
            return true;
    return false;
}

bool value_reinterpret(const Pick *pick, const IrValue *const *operands, IrValue *result) {
    IrType from = pick->type, to = pick->other;
    for (unsigned bit = 0; bit < to.bits * ir_length(to); bit++)
        result->elements[bit / to.bits] |= (operands[0]->elements[bit / from.bits] >> bit % from.bits & 1)
                                           << bit % to.bits;
    return !value_has_nan(from, operands[0]) && !value_has_nan(to, result);
}

static bool through_pointer(const Pick *pick, const Wide *x, Wide *result) {
    (void)pick;
    *result = (uint64_t)x[0];
    return true;
}

/* The choices are elements of 1, 2, 4 and 8 bytes. */
static bool address_of_element(const Pick *pick, const Wide *x, Wide *result) {
    *result = x[0] + ((Wide)ir_signed(pick->type, x[1]) << pick->choice);
    return true;
}

static bool narrows(IrType type, IrType other) {
    return shapes_match(type, other) && other.bits < type.bits;
}

static bool widens(IrType type, IrType other) {
    return narrows(other, type);
}

static bool keeps_size(IrType type, IrType other) {
    return !ir_equals(type, other) && type.bits * ir_length(type) == other.bits * ir_length(other);
}

#define CAST(name) "$r = " name "$f $T $a to $U"

const Op cast_ops[] = {
    {"trunc", "casts", "U:T", INTEGERS, CAST("trunc"), truncate_integer, NULL, FLAG_WRAP, INTEGERS, narrows,
     .flags_since = 19, .is_common = true},
    {"zext", "casts", "U:T", INTEGERS, CAST("zext"), zero_extend, NULL, FLAG_NNEG, INTEGERS, widens, .flags_since = 18,
     .is_common = true},
    {"sext", "casts", "U:T", INTEGERS, CAST("sext"), sign_extend, .other_domain = INTEGERS, widens, .is_common = true},
    {"fptrunc", "casts", "U:T", FLOATS, CAST("fptrunc"), float_convert, .other_domain = FLOATS, narrows,
     .is_common = true},
    {"fpext", "casts", "U:T", FLOATS, CAST("fpext"), float_convert, .other_domain = FLOATS, widens, .is_common = true},
    {"uitofp", "casts", "U:T", INTEGERS, CAST("uitofp"), unsigned_to_float, NULL, FLAG_NNEG, FLOATS, shapes_match,
     .flags_since = 19, .is_common = true},
    {"sitofp", "casts", "U:T", INTEGERS, CAST("sitofp"), signed_to_float, .other_domain = FLOATS, shapes_match,
     .is_common = true},
    {"", "casts", "U:T", FLOATS, CAST("$w"), float_to_integer, "fptoui fptosi", .other_domain = INTEGERS, shapes_match,
     .is_common = true},
    {"", "saturation", "U:T", FLOATS, "llvm.$w.$u.$t", float_to_integer_saturating, "fptoui.sat fptosi.sat",
     .other_domain = INTEGERS, shapes_match},
    {"bitcast", "casts", "U:T", NUMBERS, CAST("bitcast"), .other_domain = NUMBERS, keeps_size, value_reinterpret,
     .is_common = true},
    {"inttoptr", "pointers", "U:T", INTEGERS | SCALAR,
     "$r.at = inttoptr $T $a to i8 addrspace($w)*\n$r = ptrtoint i8 addrspace($w)* $r.at to $U", through_pointer, "0 1",
     .other_domain = INTEGERS | SCALAR},
    {"getelementptr", "pointers", "q:qT", INTEGERS | SCALAR,
     "$r.base = inttoptr i64 $a to $w*\n$r.at = getelementptr $w, $w* $r.base, $T $b\n$r = ptrtoint $w* $r.at to i64",
     address_of_element, "i8 i16 i32 i64"},
    {0},
};
