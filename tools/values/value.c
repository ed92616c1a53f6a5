#include "tools/values/value.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/support/text.h"

static const ValueType types[] = {
    {"u8", VALUE_UNSIGNED, 1},   {"u16", VALUE_UNSIGNED, 2},  {"u32", VALUE_UNSIGNED, 4},  {"u64", VALUE_UNSIGNED, 8},
    {"s8", VALUE_SIGNED, 1},     {"s16", VALUE_SIGNED, 2},    {"s32", VALUE_SIGNED, 4},    {"s64", VALUE_SIGNED, 8},
    {"f16", VALUE_FLOAT, 2, 10}, {"bf16", VALUE_FLOAT, 2, 7}, {"f32", VALUE_FLOAT, 4, 23}, {"f64", VALUE_FLOAT, 8, 52},
    {"b8", VALUE_UNTYPED, 1},    {"b16", VALUE_UNTYPED, 2},   {"b32", VALUE_UNTYPED, 4},   {"b64", VALUE_UNTYPED, 8},
};

const ValueType *value_type_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_equals(types[i].name, name))
            return &types[i];
    return NULL;
}

const ValueType *value_type_parse(Task *task, const char *name) {
    const ValueType *type = value_type_named(name);
    if (type && type->kind != VALUE_UNTYPED)
        return type;
    task_record(task, STATUS_USAGE, "'%s' is not a type: use u8 to u64, s8 to s64, f16, bf16, f32 or f64", name);
    return NULL;
}

const ValueType *value_type_sized(ValueKind kind, size_t size) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].kind == kind && types[i].size == size)
            return &types[i];
    return NULL;
}

static uint64_t type_sign_bit(const ValueType *type) {
    return (uint64_t)1 << (8 * type->size - 1);
}

static uint64_t type_mask(const ValueType *type) {
    return 2 * type_sign_bit(type) - 1;
}

static uint64_t float_infinity(const ValueType *type) {
    return (type_sign_bit(type) - 1) >> type->fraction_bits << type->fraction_bits;
}

static int float_least_exponent(const ValueType *type) {
    return 1 - (int)(float_infinity(type) >> type->fraction_bits) / 2;
}

/* The host has no arithmetic on 16-bit floats, so these two work from the format. */
static float half_decode(const ValueType *type, uint64_t bits) {
    uint64_t magnitude = bits & ~type_sign_bit(type);
    float number = magnitude == float_infinity(type) ? INFINITY : NAN;
    if (magnitude < float_infinity(type)) {
        uint64_t doublings = magnitude >> type->fraction_bits ? (magnitude >> type->fraction_bits) - 1 : 0;
        number = ldexpf((float)(magnitude - (doublings << type->fraction_bits)),
                        float_least_exponent(type) + (int)doublings - (int)type->fraction_bits);
    }
    return bits & type_sign_bit(type) ? -number : number;
}

static uint64_t half_encode(const ValueType *type, long double number) {
    uint64_t sign = signbit(number) ? type_sign_bit(type) : 0, infinity = float_infinity(type);
    if (!isfinite(number))
        return sign | infinity | (uint64_t)(isnan(number) != 0) << (type->fraction_bits - 1);
    int least = float_least_exponent(type);
    int exponent = ilogbl(number) > least ? ilogbl(number) : least;
    uint64_t significand = (uint64_t)rintl(ldexpl(fabsl(number), (int)type->fraction_bits - exponent));
    uint64_t magnitude = ((uint64_t)(exponent - least) << type->fraction_bits) + significand;
    return sign | (magnitude < infinity ? magnitude : infinity);
}

typedef union FloatBits {
    uint64_t bits;
    float f32;
    double f64;
} FloatBits;

long double value_to_number(const ValueType *type, uint64_t bits) {
    if (type->kind == VALUE_SIGNED)
        return (long double)(int64_t)((bits ^ type_sign_bit(type)) - type_sign_bit(type));
    if (type->kind != VALUE_FLOAT)
        return (long double)bits;
    if (type->size == sizeof(float))
        return (FloatBits){bits}.f32;
    return type->size == sizeof(double) ? (FloatBits){bits}.f64 : half_decode(type, bits);
}

uint64_t value_from_number(const ValueType *type, long double number) {
    if (type->kind != VALUE_FLOAT)
        return (number < 0 ? -(uint64_t)-number : (uint64_t)number) & type_mask(type);
    if (type->size == sizeof(float))
        return (FloatBits){.f32 = (float)number}.bits & type_mask(type);
    return type->size == sizeof(double) ? (FloatBits){.f64 = (double)number}.bits : half_encode(type, number);
}

/* Why the type cannot take the number, or NULL. */
static const char *value_objection(Task *task, const ValueType *type, long double number) {
    if (type->kind == VALUE_FLOAT) {
        bool overflows = isfinite(number) && isinf(value_to_number(type, value_from_number(type, number)));
        return overflows ? task_format(task, "is too large for %s", type->name) : NULL;
    }
    if (number != truncl(number))
        return task_format(task, "is not a whole number, as %s needs", type->name);
    if (number < -(long double)type_sign_bit(type) || number > (long double)type_mask(type))
        return task_format(task, "does not fit %s, which takes -%" PRIu64 " to %" PRIu64, type->name,
                           type_sign_bit(type), type_mask(type));
    return NULL;
}

bool value_convert(Task *task, const ValueType *type, long double number, uint64_t *bits) {
    const char *objection = value_objection(task, type, number);
    if (objection)
        return task_fail(task, STATUS_USAGE, "%.17Lg %s", number, objection);
    *bits = value_from_number(type, number);
    return true;
}

typedef struct Literal {
    long double number;
    bool is_float;              /* as it is written */
    const ValueType *bits_type; /* for 0f and 0d, which give `bits` */
    uint64_t bits;
} Literal;

static bool text_is_made_of(const char *text, const char *characters) {
    return *text && text[strspn(text, characters)] == '\0';
}

static bool literal_read_bits(const char *text, Literal *literal) {
    if (text[0] != '0' || !text[1] || !strchr("fFdD", text[1]))
        return false;
    const ValueType *type = value_type_sized(VALUE_FLOAT, tolower((unsigned char)text[1]) == 'f' ? 4 : 8);
    if (strlen(text + 2) != (size_t)2 * type->size || !text_is_made_of(text + 2, DIGITS "abcdefABCDEF"))
        return false;
    uint64_t bits = strtoull(text + 2, NULL, 16);
    *literal = (Literal){value_to_number(type, bits), true, type, bits};
    return true;
}

static bool literal_read(const char *text, Literal *literal) {
    if (literal_read_bits(text, literal))
        return true;
    const char *digits = text + (*text == '-' || *text == '+');
    if (strncasecmp(digits, "0b", 2) == 0 && text_is_made_of(digits + 2, "01")) {
        *literal = (Literal){0};
        for (const char *digit = digits + 2; *digit; digit++)
            literal->number = 2 * literal->number + (*digit - '0') * (*text == '-' ? -1 : 1);
        return true;
    }
    char *end = NULL;
    errno = 0;
    *literal = (Literal){strtold(text, &end)};
    if (errno == ERANGE && isinf(literal->number))
        literal->number = copysignl(LDBL_MAX, literal->number);
    literal->is_float =
        strncasecmp(digits, "0x", 2) == 0 ? strpbrk(digits, ".pP") != NULL : !text_is_made_of(digits, DIGITS);
    return end != text && *end == '\0' && !isspace((unsigned char)*text);
}

bool value_is_literal(const char *text) {
    Literal literal;
    return literal_read(text, &literal);
}

/* Rounding to a long double first could round twice. */
static long double literal_round(const ValueType *type, const char *text, const Literal *literal) {
    if (type->kind != VALUE_FLOAT || type->size < sizeof(float))
        return literal->number;
    char *end = NULL;
    long double number = type->size == sizeof(float) ? strtof(text, &end) : strtod(text, &end);
    return *end == '\0' ? number : literal->number;
}

bool value_parse(Task *task, const ValueType *type, const char *text, uint64_t *bits) {
    Literal literal;
    if (!literal_read(text, &literal))
        return task_fail(task, STATUS_USAGE, "'%s' is not a number", text);
    if (type->kind == VALUE_UNTYPED && literal.is_float && type->size > 1)
        type = value_type_sized(VALUE_FLOAT, type->size);
    if (literal.bits_type && type->kind != VALUE_FLOAT)
        return task_fail(task, STATUS_USAGE, "%s is a float, and %s needs an integer", text, type->name);
    const char *objection = value_objection(task, type, literal.number);
    if (objection)
        return task_fail(task, STATUS_USAGE, "%s %s", text, objection);
    *bits = literal.bits_type == type ? literal.bits : value_from_number(type, literal_round(type, text, &literal));
    return true;
}

bool count_parse(Task *task, const char *text, uint64_t limit, uint64_t *count) {
    Literal literal;
    if (!literal_read(text, &literal) || literal.bits_type || literal.number != truncl(literal.number) ||
        literal.number < 0 || literal.number > (long double)limit)
        return task_fail(task, STATUS_USAGE, "'%s' is not a whole number from 0 to %" PRIu64, text, limit);
    *count = (uint64_t)literal.number;
    return true;
}

static ValueText float_format(const ValueType *type, uint64_t bits, double number) {
    ValueText out;
    /* %g drops trailing zeros, so nothing is gained by starting below the digits that the type always keeps. */
    int digits = type->size == sizeof(double) ? DBL_DIG : type->size == sizeof(float) ? FLT_DIG : 2;
    for (; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, number);
        if (value_from_number(type, strtod(out.text, NULL)) == bits)
            break;
    }
    return out;
}

ValueText value_format(const ValueType *type, uint64_t bits) {
    long double number = value_to_number(type, bits);
    if (isnan(number))
        return (ValueText){"nan"};
    if (type->kind == VALUE_FLOAT && (fabsl(number) >= 1e15L || number != (long double)(int64_t)number))
        return float_format(type, bits, (double)number);
    ValueText out;
    snprintf(out.text, sizeof out.text, "%s%" PRIu64, signbit(number) ? "-" : "", (uint64_t)fabsl(number));
    return out;
}
