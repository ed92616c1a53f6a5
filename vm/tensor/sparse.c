/* A sparse A stores two of every four units along k: bytes for elements of up to 8 bits, and else pairs of bytes. The
 * metadata has two bits for each stored unit, which say which of the four it is. */
#include "vm/tensor/terms.h"

/* The indices for one row of a stored tile. A row's four lanes hold them; the selector says which lanes. */
ALWAYS_INLINE uint32_t row_indices(const Product *product, unsigned unit, const uint32_t lanes[TILE_WORDS],
                                   unsigned half, unsigned k) {
    unsigned place = product->selector * product_a_depth(product) + k;
    return unit == 1 ? lanes[(2 * place + half) % TILE_WORDS] : lanes[place % TILE_WORDS] >> 16 * half;
}

ALWAYS_INLINE void expand_tile(const Product *product, unsigned unit, const char *stored, const uint32_t *metadata,
                               unsigned half, unsigned k, uint32_t mask, Tile dense[2], Tile present[2]) {
    const unsigned units = TILE_ROW_BYTES / unit;
    for (unsigned row = 0; row < TILE_ROWS; row++) {
        uint32_t indices = row_indices(product, unit, metadata + row * TILE_WORDS, half, k);
        UNROLL
        for (unsigned i = 0; i < units; i++) {
            unsigned tile = 2 * i / units,
                     to = row * TILE_ROW_BYTES + (i / 2 * 4 % units + (indices >> 2 * i & 3)) * unit;
            memcpy((char *)&dense[tile] + to, stored + row * TILE_ROW_BYTES + i * unit, unit);
            memcpy((char *)&present[tile] + to, (const char *)&mask + i * unit % sizeof mask, unit);
        }
    }
}

void sparse_expand(const Product *product, const void *const *a, const uint32_t *metadata, unsigned row, uint32_t mask,
                   Tile *dense, Tile *present) {
    memset(dense, 0, product->depth * sizeof *dense);
    memset(present, 0, product->depth * sizeof *present);
    for (size_t k = 0; k < product_a_depth(product); k++) {
        const char *stored = a[a_register(product, row, k)];
        if (type_bits(product->a) > 8)
            expand_tile(product, 2, stored, metadata, row, k, mask, dense + 2 * k, present + 2 * k);
        else
            expand_tile(product, 1, stored, metadata, row, k, mask, dense + 2 * k, present + 2 * k);
    }
}
