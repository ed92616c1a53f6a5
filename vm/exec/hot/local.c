/* `ld` and `st` in local memory. Its words are interleaved across lanes, so where every lane has the same address, as
 * it has for a spilled value or an argument, the access moves whole rows. */
#include "vm/exec/addresses.h"
#include "vm/exec/hot/hot.h"

/* An instruction's access, seen from the start of local memory. */
typedef struct LocalAccess {
    Addresses addresses;
    Bounds bounds;
    const SlotRef *data;
    unsigned count;
    size_t size; /* of one element */
} LocalAccess;

ALWAYS_INLINE LocalAccess local_access(Exec *exec, const Insn *insn, const SlotRef *data, unsigned count) {
    LocalAccess access = {addresses_of(exec, insn), .data = data, .count = count,
                          .size = type_size(insn->detail->meaning.mods.types[0])};
    uint32_t end = exec_frame(exec)->local_end;
    if (UNLIKELY(end > exec->group->local_filled))
        local_reserve(exec, end);
    access.addresses.base -= LOCAL_BASE + (insn->space == SPACE_GENERIC ? space_tag(SPACE_LOCAL) : 0);
    access.bounds.count = end >> __builtin_ctzll(access.size * count);
    return access;
}

/* Loads up to a word. `shift` is the place of its first bit in the word. */
ALWAYS_INLINE uint32_t word_extract(uint32_t word, unsigned shift, size_t size, bool is_signed) {
    unsigned unused = 32 - 8 * (unsigned)size;
    uint32_t top = word << (unused - shift);
    return is_signed ? (uint32_t)((int32_t)top >> unused) : top >> unused;
}

ALWAYS_INLINE uint32_t word_insert(uint32_t word, uint32_t value, unsigned shift, size_t size) {
    uint32_t field = UINT32_MAX >> (32 - 8 * size) << shift;
    return (word & ~field) | (value << shift & field);
}

ALWAYS_INLINE void load_rows(const Exec *exec, Slot *dest, uint64_t offset, size_t size, bool is_signed) {
    const uint32_t *low = local_words(exec->group, offset), *high = local_words(exec->group, offset + 4);
    dest->shape = SHAPE_ANY;
    EACH_WARP (warp, exec->cursor.rows) {
        size_t first = warp * WARP_SIZE;
        if (size == 8) {
            uint64_t *out = slot_own_row(dest, CLASS_64, warp);
            VECTORISE
            for (size_t i = 0; i < WARP_SIZE; i++)
                out[i] = low[first + i] | (uint64_t)high[first + i] << 32;
        } else if (size == 4) {
            row_copy(slot_own_row(dest, CLASS_32, warp), low + first, CLASS_32);
        } else {
            uint32_t *out = slot_own_row(dest, CLASS_32, warp);
            VECTORISE
            for (size_t i = 0; i < WARP_SIZE; i++)
                out[i] = word_extract(low[first + i], offset % 4 * 8, size, is_signed);
        }
    }
}

ALWAYS_INLINE void store_words(uint32_t *to, const uint32_t *words, uint32_t mask) {
    if (mask == ALL_LANES)
        row_copy(to, words, CLASS_32);
    else
        row_blend(to, words, CLASS_32, mask);
}

ALWAYS_INLINE void store_rows(const Exec *exec, const Slot *source, uint64_t offset, size_t size) {
    EACH_WARP (warp, exec->cursor.rows) {
        uint32_t *low = local_words(exec->group, offset) + warp * WARP_SIZE, mask = exec->cursor.active[warp];
        _Alignas(64) uint32_t lows[WARP_SIZE], highs[WARP_SIZE];
        if (size == 8) {
            const uint64_t *values = slot_warp_row(source, CLASS_64, warp);
            for (size_t i = 0; i < WARP_SIZE; i++) {
                lows[i] = (uint32_t)values[i];
                highs[i] = (uint32_t)(values[i] >> 32);
            }
            store_words(low, lows, mask);
            store_words(local_words(exec->group, offset + 4) + warp * WARP_SIZE, highs, mask);
        } else if (size == 4) {
            store_words(low, slot_warp_row(source, CLASS_32, warp), mask);
        } else {
            const uint32_t *values = slot_warp_row(source, CLASS_32, warp);
            for (size_t i = 0; i < WARP_SIZE; i++)
                lows[i] = word_insert(low[i], values[i], offset % 4 * 8, size);
            store_words(low, lows, mask);
        }
    }
}

/* The offset that every active lane has, or UINT64_MAX if they differ or it is not allowed. */
ALWAYS_INLINE uint64_t common_offset(const Exec *exec, const LocalAccess *access) {
    const Addresses *addresses = &access->addresses;
    uint64_t offset = address_in_row(addresses, addresses->is_wide, addresses->slot->rows, 0);
    if (!slot_is_uniform(addresses->slot)) {
        addresses_settle(addresses, exec->cursor.all_rows);
        unsigned first = lanes_first(exec->cursor.active);
        const void *row = addresses_row(addresses, first / WARP_SIZE);
        uint64_t value = row_get(row, addresses->is_wide ? CLASS_64 : CLASS_32, first % WARP_SIZE);
        offset = address_in_row(addresses, addresses->is_wide, row, first % WARP_SIZE);
        EACH_WARP (warp, exec->cursor.rows) {
            uint32_t alike = addresses->is_wide ? row_lanes_equal(addresses_row(addresses, warp), CLASS_64, value)
                                                : row_lanes_equal(addresses_row(addresses, warp), CLASS_32, value);
            if (exec->cursor.active[warp] & ~alike)
                return UINT64_MAX;
        }
    }
    return bounds_allow(&access->bounds, offset, access->size * access->count) ? offset : UINT64_MAX;
}

ALWAYS_INLINE void move_lane(const Group *group, void *row, size_t place, uint64_t offset, size_t size, bool is_signed,
                             bool is_store) {
    uint32_t *low = local_words(group, offset) + place, *high = local_words(group, offset + 4) + place;
    size_t lane = place % WARP_SIZE;
    if (size == 8 && is_store) {
        *low = (uint32_t)row_get(row, CLASS_64, lane);
        *high = (uint32_t)(row_get(row, CLASS_64, lane) >> 32);
    } else if (size == 8) {
        row_set(row, CLASS_64, lane, *low | (uint64_t)*high << 32);
    } else if (is_store) {
        *low = word_insert(*low, (uint32_t)row_get(row, CLASS_32, lane), offset % 4 * 8, size);
    } else {
        row_set(row, CLASS_32, lane, word_extract(*low, offset % 4 * 8, size, is_signed));
    }
}

/* Each lane has its own address. The slots are settled or open. */
ALWAYS_INLINE const Insn *move_lanes(Exec *exec, const Insn *insn, const LocalAccess *access, bool is_store) {
    const Cursor *cursor = &exec->cursor;
    const Group group = *exec->group;
    const size_t size = access->size, total = size * access->count;
    bool is_signed = type_is_signed(insn->detail->meaning.mods.types[0]);
    EACH_WARP (warp, cursor->rows) {
        const void *addresses = addresses_row(&access->addresses, warp);
        uint32_t refused = 0;
        for (unsigned i = 0; i < access->count; i++) {
            void *row = slot_warp_row(cursor_slot(cursor, access->data[i].offset), access->data[i].class, warp);
            EACH_BIT (lane, cursor->active[warp]) {
                uint64_t offset = address_in_row(&access->addresses, access->addresses.is_wide, addresses, lane);
                if (UNLIKELY(!bounds_allow(&access->bounds, offset, total)))
                    refused |= LANE_BIT[lane];
                else if (size == 4)
                    move_lane(&group, row, warp * WARP_SIZE + lane, (offset + i * size) / 4 * 4, 4, false, is_store);
                else
                    move_lane(&group, row, warp * WARP_SIZE + lane, offset + i * size, size, is_signed, is_store);
            }
        }
        EACH_BIT (lane, refused)
            if (!(is_store ? store_lane : load_lane)(exec, insn, warp * WARP_SIZE + lane))
                return cursor->stop;
    }
    return insn + 1;
}

const Insn *LEVELED(op_load_local)(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    LocalAccess access = local_access(exec, insn, insn->detail->dests, insn->detail->dest_count);
    uint64_t offset = common_offset(exec, &access);
    bool is_exact = cursor->keep & insn->writes;
    for (unsigned i = 0; i < access.count; i++) {
        Slot *dest = cursor_slot(cursor, access.data[i].offset), *scratch = cursor_slot(cursor, SCRATCH_SLOT);
        if (offset == UINT64_MAX) {
            slot_open(dest, access.data[i].class, is_exact ? cursor->all_rows : 0);
            continue;
        }
        load_rows(exec, is_exact ? scratch : dest, offset + i * access.size, access.size,
                  type_is_signed(insn->detail->meaning.mods.types[0]));
        if (is_exact && access.size == 8)
            slot_merge(dest, scratch, CLASS_64, cursor->active, cursor->all_rows);
        else if (is_exact)
            slot_merge(dest, scratch, CLASS_32, cursor->active, cursor->all_rows);
    }
    return offset == UINT64_MAX ? move_lanes(exec, insn, &access, false) : insn + 1;
}

const Insn *LEVELED(op_store_local)(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    LocalAccess access =
        local_access(exec, insn, insn->detail->sources + ACCESS_VALUES, insn->detail->source_count - ACCESS_VALUES);
    uint64_t offset = common_offset(exec, &access);
    for (unsigned i = 0; i < access.count; i++) {
        Slot *source = cursor_slot(cursor, access.data[i].offset);
        slot_settle(source, access.data[i].class, cursor->all_rows);
        if (offset != UINT64_MAX)
            store_rows(exec, source, offset + i * access.size, access.size);
    }
    return offset == UINT64_MAX ? move_lanes(exec, insn, &access, true) : insn + 1;
}
