/* fold.h: says in a few words what 32 lanes hold. Nothing is lost: each known lane's value can be read back. */
#pragma once

#include "tools/debug/expression/values.h"

typedef enum Radix { RADIX_DECIMAL, RADIX_HEX, RADIX_BINARY } Radix;

/* "0..3,8", "1,3,..,31" for an even stride, or a mask in hexadecimal if they are scattered. */
const char *lanes_text(Task *task, LaneMask lanes);
/* "lane 5", "lanes 0..15" or "no lanes". */
const char *lanes_phrase(Task *task, LaneMask lanes);
const char *value_text(Task *task, const ValueType *type, uint64_t bits, Radix radix);
/* Whether a lane's value looks like an address, or like bits that no instruction takes as a number. */
bool value_suits_hex(const LaneValues *values, unsigned lane);

typedef struct Fold {
    LaneMask lanes;
    const char *text; /* "7", "4*lane + 256", or a list: "3 1 4" */
} Fold;

typedef struct Folds {
    unsigned count;
    Fold items[LANE_COUNT];
} Folds;

Folds values_fold(Task *task, const LaneValues *values, Radix radix);
/* On one line: "7", or "0..15: 7, 16..31: lane - 16". One fold names its lanes only if they are not `all`. */
const char *folds_text(Task *task, const Folds *folds, LaneMask all);
