/* plans.h: what translation tells the matrix instructions' functions.
 *
 * All of them deal in tiles. A tile is what one register holds across a warp: 8 rows of 4 words, where lane 4r + i has
 * word i of row r. A tile of A has 8 of its rows, and a tile of B has 8 of its columns; along their words runs k. An
 * 8 by 8 patch of C or D is one tile of f16, or else two: its even columns, then its odd ones. */
#pragma once

#include "vm/tensor/warp.h"

enum { TILE_ROWS = 8, TILE_WORDS = 4, TILE_ROW_BYTES = 16, PATCH_SIZE = TILE_ROWS * TILE_ROWS };
enum { MAX_HEIGHT = 4, MAX_WIDTH = 32, MAX_DEPTH = 4 };

typedef struct Tile {
    _Alignas(64) uint32_t words[WARP_SIZE];
} Tile;

/* How the GPU splits one instruction into sums, each of which is rounded. */
typedef enum __attribute__((packed)) Steps {
    STEPS_ONE,
    STEPS_BY_TILE,      /* each of A's two tiles in turn */
    STEPS_BY_HALF_WORD, /* as f16, from zero: the low half of each word of A, then the high; C is added last */
} Steps;

/* One warp's D = A * B + C. */
typedef struct Product {
    Type a, b, c, d;
    uint8_t height, width, depth; /* in tiles; a sparse A has half that depth */
    Steps steps;
    bool is_coarse; /* it keeps 13 bits of each term and of the result */
    bool is_sparse, is_negated, saturates, is_xor;
    uint8_t selector;
    Round round;
} Product;

static inline unsigned product_a_depth(const Product *product) {
    return product->is_sparse ? product->depth / 2U : product->depth;
}

static inline unsigned patch_tiles(Type type) {
    return type == TYPE_F16 ? 1 : 2;
}

/* The order of each fragment's registers. A goes down 16 rows at a time. */
static inline unsigned a_register(const Product *product, unsigned row, unsigned k) {
    return product->height == 1 ? k : (row / 2 * product_a_depth(product) + k) * 2 + row % 2;
}

static inline unsigned b_register(const Product *product, unsigned column, unsigned k) {
    return column * product->depth + k;
}

static inline unsigned patch_register(const Product *product, Type type, unsigned row, unsigned column) {
    return (column * product->height + row) * patch_tiles(type);
}

/* `mma` and `wmma.mma`. The operands are A, B, C and any metadata. A register of D may be the same one of C. */
typedef struct MmaPlan {
    WarpFunction *run;
    Product product;
    uint8_t first_b, first_c, metadata;
    bool is_column_major[2]; /* of A and B, where a warp is quartered */
} MmaPlan;

/* `wgmma`. A's descriptor is left out where A follows the accumulators, in registers. */
enum { WGMMA_A, WGMMA_B, WGMMA_METADATA, WGMMA_KEEPS_D, WGMMA_ACCUMULATORS };

typedef struct WgmmaPlan {
    WarpFunction *run;
    Product product;
    bool has_a_in_registers;
    bool is_transposed[2];
} WgmmaPlan;

/* `ldmatrix` and `stmatrix`, whose operands are an address and any tiles; and `movmatrix`. */
typedef struct RowsPlan {
    WarpFunction *run;
    uint64_t offset;
    uint8_t count;
    bool is_transposed;
} RowsPlan;

/* `wmma.load` and `wmma.store`. */
enum { FRAGMENT_ADDRESS, FRAGMENT_STRIDE, FRAGMENT_VALUES };
enum { MAX_WMMA_REGISTERS = 8 };

typedef struct FragmentPlan {
    WarpFunction *run;
    uint64_t offset;
    uint8_t bits;      /* of an element */
    uint8_t word_step; /* in elements, from one word of a tile's row to the next */
    bool is_across;    /* a tile's rows lie across memory's */
    uint8_t count;
    struct Corner {
        uint8_t row, column; /* of a register's first element, as its tile sees them */
    } corners[MAX_WMMA_REGISTERS];
} FragmentPlan;

/* The functions that are compiled for each CPU level, and the rest. */
typedef struct TensorCode {
    WarpFunction *mma, *wgmma, *load_rows, *load_nibbles, *store_rows, *transpose;
} TensorCode;

WarpFunction fragment_load, fragment_store, quarters_multiply;
