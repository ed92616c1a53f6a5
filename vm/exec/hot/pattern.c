/* Works on whole rows of addresses or indices: finds how they lie, checks them, and adds them up. */
#include "vm/exec/hot/transfer.h"

static const _Alignas(64) uint32_t LANE_NUMBER[WARP_SIZE] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                             11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                             22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

ALWAYS_INLINE uint32_t lanes_in_line(const void *row, Class class, uint64_t first, int32_t stride) {
    _Alignas(64) int32_t truths[WARP_SIZE];
    for (unsigned i = 0; i < WARP_SIZE; i++) {
        int32_t distance = (int32_t)(LANE_NUMBER[i] * (uint32_t)stride);
        truths[i] =
            -(int32_t)(class == CLASS_64 ? row_get(row, class, i) == first + (uint64_t)(int64_t)distance
                                         : (uint32_t)row_get(row, class, i) == (uint32_t)first + (uint32_t)distance);
    }
    return row_signs(truths);
}

ALWAYS_INLINE void find_pattern(RowPattern *pattern, const void *row, Class class) {
    uint64_t first = row_get(row, class, 0), beyond_32_bits = 0;
    int32_t stride = (int32_t)row_distance(row, class == CLASS_64, 1);
    int64_t span = (int64_t)stride * (WARP_SIZE - 1);
    if (span == row_distance(row, class == CLASS_64, WARP_SIZE - 1) &&
        lanes_in_line(row, class, first, stride) == ALL_LANES) {
        *pattern =
            (RowPattern){stride, span < 0 ? (int32_t)span : 0, span < 0 ? 0 : (int32_t)span, (uint32_t)stride, true};
        return;
    }
    _Alignas(64) int32_t distances[WARP_SIZE];
    int32_t lowest = 0, highest = 0;
    uint32_t bits = 0, uneven = 0;
    for (unsigned i = 0; i < WARP_SIZE; i++) {
        uint64_t distance = row_get(row, class, i) - first;
        beyond_32_bits |= class == CLASS_64 ? (distance + (1U << 31)) >> 32 : 0;
        distances[i] = (int32_t)distance;
        lowest = distances[i] < lowest ? distances[i] : lowest;
        highest = distances[i] > highest ? distances[i] : highest;
        bits |= (uint32_t)distance;
    }
    for (unsigned run = 0; run < WARP_SIZE; run += RUN_LANES)
        for (unsigned i = 0; i < RUN_LANES; i++)
            uneven |= (uint32_t)distances[run + i] - (uint32_t)distances[run] - LANE_NUMBER[i] * (uint32_t)stride;
    /* With distances under 2^30, no run can have wrapped. */
    bool is_even = !uneven && lowest > INT32_MIN / 2 && highest < INT32_MAX / 2;
    *pattern = (RowPattern){is_even ? stride : PATTERN_IRREGULAR, lowest, highest, bits, false, beyond_32_bits != 0};
}

void LEVELED(find_pattern)(Slot *slot, bool is_wide) {
    if (is_wide)
        find_pattern(&slot->pattern, slot->rows, CLASS_64);
    else
        find_pattern(&slot->pattern, slot->rows, CLASS_32);
    slot->shape |= SHAPE_PATTERNED;
}

/* Offsets into a window of under 2 GB, which are `bias` plus a lane's value times `scale`. */
typedef struct Window {
    uint64_t bias;
    uint32_t scale, size, last; /* of an access, and the highest offset at which one fits */
    /* For 32-bit lanes: the values that cannot overflow an offset are `least` and the next `range`. */
    uint32_t least, range;
} Window;

/* Sets the sign of a lane's doubt if its access is not allowed. */
ALWAYS_INLINE void find_offsets(int32_t *offsets, int32_t *doubts, const void *row, Class class, Window window) {
    VECTORISE
    for (unsigned i = 0; i < WARP_SIZE; i++) {
        uint64_t wide = row_get(row, class, i) + window.bias;
        uint32_t value = (uint32_t)row_get(row, class, i), distance = value - window.least;
        uint32_t offset = class == CLASS_64 ? (uint32_t)wide : value * window.scale + (uint32_t)window.bias;
        uint32_t is_far =
            class == CLASS_64 ? (uint32_t)(wide >> 32) | -(uint32_t)(wide >> 32) : distance | (window.range - distance);
        offsets[i] = (int32_t)offset;
        doubts[i] |= (int32_t)(is_far | offset | (window.last - offset) | -(offset & (window.size - 1)));
    }
}

ALWAYS_INLINE bool has_dense_runs(const int32_t *offsets, uint32_t size) {
    typedef uint32_t Run __attribute__((vector_size(4 * RUN_LANES)));
    const Run steps = (Run){0, 1, 2, 3, 4, 5, 6, 7} * size;
    Run uneven = {0};
    for (unsigned first = 0; first < WARP_SIZE; first += RUN_LANES)
        uneven |= *(const Run *)(offsets + first) ^ (steps + (uint32_t)offsets[first]);
    return !lanes_any(uneven);
}

ALWAYS_INLINE bool plan_gather(Gather *gather, Exec *exec, const Insn *insn, const Addresses *addresses, bool writes,
                               Class class) {
    enum { REACH = 1 << 29 };
    const Lanes active = exec->cursor.active;
    unsigned first_warp = (unsigned)__builtin_ctz(gather->rows) - 1,
             first_lane = (unsigned)__builtin_ctz(active[first_warp]);
    uint64_t value = row_get(addresses_row(addresses, first_warp), class, first_lane);
    uint64_t address = address_in_row(addresses, class == CLASS_64, addresses_row(addresses, first_warp), first_lane);
    Region region = likely_region(exec, insn, address, writes);
    if (!region_holds(&region, address, insn->size) || address & (insn->size - 1U))
        return false;
    uint64_t below = address - region.base < REACH ? address - region.base : REACH,
             above = region.base + region.size - insn->size - address;
    below &= -(uint64_t)insn->size;
    Window window = {addresses->base - (address - below), (uint32_t)addresses->scale, insn->size,
                     (uint32_t)(below + (above < REACH ? above : REACH))};
    if (class == CLASS_32) {
        int64_t index = (int64_t)type_extend(addresses->is_unsigned ? TYPE_U32 : TYPE_S32, value),
                reach = REACH >> (31 - __builtin_clz(window.scale));
        int64_t least = addresses->is_unsigned ? 0 : INT32_MIN, most = least + UINT32_MAX;
        least = index - reach > least ? index - reach : least;
        window.least = (uint32_t)least;
        window.range = (uint32_t)((index + reach < most ? index + reach : most) - least);
    }
    _Alignas(64) int32_t doubts[WARP_SIZE] = {0};
    uint32_t dense_rows = 0, misses = 0;
    EACH_WARP (warp, gather->rows) {
        _Alignas(64) uint64_t patched[WARP_SIZE];
        const void *row = addresses_row(addresses, warp);
        if (active[warp] != ALL_LANES) {
            row_fill(patched, class, value);
            row_blend(patched, row, class, active[warp]);
            row = patched;
        }
        find_offsets(gather->offsets[warp], doubts, row, class, window);
        if (misses < 2 && has_dense_runs(gather->offsets[warp], window.size))
            dense_rows |= 2U << warp;
        else
            misses++;
    }
    gather->dense_rows = dense_rows;
    gather->host = region.host + (address - below - region.base);
    return !row_signs(doubts);
}

bool LEVELED(plan_gather)(Gather *gather, Exec *exec, const Insn *insn, const Addresses *addresses, bool writes) {
    return addresses->is_wide ? plan_gather(gather, exec, insn, addresses, writes, CLASS_64)
                              : plan_gather(gather, exec, insn, addresses, writes, CLASS_32);
}

ALWAYS_INLINE void spell_out(Cursor *cursor, const Insn *insn, Slot *out, Class class, Type index_type) {
    Slot *base = cursor_slot(cursor, insn->sources[ACCESS_BASE]),
         *index = cursor_slot(cursor, insn->sources[ACCESS_INDEX]);
    const uint64_t offset = (uint64_t)(int64_t)insn->immediate, scale = (uint32_t)insn->scale;
    slot_settle(base, class, cursor->all_rows);
    slot_settle(index, CLASS_32, cursor->all_rows);
    EACH_WARP (warp, cursor->rows) {
        const void *bases = slot_warp_row(base, class, warp), *indices = slot_warp_row(index, CLASS_32, warp);
        uint64_t *addresses = slot_own_row(out, CLASS_64, warp);
        VECTORISE
        for (unsigned i = 0; i < WARP_SIZE; i++) {
            uint64_t address =
                row_get(bases, class, i) + offset + type_extend(index_type, row_get(indices, CLASS_32, i)) * scale;
            addresses[i] = class == CLASS_64 ? address : (uint32_t)address;
        }
    }
}

Slot *LEVELED(spell_out)(Cursor *cursor, const Insn *insn) {
    Slot *out = cursor_slot(cursor, SCRATCH_SLOT);
    out->shape = SHAPE_ANY;
    if (insn->addressing == ADDRESS_INDEX_WRAPPED)
        spell_out(cursor, insn, out, CLASS_32, TYPE_U32);
    else if (insn->addressing == ADDRESS_INDEX_S32)
        spell_out(cursor, insn, out, CLASS_64, TYPE_S32);
    else
        spell_out(cursor, insn, out, CLASS_64, TYPE_U32);
    return out;
}
