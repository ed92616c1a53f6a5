/* scalar.h: the arithmetic types of CUDA C++, their values, and the conversions between them. */
#pragma once

#include "tools/fuzz/kit/rng.h"
#include "tools/support/task.h"

/* In order of simplicity, which is the order in which a reduced test prefers them. */
typedef enum Scalar {
    SCALAR_NONE,
    SCALAR_S32,
    SCALAR_U32,
    SCALAR_S64,
    SCALAR_U64,
    SCALAR_S16,
    SCALAR_U16,
    SCALAR_S8,
    SCALAR_U8,
    SCALAR_BOOL,
    SCALAR_S128,
    SCALAR_U128,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_COUNT
} Scalar;

typedef unsigned ScalarSet;
#define ONLY(name) (1u << SCALAR_##name)
#define SET_ALL ((1u << SCALAR_COUNT) - 2)
#define SET_FLOATS (ONLY(F32) | ONLY(F64))
#define SET_128 (ONLY(S128) | ONLY(U128))
#define SET_NARROW (ONLY(S16) | ONLY(U16) | ONLY(S8) | ONLY(U8) | ONLY(BOOL))
#define SET_INTEGERS (SET_ALL & ~SET_FLOATS & ~ONLY(BOOL))
#define SET_NUMBERS (SET_INTEGERS | SET_FLOATS)

typedef struct ScalarInfo {
    const char *spelling, *suffix; /* in source; a type with no literals has no suffix */
    const char *element;           /* of a trial's argument */
    const char *trait;
    unsigned bits;
    bool is_signed;
} ScalarInfo;

extern const ScalarInfo scalars[SCALAR_COUNT];

static inline bool scalar_is_in(Scalar type, ScalarSet set) {
    return set >> type & 1;
}

static inline size_t scalar_size(Scalar type) {
    return (scalars[type].bits + 7) / 8;
}

/* The type in which C++ computes with it. */
static inline Scalar scalar_promote(Scalar type) {
    return scalar_is_in(type, SET_NARROW) ? SCALAR_S32 : type;
}

/* The type through which a conversion goes, or SCALAR_NONE. Between 128 bits and floats, a compiler would call a
 * support library that device code lacks. */
Scalar scalar_between(Scalar from, Scalar to);
/* `set` is not empty. */
Scalar scalar_draw(Rng *rng, ScalarSet set);

typedef struct Datum {
    Wide bits;       /* an integer is extended to 128 bits; a float of either type is held as the bits of a double */
    Scalar type;     /* SCALAR_NONE if C++ or CUDA gives it no single value */
    bool is_fusable; /* comes from a rounded product, which a compiler may fuse into a later sum unrounded */
} Datum;

#define DATUM_UNDEFINED ((Datum){0})

/* Both round or wrap to the type. */
Datum datum_of_integer(Scalar type, Wide bits);
Datum datum_of_real(Scalar type, double real);
double datum_real(Datum datum);
Datum datum_convert(Datum datum, Scalar type);
/* What a bit-field of that width keeps. */
Datum datum_truncate(Datum datum, unsigned width);
/* The bits that it has in memory, and the reverse. */
Wide datum_encode(Datum datum);
Datum datum_decode(Scalar type, Wide bits);
Datum datum_draw(Rng *rng, Scalar type);
/* A constant expression of its type. */
const char *datum_literal(Task *task, Datum datum);
