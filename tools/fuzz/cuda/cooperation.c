#include "tools/fuzz/cuda/cooperation.h"

#define SET_WORDS (ONLY(S32) | ONLY(U32))
#define SET_ATOMIC (SET_WORDS | ONLY(U64))

const Primitive primitives[] = {
    {"atomicAdd", PATTERN_ATOMIC, SET_ATOMIC, COMBINE_ADD},
    {"atomicSub", PATTERN_ATOMIC, SET_WORDS, COMBINE_SUB},
    {"atomicMin", PATTERN_ATOMIC, SET_ATOMIC | ONLY(S64), COMBINE_MIN},
    {"atomicMax", PATTERN_ATOMIC, SET_ATOMIC | ONLY(S64), COMBINE_MAX},
    {"atomicAnd", PATTERN_ATOMIC, SET_ATOMIC, COMBINE_AND},
    {"atomicOr", PATTERN_ATOMIC, SET_ATOMIC, COMBINE_OR},
    {"atomicXor", PATTERN_ATOMIC, SET_ATOMIC, COMBINE_XOR},
    {"atomicExch", PATTERN_ATOMIC, SET_ATOMIC, COMBINE_EXCHANGE},
    {"atomicCAS", PATTERN_ATOMIC, SET_ATOMIC, COMBINE_COMPARE_AND_SWAP},
    {"atomicInc", PATTERN_ATOMIC, ONLY(U32), COMBINE_INCREMENT},
    {"atomicDec", PATTERN_ATOMIC, ONLY(U32), COMBINE_DECREMENT},
    {"__syncthreads_count", PATTERN_BLOCK_FOLD, ONLY(BOOL), COMBINE_ADD},
    {"__syncthreads_and", PATTERN_BLOCK_FOLD, ONLY(BOOL), COMBINE_AND},
    {"__syncthreads_or", PATTERN_BLOCK_FOLD, ONLY(BOOL), COMBINE_OR},
    {"__shfl_sync", PATTERN_SHUFFLE_INDEX, ONLY(S32), .architecture = 70},
    {"__shfl_up_sync", PATTERN_SHUFFLE_UP, ONLY(S32), .architecture = 70},
    {"__shfl_down_sync", PATTERN_SHUFFLE_DOWN, ONLY(S32), .architecture = 70},
    {"__shfl_xor_sync", PATTERN_SHUFFLE_XOR, ONLY(S32), .architecture = 70},
    {"__ballot_sync", PATTERN_BALLOT, ONLY(BOOL), .architecture = 70},
    {"__all_sync", PATTERN_WARP_FOLD, ONLY(BOOL), COMBINE_AND, 70},
    {"__any_sync", PATTERN_WARP_FOLD, ONLY(BOOL), COMBINE_OR, 70},
    {"__match_any_sync", PATTERN_MATCH, ONLY(U32), .architecture = 70},
    {"__reduce_add_sync", PATTERN_WARP_FOLD, ONLY(U32), COMBINE_ADD, 80},
    {"__reduce_min_sync", PATTERN_WARP_FOLD, ONLY(S32), COMBINE_MIN, 80},
    {"__reduce_max_sync", PATTERN_WARP_FOLD, ONLY(S32), COMBINE_MAX, 80},
    {"__reduce_and_sync", PATTERN_WARP_FOLD, ONLY(U32), COMBINE_AND, 80},
    {"__reduce_or_sync", PATTERN_WARP_FOLD, ONLY(U32), COMBINE_OR, 80},
    {"__reduce_xor_sync", PATTERN_WARP_FOLD, ONLY(U32), COMBINE_XOR, 80},
};
const size_t primitive_count = COUNT_OF(primitives);

static __int128 combine(Combination combination, __int128 cell, __int128 value, __int128 compared) {
    switch (combination) {
    case COMBINE_ADD: return cell + value;
    case COMBINE_SUB: return cell - value;
    case COMBINE_MIN: return cell < value ? cell : value;
    case COMBINE_MAX: return cell > value ? cell : value;
    case COMBINE_AND: return cell & value;
    case COMBINE_OR: return cell | value;
    case COMBINE_XOR: return cell ^ value;
    case COMBINE_COMPARE_AND_SWAP: return cell == compared ? value : cell;
    case COMBINE_INCREMENT: return cell >= value ? 0 : cell + 1;
    case COMBINE_DECREMENT: return cell == 0 || cell > value ? value : cell - 1;
    default: return value;
    }
}

Datum primitive_combine(const Primitive *primitive, Datum cell, Datum value, Datum compared) {
    return datum_of_integer(
        cell.type, combine(primitive->combination, (__int128)cell.bits, (__int128)value.bits, (__int128)compared.bits));
}

unsigned primitive_source(const Primitive *primitive, unsigned thread, unsigned operand, unsigned width) {
    unsigned lane = thread % width;
    switch (primitive->pattern) {
    case PATTERN_SHUFFLE_UP: return lane >= operand ? thread - operand : thread;
    case PATTERN_SHUFFLE_DOWN: return lane + operand < width ? thread + operand : thread;
    case PATTERN_SHUFFLE_XOR: return thread ^ operand;
    default: return thread - lane + operand;
    }
}

Datum primitive_gather(const Primitive *primitive, unsigned thread, Threads members, const Datum *values) {
    if (primitive->pattern == PATTERN_BALLOT || primitive->pattern == PATTERN_MATCH) {
        Wide wanted = primitive->pattern == PATTERN_BALLOT ? 1 : values[thread].bits, lanes = 0;
        EACH_MEMBER (member, members)
            lanes |= (Wide)(values[member].bits == wanted) << member % WARP_LANES;
        return datum_of_integer(SCALAR_U32, lanes);
    }
    Datum total = datum_convert(values[thread], scalar_promote(values[thread].type));
    EACH_MEMBER (member, members & ~((Threads)1 << thread))
        total = primitive_combine(primitive, total, values[member], total);
    return total;
}
