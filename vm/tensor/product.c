/* A warp's product, a patch at a time. All of A is decoded first, and each column of B's tiles once. */
#include "vm/tensor/level.h"

enum { MAX_STEPS = 2, TERM_BITS = 25, COARSE_BITS = 13 };

static unsigned step_count(const Product *product) {
    return product->steps == STEPS_ONE ? 1 : MAX_STEPS;
}

/* The bits of each word of A's tile `k` that a step sums. */
static uint32_t step_mask(const Product *product, unsigned step, unsigned k) {
    if (product->steps == STEPS_BY_HALF_WORD)
        return (uint32_t)UINT16_MAX << 16 * step;
    return product->steps == STEPS_ONE || k == step ? UINT32_MAX : 0;
}

static void decode_a(const Product *product, const Factors *factors, unsigned row, unsigned step, Terms *terms) {
    Tile dense[MAX_DEPTH], present[MAX_DEPTH];
    const void *tiles[MAX_DEPTH];
    for (unsigned k = 0; k < product->depth; k++) {
        tiles[k] = product->is_sparse ? &dense[k] : factors->a[a_register(product, row, k)];
        if (product->steps != STEPS_ONE)
            row_fill(&present[k], CLASS_32, step_mask(product, step, k));
    }
    if (product->is_sparse)
        sparse_expand(product, factors->a, factors->metadata, row, step_mask(product, step, 0), dense, present);
    LEVELED(terms_decode)(terms, product->a, product->steps == STEPS_BY_HALF_WORD, tiles, product->depth);
    if (type_is_float(product->a) && (product->is_sparse || product->steps != STEPS_ONE))
        LEVELED(terms_keep)(terms, product->a, present, product->depth);
    for (unsigned plane = 0; product->is_negated && plane < terms->planes; plane++)
        for (unsigned i = 0; i < WARP_SIZE; i++)
            terms->values[plane][i] = -terms->values[plane][i];
}

typedef uint32_t TileRow __attribute__((vector_size(TILE_ROW_BYTES)));

/* Gathers each word of the rows, four rows at a time. */
ALWAYS_INLINE void turn_words(TileRow *to, const TileRow *rows) {
    for (size_t half = 0; half < 2; half++, rows += TILE_WORDS) {
        TileRow low[2], high[2];
        for (size_t i = 0; i < 2; i++) {
            low[i] = __builtin_shufflevector(rows[i], rows[i + 2], 0, 4, 1, 5);
            high[i] = __builtin_shufflevector(rows[i], rows[i + 2], 2, 6, 3, 7);
        }
        to[half] = __builtin_shufflevector(low[0], low[1], 0, 4, 1, 5);
        to[2 + half] = __builtin_shufflevector(low[0], low[1], 2, 6, 3, 7);
        to[4 + half] = __builtin_shufflevector(high[0], high[1], 0, 4, 1, 5);
        to[6 + half] = __builtin_shufflevector(high[0], high[1], 2, 6, 3, 7);
    }
}

static void decode_b(const Product *product, const Factors *factors, unsigned column, Terms *terms) {
    Tile turned[MAX_DEPTH];
    const void *tiles[MAX_DEPTH];
    for (unsigned k = 0; k < product->depth; k++) {
        tiles[k] = &turned[k];
        turn_words((TileRow *)&turned[k], factors->b[b_register(product, column, k)]);
    }
    LEVELED(terms_decode)(terms, product->b, product->steps == STEPS_BY_HALF_WORD, tiles, product->depth);
}

/* `tiles` is NULL for zeros. */
ALWAYS_INLINE void patch_read(Patch *patch, Type type, const void *const *tiles) {
    if (!tiles) {
        memset(patch, 0, sizeof *patch);
    } else if (type == TYPE_F16) {
        const uint16_t *halves = tiles[0];
        VECTORISE
        for (unsigned i = 0; i < PATCH_SIZE; i++)
            patch->floats[i] = f16_value(halves[i]);
    } else {
        const uint32_t *even = tiles[0], *odd = tiles[1];
        VECTORISE
        for (size_t i = 0; i < WARP_SIZE; i++) {
            patch->words[2 * i] = even[i];
            patch->words[2 * i + 1] = odd[i];
        }
    }
}

ALWAYS_INLINE void patch_write(const Patch *patch, Type type, void *const *tiles) {
    if (type == TYPE_F16) {
        uint16_t *halves = tiles[0];
        VECTORISE
        for (unsigned i = 0; i < PATCH_SIZE; i++)
            halves[i] = (uint16_t)f16_nearest(patch->floats[i]);
    } else {
        uint32_t *even = tiles[0], *odd = tiles[1];
        VECTORISE
        for (size_t i = 0; i < WARP_SIZE; i++) {
            even[i] = patch->words[2 * i];
            odd[i] = patch->words[2 * i + 1];
        }
    }
}

static Summing summing_of(const Product *product) {
    bool is_half = product->c == TYPE_F16 && product->d == TYPE_F16;
    return (Summing){.term_bits = product->is_coarse ? COARSE_BITS : TERM_BITS,
                     .least_exponent = type_least_exponent(is_half ? TYPE_F16 : TYPE_F32),
                     .result_mask = product->is_coarse && !is_half ? UINT32_MAX << (23 - COARSE_BITS) : UINT32_MAX,
                     .is_half = is_half};
}

static void sum_in_halves(const Summing *summing, const Terms a[MAX_STEPS], const Terms *b, const Patch *c, Patch *d) {
    static const Patch ZEROS;
    Patch first;
    LEVELED(sum_floats)(summing, &a[0], b, &ZEROS, &first);
    LEVELED(sum_floats)(summing, &a[1], b, &first, d);
    for (unsigned i = 0; i < PATCH_SIZE; i++) {
        float total = c->floats[i] + d->floats[i];
        d->words[i] = total != total ? F32_NAN : f32_bits(total);
    }
}

static void sum_patch(const Product *product, const Terms a[MAX_STEPS], const Terms *b, const Patch *c, Patch *d) {
    Summing summing = summing_of(product);
    if (product->d == TYPE_S32) {
        LEVELED(sum_integers)(product->saturates, a, b, c, d);
    } else if (product->steps == STEPS_ONE) {
        LEVELED(sum_floats)(&summing, a, b, c, d);
    } else if (product->steps == STEPS_BY_TILE) {
        Patch first;
        LEVELED(sum_floats)(&summing, &a[0], b, c, &first);
        LEVELED(sum_floats)(&summing, &a[1], b, &first, d);
    } else {
        sum_in_halves(&summing, a, b, c, d);
    }
}

static void product_of_terms(const Product *product, const Factors *factors) {
    Terms a[MAX_HEIGHT][MAX_STEPS], b;
    for (unsigned row = 0; row < product->height; row++)
        for (unsigned step = 0; step < step_count(product); step++)
            decode_a(product, factors, row, step, &a[row][step]);
    for (unsigned column = 0; column < product->width; column++) {
        decode_b(product, factors, column, &b);
        for (unsigned row = 0; row < product->height; row++) {
            Patch c, d;
            patch_read(&c, product->c,
                       factors->c ? factors->c + patch_register(product, product->c, row, column) : NULL);
            sum_patch(product, a[row], &b, &c, &d);
            patch_write(&d, product->d, factors->d + patch_register(product, product->d, row, column));
        }
    }
}

void LEVELED(product_run)(const Product *product, const Factors *factors) {
    if (product->a == TYPE_F64)
        LEVELED(product_of_doubles)(product, factors);
    else if (product->a == TYPE_B1)
        LEVELED(product_of_bits)(product, factors);
    else
        product_of_terms(product, factors);
}

bool LEVELED(mma_run)(const WarpCall *call) {
    const MmaPlan *plan = call->plan;
    const void *const *sources = call->sources;
    Factors factors = {sources, sources + plan->first_b, sources + plan->first_c, call->dests,
                       plan->product.is_sparse ? sources[plan->metadata] : NULL};
    LEVELED(product_run)(&plan->product, &factors);
    return true;
}
