/* cooperation.h: the collectives and atomics through which threads see each other, and what each computes. */
#pragma once

#include "tools/fuzz/cuda/scalar.h"

#define WARP_LANES 32

/* Bit N is thread N of the launch. */
typedef uint64_t Threads;

/* Runs its body with `member` set to the number of each bit of a 64-bit set. */
#define EACH_MEMBER(member, set)                       \
    for (uint64_t member##_rest = (set), (member) = 0; \
         member##_rest && ((member) = __builtin_ctzll(member##_rest), true); member##_rest &= member##_rest - 1)

typedef enum Combination {
    COMBINE_ADD,
    COMBINE_SUB,
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR,
    /* The result of these depends on the order. */
    COMBINE_EXCHANGE,
    COMBINE_COMPARE_AND_SWAP,
    COMBINE_INCREMENT,
    COMBINE_DECREMENT
} Combination;

typedef enum Pattern {
    PATTERN_ATOMIC,
    PATTERN_SHUFFLE_INDEX,
    PATTERN_SHUFFLE_UP,
    PATTERN_SHUFFLE_DOWN,
    PATTERN_SHUFFLE_XOR,
    PATTERN_BALLOT,
    PATTERN_MATCH,
    PATTERN_WARP_FOLD,
    PATTERN_BLOCK_FOLD
} Pattern;

typedef struct Primitive {
    const char *name; /* of the CUDA function */
    Pattern pattern;
    ScalarSet types; /* of the value that each thread brings */
    Combination combination;
    unsigned architecture; /* the first that we use it on, such as 70 */
} Primitive;

extern const Primitive primitives[];
extern const size_t primitive_count;

static inline bool primitive_is_shuffle(const Primitive *primitive) {
    return primitive->pattern >= PATTERN_SHUFFLE_INDEX && primitive->pattern <= PATTERN_SHUFFLE_XOR;
}

static inline bool primitive_commutes(const Primitive *primitive) {
    return primitive->combination < COMBINE_EXCHANGE;
}

/* What an atomic leaves in a cell. Only a compare-and-swap uses `compared`. */
Datum primitive_combine(const Primitive *primitive, Datum cell, Datum value, Datum compared);
/* The thread whose value a shuffle within segments of `width` lanes gives to `thread`. `operand` is below `width`. */
unsigned primitive_source(const Primitive *primitive, unsigned thread, unsigned operand, unsigned width);
/* What any other collective gives to `thread`, one of `members`. `values` is indexed by thread. */
Datum primitive_gather(const Primitive *primitive, unsigned thread, Threads members, const Datum *values);
