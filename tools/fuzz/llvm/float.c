/* float.c: instructions and intrinsics on floats. Narrower formats are computed as doubles, which have more than twice
 * their precision, so that rounding twice gives the same result for every basic operation but fma. */
#include <math.h>
#include <string.h>

#include "tools/fuzz/llvm/op.h"

static double number(const Pick *pick, Wide bits) {
    return ir_to_number(pick->type, bits);
}

static bool give(const Pick *pick, double value, Wide *result) {
    *result = ir_from_number(pick->type, value);
    return true;
}

static double extremum_of(FloatFold fold, double a, double b) {
    bool is_max = (fold - FOLD_MINNUM) % 2, spreads_nan = fold == FOLD_MINIMUM || fold == FOLD_MAXIMUM;
    if (isnan(a) || isnan(b))
        return spreads_nan ? NAN : isnan(a) ? b : a;
    bool is_less = a == b ? signbit(a) : a < b;
    return is_less == is_max ? b : a;
}

bool float_fold(FloatFold fold, IrType type, Wide a, Wide b, Wide *result) {
    double x = ir_to_number(type, a), y = ir_to_number(type, b);
    double value = fold == FOLD_FADD   ? x + y
                   : fold == FOLD_FSUB ? x - y
                   : fold == FOLD_FMUL ? x * y
                                       : extremum_of(fold, x, y);
    *result = ir_from_number(type, value);
    return !((fold == FOLD_MINNUM || fold == FOLD_MAXNUM) && x == y && a != b); /* either zero will do */
}

static bool add(const Pick *pick, const Wide *x, Wide *result) {
    return float_fold(FOLD_FADD + pick->choice, pick->type, x[0], x[1], result);
}

static bool multiply(const Pick *pick, const Wide *x, Wide *result) {
    return float_fold(FOLD_FMUL, pick->type, x[0], x[1], result);
}

static bool extremum(const Pick *pick, const Wide *x, Wide *result) {
    return float_fold(FOLD_MINNUM + pick->choice, pick->type, x[0], x[1], result);
}

static bool extremum_of_numbers(const Pick *pick, const Wide *x, Wide *result) {
    return float_fold(FOLD_MINIMUMNUM + pick->choice, pick->type, x[0], x[1], result);
}

static bool divide(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, number(pick, x[0]) / number(pick, x[1]), result);
}

static bool remainder_of(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, fmod(number(pick, x[0]), number(pick, x[1])), result);
}

static bool square_root(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, sqrt(number(pick, x[0])), result);
}

static bool negate(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, -number(pick, x[0]), result);
}

static bool absolute(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, fabs(number(pick, x[0])), result);
}

static bool sign_copy(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, copysign(number(pick, x[0]), number(pick, x[1])), result) && !isnan(number(pick, x[1]));
}

/* An inexact sum gets an odd last bit, so that it can be rounded again. */
static double sum_to_odd(double a, double b) {
    double sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
    uint64_t bits = 0;
    memcpy(&bits, &sum, sizeof bits);
    return !isfinite(sum) || error == 0 || bits % 2 ? sum : nextafter(sum, copysign(INFINITY, error));
}

static bool fused(const Pick *pick, const Wide *x, Wide *result) {
    double a = number(pick, x[0]), b = number(pick, x[1]), c = number(pick, x[2]);
    return give(pick, pick->type.format == FORMAT_DOUBLE ? fma(a, b, c) : sum_to_odd(a * b, c), result);
}

/* It may be fused or not, or the product may be kept in a wider format, so only an exact product is defined. */
static bool maybe_fused(const Pick *pick, const Wide *x, Wide *result) {
    Wide product = 0;
    multiply(pick, x, &product);
    bool is_exact = fma(number(pick, x[0]), number(pick, x[1]), -number(pick, product)) == 0;
    Wide unfused = 0;
    float_fold(FOLD_FADD, pick->type, product, x[2], &unfused);
    return is_exact && fused(pick, x, result) && *result == unfused;
}

static bool round_whole(const Pick *pick, const Wide *x, Wide *result) {
    static double (*const functions[])(double) = {floor, ceil, trunc, rint, rint, rint};
    return give(pick, functions[pick->choice](number(pick, x[0])), result);
}

static bool round_away(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, round(number(pick, x[0])), result);
}

static bool round_to_integer(const Pick *pick, const Wide *x, Wide *result) {
    double whole = (pick->choice % 2 ? round : rint)(number(pick, x[0]));
    if (!(fabs(whole) < 0x1p63))
        return false;
    *result = (Wide)(int64_t)whole;
    return true;
}

static bool scale(const Pick *pick, const Wide *x, Wide *result) {
    return give(pick, ldexp(number(pick, x[0]), (int32_t)x[1]), result);
}

static bool significand_of(const Pick *pick, const Wide *x, Wide *result) {
    int exponent = 0;
    return give(pick, frexp(number(pick, x[0]), &exponent), result);
}

static bool exponent_of(const Pick *pick, const Wide *x, Wide *result) {
    int exponent = 0;
    bool is_finite = isfinite(frexp(number(pick, x[0]), &exponent));
    *result = (Wide)exponent;
    return is_finite;
}

/* The predicates are in LLVM's order, in which each bit accepts one relation. */
static bool compare(const Pick *pick, const Wide *x, Wide *result) {
    enum { EQUAL, GREATER, LESS, UNORDERED };
    double a = number(pick, x[0]), b = number(pick, x[1]);
    *result = pick->choice >> (a == b ? EQUAL : a > b ? GREATER : a < b ? LESS : UNORDERED);
    return true;
}

/* The mask's bits run from the two NaNs through -inf, the negative numbers and the zeros, to +inf. */
static bool class_test(const Pick *pick, const Wide *x, Wide *result) {
    enum { NEGATIVE_ZERO = 5, POSITIVE_ZERO };
    double value = number(pick, x[0]);
    bool is_subnormal = (x[0] & (ir_sign_bit(pick->type) - 1)) >> ir_value_type(pick->type)->fraction_bits == 0;
    unsigned distance = value == 0 ? 0 : is_subnormal ? 1 : isinf(value) ? 3 : 2;
    *result = x[1] >> (isnan(value) ? 0 : signbit(value) ? NEGATIVE_ZERO - distance : POSITIVE_ZERO + distance);
    return !isnan(value) || (x[1] & 1) == (x[1] >> 1 & 1);
}

#define BINARY(name) "$r = " name "$f $T $a, $b"
#define FREXP_DECLARATION "declare {$T, i32} @llvm.frexp.$t.i32($T)"
#define FREXP_FIELD(index) \
    "$r.pair = call {$T, i32} @llvm.frexp.$t.i32($T $a)\n$r = extractvalue {$T, i32} $r.pair, " #index

const Op float_ops[] = {
    {"", "arithmetic", "T:TT", FLOATS, BINARY("$w"), add, "fadd fsub", FLAG_FINITE, .is_common = true},
    {"fmul", "arithmetic", "T:TT", FLOATS, BINARY("fmul"), multiply, .flags = FLAG_FINITE, .is_common = true},
    {"fdiv", "division", "T:TT", FLOATS, BINARY("fdiv"), divide, .flags = FLAG_FINITE, .is_common = true},
    {"frem", "division", "T:TT", FLOATS, BINARY("frem"), remainder_of, .flags = FLAG_FINITE},
    {"fneg", "arithmetic", "T:T", FLOATS, "$r = fneg$f $T $a", negate, .flags = FLAG_FINITE, .is_common = true},
    {"fcmp", "comparisons", "B:TT", FLOATS, "$r = fcmp$f $w $T $a, $b", compare,
     "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true", FLAG_FINITE, .is_common = true},
    {"fabs", "arithmetic", "T:T", FLOATS, "llvm.fabs.$t", absolute, .flags = FLAG_FINITE, .is_common = true},
    {"copysign", "arithmetic", "T:TT", FLOATS, "llvm.copysign.$t", sign_copy, .flags = FLAG_FINITE},
    {"sqrt", "arithmetic", "T:T", FLOATS, "llvm.sqrt.$t", square_root, .flags = FLAG_FINITE},
    {"fma", "arithmetic", "T:TTT", FLOATS, "llvm.fma.$t", fused, .flags = FLAG_FINITE, .is_common = true},
    {"fmuladd", "arithmetic", "T:TTT", FLOATS, "llvm.fmuladd.$t", maybe_fused, .flags = FLAG_FINITE},
    {"", "comparisons", "T:TT", FLOATS, "llvm.$w.$t", extremum, "minnum maxnum minimum maximum", FLAG_FINITE,
     .is_common = true},
    {"", "comparisons", "T:TT", FLOATS, "llvm.$w.$t", extremum_of_numbers, "minimumnum maximumnum", FLAG_FINITE,
     .since = 20},
    {"", "rounding", "T:T", FLOATS, "llvm.$w.$t", round_whole, "floor ceil trunc rint nearbyint roundeven",
     FLAG_FINITE},
    {"round", "rounding", "T:T", FLOATS, "llvm.round.$t", round_away, .flags = FLAG_FINITE},
    {"", "rounding", "q:T", FLOATS | SCALAR, "llvm.$w.i64.$t", round_to_integer, "lrint lround llrint llround"},
    {"canonicalize", "arithmetic", "T:T", FLOATS, "llvm.canonicalize.$t", element_first},
    {"arithmetic.fence", "arithmetic", "T:T", FLOATS, "llvm.arithmetic.fence.$t", element_first},
    {"is.fpclass", "comparisons", "B:Tc", FLOATS, "llvm.is.fpclass.$t", class_test, .since = 15},
    {"ldexp", "arithmetic", "T:Tw", FLOATS | SCALAR, "llvm.ldexp.$t.i32", scale, .since = 17},
    {"frexp", "arithmetic", "T:T", FLOATS | SCALAR, FREXP_FIELD(0), significand_of, .module = FREXP_DECLARATION,
     .since = 17},
    {"frexp.exponent", "arithmetic", "w:T", FLOATS | SCALAR, FREXP_FIELD(1), exponent_of, .module = FREXP_DECLARATION,
     .since = 17},
    {0},
};
