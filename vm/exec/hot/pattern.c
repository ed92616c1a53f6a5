/* Works on whole rows of addresses or indices: finds how they lie, and adds them up. */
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

uint32_t LEVELED(lanes_in_line)(const void *row, bool is_wide, uint64_t first, int32_t stride) {
    return is_wide ? lanes_in_line(row, CLASS_64, first, stride) : lanes_in_line(row, CLASS_32, first, stride);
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
