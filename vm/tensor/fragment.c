/* `wmma.load` and `wmma.store`. Each lane moves its own elements: a word at a time where memory has them in a row. */
#include "vm/tensor/plans.h"

/* Moves one register, in pieces of `size` bytes. */
ALWAYS_INLINE bool move_register(const WarpCall *call, unsigned index, uint32_t size, bool stores) {
    const FragmentPlan plan = *(const FragmentPlan *)call->plan;
    const unsigned pieces = size < 4 ? 4 / size : 1;
    const uint32_t *strides = call->sources[FRAGMENT_STRIDE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t row = plan.corners[index].row + lane / TILE_WORDS, stride = strides[lane];
        uint64_t column = plan.corners[index].column + lane % TILE_WORDS * plan.word_step;
        uint64_t element = plan.is_across ? column * stride + row : row * stride + column;
        uint64_t address = warp_address(call, plan.offset + element * plan.bits / 8, lane);
        for (size_t at = lane * pieces; at < (lane + 1) * pieces; at++, address += stride * size)
            if (stores ? !warp_write(call, lane, address,
                                     (const char *)call->sources[FRAGMENT_VALUES + index] + at * size, size)
                       : !warp_read(call, lane, address, (char *)call->dests[index] + at * size, size))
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
