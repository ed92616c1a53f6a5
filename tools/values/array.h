/* array.h: a buffer's elements on the host, little-endian and in row-major order, as the device holds them. */
#pragma once

#include <string.h>

#include "tools/values/value.h"

enum { RANK_LIMIT = 32 };

typedef struct Shape {
    unsigned rank;
    size_t sizes[RANK_LIMIT];
} Shape;

typedef struct Array {
    const ValueType *type;
    size_t count;
    unsigned char *bytes;
    Shape shape; /* one row, unless a NumPy file gave another; only saving uses it */
} Array;

/* Of zeros. */
bool array_create(Task *task, const ValueType *type, size_t count, Array *array);
/* Changes the type and keeps the numbers, rounding floats; fails on an element that the new type cannot take. */
bool array_convert(Task *task, Array *array, const ValueType *type);

static inline size_t array_size(const Array *array) {
    return array->count * array->type->size;
}

static inline uint64_t array_get(const Array *array, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, array->bytes + index * array->type->size, array->type->size);
    return bits;
}

static inline void array_set(Array *array, size_t index, uint64_t bits) {
    memcpy(array->bytes + index * array->type->size, &bits, array->type->size);
}

static inline long double array_number(const Array *array, size_t index) {
    return value_to_number(array->type, array_get(array, index));
}

static inline ValueText array_format(const Array *array, size_t index) {
    return value_format(array->type, array_get(array, index));
}

/* Two numbers agree if |got - want| <= absolute + relative * |want|, or if both are NaN. */
typedef struct Tolerance {
    double relative, absolute;
} Tolerance;

typedef struct Difference {
    size_t count; /* of elements that disagree */
    size_t worst; /* the index of the one that is furthest beyond the tolerance */
} Difference;

/* The arrays have the same count, and any types. */
Difference array_compare(const Array *got, const Array *want, Tolerance tolerance);
/* Whether they have the same bits at an index, or are both NaN. */
bool array_elements_are_same(const Array *a, const Array *b, size_t index);
