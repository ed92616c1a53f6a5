/* movers.h: the loops of a Mover, for one element type and vector size. */
#pragma once

#include "vm/exec/hot/transfer.h"

/* Constants, in a handler. */
typedef struct Element {
    Type type;
    unsigned count;
    bool is_store;
} Element;

ALWAYS_INLINE size_t element_bytes(Element element) {
    return (size_t)type_size(element.type) * element.count;
}

/* The registers that are loaded or stored: a slot for each part of the vector, or one row of each. */
typedef struct Data {
    Slot *slots[MAX_VECTOR];
} Data;

typedef struct DataRows {
    void *parts[MAX_VECTOR];
} DataRows;

ALWAYS_INLINE Data data_of(const Cursor *cursor, const Insn *insn, Element element) {
    Data data = {{cursor_slot(cursor, element.is_store ? insn->sources[ACCESS_VALUES] : insn->d)}};
    for (unsigned i = 1; i < element.count; i++)
        data.slots[i] = cursor_slot(
            cursor, (element.is_store ? insn->detail->sources + ACCESS_VALUES : insn->detail->dests)[i].offset);
    return data;
}

/* Row 0 is the common row. */
ALWAYS_INLINE DataRows data_rows(const Data *data, Element element, size_t row) {
    DataRows rows = {0};
    for (unsigned i = 0; i < element.count; i++) {
        size_t offset = element.is_store ? row * ROW_BYTES & data->slots[i]->shape : row * ROW_BYTES;
        rows.parts[i] = slot_row(data->slots[i], type_class(element.type), offset);
    }
    return rows;
}

// NOLINTBEGIN(clang-analyzer-core.*): the analyser cannot follow bytes that copy_whole wrote as wider words
ALWAYS_INLINE uint64_t memory_get(const void *memory, Type type, size_t index) {
    switch (type_size(type)) {
    case 1: return type_extend(type, ((const uint8_t *)memory)[index]);
    case 2: return type_extend(type, ((const uint16_t *)memory)[index]);
    case 4: return ((const uint32_t *)memory)[index];
    default: return ((const uint64_t *)memory)[index];
    }
}
// NOLINTEND(clang-analyzer-core.*)

ALWAYS_INLINE void memory_set(void *memory, Type type, size_t index, uint64_t value) {
    switch (type_size(type)) {
    case 1: ((uint8_t *)memory)[index] = (uint8_t)value; break;
    case 2: ((uint16_t *)memory)[index] = (uint16_t)value; break;
    case 4: ((uint32_t *)memory)[index] = (uint32_t)value; break;
    default: ((uint64_t *)memory)[index] = value;
    }
}

/* Moves `lanes` lanes, from `first` on, to or from consecutive memory. */
ALWAYS_INLINE void move_run(const DataRows *rows, Element element, size_t first, size_t lanes, void *memory) {
    Class class = type_class(element.type);
    size_t size = type_size(element.type);
    if (element.count == 1 && size >= 4 && lanes > 1) {
        char *registers = (char *)rows->parts[0] + first * size;
        vectors_copy(element.is_store ? memory : registers, element.is_store ? registers : memory, lanes * size);
        return;
    }
    if (element.count == 1 && size < 4 && lanes == RUN_LANES && !element.is_store) {
        run_widen((uint32_t *)rows->parts[0] + first, memory, size, type_is_signed(element.type));
        return;
    }
    VECTORISE
    for (size_t lane = 0; lane < lanes; lane++) {
        UNROLL
        for (unsigned i = 0; i < element.count; i++) {
            if (element.is_store)
                memory_set(memory, element.type, lane * element.count + i,
                           row_get(rows->parts[i], class, first + lane));
            else
                row_set(rows->parts[i], class, first + lane,
                        memory_get(memory, element.type, lane * element.count + i));
        }
    }
}

ALWAYS_INLINE void move_lane(const DataRows *rows, Element element, size_t lane, void *memory) {
    uint64_t whole[MAX_VECTOR];
    bool is_vector = element.count > 1;
    if (is_vector && !element.is_store)
        copy_whole(whole, memory, element_bytes(element));
    move_run(rows, element, lane, 1, is_vector ? whole : memory);
    if (is_vector && element.is_store)
        copy_whole(memory, whole, element_bytes(element));
}

/* Loads one place into `lanes` lanes. */
ALWAYS_INLINE void spread_run(const DataRows *rows, Element element, size_t first, size_t lanes, const void *memory) {
    uint64_t whole[MAX_VECTOR];
    if (element.count > 1) {
        copy_whole(whole, memory, element_bytes(element));
        memory = whole;
    }
    UNROLL
    for (unsigned i = 0; i < element.count; i++) {
        size_t lane_bytes = type_class(element.type) == CLASS_64 ? sizeof(uint64_t) : sizeof(uint32_t);
        vectors_fill((char *)rows->parts[i] + first * lane_bytes, lanes * lane_bytes,
                     memory_get(memory, element.type, i), lane_bytes);
    }
}

ALWAYS_INLINE const Insn *move_uniform(Cursor *cursor, const Insn *insn, const char *memory, Element element) {
    Data data = data_of(cursor, insn, element);
    DataRows common = data_rows(&data, element, 0);
    spread_run(&common, element, 0, WARP_SIZE, memory);
    for (unsigned i = 0; i < element.count; i++)
        data.slots[i]->shape = SHAPE_UNIFORM;
    return insn + 1;
}

/* `distances` has one for each lane. */
ALWAYS_INLINE void move_row(const DataRows *values, Element element, Layout layout, char *memory,
                            const int32_t *distances) {
    if (layout == LAYOUT_DENSE) {
        move_run(values, element, 0, WARP_SIZE, memory);
    } else if (layout == LAYOUT_SCATTERED) {
        _Pragma("GCC unroll 8") for (size_t lane = 0; lane < WARP_SIZE; lane++)
            move_lane(values, element, lane, memory + distances[lane]);
    } else {
        UNROLL
        for (size_t first = 0; first < WARP_SIZE; first += RUN_LANES) {
            if (layout == LAYOUT_DENSE_RUNS)
                move_run(values, element, first, RUN_LANES, memory + distances[first]);
            else
                spread_run(values, element, first, RUN_LANES, memory + distances[first]);
        }
    }
}

ALWAYS_INLINE Data ready_data(const Cursor *cursor, const Insn *insn, Element element, uint32_t rows) {
    Data data = data_of(cursor, insn, element);
    for (unsigned i = 0; i < element.count; i++) {
        if (element.is_store)
            slot_settle(data.slots[i], type_class(element.type), cursor->all_rows);
        else
            data.slots[i]->shape = rows == 1 ? SHAPE_MIXED : SHAPE_ANY;
    }
    return data;
}

ALWAYS_INLINE const Insn *move_sweep(Cursor *cursor, const Insn *insn, uintptr_t host, int64_t step,
                                     const Slot *addresses, uint32_t rows, Element element, Layout layout) {
    if (layout == LAYOUT_SAME_RUNS && element.is_store)
        return insn->mover->sweeps[LAYOUT_SCATTERED](cursor, insn, host, step, addresses, rows);
    int32_t distances[WARP_SIZE];
    const size_t apart = layout == LAYOUT_SCATTERED ? 1 : RUN_LANES;
    const uint32_t scale = (uint32_t)insn->scale;
    if (layout != LAYOUT_DENSE && insn->addressing == ADDRESS_64)
        for (size_t lane = 0; lane < WARP_SIZE; lane += apart)
            distances[lane] = (int32_t)row_distance(addresses->rows, true, lane);
    else if (layout != LAYOUT_DENSE)
        for (size_t lane = 0; lane < WARP_SIZE; lane += apart)
            distances[lane] = (int32_t)((uint32_t)row_distance(addresses->rows, false, lane) * scale);
    Data data = ready_data(cursor, insn, element, rows);
    host -= (uintptr_t)step;
    do {
        size_t row = (unsigned)__builtin_ctz(rows);
        DataRows values = data_rows(&data, element, row);
        move_row(&values, element, layout, (char *)(host + row * (uintptr_t)step), distances);
    } while ((rows &= rows - 1));
    return insn + 1;
}

ALWAYS_INLINE void move_gather(const Cursor *cursor, const Insn *insn, const Gather *gather, Element element) {
    Data data = ready_data(cursor, insn, element, gather->rows);
    char *host = gather->host;
    EACH_WARP (warp, gather->dense_rows) {
        DataRows values = data_rows(&data, element, warp + 1);
        move_row(&values, element, LAYOUT_DENSE_RUNS, host, gather->offsets[warp]);
    }
    EACH_WARP (warp, gather->rows & ~gather->dense_rows) {
        DataRows values = data_rows(&data, element, warp + 1);
        move_row(&values, element, LAYOUT_SCATTERED, host, gather->offsets[warp]);
    }
}

ALWAYS_INLINE size_t move_each(const Data *data, Addresses addresses, bool is_wide, Bounds bounds, const LaneList *list,
                               size_t next, Element element) {
    const void *column = slot_own_row(addresses.slot, is_wide ? CLASS_64 : CLASS_32, 0);
    const size_t lane_bytes = class_row_bytes(type_class(element.type)) / WARP_SIZE, count = list->count;
    Column parts[MAX_VECTOR];
    for (unsigned i = 0; i < element.count; i++)
        parts[i] = element.is_store ? slot_column(data->slots[i], type_class(element.type))
                                    : (Column){slot_own_row(data->slots[i], type_class(element.type), 0), SIZE_MAX};
    addresses.base -= bounds.base;
    for (; next < count; next += LIST_STRIDE) {
        UNROLL
        for (size_t at = 0; at < LIST_STRIDE; at++) {
            size_t lane = list->numbers[next + at];
            uint64_t offset = address_in_row(&addresses, is_wide, column, lane);
            if (UNLIKELY(!bounds_allow(&bounds, offset, element_bytes(element))))
                return next + at;
            DataRows values = {0};
            for (unsigned i = 0; i < element.count; i++)
                values.parts[i] = (char *)parts[i].values + (lane & parts[i].wrap) * lane_bytes;
            move_lane(&values, element, 0, bounds.host + offset);
        }
    }
    return count;
}

ALWAYS_INLINE size_t move_listed(const Cursor *cursor, const Insn *insn, const Addresses *addresses,
                                 const Bounds *bounds, const LaneList *list, size_t next, Element element) {
    Data data = data_of(cursor, insn, element);
    Addresses as_signed = *addresses;
    as_signed.is_unsigned = false;
    if (addresses->is_wide)
        return move_each(&data, *addresses, true, *bounds, list, next, element);
    if (element.count == 1 && !addresses->is_unsigned)
        return move_each(&data, as_signed, false, *bounds, list, next, element);
    return move_each(&data, *addresses, false, *bounds, list, next, element);
}

#define MOVER_SWEEP(name, layout, ...)                                                                 \
    static const Insn *name##_##layout(Cursor *cursor, const Insn *insn, uintptr_t host, int64_t step, \
                                       const Slot *addresses, uint32_t rows) {                         \
        return move_sweep(cursor, insn, host, step, addresses, rows, (Element){__VA_ARGS__}, layout);  \
    }

/* The arguments after the name are those of an Element. */
#define MOVER(name, ...)                                                                                            \
    MOVER_SWEEP(name, LAYOUT_DENSE, __VA_ARGS__)                                                                    \
    MOVER_SWEEP(name, LAYOUT_DENSE_RUNS, __VA_ARGS__)                                                               \
    MOVER_SWEEP(name, LAYOUT_SAME_RUNS, __VA_ARGS__)                                                                \
    MOVER_SWEEP(name, LAYOUT_SCATTERED, __VA_ARGS__)                                                                \
    static const Insn *name##_uniform(Cursor *cursor, const Insn *insn, const char *memory) {                       \
        return (Element){__VA_ARGS__}.is_store ? NULL : move_uniform(cursor, insn, memory, (Element){__VA_ARGS__}); \
    }                                                                                                               \
    static void name##_gather(const Cursor *cursor, const Insn *insn, const Gather *gather) {                       \
        move_gather(cursor, insn, gather, (Element){__VA_ARGS__});                                                  \
    }                                                                                                               \
    static size_t name##_listed(const Cursor *cursor, const Insn *insn, const Addresses *addresses,                 \
                                const Bounds *bounds, const LaneList *list, size_t next) {                          \
        return move_listed(cursor, insn, addresses, bounds, list, next, (Element){__VA_ARGS__});                    \
    }                                                                                                               \
    static const Mover name = {                                                                                     \
        {name##_LAYOUT_DENSE, name##_LAYOUT_DENSE_RUNS, name##_LAYOUT_SAME_RUNS, name##_LAYOUT_SCATTERED},          \
        name##_uniform,                                                                                             \
        name##_gather,                                                                                              \
        name##_listed};
