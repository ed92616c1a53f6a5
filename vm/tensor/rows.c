/* `ldmatrix`, `stmatrix` and `movmatrix`. Lane 8t + r gives the address of row r of tile t. */
#include "vm/tensor/level.h"

typedef uint16_t Halves __attribute__((vector_size(TILE_ROW_BYTES)));

/* Three perfect shuffles of the rows make a transposition. */
void LEVELED(tile_transpose)(void *to, const void *from) {
    Halves rows[TILE_ROWS], next[TILE_ROWS];
    memcpy(rows, from, sizeof rows);
    UNROLL
    for (unsigned round = 0; round < 3; round++) {
        UNROLL
        for (size_t i = 0; i < TILE_ROWS / 2; i++) {
            next[2 * i] = __builtin_shufflevector(rows[i], rows[i + TILE_ROWS / 2], 0, 8, 1, 9, 2, 10, 3, 11);
            next[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + TILE_ROWS / 2], 4, 12, 5, 13, 6, 14, 7, 15);
        }
        UNROLL
        for (unsigned i = 0; i < TILE_ROWS; i++)
            rows[i] = next[i];
    }
    memcpy(to, rows, sizeof rows);
}

bool LEVELED(rows_load)(const WarpCall *call) {
    const RowsPlan *plan = call->plan;
    const WarpAddresses addresses = warp_addresses(call, plan->offset);
    const Mover mover = mover_new(call, 0, TILE_ROW_BYTES, false);
    for (unsigned index = 0; index < plan->count; index++) {
        char *tile = call->dests[index];
        for (size_t row = 0, lane = index * TILE_ROWS; row < TILE_ROWS; row++, lane++)
            if (!mover_read(&mover, lane, warp_address(&addresses, lane, 0), tile + row * TILE_ROW_BYTES))
                return false;
        if (plan->is_transposed)
            LEVELED(tile_transpose)(tile, tile);
    }
    return true;
}

/* A row is sixteen signed nibbles, and each becomes a byte. */
bool LEVELED(rows_load_nibbles)(const WarpCall *call) {
    const RowsPlan *plan = call->plan;
    const WarpAddresses addresses = warp_addresses(call, plan->offset);
    const Mover mover = mover_new(call, 0, sizeof(uint64_t), false);
    for (unsigned lane = 0; lane < plan->count * TILE_ROWS; lane++) {
        int8_t *row = (int8_t *)call->dests[lane / TILE_ROWS] + lane % TILE_ROWS * TILE_ROW_BYTES;
        uint64_t nibbles = 0;
        if (!mover_read(&mover, lane, warp_address(&addresses, lane, 0), &nibbles))
            return false;
        for (unsigned i = 0; i < TILE_ROW_BYTES; i++)
            row[i] = (int8_t)((int)((nibbles >> 4 * i & 15) ^ 8) - 8);
    }
    return true;
}

bool LEVELED(rows_store)(const WarpCall *call) {
    const RowsPlan *plan = call->plan;
    const WarpAddresses addresses = warp_addresses(call, plan->offset);
    const Mover mover = mover_new(call, 0, TILE_ROW_BYTES, true);
    for (unsigned index = 0; index < plan->count; index++) {
        Tile turned;
        const char *tile = call->sources[1 + index];
        if (plan->is_transposed) {
            LEVELED(tile_transpose)(&turned, tile);
            tile = (const char *)&turned;
        }
        for (size_t row = 0, lane = index * TILE_ROWS; row < TILE_ROWS; row++, lane++)
            if (!mover_write(&mover, lane, warp_address(&addresses, lane, 0), tile + row * TILE_ROW_BYTES))
                return false;
    }
    return true;
}

bool LEVELED(rows_transpose)(const WarpCall *call) {
    LEVELED(tile_transpose)(call->dests[0], call->sources[0]);
    return true;
}
