#include "tools/debug/expression/values.h"

#include <math.h>

static uint64_t bits_fit(const ValueType *type, uint64_t bits) {
    return bits & UINT64_MAX >> (64 - 8 * type->size);
}

/* 0 unless it is a signed integer. */
static uint64_t type_sign(const ValueType *type) {
    return type->kind == VALUE_SIGNED ? (uint64_t)1 << (8 * type->size - 1) : 0;
}

static uint64_t bits_extend(const ValueType *type, uint64_t bits) {
    return (bits ^ type_sign(type)) - type_sign(type);
}

LaneValues values_uniform(const ValueType *type, uint64_t bits) {
    LaneValues values = {type, .known = EVERY_LANE};
    for (unsigned lane = 0; lane < LANE_COUNT; lane++)
        values.bits[lane] = bits;
    return values;
}

LaneValues values_of_mask(LaneMask ones, LaneMask known) {
    LaneValues values = {value_type_sized(VALUE_SIGNED, sizeof(int32_t)), .known = known};
    EACH_LANE (lane, ones)
        values.bits[lane] = 1;
    return values;
}

LaneMask values_truth(const LaneValues *values) {
    const ValueType *type = values->type;
    uint64_t magnitude = bits_fit(type, UINT64_MAX) >> (type->kind == VALUE_FLOAT); /* -0.0 is false */
    LaneMask truth = 0;
    for (unsigned lane = 0; lane < LANE_COUNT; lane++)
        truth |= (LaneMask)((values->bits[lane] & magnitude) != 0) << lane;
    return truth & values->known;
}

static const ValueType *own_type(const LaneValues *values) {
    bool counts_as_signed = values->is_untyped && values->type->kind != VALUE_FLOAT;
    return counts_as_signed ? value_type_sized(VALUE_SIGNED, values->type->size) : values->type;
}

static LaneValues values_promote(const LaneValues *values, const ValueType *to) {
    const ValueType *from = own_type(values);
    LaneValues result = {to, .known = values->known};
    if (from->kind != VALUE_FLOAT && to->kind != VALUE_FLOAT) {
        for (unsigned lane = 0; lane < LANE_COUNT; lane++)
            result.bits[lane] = bits_fit(to, bits_extend(from, values->bits[lane]));
        return result;
    }
    EACH_LANE (lane, values->known) {
        long double number = value_to_number(from, values->bits[lane]);
        if (to->kind == VALUE_FLOAT || fabsl(number) < 0x1p64L)
            result.bits[lane] = from == to ? values->bits[lane] : value_from_number(to, number);
        else
            result.known &= ~lane_bit(lane);
    }
    return result;
}

LaneValues values_convert(const LaneValues *values, const ValueType *type) {
    bool keeps_bits = (values->is_untyped || type->kind == VALUE_UNTYPED) && values->type->size == type->size;
    LaneValues result = keeps_bits ? *values : values_promote(values, type);
    result.is_untyped = type->kind == VALUE_UNTYPED;
    result.type = result.is_untyped ? value_type_sized(VALUE_UNSIGNED, type->size) : type;
    return result;
}

/* C's integer promotion, with the 16-bit floats as f32. */
static const ValueType *promoted_type(const LaneValues *values) {
    const ValueType *type = own_type(values);
    if (type->size >= sizeof(int32_t))
        return type;
    return value_type_sized(type->kind == VALUE_FLOAT ? VALUE_FLOAT : VALUE_SIGNED, sizeof(int32_t));
}

/* C's usual conversions, except that the narrower of two floats wins, so that `%f1 == 0.1` can hold. */
static const ValueType *common_type(const LaneValues *a, const LaneValues *b) {
    const ValueType *x = promoted_type(a), *y = promoted_type(b);
    if (x->kind == VALUE_FLOAT && y->kind == VALUE_FLOAT)
        return x->size < y->size ? x : y;
    if (x->kind == VALUE_FLOAT || y->kind == VALUE_FLOAT)
        return x->kind == VALUE_FLOAT ? x : y;
    if (x->size != y->size)
        return x->size > y->size ? x : y;
    return x->kind == VALUE_UNSIGNED ? x : y;
}

LaneValues values_choose(LaneMask mask, const LaneValues *a, const LaneValues *b) {
    const ValueType *type = common_type(a, b);
    LaneValues chosen = values_promote(a, type), result = values_promote(b, type);
    EACH_LANE (lane, mask)
        result.bits[lane] = chosen.bits[lane];
    result.known = (chosen.known & mask) | (result.known & ~mask);
    return result;
}

static bool refuse_float(Task *task) {
    return task_fail(task, STATUS_USAGE, "a float has no bitwise operators; (b32) or (b64) gives its bits");
}

bool values_apply_unary(Task *task, ExpressionKind kind, LaneValues *a) {
    if (kind == EXPRESSION_NOT) {
        *a = values_of_mask(a->known & ~values_truth(a), a->known);
        return true;
    }
    *a = values_promote(a, promoted_type(a));
    if (a->type->kind == VALUE_FLOAT && kind == EXPRESSION_COMPLEMENT)
        return refuse_float(task);
    EACH_LANE (lane, a->known) {
        if (a->type->kind == VALUE_FLOAT)
            a->bits[lane] ^= (uint64_t)1 << (8 * a->type->size - 1);
        else
            a->bits[lane] = bits_fit(a->type, ~a->bits[lane] + (kind == EXPRESSION_NEGATE));
    }
    return true;
}

static bool is_comparison(ExpressionKind kind) {
    return kind == EXPRESSION_EQUAL || kind == EXPRESSION_UNEQUAL ||
           (kind >= EXPRESSION_AT_MOST && kind <= EXPRESSION_GREATER);
}

static bool is_shift(ExpressionKind kind) {
    return kind == EXPRESSION_SHIFT_LEFT || kind == EXPRESSION_SHIFT_RIGHT;
}

/* The values have one type. A lane with a NaN is in neither mask. */
static void values_order(const LaneValues *a, const LaneValues *b, LaneMask *at_most, LaneMask *at_least) {
    const ValueType *type = a->type;
    LaneMask below = 0, above = 0;
    if (type->kind == VALUE_FLOAT) {
        EACH_LANE (lane, a->known & b->known) {
            long double x = value_to_number(type, a->bits[lane]), y = value_to_number(type, b->bits[lane]);
            below |= (LaneMask)(x <= y) << lane;
            above |= (LaneMask)(x >= y) << lane;
        }
    } else {
        uint64_t sign = type_sign(type);
        for (unsigned lane = 0; lane < LANE_COUNT; lane++) {
            below |= (LaneMask)((a->bits[lane] ^ sign) <= (b->bits[lane] ^ sign)) << lane;
            above |= (LaneMask)((a->bits[lane] ^ sign) >= (b->bits[lane] ^ sign)) << lane;
        }
    }
    *at_most = below;
    *at_least = above;
}

static LaneMask values_compare(ExpressionKind kind, const LaneValues *a, const LaneValues *b) {
    LaneMask at_most = 0, at_least = 0;
    values_order(a, b, &at_most, &at_least);
    switch (kind) {
    case EXPRESSION_EQUAL: return at_most & at_least;
    case EXPRESSION_UNEQUAL: return ~(at_most & at_least);
    case EXPRESSION_AT_MOST: return at_most;
    case EXPRESSION_AT_LEAST: return at_least;
    case EXPRESSION_LESS: return at_most & ~at_least;
    default: return at_least & ~at_most;
    }
}

static double floats_combine(ExpressionKind kind, double x, double y) {
    switch (kind) {
    case EXPRESSION_ADD: return x + y;
    case EXPRESSION_SUBTRACT: return x - y;
    case EXPRESSION_MULTIPLY: return x * y;
    case EXPRESSION_DIVIDE: return x / y;
    default: return fmod(x, y);
    }
}

/* The operands are extended to 64 bits, and a divisor is not zero. */
static uint64_t integers_combine(ExpressionKind kind, bool is_signed, uint64_t x, uint64_t y) {
    uint64_t sign = is_signed && (int64_t)x < 0 ? UINT64_MAX : 0;
    switch (kind) {
    case EXPRESSION_OR: return x | y;
    case EXPRESSION_XOR: return x ^ y;
    case EXPRESSION_AND: return x & y;
    case EXPRESSION_SHIFT_LEFT: return y < 64 ? x << y : 0;
    case EXPRESSION_SHIFT_RIGHT: return y < 64 ? ((x ^ sign) >> y) ^ sign : sign;
    case EXPRESSION_ADD: return x + y;
    case EXPRESSION_SUBTRACT: return x - y;
    case EXPRESSION_MULTIPLY: return x * y;
    case EXPRESSION_DIVIDE: return !is_signed ? x / y : y == UINT64_MAX ? -x : (uint64_t)((int64_t)x / (int64_t)y);
    default: return !is_signed ? x % y : y == UINT64_MAX ? 0 : (uint64_t)((int64_t)x % (int64_t)y);
    }
}

/* False if there is no result. */
static bool lane_combine(ExpressionKind kind, const ValueType *type, uint64_t x, uint64_t y, uint64_t *result) {
    if (type->kind == VALUE_FLOAT)
        *result = value_from_number(
            type, floats_combine(kind, (double)value_to_number(type, x), (double)value_to_number(type, y)));
    else if (y == 0 && (kind == EXPRESSION_DIVIDE || kind == EXPRESSION_REMAINDER))
        return false;
    else
        *result = bits_fit(
            type, integers_combine(kind, type->kind == VALUE_SIGNED, bits_extend(type, x), bits_extend(type, y)));
    return true;
}

bool values_apply_binary(Task *task, ExpressionKind kind, LaneValues *a, const LaneValues *b) {
    const ValueType *type = common_type(a, b);
    if (type->kind == VALUE_FLOAT && (kind <= EXPRESSION_AND || is_shift(kind)))
        return refuse_float(task);
    type = is_shift(kind) ? promoted_type(a) : type;
    LaneValues x = values_promote(a, type), y = values_promote(b, type);
    if (is_comparison(kind)) {
        *a = values_of_mask(values_compare(kind, &x, &y), x.known & y.known);
        return true;
    }
    LaneValues result = {type};
    EACH_LANE (lane, x.known & y.known)
        if (lane_combine(kind, type, x.bits[lane], y.bits[lane], &result.bits[lane]))
            result.known |= lane_bit(lane);
    if (kind == EXPRESSION_ADD || (kind == EXPRESSION_SUBTRACT && !b->element)) { /* an address moves by bytes */
        const LaneValues *address = b->element ? b : a;
        result.space = address->space;
        result.element = address->element;
    }
    *a = result;
    return true;
}
