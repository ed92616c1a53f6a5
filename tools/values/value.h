/* value.h: the types of scalars and of buffers' elements, and their values as numbers and as text.
 * A value is carried as its bits, in the low end of a uint64_t. A long double holds every value of every type. */
#pragma once

#include <stdint.h>

#include "tools/support/task.h"

typedef enum ValueKind { VALUE_UNSIGNED, VALUE_SIGNED, VALUE_FLOAT, VALUE_UNTYPED } ValueKind;

typedef struct ValueType {
    const char *name;
    ValueKind kind;
    unsigned size;
    unsigned fraction_bits; /* of a float */
} ValueType;

/* u8 to u64, s8 to s64, f16, bf16, f32, f64, or the untyped b8 to b64; NULL for another name. */
const ValueType *value_type_named(const char *name);
/* The same, without the untyped ones, and with a problem that lists them. */
const ValueType *value_type_parse(Task *task, const char *name);
/* NULL if the kind has no such size. The float of two bytes is f16. */
const ValueType *value_type_sized(ValueKind kind, size_t size);

long double value_to_number(const ValueType *type, uint64_t bits);
/* A float rounds to nearest, and may become infinite. An integer, which must be whole and fit 64 bits, wraps. */
uint64_t value_from_number(const ValueType *type, long double number);
/* The same, if the type can take the number: N integer bits take -2^(N-1) to 2^N-1, signed or not. */
bool value_convert(Task *task, const ValueType *type, long double number, uint64_t *bits);

/* Reads 42, -1, 0xff, 0b101, 1.5, 1e-3, inf, nan, 0f3FC00000 or 0d3FF8000000000000. An untyped value is an integer
 * or a float, as it is written. */
bool value_parse(Task *task, const ValueType *type, const char *text, uint64_t *bits);
/* Whether the text has one of those forms. */
bool value_is_literal(const char *text);
/* A whole number in decimal or hexadecimal, from 0 to `limit`. */
bool count_parse(Task *task, const char *text, uint64_t limit, uint64_t *count);

typedef struct ValueText {
    char text[40];
} ValueText;

/* Text that value_parse reads back to the same value, with as few digits as that takes. Every NaN is "nan". */
ValueText value_format(const ValueType *type, uint64_t bits);
