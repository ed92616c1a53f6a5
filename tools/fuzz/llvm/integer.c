/* integer.c: instructions and intrinsics on integers. */
#include "tools/fuzz/llvm/op.h"

/* What wrapping arithmetic did to the true result, read as unsigned and as signed. */
typedef struct Wrapped {
    Wide bits;
    bool overflows[2]; /* by signedness */
    bool is_negative;  /* the true signed result, if that overflows */
} Wrapped;

static bool is_negative(IrType type, Wide a) {
    return a & ir_sign_bit(type);
}

static Wide magnitude(IrType type, Wide a) {
    return is_negative(type, a) ? -a & ir_mask(type) : a;
}

static bool is_less(IrType type, bool is_signed, Wide a, Wide b) {
    return is_signed ? ir_signed(type, a) < ir_signed(type, b) : a < b;
}

Wide integer_fold(Fold fold, IrType type, Wide a, Wide b) {
    switch (fold) {
    case FOLD_ADD: return (a + b) & ir_mask(type);
    case FOLD_SUB: return (a - b) & ir_mask(type);
    case FOLD_MUL: return (a * b) & ir_mask(type);
    case FOLD_AND: return a & b;
    case FOLD_OR: return a | b;
    case FOLD_XOR: return a ^ b;
    case FOLD_SMIN:
    case FOLD_UMIN: return is_less(type, fold == FOLD_SMIN, a, b) ? a : b;
    default: return is_less(type, fold == FOLD_SMAX, a, b) ? b : a;
    }
}

static bool product_exceeds(Wide a, Wide b, Wide limit) {
    return a != 0 && b > limit / a;
}

static Wrapped wrapped_fold(Fold fold, IrType type, Wide a, Wide b) {
    Wide bits = integer_fold(fold, type, a, b);
    if (fold == FOLD_ADD)
        return (Wrapped){bits, {bits < a, is_negative(type, (a ^ bits) & (b ^ bits))}, is_negative(type, a)};
    if (fold == FOLD_SUB)
        return (Wrapped){bits, {a < b, is_negative(type, (a ^ b) & (a ^ bits))}, is_negative(type, a)};
    bool sign = is_negative(type, a ^ b);
    Wide limit = ir_sign_bit(type) - !sign;
    return (Wrapped){
        bits,
        {product_exceeds(a, b, ir_mask(type)), product_exceeds(magnitude(type, a), magnitude(type, b), limit)},
        sign};
}

static Wrapped wrapped_shift(IrType type, Wide a, Wide amount) {
    Wide bits = a << amount & ir_mask(type);
    return (Wrapped){
        bits, {bits >> amount != a, ir_signed(type, bits) >> amount != ir_signed(type, a)}, is_negative(type, a)};
}

static bool wrapped_obey(const Pick *pick, Wrapped wrapped, Wide *result) {
    *result = wrapped.bits;
    return !(pick->flags & FLAG_NUW && wrapped.overflows[false]) &&
           !(pick->flags & FLAG_NSW && wrapped.overflows[true]);
}

static bool add(const Pick *pick, const Wide *x, Wide *result) {
    return wrapped_obey(pick, wrapped_fold(FOLD_ADD, pick->type, x[0], x[1]), result);
}

static bool subtract(const Pick *pick, const Wide *x, Wide *result) {
    return wrapped_obey(pick, wrapped_fold(FOLD_SUB, pick->type, x[0], x[1]), result);
}

static bool multiply(const Pick *pick, const Wide *x, Wide *result) {
    return wrapped_obey(pick, wrapped_fold(FOLD_MUL, pick->type, x[0], x[1]), result);
}

static bool shift_left(const Pick *pick, const Wide *x, Wide *result) {
    return wrapped_obey(pick, wrapped_shift(pick->type, x[0], x[1]), result);
}

/* Wherever a row offers both, the even choices are unsigned and the odd ones signed. */
static bool pick_is_signed(const Pick *pick) {
    return pick->choice % 2;
}

static bool shift_right(const Pick *pick, const Wide *x, Wide *result) {
    *result = pick_is_signed(pick) ? (Wide)(ir_signed(pick->type, x[0]) >> x[1]) : x[0] >> x[1];
    return !(pick->flags & FLAG_EXACT) || x[0] >> x[1] << x[1] == x[0];
}

static bool division_is_defined(const Pick *pick, const Wide *x) {
    return x[1] != 0 && !(pick_is_signed(pick) && x[0] == ir_sign_bit(pick->type) && x[1] == ir_mask(pick->type));
}

static bool remainder_of(const Pick *pick, const Wide *x, Wide *result) {
    if (!division_is_defined(pick, x))
        return false;
    *result = pick_is_signed(pick) ? (Wide)(ir_signed(pick->type, x[0]) % ir_signed(pick->type, x[1])) : x[0] % x[1];
    return true;
}

static bool divide(const Pick *pick, const Wide *x, Wide *result) {
    if (!remainder_of(pick, x, result) || (pick->flags & FLAG_EXACT && *result != 0))
        return false;
    *result = pick_is_signed(pick) ? (Wide)(ir_signed(pick->type, x[0]) / ir_signed(pick->type, x[1])) : x[0] / x[1];
    return true;
}

static bool bitwise(const Pick *pick, const Wide *x, Wide *result) {
    *result = pick->choice ? x[0] ^ x[1] : x[0] & x[1];
    return true;
}

static bool bitwise_or(const Pick *pick, const Wide *x, Wide *result) {
    *result = x[0] | x[1];
    return !(pick->flags & FLAG_DISJOINT && x[0] & x[1]);
}

static bool compare(const Pick *pick, const Wide *x, Wide *result) {
    bool less = is_less(pick->type, pick_is_signed(pick), x[0], x[1]), equal = x[0] == x[1];
    const bool answers[] = {pick->choice ? !equal : equal, less, !less && !equal, less || equal, !less};
    *result = answers[pick->choice / 2];
    return !(pick->flags & FLAG_SAMESIGN && is_negative(pick->type, x[0] ^ x[1]));
}

static bool compare_three_way(const Pick *pick, const Wide *x, Wide *result) {
    *result = is_less(pick->type, pick_is_signed(pick), x[0], x[1]) ? ~(Wide)0 : x[0] != x[1];
    return true;
}

static bool extremum(const Pick *pick, const Wide *x, Wide *result) {
    *result = integer_fold(FOLD_SMIN + pick->choice, pick->type, x[0], x[1]);
    return true;
}

static bool absolute(const Pick *pick, const Wide *x, Wide *result) {
    *result = magnitude(pick->type, x[0]);
    return !(x[1] && x[0] == ir_sign_bit(pick->type));
}

static Wide units_reverse(IrType type, unsigned unit, Wide a) {
    Wide reversed = 0;
    for (unsigned i = 0; i < type.bits; i += unit)
        reversed = reversed << unit | (a >> i & ((1U << unit) - 1));
    return reversed;
}

static bool bits_reverse(const Pick *pick, const Wide *x, Wide *result) {
    *result = units_reverse(pick->type, 1, x[0]);
    return true;
}

static bool bytes_reverse(const Pick *pick, const Wide *x, Wide *result) {
    *result = units_reverse(pick->type, 8, x[0]);
    return true;
}

static bool ones_count(const Pick *pick, const Wide *x, Wide *result) {
    (void)pick;
    *result = __builtin_popcountll((uint64_t)x[0]) + __builtin_popcountll((uint64_t)(x[0] >> 64));
    return true;
}

static bool zeros_count(const Pick *pick, const Wide *x, Wide *result) {
    Wide bits = pick->choice ? x[0] : units_reverse(pick->type, 1, x[0]);
    for (*result = 0; *result < pick->type.bits && !(bits >> *result & 1);)
        ++*result;
    return !(x[1] && x[0] == 0);
}

static bool funnel_shift(const Pick *pick, const Wide *x, Wide *result) {
    unsigned width = pick->type.bits, amount = x[2] % width, left = pick->choice ? width - amount : amount;
    *result = amount ? x[0] << left | x[1] >> (width - left) : x[pick->choice];
    return true;
}

static Wide saturate(const Pick *pick, Wrapped wrapped, Wide unsigned_limit) {
    if (!wrapped.overflows[pick_is_signed(pick)])
        return wrapped.bits;
    return pick_is_signed(pick) ? ir_sign_bit(pick->type) - !wrapped.is_negative : unsigned_limit;
}

/* The choices are pairs: add, sub and mul. */
static Wrapped pick_fold(const Pick *pick, const Wide *x) {
    return wrapped_fold(pick->choice / 2, pick->type, x[0], x[1]);
}

static bool saturating(const Pick *pick, const Wide *x, Wide *result) {
    *result = saturate(pick, pick_fold(pick, x), pick->choice / 2 == FOLD_ADD ? ~(Wide)0 : 0);
    return true;
}

static bool saturating_shift(const Pick *pick, const Wide *x, Wide *result) {
    *result = saturate(pick, wrapped_shift(pick->type, x[0], x[1]), ~(Wide)0);
    return true;
}

static bool overflow_value(const Pick *pick, const Wide *x, Wide *result) {
    *result = pick_fold(pick, x).bits;
    return true;
}

static bool overflow_flag(const Pick *pick, const Wide *x, Wide *result) {
    *result = pick_fold(pick, x).overflows[pick_is_signed(pick)];
    return true;
}

/* The direction of rounding is open, so only an exact product is defined. */
static bool fixed_multiply(const Pick *pick, const Wide *x, Wide *result) {
    IrType type = pick->type;
    bool is_signed = pick_is_signed(pick), saturates = pick->choice >= 2;
    Wide product = is_signed ? (Wide)ir_signed(type, x[0]) * (Wide)ir_signed(type, x[1]) : x[0] * x[1];
    Wide scaled = is_signed ? (Wide)((__int128)product >> x[2]) : product >> x[2], bits = scaled & ir_mask(type);
    Wrapped wrapped = {bits, {bits != scaled, (Wide)ir_signed(type, bits) != scaled}, (__int128)scaled < 0};
    *result = saturate(pick, wrapped, ~(Wide)0);
    return scaled << x[2] == product && (saturates || !wrapped.overflows[is_signed]);
}

static bool has_byte_pairs(IrType type, IrType other) {
    (void)other;
    return type.bits % 16 == 0;
}

static bool fits_word(IrType type, IrType other) {
    (void)other;
    return type.bits <= 64;
}

static bool holds_three_values(IrType type, IrType other) {
    return shapes_match(type, other) && other.bits >= 2;
}

#define BINARY(name) "$r = " name "$f $T $a, $b"
#define OVERFLOW_CHOICES "uadd sadd usub ssub umul smul"
#define OVERFLOW_DECLARATION "declare {$T, $F} @llvm.$w.with.overflow.$t($T, $T)"
#define OVERFLOW_FIELD(index) \
    "$r.pair = call {$T, $F} @llvm.$w.with.overflow.$t($T $a, $T $b)\n$r = extractvalue {$T, $F} $r.pair, " #index

const Op integer_ops[] = {
    {"add", "arithmetic", "T:TT", INTEGERS, BINARY("add"), add, .flags = FLAG_WRAP, .is_common = true},
    {"sub", "arithmetic", "T:TT", INTEGERS, BINARY("sub"), subtract, .flags = FLAG_WRAP, .is_common = true},
    {"mul", "arithmetic", "T:TT", INTEGERS, BINARY("mul"), multiply, .flags = FLAG_WRAP, .is_common = true},
    {"", "division", "T:TT", INTEGERS, BINARY("$w"), divide, "udiv sdiv", FLAG_EXACT, .is_common = true},
    {"", "division", "T:TT", INTEGERS, BINARY("$w"), remainder_of, "urem srem", .is_common = true},
    {"shl", "shifts", "T:TS", INTEGERS, BINARY("shl"), shift_left, .flags = FLAG_WRAP, .is_common = true},
    {"", "shifts", "T:TS", INTEGERS, BINARY("$w"), shift_right, "lshr ashr", FLAG_EXACT, .is_common = true},
    {"", "bits", "T:TT", INTEGERS, BINARY("$w"), bitwise, "and xor", .is_common = true},
    {"or", "bits", "T:TT", INTEGERS, BINARY("or"), bitwise_or, .flags = FLAG_DISJOINT, .flags_since = 18,
     .is_common = true},
    {"icmp", "comparisons", "B:TT", INTEGERS, "$r = icmp$f $w $T $a, $b", compare,
     "eq ne ult slt ugt sgt ule sle uge sge", FLAG_SAMESIGN, .flags_since = 20, .is_common = true},
    {"select", "comparisons", "T:BTT", NUMBERS, "$r = select $A $a, $T $b, $T $c", element_select, .is_common = true},
    {"freeze", "bits", "T:T", NUMBERS, "$r = freeze $T $a", element_first},
    {"", "comparisons", "T:TT", INTEGERS, "llvm.$w.$t", extremum, "smin smax umin umax", .is_common = true},
    {"", "comparisons", "U:TT", INTEGERS, "llvm.$w.$u.$t", compare_three_way, "ucmp scmp", .other_domain = INTEGERS,
     holds_three_values, .since = 19},
    {"abs", "arithmetic", "T:Tz", INTEGERS, "llvm.abs.$t", absolute, .is_common = true},
    {"ctpop", "bits", "T:T", INTEGERS, "llvm.ctpop.$t", ones_count},
    {"", "bits", "T:Tz", INTEGERS, "llvm.$w.$t", zeros_count, "ctlz cttz"},
    {"bitreverse", "bits", "T:T", INTEGERS, "llvm.bitreverse.$t", bits_reverse},
    {"bswap", "bits", "T:T", INTEGERS, "llvm.bswap.$t", bytes_reverse, .accepts = has_byte_pairs},
    {"", "shifts", "T:TTT", INTEGERS, "llvm.$w.$t", funnel_shift, "fshl fshr"},
    {"", "saturation", "T:TT", INTEGERS, "llvm.$w.$t", saturating, "uadd.sat sadd.sat usub.sat ssub.sat"},
    {"", "saturation", "T:TS", INTEGERS, "llvm.$w.$t", saturating_shift, "ushl.sat sshl.sat"},
    {"", "fixed-point", "T:TTk", INTEGERS, "llvm.$w.$t", fixed_multiply, "umul.fix smul.fix umul.fix.sat smul.fix.sat",
     .accepts = fits_word},
    {"wrapped", "overflow", "T:TT", INTEGERS, OVERFLOW_FIELD(0), overflow_value, OVERFLOW_CHOICES,
     .module = OVERFLOW_DECLARATION},
    {"overflow", "overflow", "B:TT", INTEGERS, OVERFLOW_FIELD(1), overflow_flag, OVERFLOW_CHOICES,
     .module = OVERFLOW_DECLARATION},
    {0},
};
