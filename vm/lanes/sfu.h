/* sfu.h: the GPU's special-function unit, bit for bit. docs/approximate.md says how it was measured.
 * - The top bits of an argument choose a row of a table, and the next 17 are x. The unit sums c0 + c1 * x + c2 * x^2 in
 *   fixed point, with a squarer that leaves out its low columns, and truncates the sum to an f32.
 * - Subnormal arguments count as zeros, subnormal results become zeros, and every NaN result is F32_NAN. */
#pragma once

#include "vm/lanes/floating.h"

enum { SFU_X_BITS = 17, SFU_C1_BITS = 17, SFU_LOW_BITS = 9, F32_FRACTION = 0x7fffff };

/* For each row, c0 without its SFU_LOW_BITS low bits; and the magnitudes of c2 and c1, in one word. */
#pragma GCC visibility push(hidden)
extern const uint32_t SFU_RCP_C0[128], SFU_RSQRT_C0[128], SFU_SQRT_C0[128], SFU_EX2_C0[64], SFU_LG2_C0[64],
    SFU_SIN_C0[64], SFU_TANH_C0[51];
extern const uint32_t SFU_RCP_SLOPES[128], SFU_RSQRT_SLOPES[128], SFU_SQRT_SLOPES[128], SFU_EX2_SLOPES[64],
    SFU_LG2_SLOPES[64], SFU_SIN_SLOPES[64], SFU_TANH_SLOPES[51];
#pragma GCC visibility pop

typedef struct SfuTable {
    const uint32_t *c0, *slopes;
    int32_t c0_low, c1_sign, c2_sign; /* the same in all rows */
} SfuTable;

#define SFU_RCP ((SfuTable){SFU_RCP_C0, SFU_RCP_SLOPES, 0x1cf, -1, 1})       /* sums in units of 2^-40 */
#define SFU_RSQRT ((SfuTable){SFU_RSQRT_C0, SFU_RSQRT_SLOPES, 0x1ff, -1, 1}) /* 2^-40 */
#define SFU_SQRT ((SfuTable){SFU_SQRT_C0, SFU_SQRT_SLOPES, 0x1ff, 1, -1})    /* 2^-40 */
#define SFU_EX2 ((SfuTable){SFU_EX2_C0, SFU_EX2_SLOPES, 0x1e2, 1, 1})        /* 2^-38 */
#define SFU_LG2 ((SfuTable){SFU_LG2_C0, SFU_LG2_SLOPES, 0x145, 1, -1})       /* 2^-38 */
#define SFU_SIN ((SfuTable){SFU_SIN_C0, SFU_SIN_SLOPES, 0, 1, -1})           /* 2^-38 */
#define SFU_TANH ((SfuTable){SFU_TANH_C0, SFU_TANH_SLOPES, 0, 1, -1})        /* depends on the binade */

/* high * 2^SFU_LOW_BITS + low */
typedef struct SfuSum {
    uint32_t high, low;
} SfuSum;

/* x^2 / 2^19, as the sum of those partial products that are worth at least 2^19. Bits 9 and up give a plain square.
 * Each bit j from 2 to 8 adds x >> (18 - j): four such terms at a time are laid out in bytes, and summed into the top
 * byte by multiplying with their bits. */
ALWAYS_INLINE uint32_t sfu_square(uint32_t x) {
    const uint32_t every_7_bits = 0x204081; /* byte k of a product has the 7-bit factor shifted right by k */
    uint32_t terms = (x >> 10) * every_7_bits, bits = (x >> 2 & 127) * every_7_bits;
    uint32_t across = (terms & 0x0f1f3f7f) * (bits >> 3 & 0x01010101) + (terms << 4 & 0x01030700) * (bits & 0x010101);
    return ((x >> 9) * (x >> 9) >> 1) + (across >> 24);
}

/* `place` is a row's number, and then x. The row is unsigned so that it is fetched with plain loads, which on most
 * hosts are faster than a gather instruction. */
ALWAYS_INLINE SfuSum sfu_interpolate(SfuTable table, uint32_t place) {
    uint32_t row = place >> SFU_X_BITS;
    int32_t x = (int32_t)(place & ((1 << SFU_X_BITS) - 1));
    uint32_t slopes = table.slopes[row];
    int32_t c1 = (int32_t)(slopes & ((1 << SFU_C1_BITS) - 1)), c2 = (int32_t)(slopes >> SFU_C1_BITS);
    int32_t low = table.c0_low + table.c1_sign * (c1 * (x & ((1 << SFU_LOW_BITS) - 1))) +
                  table.c2_sign * (c2 * (int32_t)sfu_square((uint32_t)x));
    int32_t high = table.c1_sign * (c1 * (x >> SFU_LOW_BITS)) + (low >> SFU_LOW_BITS);
    return (SfuSum){table.c0[row] + (uint32_t)high, (uint32_t)low & ((1 << SFU_LOW_BITS) - 1)};
}

/* A fixed-point number in two parts, each of which an f32 holds exactly: coarse / 2^16 + fine / 2^38. */
typedef struct SfuFixed {
    int32_t coarse, fine;
} SfuFixed;

enum { SFU_FINE_MASK = (1 << 22) - 1 };

ALWAYS_INLINE SfuFixed sfu_fixed(SfuSum sum) {
    return (SfuFixed){(int32_t)(sum.high >> 13), (int32_t)((sum.high << SFU_LOW_BITS | sum.low) & SFU_FINE_MASK)};
}

ALWAYS_INLINE uint32_t sfu_truncate(SfuFixed number) {
    float coarse = (float)number.coarse * 0x1p-16F, fine = (float)number.fine * 0x1p-38F, nearest = coarse + fine;
    return f32_bits(nearest) - (nearest - coarse > fine);
}

/* The next three take the 23 bits of a fraction, after one for an odd exponent if they are roots. They give 24 bits,
 * whose leading one adds to the exponent that they are joined with; a reciprocal's result is doubled. */

ALWAYS_INLINE uint32_t sfu_rcp_significand(uint32_t fraction) {
    return sfu_interpolate(SFU_RCP, fraction << 1).high >> 7;
}

ALWAYS_INLINE uint32_t sfu_rsqrt_significand(uint32_t fraction) {
    uint32_t significand = sfu_interpolate(SFU_RSQRT, fraction).high >> 7;
    return fraction == 0 ? 1 << 24 : significand;
}

ALWAYS_INLINE uint32_t sfu_sqrt_significand(uint32_t fraction) {
    return sfu_interpolate(SFU_SQRT, fraction).high >> 8;
}

ALWAYS_INLINE uint32_t sfu_rcp(float value) {
    uint32_t bits = f32_bits(value);
    float magnitude = __builtin_fabsf(value);
    uint32_t result = (252U << 23) - (bits & F32_INFINITY) + sfu_rcp_significand(bits & F32_FRACTION);
    result = magnitude < 0x1p-126F ? F32_INFINITY : result;
    result = magnitude > 0x1p126F ? 0 : result;
    return value != value ? F32_NAN : result | (bits & F32_SIGN);
}

/* The result of a root or logarithm, given those for a positive normal number, for a zero and for infinity. */
ALWAYS_INLINE uint32_t sfu_of_positive(float value, uint32_t of_normal, uint32_t of_zero, uint32_t of_infinity) {
    uint32_t special = f32_bits(value) == F32_INFINITY ? of_infinity : F32_NAN;
    special = f32_bits(value) & F32_INFINITY ? special : of_zero;
    return f32_bits(value) - F32_LEAST_NORMAL < F32_INFINITY - F32_LEAST_NORMAL ? of_normal : special;
}

ALWAYS_INLINE uint32_t sfu_rsqrt(float value) {
    uint32_t raised = f32_bits(value) + (1 << 23);
    uint32_t result = (189U << 23) - (raised >> 24 << 23) + sfu_rsqrt_significand(raised & 0xffffff);
    return sfu_of_positive(value, result, (f32_bits(value) & F32_SIGN) | F32_INFINITY, 0);
}

ALWAYS_INLINE uint32_t sfu_sqrt(float value) {
    uint32_t raised = f32_bits(value) + (1 << 23);
    uint32_t result = (62U << 23) + (raised >> 24 << 23) + sfu_sqrt_significand(raised & 0xffffff);
    return sfu_of_positive(value, result, f32_bits(value) & F32_SIGN, F32_INFINITY);
}

/* The argument is cut to 23 binary places. A negative one is negated by inverting its bits, unless it is whole. */
ALWAYS_INLINE uint32_t sfu_ex2(float value) {
    int32_t fixed = (int32_t)((__builtin_fabsf(value) < 128 ? value : 128) * 0x1p23F);
    fixed -= (fixed < 0) & ((fixed & F32_FRACTION) != 0);
    uint32_t result = (126U << 23) + (uint32_t)(fixed & ~F32_FRACTION) +
                      (sfu_interpolate(SFU_EX2, (uint32_t)fixed & F32_FRACTION).high >> 6);
    result = value < -126 ? 0 : result;
    return value != value ? F32_NAN : result;
}

/* The exponent is added in fixed point. A negative sum is negated by inverting its bits, and 36 places are kept. */
ALWAYS_INLINE uint32_t sfu_lg2(float value) {
    uint32_t bits = f32_bits(value);
    SfuFixed sum = sfu_fixed(sfu_interpolate(SFU_LG2, bits & F32_FRACTION));
    sum.coarse += ((int32_t)(bits >> 23 & 0xff) - 127) * (1 << 16);
    int32_t negative = sum.coarse >> 31;
    uint32_t magnitude = sfu_truncate((SfuFixed){sum.coarse ^ negative, (sum.fine ^ negative) & (SFU_FINE_MASK - 3)});
    uint32_t result = bits == F32_ONE ? 0 : magnitude | ((uint32_t)negative & F32_SIGN);
    return sfu_of_positive(value, result, F32_SIGN | F32_INFINITY, F32_INFINITY);
}

/* The sine of |turns| + quarters / 4 whole turns, with the angle cut to 25 binary places. */
ALWAYS_INLINE uint32_t sfu_sine(float turns, uint32_t quarters) {
    uint32_t exponent = f32_bits(turns) >> 23 & 0xff, significand = (f32_bits(turns) & F32_FRACTION) | 1 << 23;
    uint32_t angle = (uint32_t)word_shift_left(TYPE_B32, significand, exponent - 125) |
                     (uint32_t)word_shift_right(TYPE_B32, significand, 125 - exponent);
    angle += quarters << 23;
    uint32_t mirrored = angle ^ (uint32_t)word_element(angle, 1, 23, true);
    return sfu_truncate(sfu_fixed(sfu_interpolate(SFU_SIN, mirrored & F32_FRACTION))) | (angle << 7 & F32_SIGN);
}

/* The table covers 2^-8 to 8. For each binade: its first row, the log of its number of rows, and its sums' units. */
#define SFU_BINADE(first_row, row_bits, scale) ((first_row) << SFU_X_BITS | (6 - (row_bits)) << 8 | (scale))

ALWAYS_INLINE uint32_t sfu_tanh(float value) {
    static const uint32_t binades[11] = {SFU_BINADE(0, 0, 38),  SFU_BINADE(1, 0, 38),  SFU_BINADE(2, 0, 38),
                                         SFU_BINADE(3, 1, 38),  SFU_BINADE(5, 1, 38),  SFU_BINADE(7, 2, 38),
                                         SFU_BINADE(11, 2, 38), SFU_BINADE(15, 2, 37), SFU_BINADE(19, 3, 37),
                                         SFU_BINADE(27, 4, 39), SFU_BINADE(43, 3, 39)};
    uint32_t bits = f32_bits(value), index = (bits >> 23 & 0xff) - (127 - 8);
    uint32_t binade = binades[index < 10 ? index : 10];
    uint32_t place = (binade >> SFU_X_BITS << SFU_X_BITS) + ((bits & F32_FRACTION) >> (binade >> 8 & 7));
    uint32_t result = sfu_truncate(sfu_fixed(sfu_interpolate(SFU_TANH, place))) + ((38 - (binade & 0xff)) << 23);
    result = __builtin_fabsf(value) < 8 ? result : F32_ONE;
    result = __builtin_fabsf(value) < 0x1p-8F ? bits : result;
    return value != value ? F32_NAN : result | (bits & F32_SIGN);
}
