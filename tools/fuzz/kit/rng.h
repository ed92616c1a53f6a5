/* rng.h: seeded random numbers, and the values at which arithmetic goes wrong. The same on every host. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned __int128 Wide;

typedef struct Rng {
    uint64_t state;
} Rng;

/* Each pair gives a sequence of its own. */
Rng rng_open(uint64_t seed, uint64_t stream);
uint64_t rng_next(Rng *rng);
/* `bound` is at least 1. */
uint64_t rng_below(Rng *rng, uint64_t bound);
bool rng_chance(Rng *rng, unsigned percent);

#define RNG_PICK(rng, array) ((array)[rng_below((rng), sizeof(array) / sizeof *(array))])

/* An integer of 1 to 128 bits, zero-extended: mostly small, at a limit, near a power of two or a run of ones. */
Wide rng_boundary_integer(Rng *rng, unsigned bits);
/* The bits of an IEEE float (5 and 10 for f16, 8 and 23 for f32): mostly zeros, infinities, a quiet NaN, subnormals,
 * limits, small numbers, halves, and neighbours of the powers of two at which integer types end. */
uint64_t rng_boundary_float(Rng *rng, unsigned exponent_bits, unsigned fraction_bits);
