/* compare.h: comparison, classification and selection. */
#pragma once

#include "vm/lanes/half.h"

/* Defined for each type, so that an f32 is not widened to be compared. */
#define DEFINE_RELATION(name, Float)                             \
    ALWAYS_INLINE bool name(Compare compare, Float a, Float b) { \
        switch (compare) {                                       \
        case COMPARE_EQ: return a == b;                          \
        case COMPARE_NE: return __builtin_islessgreater(a, b);   \
        case COMPARE_LT: return a < b;                           \
        case COMPARE_LE: return a <= b;                          \
        case COMPARE_GT: return a > b;                           \
        case COMPARE_GE: return a >= b;                          \
        case COMPARE_EQU: return !__builtin_islessgreater(a, b); \
        case COMPARE_NEU: return a != b;                         \
        case COMPARE_LTU: return !(a >= b);                      \
        case COMPARE_LEU: return !(a > b);                       \
        case COMPARE_GTU: return !(a <= b);                      \
        case COMPARE_GEU: return !(a < b);                       \
        case COMPARE_NUM: return !__builtin_isunordered(a, b);   \
        default: return __builtin_isunordered(a, b);             \
        }                                                        \
    }

DEFINE_RELATION(f32_relation, float)
DEFINE_RELATION(f64_relation, double)

ALWAYS_INLINE bool int_relation(Compare compare, Type type, uint64_t a, uint64_t b) {
    switch (compare) {
    case COMPARE_EQ: return a == b;
    case COMPARE_NE: return a != b;
    case COMPARE_LT:
    case COMPARE_LO: return word_less(type, a, b);
    case COMPARE_LE:
    case COMPARE_LS: return !word_less(type, b, a);
    case COMPARE_GT:
    case COMPARE_HI: return word_less(type, b, a);
    default: return !word_less(type, a, b);
    }
}

/* Of a packed type, compares the low elements. */
ALWAYS_INLINE bool relation(Mods mods, Type type, uint64_t a, uint64_t b) {
    if (!type_is_float(type))
        return int_relation(mods.compare, type, a, b);
    if (type == TYPE_F64)
        return f64_relation(mods.compare, f64_value(a), f64_value(b));
    float x = type == TYPE_F32 ? f32_operand(mods, a) : half_operand(mods, type, a);
    float y = type == TYPE_F32 ? f32_operand(mods, b) : half_operand(mods, type, b);
    return f32_relation(mods.compare, x, y);
}

ALWAYS_INLINE uint64_t setp_first(Mods mods, uint64_t a, uint64_t b) {
    return relation(mods, mods.types[0], a, b);
}

/* The `q` of `p|q`: the comparison of a packed type's high elements, and otherwise the opposite of `p`. */
ALWAYS_INLINE uint64_t setp_second(Mods mods, uint64_t a, uint64_t b) {
    return type_is_packed(mods.types[0]) ? setp_first(mods, a >> 16, b >> 16) : !setp_first(mods, a, b);
}

ALWAYS_INLINE uint64_t setp_first_combined(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return truth_combine(mods.combine, setp_first(mods, a, b), c);
}

ALWAYS_INLINE uint64_t setp_second_combined(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return truth_combine(mods.combine, setp_second(mods, a, b), c);
}

/* With no boolean operator, c is 0 and changes nothing. */
ALWAYS_INLINE uint32_t set_element(Mods mods, uint64_t a, uint64_t b, bool c) {
    uint32_t truth = type_is_float(mods.types[0]) ? format_one(type_format(mods.types[0])) : UINT32_MAX;
    return truth_combine(mods.combine, relation(mods, mods.types[1], a, b), c) ? truth : 0;
}

ALWAYS_INLINE uint64_t set_combined(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    uint32_t low = set_element(mods, a, b, c);
    return type_is_packed(mods.types[1]) ? word_from_halves(set_element(mods, a >> 16, b >> 16, c), low) : low;
}

ALWAYS_INLINE uint64_t set_plain(Mods mods, uint64_t a, uint64_t b) {
    return set_combined(mods, a, b, 0);
}

ALWAYS_INLINE uint64_t select_by_predicate(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return word_select(mods.types[0], c, a, b);
}

ALWAYS_INLINE uint64_t select_by_sign(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    bool first = mods.types[1] == TYPE_F32 ? f32_operand(mods, c) >= 0 : (int32_t)c >= 0;
    return word_select(mods.types[0], first, a, b);
}

/* Zeros count as normal. */
ALWAYS_INLINE uint64_t test_class(Mods mods, uint64_t a) {
    Format format = type_format(mods.types[0]);
    uint64_t magnitude = format_magnitude(format, a), infinity = format_beyond(format);
    bool is_subnormal = (magnitude != 0) & (magnitude < format_least_normal(format));
    switch (mods.mode) {
    case MODE_FINITE: return magnitude < infinity;
    case MODE_INFINITE: return magnitude == infinity;
    case MODE_NUMBER: return magnitude <= infinity;
    case MODE_NOTANUMBER: return magnitude > infinity;
    case MODE_NORMAL: return (magnitude < infinity) & !is_subnormal;
    default: return is_subnormal;
    }
}
