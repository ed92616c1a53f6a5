#include "tools/debug/expression/fold.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SHORTEST_RUN = 4, MOST_GROUPS = 4, LONGEST_LIST = 8, MOST_RANGES = 6 };

/* The distance between neighbours, if it is always the same and there are enough of them; else 0. */
static unsigned lanes_stride(LaneMask lanes) {
    if (lane_count(lanes) < SHORTEST_RUN)
        return 0;
    unsigned next = lane_first(lanes), stride = lane_first(lanes & (lanes - 1)) - next;
    EACH_LANE (lane, lanes) {
        if (lane != next)
            return 0;
        next += stride;
    }
    return stride;
}

const char *lanes_text(Task *task, LaneMask lanes) {
    unsigned stride = lanes_stride(lanes);
    if (stride > 1) {
        unsigned first = lane_first(lanes);
        return task_format(task, "%u,%u,..,%u", first, first + stride, first + stride * (lane_count(lanes) - 1));
    }
    if (lane_count(lanes & ~(lanes << 1)) > MOST_RANGES)
        return task_format(task, "0x%08x", lanes);
    const char *text = "";
    while (lanes) {
        LaneMask run = lanes & ~(lanes + (lanes & -lanes));
        text = task_format(task, "%s%s%u", text, *text ? "," : "", lane_first(run));
        if (lane_count(run) > 1)
            text = task_format(task, "%s..%u", text, lane_first(run) + lane_count(run) - 1);
        lanes &= ~run;
    }
    return text;
}

const char *lanes_phrase(Task *task, LaneMask lanes) {
    return lanes ? task_format(task, "lane%s %s", lane_count(lanes) > 1 ? "s" : "", lanes_text(task, lanes))
                 : "no lanes";
}

const char *value_text(Task *task, const ValueType *type, uint64_t bits, Radix radix) {
    if (radix == RADIX_DECIMAL)
        return task_format(task, "%s", value_format(type, bits).text);
    if (radix == RADIX_HEX)
        return task_format(task, "0x%" PRIx64, bits);
    char digits[64];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + (bits & 1));
    while (bits >>= 1);
    return task_format(task, "0b%.*s", (int)(digits + sizeof digits - first), first);
}

/* What the VM fills registers and memory with. In fewer than four bytes it is too likely to be a real value. */
static bool value_is_unset(const LaneValues *values, unsigned lane) {
    unsigned size = values->type->size;
    return size >= sizeof(uint32_t) && values->bits[lane] == UINT64_C(0xcdcdcdcdcdcdcdcd) >> (64 - 8 * size);
}

bool value_suits_hex(const LaneValues *values, unsigned lane) {
    enum { LOWEST_ADDRESS_BIT = 45, ADDRESS_BITS = 51 };
    uint64_t bits = values->bits[lane];
    bool is_address = values->space || (bits >> LOWEST_ADDRESS_BIT && !(bits >> ADDRESS_BITS));
    return values->type->kind != VALUE_FLOAT && !value_is_unset(values, lane) &&
           (is_address || (values->is_only_bits && bits > 9));
}

typedef struct Folder {
    Task *task;
    const LaneValues *values;
    Radix radix;
    Folds folds;
} Folder;

static long double lane_number(const Folder *folder, unsigned lane) {
    uint64_t bits = folder->values->bits[lane];
    return folder->radix == RADIX_DECIMAL ? value_to_number(folder->values->type, bits) : (long double)bits;
}

static const char *lane_text(const Folder *folder, unsigned lane) {
    if (value_is_unset(folder->values, lane))
        return "unset";
    return value_text(folder->task, folder->values->type, folder->values->bits[lane], folder->radix);
}

static LaneMask lanes_like_first(const LaneValues *values, LaneMask among) {
    LaneMask alike = 0;
    EACH_LANE (lane, among)
        if (values->bits[lane] == values->bits[lane_first(among)])
            alike |= lane_bit(lane);
    return alike;
}

/* The first lanes of `among`, up to the first that is not in `wanted`. */
static LaneMask lanes_leading(LaneMask among, LaneMask wanted) {
    LaneMask others = among & ~wanted;
    return others ? among & (lane_bit(lane_first(others)) - 1) : among;
}

typedef struct Line {
    long double slope, intercept;
    LaneMask lanes;
} Line;

/* Whether a few digits give the number exactly. */
static bool is_short(const Folder *folder, long double number) {
    if (folder->values->type->kind == VALUE_FLOAT && folder->radix == RADIX_DECIMAL)
        return fabsl(number) < 1e9L && number * 256 == truncl(number * 256);
    return fabsl(number) < 0x1p64L && number == truncl(number);
}

/* Through the first two of the lanes, and as many more as follow it. */
static Line line_fit(const Folder *folder, LaneMask among) {
    Line line = {0};
    if (lane_count(among) < SHORTEST_RUN)
        return line;
    unsigned first = lane_first(among), second = lane_first(among & (among - 1));
    line.slope = (lane_number(folder, second) - lane_number(folder, first)) / (second - first);
    line.intercept = lane_number(folder, first) - line.slope * first;
    if (line.slope == 0 || !is_short(folder, line.slope) || !is_short(folder, line.intercept))
        return line;
    EACH_LANE (lane, among)
        if (lane_number(folder, lane) == line.slope * lane + line.intercept)
            line.lanes |= lane_bit(lane);
    line.lanes = lanes_leading(among, line.lanes);
    return line;
}

static const char *magnitude_text(const Folder *folder, long double number, Radix radix) {
    if (radix == RADIX_DECIMAL)
        return task_format(folder->task, "%.20Lg", fabsl(number));
    return value_text(folder->task, folder->values->type, (uint64_t)fabsl(number), radix);
}

static const char *line_text(const Folder *folder, Line line) {
    Task *task = folder->task;
    const char *intercept = magnitude_text(folder, line.intercept, folder->radix);
    const char *term = fabsl(line.slope) == 1
                           ? "lane"
                           : task_format(task, "%s*lane", magnitude_text(folder, line.slope, RADIX_DECIMAL));
    if (line.slope < 0 && line.intercept > 0)
        return task_format(task, "%s - %s", intercept, term);
    term = task_format(task, "%s%s", line.slope < 0 ? "-" : "", term);
    return line.intercept == 0 ? term : task_format(task, "%s %c %s", term, line.intercept < 0 ? '-' : '+', intercept);
}

static void fold_add(Folder *folder, LaneMask lanes, const char *text) {
    folder->folds.items[folder->folds.count++] = (Fold){lanes, text};
}

/* One fold for each value, if a few values are each shared by many lanes. */
static bool fold_by_value(Folder *folder) {
    LaneMask known = folder->values->known, rest = known;
    while (rest && folder->folds.count < MOST_GROUPS) {
        LaneMask alike = lanes_like_first(folder->values, rest);
        fold_add(folder, alike, lane_text(folder, lane_first(alike)));
        rest &= ~alike;
    }
    return !rest && (folder->folds.count <= 2 || lane_count(known) >= SHORTEST_RUN * folder->folds.count);
}

/* Runs of one value or along a line, with lists of what lies between them. */
static void fold_by_position(Folder *folder) {
    Fold *list = NULL;
    for (LaneMask rest = folder->values->known, taken; rest; rest &= ~taken) {
        Line line = line_fit(folder, rest);
        const char *text = lane_text(folder, lane_first(rest));
        taken = lanes_leading(rest, lanes_like_first(folder->values, rest));
        if (lane_count(taken | line.lanes) >= SHORTEST_RUN) {
            taken |= line.lanes;
            fold_add(folder, taken, line.lanes ? line_text(folder, line) : text);
            list = NULL;
            continue;
        }
        taken = lane_bit(lane_first(rest));
        if (list && lane_count(list->lanes) < LONGEST_LIST) {
            *list = (Fold){list->lanes | taken, task_format(folder->task, "%s %s", list->text, text)};
        } else {
            list = &folder->folds.items[folder->folds.count];
            fold_add(folder, taken, text);
        }
    }
}

Folds values_fold(Task *task, const LaneValues *values, Radix radix) {
    Folder by_value = {task, values, radix}, by_position = by_value;
    if (fold_by_value(&by_value))
        return by_value.folds;
    fold_by_position(&by_position);
    return by_position.folds;
}

const char *folds_text(Task *task, const Folds *folds, LaneMask all) {
    if (folds->count == 1 && folds->items[0].lanes == all)
        return folds->items[0].text;
    const char *text = NULL;
    for (const Fold *fold = folds->items; fold && fold < folds->items + folds->count; fold++)
        text = task_join(task, text, task_format(task, "%s: %s", lanes_text(task, fold->lanes), fold->text));
    return text ? text : "no value";
}
