/* The products whose elements no float can stand for: f64, and words of single bits. */
#include "vm/exec/handlers.h"
#include "vm/lanes/floating.h"
#include "vm/tensor/level.h"

/* Adds one tile's worth of products to an element. `a` and `b` are its row and its column of the tiles. */
ALWAYS_INLINE uint64_t add_doubles(const uint64_t *a, const uint64_t *b, uint64_t sum) {
    for (unsigned i = 0; i < TILE_WORDS; i++) {
        uint64_t next = fma_f64_quick((Mods){0}, a[i], b[i], sum);
        sum = UNLIKELY(f64_value(next) != f64_value(next)) ? fma_f64((Mods){0}, a[i], b[i], sum) : next;
    }
    return sum;
}

ALWAYS_INLINE uint64_t add_bits(bool is_xor, const uint32_t *a, const uint32_t *b, uint64_t sum) {
    for (unsigned i = 0; i < TILE_WORDS; i++)
        sum += (unsigned)__builtin_popcount(is_xor ? a[i] ^ b[i] : a[i] & b[i]);
    return sum;
}

/* One of the two registers of a patch. */
ALWAYS_INLINE void compute_register(const Product *product, const Factors *factors, Class class, unsigned row,
                                    unsigned column, unsigned parity) {
    unsigned index = patch_register(product, product->d, row, column) + parity;
    for (unsigned k = 0; k < product->depth; k++) {
        const void *a = factors->a[a_register(product, row, k)], *b = factors->b[b_register(product, column, k)];
        const void *c = k ? factors->d[index] : factors->c ? factors->c[index] : NULL;
        void *d = factors->d[index];
        for (size_t lane = 0; lane < WARP_SIZE; lane++) {
            size_t left = lane / TILE_WORDS * TILE_WORDS, right = (lane % TILE_WORDS * 2 + parity) * TILE_WORDS;
            uint64_t sum = c ? row_get(c, class, lane) : 0;
            row_set(d, class, lane,
                    class == CLASS_64
                        ? add_doubles((const uint64_t *)a + left, (const uint64_t *)b + right, sum)
                        : add_bits(product->is_xor, (const uint32_t *)a + left, (const uint32_t *)b + right, sum));
        }
    }
}

ALWAYS_INLINE void compute(const Product *product, const Factors *factors, Class class) {
    for (unsigned column = 0; column < product->width; column++)
        for (unsigned row = 0; row < product->height; row++)
            for (unsigned parity = 0; parity < 2; parity++)
                compute_register(product, factors, class, row, column, parity);
}

void LEVELED(product_of_doubles)(const Product *product, const Factors *factors) {
    host_set_rounding(product->round);
    compute(product, factors, CLASS_64);
    host_set_rounding(ROUND_RN);
}

void LEVELED(product_of_bits)(const Product *product, const Factors *factors) {
    compute(product, factors, CLASS_32);
}
