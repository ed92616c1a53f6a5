/* level.h: what the files that are compiled for each CPU level give to one another. */
#pragma once

#include "vm/exec/hot/hot.h"
#include "vm/tensor/terms.h"

/* A warp's registers for one product, in the orders of plans.h. */
typedef struct Factors {
    const void *const *a, *const *b;
    const void *const *c; /* NULL for zeros */
    void *const *d;
    const uint32_t *metadata;
} Factors;

extern const TensorCode LEVELED(TENSOR_CODE);

/* product.c */
WarpFunction LEVELED(mma_run);
void LEVELED(product_run)(const Product *product, const Factors *factors);

/* tiles.c */
WarpFunction LEVELED(wgmma_run);

/* rows.c */
WarpFunction LEVELED(rows_load), LEVELED(rows_load_nibbles), LEVELED(rows_store), LEVELED(rows_transpose);
/* As 8 by 8 elements of 16 bits. The two may be the same. */
void LEVELED(tile_transpose)(void *to, const void *from);

/* wide.c: the products of f64, and of single bits. */
void LEVELED(product_of_doubles)(const Product *product, const Factors *factors);
void LEVELED(product_of_bits)(const Product *product, const Factors *factors);

/* decode.c. An 8-bit float that is widened has the exponent that it would have as an f16. */
void LEVELED(terms_decode)(Terms *terms, Type type, bool is_widened, const void *const *tiles, unsigned depth);
/* Takes out of the sum the elements whose bits in `present` are zeros. */
void LEVELED(terms_keep)(Terms *terms, Type type, const Tile *present, unsigned depth);

/* sum.c. Each adds the products to a patch, into another. */
void LEVELED(sum_floats)(const Summing *summing, const Terms *a, const Terms *b, const Patch *patch, Patch *results);
void LEVELED(sum_integers)(bool saturates, const Terms *a, const Terms *b, const Patch *patch, Patch *results);
