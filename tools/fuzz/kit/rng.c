#include "tools/fuzz/kit/rng.h"

Rng rng_open(uint64_t seed, uint64_t stream) {
    Rng first = {seed};
    Rng second = {rng_next(&first) ^ stream};
    return (Rng){rng_next(&second)};
}

/* SplitMix64. */
uint64_t rng_next(Rng *rng) {
    uint64_t bits = rng->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t rng_below(Rng *rng, uint64_t bound) {
    return (uint64_t)((Wide)rng_next(rng) * bound >> 64);
}

bool rng_chance(Rng *rng, unsigned percent) {
    return rng_below(rng, 100) < percent;
}

/* Some power of two that fits, with a leaning to those where a narrower type ends. */
static Wide power_draw(Rng *rng, unsigned bits) {
    static const unsigned ends[] = {7, 8, 15, 16, 23, 24, 31, 32, 63, 64};
    unsigned exponent = RNG_PICK(rng, ends);
    if (exponent >= bits || rng_chance(rng, 50))
        exponent = rng_below(rng, bits);
    return (Wide)1 << exponent;
}

static Wide integer_draw(Rng *rng, unsigned bits) {
    Wide nudge = (Wide)rng_below(rng, 3) - 1;
    switch (rng_below(rng, 10)) {
    case 0:
    case 1: return nudge;
    case 2: return (Wide)rng_below(rng, 25) - 8;
    case 3: return ((Wide)1 << (bits - 1)) + nudge;
    case 4: return power_draw(rng, bits) + nudge;
    case 5: return nudge - power_draw(rng, bits);
    case 6: {
        Wide top = power_draw(rng, bits);
        return top - power_draw(rng, bits);
    }
    case 7: return rng_chance(rng, 30) ? bits + nudge : rng_below(rng, bits);
    default: {
        Wide high = rng_next(rng);
        return high << 64 | rng_next(rng);
    }
    }
}

Wide rng_boundary_integer(Rng *rng, unsigned bits) {
    return integer_draw(rng, bits) & (~(Wide)0 >> (128 - bits));
}

static uint64_t magnitude_draw(Rng *rng, unsigned exponent_bits, unsigned fraction_bits) {
    static const unsigned ends[] = {0, 7, 8, 10, 11, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64};
    uint64_t unit = (uint64_t)1 << fraction_bits, bias = ((uint64_t)1 << (exponent_bits - 1)) - 1;
    uint64_t one = bias * unit, infinity = (2 * bias + 1) * unit, nudge = rng_below(rng, 3) - 1;
    uint64_t noise = rng_below(rng, unit);
    switch (rng_below(rng, 16)) {
    case 0:
    case 1: return 0;
    case 2: return one;
    case 3: return infinity - rng_below(rng, 2);
    case 4: return infinity + unit / 2;
    case 5: return rng_chance(rng, 50) ? unit + nudge : rng_below(rng, 3) + 1;
    case 6: return one - rng_below(rng, 2) * unit + nudge;
    case 7:
    case 8: return one + RNG_PICK(rng, ends) % (bias + 1) * unit + nudge;
    case 9:
    case 10:
    case 11: return one - unit + rng_below(rng, 48) * (unit / 8);
    case 12:
    case 13: return one + rng_below(rng, bias < 70 ? bias : 70) * unit + noise;
    case 14: return one - rng_below(rng, bias < 30 ? bias + 1 : 30) * unit + noise;
    default: return rng_below(rng, infinity);
    }
}

uint64_t rng_boundary_float(Rng *rng, unsigned exponent_bits, unsigned fraction_bits) {
    uint64_t sign = rng_chance(rng, 40);
    return sign << (exponent_bits + fraction_bits) | magnitude_draw(rng, exponent_bits, fraction_bits);
}
