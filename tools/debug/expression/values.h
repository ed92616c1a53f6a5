/* values.h: a value for each lane of a warp, and C's arithmetic on all of them at once.
 * - A lane may have no value: it has no thread, or divided by zero, or read outside memory. That spreads to results.
 * - Bits above a value's size are zero. */
#pragma once

#include "tools/debug/expression/parse.h"

enum { LANE_COUNT = 32 };

typedef uint32_t LaneMask;

#define EVERY_LANE UINT32_MAX
#define EACH_LANE(lane, mask)                                                                                \
    for (unsigned lane##_rest = (mask), (lane) = 0; lane##_rest && ((lane) = lane_first(lane##_rest), true); \
         lane##_rest &= lane##_rest - 1)

static inline unsigned lane_first(LaneMask mask) {
    return (unsigned)__builtin_ctz(mask);
}

static inline unsigned lane_count(LaneMask mask) {
    return (unsigned)__builtin_popcount(mask);
}

static inline LaneMask lane_bit(unsigned lane) {
    return (LaneMask)1 << lane;
}

typedef struct LaneValues {
    const ValueType *type;
    bool is_untyped;   /* declared as bits: `type` says how to show it, and as an integer it counts as signed */
    bool is_only_bits; /* and no instruction takes it as a number */
    LaneMask known;
    const char *space;        /* for an address, its state space; NULL if it is generic, or not known to be one */
    const ValueType *element; /* what an address points to, or NULL */
    uint64_t bits[LANE_COUNT];
} LaneValues;

LaneValues values_uniform(const ValueType *type, uint64_t bits);
/* 1 in some lanes and 0 in the rest. */
LaneValues values_of_mask(LaneMask ones, LaneMask known);
/* The lanes whose value is known and is not zero. */
LaneMask values_truth(const LaneValues *values);

/* Keeps the numbers, as a C cast does; but bits with no type are read as any type of their size. */
LaneValues values_convert(const LaneValues *values, const ValueType *type);
/* `a` where `mask` has the lane, and `b` elsewhere. */
LaneValues values_choose(LaneMask mask, const LaneValues *a, const LaneValues *b);
/* These leave the result in `a`. They take the operators that evaluate all their operands. */
bool values_apply_unary(Task *task, ExpressionKind kind, LaneValues *a);
bool values_apply_binary(Task *task, ExpressionKind kind, LaneValues *a, const LaneValues *b);
