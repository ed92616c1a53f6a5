/* A warp's product, a patch at a time. All of A is decoded first, and each column of B's tiles once. */
#include "vm/tensor/level.h"

enum { MAX_STEPS = 2, TERM_BITS = 25, COARSE_BITS = 13 };

static unsigned step_count(const Product *product) {
    return product->steps == STEPS_ONE ? 1 : MAX_STEPS;
}

static int least_exponent(const Product *product, Type type) {
    return type_least_exponent(product->steps == STEPS_BY_HALF_WORD ? TYPE_F16 : type);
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
    LEVELED(terms_decode)(terms, product->a, least_exponent(product, product->a), tiles, product->depth);
    if (type_is_float(product->a) && (product->is_sparse || product->steps != STEPS_ONE))
        LEVELED(terms_keep)(terms, product->a, present, product->depth);
    for (unsigned plane = 0; product->is_negated && plane < terms->planes; plane++)
        for (unsigned i = 0; i < WARP_SIZE; i++)
            terms->values[plane][i] = -terms->values[plane][i];
}

static void decode_b(const Product *product, const Factors *factors, unsigned column, Terms *terms) {
    Tile turned[MAX_DEPTH];
    const void *tiles[MAX_DEPTH];
    for (unsigned k = 0; k < product->depth; k++) {
        const uint32_t *words = factors->b[b_register(product, column, k)];
        tiles[k] = &turned[k];
        VECTORISE
        for (size_t i = 0; i < TILE_ROWS; i++)
            for (size_t word = 0; word < TILE_WORDS; word++)
                turned[k].words[word * TILE_ROWS + i] = words[i * TILE_WORDS + word];
    }
    LEVELED(terms_decode)(terms, product->b, least_exponent(product, product->b), tiles, product->depth);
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
                     .result_mask = product->is_coarse ? UINT32_MAX << (23 - COARSE_BITS) : UINT32_MAX,
                     .is_half = is_half};
}

static void add_to_patch(const Product *product, const Terms a[MAX_STEPS], const Terms *b, Patch *patch) {
    if (product->d == TYPE_S32) {
        LEVELED(sum_integers)(product->saturates, a, b, patch);
        return;
    }
    Summing summing = summing_of(product);
    if (product->steps != STEPS_BY_HALF_WORD) {
        for (unsigned step = 0; step < step_count(product); step++)
            LEVELED(sum_floats)(&summing, &a[step], b, patch);
        return;
    }
    Patch sum = {0};
    for (unsigned step = 0; step < MAX_STEPS; step++)
        LEVELED(sum_floats)(&summing, &a[step], b, &sum);
    for (unsigned i = 0; i < PATCH_SIZE; i++) {
        float total = patch->floats[i] + sum.floats[i];
        patch->words[i] = total != total ? F32_NAN : f32_bits(total);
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
            Patch patch;
            patch_read(&patch, product->c,
                       factors->c ? factors->c + patch_register(product, product->c, row, column) : NULL);
            add_to_patch(product, a[row], &b, &patch);
            patch_write(&patch, product->d, factors->d + patch_register(product, product->d, row, column));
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
