/* The tensor cores' sum of floats, one element at a time. The terms are C and the exact products. A product's exponent
 * is the sum of its factors', each term is cut off a fixed distance below the greatest exponent, and what is left is
 * added exactly. */
#include "vm/tensor/terms.h"

#include <math.h>

enum { MAX_TERMS = MAX_FLOAT_PLANES * TILE_WORDS + 1 };

typedef struct TermList {
    double values[MAX_TERMS];
    unsigned count;
    int top; /* the greatest sum of two codes */
} TermList;

static void add_term(TermList *list, double value, int codes) {
    list->values[list->count++] = value;
    list->top = codes > list->top ? codes : list->top;
}

static int code_at(const Terms *terms, unsigned plane, unsigned at) {
    return (uint16_t)(terms->codes[plane / 2][at] >> plane % 2 * CODE_BITS);
}

static float sum_specials(const TermList *list) {
    double sum = 0;
    for (unsigned i = 0; i < list->count; i++)
        sum += isfinite(list->values[i]) ? 0 : list->values[i];
    return isnan(sum) ? f32_value(F32_NAN) : (float)sum;
}

static float round_sum(const Summing *summing, int64_t sum, int exponent) {
    Exact exact = {sum < 0, exponent, (uint64_t)(sum < 0 ? -sum : sum)};
    uint32_t bits = 0;
    if (summing->is_half)
        bits = f32_bits(f16_value((uint32_t)format_round(type_format(TYPE_F16), ROUND_RN, exact)));
    else if (fabs(ldexp((double)sum, exponent)) >= 0x1p128)
        bits = (exact.negative ? F32_SIGN : 0) | F32_INFINITY;
    else
        bits = (uint32_t)format_round(type_format(TYPE_F32), ROUND_RZ, exact) & summing->result_mask;
    return f32_value(bits == F32_SIGN ? 0 : bits);
}

float sum_exactly(const Summing *summing, const Terms *a, const Terms *b, unsigned row, unsigned column, float c) {
    TermList list = {0};
    add_term(&list, c, exponent_code(f32_bits(c), summing->least_exponent) + CODE_ONE);
    for (unsigned plane = 0; plane < a->planes; plane++) {
        for (unsigned word = 0; word < TILE_WORDS; word++) {
            unsigned left = row * TILE_WORDS + word, right = word * TILE_ROWS + column;
            if (code_at(a, plane, left) != CODE_ABSENT)
                add_term(&list, (double)a->values[plane][left] * b->values[plane][right],
                         code_at(a, plane, left) + code_at(b, plane, right));
        }
    }
    if (list.top >= CODE_SPECIAL)
        return sum_specials(&list);
    if (list.top < 2 * CODE_NUMBER)
        return 0;
    int exponent = list.top - 2 * CODE_ONE - summing->term_bits;
    double scale = ldexp(1, -exponent);
    int64_t sum = 0;
    for (unsigned i = 0; i < list.count; i++)
        sum += (int64_t)(list.values[i] * scale);
    return round_sum(summing, sum, exponent);
}
