/* type.h: LLVM's scalar and small vector types, and their values. An element is held as its bits, zero-extended. */
#pragma once

#include "tools/fuzz/kit/rng.h"
#include "tools/values/value.h"

enum { MOST_ELEMENTS = 8 };

typedef enum Format { FORMAT_INTEGER, FORMAT_FLOAT, FORMAT_DOUBLE, FORMAT_HALF, FORMAT_BFLOAT } Format;

typedef struct IrType {
    Format format;
    unsigned bits;  /* of an element */
    unsigned count; /* 0 for a scalar */
} IrType;

typedef struct IrValue {
    Wide elements[MOST_ELEMENTS];
} IrValue;

/* One scalar type of each sort, the plainest first. A width that is no power of two stands for its whole range. */
extern const IrType ir_scalars[];
extern const size_t ir_scalar_count;

static inline IrType ir_integer(unsigned bits) {
    return (IrType){FORMAT_INTEGER, bits};
}

static inline IrType ir_shaped(IrType element, unsigned count) {
    return (IrType){element.format, element.bits, count};
}

static inline bool ir_equals(IrType a, IrType b) {
    return a.format == b.format && a.bits == b.bits && a.count == b.count;
}

static inline bool ir_is_float(IrType type) {
    return type.format != FORMAT_INTEGER;
}

static inline unsigned ir_length(IrType type) {
    return type.count ? type.count : 1;
}

static inline Wide ir_mask(IrType type) {
    return type.bits < 128 ? ((Wide)1 << type.bits) - 1 : ~(Wide)0;
}

static inline Wide ir_sign_bit(IrType type) {
    return (Wide)1 << (type.bits - 1);
}

static inline __int128 ir_signed(IrType type, Wide bits) {
    return (__int128)((bits ^ ir_sign_bit(type)) - ir_sign_bit(type));
}

/* The same shape, with elements widened to a power of two that is at least a byte. */
IrType ir_container(IrType type);
bool ir_is_container(IrType type);
/* The distance between two containers of this type in an array. */
size_t ir_stride(IrType type);
/* The index in ir_scalars of the element's sort. */
size_t ir_rank(IrType type);

/* "<2 x half>", and "v2f16" as intrinsics spell it. */
const char *ir_name(Task *task, IrType type);
const char *ir_mangle(Task *task, IrType type);
const char *ir_constant(Task *task, IrType type, const IrValue *value);

/* The tools' type for an element of a container; an i128 is two of them. */
const ValueType *ir_value_type(IrType type);
double ir_to_number(IrType type, Wide bits);
/* Rounds to nearest. Every NaN becomes the same quiet one. */
Wide ir_from_number(IrType type, long double number);
Wide ir_draw(Rng *rng, IrType type);
