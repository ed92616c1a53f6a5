#include "tools/fuzz/cuda/operator.h"

#include <float.h>
#include <math.h>

#include "tools/support/text.h"

#define SET_BITS (SET_INTEGERS | ONLY(BOOL))

/* Device code has no support library, so 128-bit numbers are not divided. */
const Operator operators[] = {
    {"cast", DO_CAST, "$0", SET_ALL},
    {"select", DO_SELECT, "($0 ? $1 : $2)", SET_ALL, .operands = {SCALAR_BOOL}},
    {"add", DO_ADD, "($0 + $1)", SET_NUMBERS},
    {"sub", DO_SUB, "($0 - $1)", SET_NUMBERS},
    {"mul", DO_MUL, "($0 * $1)", SET_NUMBERS},
    {"div", DO_DIV, "($0 / $1)", SET_NUMBERS & ~SET_128},
    {"rem", DO_REM, "($0 % $1)", SET_INTEGERS & ~SET_128},
    {"neg", DO_NEG, "(-$0)", SET_NUMBERS},
    {"and", DO_AND, "($0 & $1)", SET_BITS},
    {"or", DO_OR, "($0 | $1)", SET_BITS},
    {"xor", DO_XOR, "($0 ^ $1)", SET_BITS},
    {"not", DO_NOT, "(~$0)", SET_INTEGERS},
    {"shl", DO_SHL, "($0 << $1)", SET_INTEGERS, .operands = {[1] = SCALAR_S32}},
    {"shr", DO_SHR, "($0 >> $1)", SET_INTEGERS, .operands = {[1] = SCALAR_S32}},
    {"eq", DO_EQ, "($0 == $1)", SET_ALL, SCALAR_BOOL},
    {"ne", DO_NE, "($0 != $1)", SET_ALL, SCALAR_BOOL},
    {"lt", DO_LT, "($0 < $1)", SET_ALL, SCALAR_BOOL},
    {"le", DO_LE, "($0 <= $1)", SET_ALL, SCALAR_BOOL},
    {"gt", DO_GT, "($0 > $1)", SET_ALL, SCALAR_BOOL},
    {"ge", DO_GE, "($0 >= $1)", SET_ALL, SCALAR_BOOL},
    {"both", DO_AND, "($0 && $1)", ONLY(BOOL)},
    {"either", DO_OR, "($0 || $1)", ONLY(BOOL)},
    {"unless", DO_NOT, "(!$0)", ONLY(BOOL)},
    {"popc", DO_POPC, "__popc($0)", ONLY(U32), SCALAR_S32},
    {"popc", DO_POPC, "__popcll($0)", ONLY(U64), SCALAR_S32},
    {"clz", DO_CLZ, "__clz($0)", ONLY(S32), SCALAR_S32},
    {"clz", DO_CLZ, "__clzll($0)", ONLY(S64), SCALAR_S32},
    {"ffs", DO_FFS, "__ffs($0)", ONLY(S32), SCALAR_S32},
    {"ffs", DO_FFS, "__ffsll($0)", ONLY(S64), SCALAR_S32},
    {"brev", DO_BREV, "__brev($0)", ONLY(U32)},
    {"brev", DO_BREV, "__brevll($0)", ONLY(U64)},
    {"perm", DO_PERM, "__byte_perm($0, $1, $2 & 0x7777)", ONLY(U32)},
    {"mulhi", DO_MULHI, "__mulhi($0, $1)", ONLY(S32)},
    {"mulhi", DO_MULHI, "__umulhi($0, $1)", ONLY(U32)},
    {"mulhi", DO_MULHI, "__mul64hi($0, $1)", ONLY(S64)},
    {"mulhi", DO_MULHI, "__umul64hi($0, $1)", ONLY(U64)},
    {"mul24", DO_MUL24, "__mul24($0, $1)", ONLY(S32)},
    {"mul24", DO_MUL24, "__umul24($0, $1)", ONLY(U32)},
    {"sad", DO_SAD, "__sad($0, $1, $2)", ONLY(S32), SCALAR_U32, {[2] = SCALAR_U32}},
    {"sad", DO_SAD, "__usad($0, $1, $2)", ONLY(U32)},
    {"bitcast", DO_BITCAST, "__float_as_uint($0)", ONLY(F32), SCALAR_U32},
    {"bitcast", DO_BITCAST, "__double_as_longlong($0)", ONLY(F64), SCALAR_S64},
    {"bitcast", DO_BITCAST, "__uint_as_float($0)", ONLY(F32), .operands = {SCALAR_U32}},
    {"bitcast", DO_BITCAST, "__longlong_as_double($0)", ONLY(F64), .operands = {SCALAR_S64}},
    {"fabs", DO_FABS, "fabs$f($0)", SET_FLOATS},
    {"sqrt", DO_SQRT, "sqrt$f($0)", SET_FLOATS},
    {"floor", DO_FLOOR, "floor$f($0)", SET_FLOATS},
    {"ceil", DO_CEIL, "ceil$f($0)", SET_FLOATS},
    {"trunc", DO_TRUNC, "trunc$f($0)", SET_FLOATS},
    {"rint", DO_RINT, "rint$f($0)", SET_FLOATS},
    {"fmin", DO_FMIN, "fmin$f($0, $1)", SET_FLOATS},
    {"fmax", DO_FMAX, "fmax$f($0, $1)", SET_FLOATS},
    {"fma", DO_FMA, "fma$f($0, $1, $2)", SET_FLOATS},
    {"copysign", DO_COPYSIGN, "copysign$f($0, $1)", SET_FLOATS},
};
const size_t operator_count = COUNT_OF(operators);

const Operator *operator_find(const char *name, Scalar type) {
    for (size_t i = 0; i < operator_count; i++)
        if (scalar_is_in(type, operators[i].types) && text_equals(operators[i].name, name))
            return &operators[i];
    return NULL;
}

unsigned operator_arity(const Operator *op) {
    return strstr(op->text, "$2") ? 3 : strstr(op->text, "$1") ? 2 : 1;
}

bool operator_is_intrinsic(const Operator *op) {
    return op->operation >= DO_POPC;
}

static bool is_comparison(Operation operation) {
    return operation >= DO_EQ && operation <= DO_GE;
}

static Datum compare(Operation operation, bool is_less, bool is_equal, bool is_greater) {
    bool answers[] = {is_equal, !is_equal, is_less, is_less || is_equal, is_greater, is_greater || is_equal};
    return datum_of_integer(SCALAR_BOOL, answers[operation - DO_EQ]);
}

static bool integer_is_less(Scalar type, Wide a, Wide b) {
    return scalars[type].is_signed ? (__int128)a < (__int128)b : a < b;
}

/* Whether an operation in a promoted type has no defined result. */
static bool integer_is_undefined(Operation operation, Scalar type, __int128 a, __int128 b) {
    unsigned bits = scalars[type].bits;
    bool is_division = operation == DO_DIV || operation == DO_REM, overflows = false;
    if ((is_division && b == 0) || ((operation == DO_SHL || operation == DO_SHR) && (Wide)b >= bits))
        return true;
    if (!scalars[type].is_signed)
        return false;
    __int128 exact = 0;
    switch (operation) {
    case DO_ADD: overflows = __builtin_add_overflow(a, b, &exact); break;
    case DO_SUB: overflows = __builtin_sub_overflow(a, b, &exact); break;
    case DO_NEG: overflows = __builtin_sub_overflow((__int128)0, a, &exact); break;
    case DO_MUL:
        exact = (__int128)((Wide)a * (Wide)b);
        overflows = a == -1 ? b != 0 && exact == b : a != 0 && exact / a != b;
        break;
    case DO_DIV:
    case DO_REM: exact = a / b; break;
    case DO_SHL: return a >> (bits - 1 - (unsigned)b) != 0;
    default: break;
    }
    return overflows || datum_of_integer(type, exact).bits != (Wide)exact;
}

static Wide bits_reverse(Wide a, unsigned bits) {
    Wide reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (a >> i & 1);
    return reversed;
}

static Wide bytes_permute(Wide bytes, Wide selectors) {
    Wide result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

/* Only the bits of the result's type count. */
static Wide integer_compute(Operation operation, Scalar type, const Datum *operands) {
    Wide a = operands[0].bits, b = operands[1].bits, c = operands[2].bits;
    unsigned bits = scalars[type].bits;
    switch (operation) {
    case DO_ADD: return a + b;
    case DO_SUB: return a - b;
    case DO_MUL: return a * b;
    case DO_DIV: return (__int128)a / (__int128)b;
    case DO_REM: return (__int128)a % (__int128)b;
    case DO_NEG: return -a;
    case DO_AND: return a & b;
    case DO_OR: return a | b;
    case DO_XOR: return a ^ b;
    case DO_NOT: return type == SCALAR_BOOL ? !a : ~a;
    case DO_SHL: return a << b;
    case DO_SHR: return scalars[type].is_signed ? (Wide)((__int128)a >> b) : a >> b;
    case DO_POPC: return __builtin_popcountll(a);
    case DO_CLZ: return a ? (unsigned)__builtin_ctzll(bits_reverse(a, bits)) : bits;
    case DO_FFS: return __builtin_ffsll((long long)a);
    case DO_BREV: return bits_reverse(a, bits);
    case DO_PERM: return bytes_permute(b << 32 | a, c);
    case DO_MULHI: return a * b >> bits;
    case DO_MUL24: return datum_truncate(operands[0], 24).bits * datum_truncate(operands[1], 24).bits;
    case DO_SAD: return (integer_is_less(type, a, b) ? b - a : a - b) + c;
    default: return a;
    }
}

static Datum integer_apply(const Operator *op, Scalar type, const Datum *operands) {
    Wide a = operands[0].bits, b = operands[1].bits;
    if (is_comparison(op->operation))
        return compare(op->operation, integer_is_less(type, a, b), a == b, integer_is_less(type, b, a));
    if (integer_is_undefined(op->operation, scalar_promote(type), (__int128)a, (__int128)b))
        return DATUM_UNDEFINED;
    return datum_of_integer(operator_result(op, type), integer_compute(op->operation, type, operands));
}

/* A double has enough digits that rounding its result to float gives the float's own, except for fma. */
static double real_compute(Operation operation, Scalar type, double a, double b, double c) {
    switch (operation) {
    case DO_ADD: return a + b;
    case DO_SUB: return a - b;
    case DO_MUL: return a * b;
    case DO_DIV: return a / b;
    case DO_NEG: return -a;
    case DO_FABS: return fabs(a);
    case DO_SQRT: return sqrt(a);
    case DO_FLOOR: return floor(a);
    case DO_CEIL: return ceil(a);
    case DO_TRUNC: return trunc(a);
    case DO_RINT: return rint(a);
    case DO_FMIN: return fmin(a, b);
    case DO_FMAX: return fmax(a, b);
    case DO_FMA: return type == SCALAR_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case DO_COPYSIGN: return copysign(a, b);
    default: return a;
    }
}

/* Whether the result is, or may be rewritten as, a product that was rounded: x + x as x * 2, or x / 4 as x * 0.25. */
static bool real_is_fusable(Operation operation, Scalar type, double a, double b, double c, double result) {
    double least = type == SCALAR_F32 ? FLT_MIN : 0x1p-900; /* below which fma cannot show a product's error */
    bool is_extreme = a != 0 && b != 0 && isfinite(a) && isfinite(b) && (isinf(result) || fabs(result) <= least);
    bool is_inexact = is_extreme || (isfinite(result) && fma(a, b, -result) != 0);
    switch (operation) {
    case DO_ADD:
    case DO_SUB: return is_extreme && isinf(result);
    case DO_DIV: return is_extreme;
    case DO_MUL: return is_inexact;
    case DO_FMA: return is_extreme || (c == 0 && is_inexact);
    default: return false;
    }
}

/* The sign and payload of a NaN are unspecified, and so is the lesser of two zeros. */
static Datum real_apply(const Operator *op, Scalar type, const Datum *operands, bool has_fusable) {
    Operation operation = op->operation;
    double a = datum_real(operands[0]), b = datum_real(operands[1]), c = datum_real(operands[2]);
    if (is_comparison(operation))
        return compare(operation, isless(a, b), a == b, isgreater(a, b));
    if (operation == DO_BITCAST) {
        Datum result = datum_decode(operator_result(op, type), datum_encode(operands[0]));
        return isnan(op->result ? a : datum_real(result)) ? DATUM_UNDEFINED : result;
    }
    bool is_sum = operation == DO_ADD || operation == DO_SUB || operation == DO_FMA;
    bool is_choice = operation == DO_FMIN || operation == DO_FMAX;
    if ((is_sum && has_fusable) || (operation == DO_COPYSIGN && isnan(b)) ||
        (is_choice && a == b && operands[0].bits != operands[1].bits))
        return DATUM_UNDEFINED;
    Datum result = datum_of_real(type, real_compute(operation, type, a, b, c));
    result.is_fusable = real_is_fusable(operation, type, a, b, c, datum_real(result));
    return result;
}

Datum operator_apply(const Operator *op, Scalar type, const Datum *operands) {
    if (op->operation == DO_SELECT)
        return operands[operands[0].bits ? 1 : 2];
    bool has_fusable = operands[0].is_fusable || operands[1].is_fusable || operands[2].is_fusable;
    Datum result = scalar_is_in(type, SET_FLOATS) ? real_apply(op, type, operands, has_fusable)
                                                  : integer_apply(op, type, operands);
    /* An optimiser may see through any operation, as it does through x * 1 or a flip of the sign bit. */
    result.is_fusable |= has_fusable && !is_comparison(op->operation);
    return result;
}
