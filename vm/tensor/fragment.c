/* `wmma.load` and `wmma.store`. Each lane moves its own elements: a word at a time where memory has them in a row. */
#include "vm/tensor/plans.h"

/* Moves one register, in pieces of `size` bytes. */
ALWAYS_INLINE bool move_register(const WarpCall *call, unsigned index, uint32_t size, bool stores) {
    const FragmentPlan *plan = call->plan;
    const WarpAddresses addresses = warp_addresses(call, plan->offset);
    const Mover mover = mover_new(call, warp_address(&addresses, 0, 0), size, stores);
    const uint64_t first_row = plan->corners[index].row, first_column = plan->corners[index].column;
    const unsigned pieces = size < 4 ? 4 / size : 1, bits = plan->bits, word_step = plan->word_step;
    const bool is_across = plan->is_across;
    const uint32_t *strides = call->sources[FRAGMENT_STRIDE];
    const char *from = stores ? call->sources[FRAGMENT_VALUES + index] : NULL;
    char *to = stores ? NULL : call->dests[index];
    for (size_t lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t row = first_row + lane / TILE_WORDS, column = first_column + lane % TILE_WORDS * word_step;
        uint64_t stride = strides[lane], element = is_across ? column * stride + row : row * stride + column;
        uint64_t address = warp_address(&addresses, lane, element * bits / 8);
        for (size_t piece = 0, at = lane * pieces * size; piece < pieces; piece++, at += size, address += stride * size)
            if (stores ? !mover_write(&mover, lane, address, from + at) : !mover_read(&mover, lane, address, to + at))
                return false;
    }
    return true;
}

ALWAYS_INLINE bool move_fragment(const WarpCall *call, bool stores) {
    const FragmentPlan *plan = call->plan;
    bool is_done = true;
    for (unsigned index = 0; is_done && index < plan->count; index++) {
        switch (plan->is_across || plan->bits == 64 ? plan->bits : 32) {
        case 8: is_done = move_register(call, index, 1, stores); break;
        case 16: is_done = move_register(call, index, 2, stores); break;
        case 32: is_done = move_register(call, index, 4, stores); break;
        default: is_done = move_register(call, index, 8, stores);
        }
    }
    return is_done;
}

bool fragment_load(const WarpCall *call) {
    return move_fragment(call, false);
}

bool fragment_store(const WarpCall *call) {
    return move_fragment(call, true);
}
