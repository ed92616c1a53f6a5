/* `wgmma`: fetches tiles from shared memory by their descriptors. Each warp multiplies its own 16 rows, and is done
 * when the instruction is issued. */
#include "vm/tensor/level.h"

enum { ADDRESS_MASK = (1 << 18) - 1, LINE_SHIFT = 7, WARPGROUP_WARPS = WARPGROUP_THREADS / WARP_SIZE };

typedef struct Descriptor {
    uint32_t start, leading, stride; /* in bytes */
    uint32_t base;                   /* the 128-byte line at which the swizzle's pattern starts */
    uint32_t row_tiles;              /* how many tiles share each row: 1, or 2 to 8 with a swizzle */
    bool is_transposed;
} Descriptor;

static uint32_t byte_field(uint64_t bits) {
    return (uint32_t)bits * TILE_ROW_BYTES & ADDRESS_MASK;
}

static Descriptor descriptor_read(const void *row, bool is_transposed) {
    static const uint8_t ROW_TILES[] = {1, 8, 4, 2};
    uint64_t bits = row_get(row, CLASS_64, 0);
    return (Descriptor){byte_field(bits), byte_field(bits >> 16), byte_field(bits >> 32),
                        bits >> 49 & 7,   ROW_TILES[bits >> 62],  is_transposed};
}

/* Where a tile's first row is, before the swizzle. `index` counts along m or n. */
static uint32_t tile_start(const Descriptor *descriptor, unsigned index, unsigned k) {
    bool is_swapped = descriptor->is_transposed && descriptor->row_tiles > 1;
    unsigned along = is_swapped ? index : k, across = is_swapped ? k : index;
    unsigned shift = (unsigned)__builtin_ctz(descriptor->row_tiles);
    return descriptor->start + across * descriptor->stride + (along >> shift) * descriptor->leading +
           (along & (descriptor->row_tiles - 1)) * TILE_ROW_BYTES;
}

static bool fetch(const WarpCall *call, const Descriptor *descriptor, unsigned index, unsigned k, Tile *tile) {
    const uint32_t start = tile_start(descriptor, index, k), row_tiles = descriptor->row_tiles;
    const Mover mover = mover_new(call, start, TILE_ROW_BYTES, false);
    for (size_t row = 0; row < TILE_ROWS; row++) {
        uint32_t address = (start + row * row_tiles * TILE_ROW_BYTES) & ADDRESS_MASK;
        address ^= (((address >> LINE_SHIFT) - descriptor->base) & (row_tiles - 1)) * TILE_ROW_BYTES;
        if (!mover_read(&mover, 0, address, tile->words + row * TILE_WORDS))
            return false;
    }
    if (descriptor->is_transposed)
        LEVELED(tile_transpose)(tile, tile);
    return true;
}

static bool fetch_a(const WarpCall *call, const WgmmaPlan *plan, Tile *tiles, const void **pointers) {
    const Product *product = &plan->product;
    Descriptor descriptor = descriptor_read(call->sources[WGMMA_A], plan->is_transposed[0]);
    unsigned first_row = (call->exec->group->first_warp + call->warp) % WARPGROUP_WARPS * product->height;
    for (unsigned row = 0; row < product->height; row++) {
        for (unsigned k = 0; k < product_a_depth(product); k++) {
            pointers[a_register(product, row, k)] = tiles;
            if (!fetch(call, &descriptor, first_row + row, k, tiles++))
                return false;
        }
    }
    return true;
}

static bool fetch_b(const WarpCall *call, const WgmmaPlan *plan, Tile *tiles, const void **pointers) {
    const Product *product = &plan->product;
    Descriptor descriptor = descriptor_read(call->sources[WGMMA_B], plan->is_transposed[1]);
    for (unsigned column = 0; column < product->width; column++) {
        for (unsigned k = 0; k < product->depth; k++) {
            pointers[b_register(product, column, k)] = tiles;
            if (!fetch(call, &descriptor, column, k, tiles++))
                return false;
        }
    }
    return true;
}

bool LEVELED(wgmma_run)(const WarpCall *call) {
    const WgmmaPlan *plan = call->plan;
    const void *const *accumulators = call->sources + WGMMA_ACCUMULATORS;
    Tile a_tiles[MAX_DEPTH], b_tiles[MAX_WIDTH * MAX_DEPTH];
    const void *a[MAX_DEPTH], *b[MAX_WIDTH * MAX_DEPTH];
    if ((!plan->has_a_in_registers && !fetch_a(call, plan, a_tiles, a)) || !fetch_b(call, plan, b_tiles, b))
        return false;
    Factors factors = {plan->has_a_in_registers ? accumulators + call->insn->detail->dest_count : a, b,
                       row_get(call->sources[WGMMA_KEEPS_D], CLASS_32, 0) ? accumulators : NULL, call->dests,
                       call->sources[WGMMA_METADATA]};
    LEVELED(product_run)(&plan->product, &factors);
    return true;
}
