/* transfer.h: the body of `ld` and `st` outside local memory, for one element type and vector size.
 *
 * A sweep is a set of warps whose addresses are one row plus a step for each warp. It is checked once, by its lowest
 * and highest address, and then moved with no further checks, in whole vectors where the row's pattern allows. Warps
 * that fit no sweep go lane by lane, each lane checked; a lane that fails that check goes to access.h. */
#pragma once

#include "vm/exec/addresses.h"
#include "vm/exec/hot/hot.h"

enum { RUN_LANES = 8, RUNS = WARP_SIZE / RUN_LANES, MAX_VECTOR = 4 };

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

ALWAYS_INLINE uint64_t memory_get(const void *memory, Type type, size_t index) {
    switch (type_size(type)) {
    case 1: return type_extend(type, ((const uint8_t *)memory)[index]);
    case 2: return type_extend(type, ((const uint16_t *)memory)[index]);
    case 4: return ((const uint32_t *)memory)[index];
    default: return ((const uint64_t *)memory)[index];
    }
}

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
    if (element.count == 1 && size >= 4 && lanes * size >= VECTOR_BYTES) {
        char *registers = (char *)rows->parts[0] + first * size;
        vectors_copy(element.is_store ? memory : registers, element.is_store ? registers : memory, lanes * size);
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
    if (element.count == 1) {
        move_run(rows, element, lane, 1, memory);
    } else if (element.is_store) {
        move_run(rows, element, lane, 1, whole);
        copy_whole(memory, whole, element_bytes(element));
    } else {
        copy_whole(whole, memory, element_bytes(element));
        move_run(rows, element, lane, 1, whole);
    }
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
        uint64_t value = memory_get(memory, element.type, i);
        VECTORISE
        for (size_t lane = 0; lane < lanes; lane++)
            row_set(rows->parts[i], type_class(element.type), first + lane, value);
    }
}

/* A lane's distance from the first of its row, where the row's pattern is not wild. */
ALWAYS_INLINE int64_t row_distance(const void *row, bool is_wide, size_t lane) {
    return (int32_t)(((const uint32_t *)row)[lane << is_wide] - ((const uint32_t *)row)[0]);
}

void LEVELED(find_pattern)(RowPattern *pattern, const void *row, bool is_wide);

typedef struct Sweep {
    const void *row;
    const RowPattern *pattern;
    int64_t step;   /* in the row's own units */
    uintptr_t host; /* of the first lane of warp 0, once checked; it may lie outside the region */
} Sweep;

/* Checks the sweep's warps from `first` to `last`, in all their lanes. */
ALWAYS_INLINE bool sweep_check(Sweep *sweep, Exec *exec, const Insn *insn, const Addresses *addresses, Element element,
                               int64_t first, int64_t last) {
    const RowPattern *pattern = sweep->pattern;
    int64_t low = pattern->lowest + (sweep->step < 0 ? last : first) * sweep->step;
    int64_t high = pattern->highest + (sweep->step < 0 ? first : last) * sweep->step;
    uint64_t origin = addresses->base;
    if (addresses->is_wide) {
        if (UNLIKELY(pattern->is_wild || sweep->step != (int32_t)sweep->step))
            return false;
        origin += row_get(sweep->row, CLASS_64, 0);
    } else {
        int64_t value = (int32_t)row_get(sweep->row, CLASS_32, 0);
        if (UNLIKELY(value + low < (addresses->is_unsigned ? 0 : INT32_MIN) || value + high > INT32_MAX))
            return false;
        origin += (uint64_t)(value * addresses->scale);
    }
    uint64_t lowest = origin + (uint64_t)(low * addresses->scale), size = element_bytes(element);
    Region region = likely_region(exec, insn, lowest, element.is_store);
    sweep->host = (uintptr_t)region.host + (origin - region.base);
    return region_holds(&region, lowest, (uint64_t)((high - low) * addresses->scale) + size) &&
           !((origin | (pattern->bits | (uint64_t)sweep->step) * (uint64_t)addresses->scale) & (size - 1));
}

typedef enum Stride { STRIDE_STRAIGHT, STRIDE_RUNS, STRIDE_SPREAD, STRIDE_ANY } Stride;

ALWAYS_INLINE void sweep_rows(const Sweep *sweep, const Addresses *addresses, const Data *data, Element element,
                              uint32_t rows, Stride stride) {
    int64_t runs[RUNS], step = sweep->step * addresses->scale;
    for (size_t run = 0; run < RUNS; run++)
        runs[run] = row_distance(sweep->row, addresses->is_wide, run * RUN_LANES) * addresses->scale;
    EACH_BIT (row, rows) {
        DataRows values = data_rows(data, element, row);
        char *memory =
            (char *)(sweep->host + (uintptr_t)(((int64_t)row - 1) * step)); // NOLINT(performance-no-int-to-ptr)
        if (stride == STRIDE_STRAIGHT) {
            move_run(&values, element, 0, WARP_SIZE, memory);
        } else if (stride == STRIDE_ANY) {
            _Pragma("GCC unroll 2") for (size_t lane = 0; lane < WARP_SIZE; lane++) move_lane(
                &values, element, lane, memory + row_distance(sweep->row, addresses->is_wide, lane) * addresses->scale);
        } else {
            for (size_t run = 0; run < RUNS; run++) {
                if (stride == STRIDE_RUNS)
                    move_run(&values, element, run * RUN_LANES, RUN_LANES, memory + runs[run]);
                else
                    spread_run(&values, element, run * RUN_LANES, RUN_LANES, memory + runs[run]);
            }
        }
    }
}

/* Moves every lane of some rows. With a step of 0, the common row may be among them. */
ALWAYS_INLINE void sweep_move(const Sweep *sweep, const Addresses *addresses, const Data *data, Element element,
                              uint32_t rows) {
    bool is_dense = sweep->pattern->stride * addresses->scale == (int64_t)element_bytes(element);
    if (is_dense && sweep->pattern->is_straight)
        sweep_rows(sweep, addresses, data, element, rows, STRIDE_STRAIGHT);
    else if (is_dense && type_size(element.type) >= 4)
        sweep_rows(sweep, addresses, data, element, rows, STRIDE_RUNS);
    else if (!element.is_store && type_size(element.type) >= 4 && sweep->pattern->stride == 0)
        sweep_rows(sweep, addresses, data, element, rows, STRIDE_SPREAD);
    else
        sweep_rows(sweep, addresses, data, element, rows, STRIDE_ANY);
}

ALWAYS_INLINE Sweep sweep_of(const Addresses *addresses) {
    Slot *slot = addresses->slot;
    if (!(slot->shape & SHAPE_PATTERNED)) {
        LEVELED(find_pattern)(&slot->pattern, slot->rows, addresses->is_wide);
        slot->shape |= SHAPE_PATTERNED;
    }
    return (Sweep){slot->rows, &slot->pattern,
                   addresses->is_wide ? (int64_t)slot_step(slot) : (int32_t)slot_step(slot)};
}

ALWAYS_INLINE uint32_t move_checked(const Addresses *addresses, bool is_wide, const void *row, const Bounds *bounds,
                                    const DataRows *values, Element element, uint32_t mask) {
    for (; mask; mask &= mask - 1) {
        size_t lane = (unsigned)__builtin_ctz(mask);
        uint64_t offset = address_in_row(addresses, is_wide, row, lane);
        if (UNLIKELY(!bounds_allow(bounds, offset, element_bytes(element))))
            break;
        move_lane(values, element, lane, bounds->host + offset);
    }
    return mask;
}

/* Moves the lanes of one warp until one fails its check, and returns those that are left. */
ALWAYS_INLINE uint32_t move_lanes(Addresses addresses, Bounds bounds, const Data *data, Element element, size_t warp,
                                  uint32_t mask) {
    const void *row = addresses_row(&addresses, warp);
    DataRows values = data_rows(data, element, warp + 1);
    addresses.base -= bounds.base;
    return addresses.is_wide ? move_checked(&addresses, true, row, &bounds, &values, element, mask)
                             : move_checked(&addresses, false, row, &bounds, &values, element, mask);
}

/* The parts of a transfer that depend on its element, each compiled once. */
typedef struct Mover {
    Element element;
    void (*sweep)(const Sweep *sweep, const Addresses *addresses, const Data *data, uint32_t rows);
    uint32_t (*lanes)(const Addresses *addresses, const Bounds *bounds, const Data *data, size_t warp, uint32_t mask);
} Mover;

/* Takes the warps of `rows` one at a time. Those of `whole` may be moved in all their lanes, active or not. */
const Insn *LEVELED(transfer_warps)(Exec *exec, const Insn *insn, const Addresses *addresses, const Mover *mover,
                                    uint32_t rows, uint32_t whole);

ALWAYS_INLINE bool is_local(const Exec *exec, const Insn *insn, const Addresses *addresses) {
    if (insn->space != SPACE_GENERIC)
        return false;
    if (shape_is_regular(addresses->slot->shape))
        return generic_space(address_in_row(addresses, addresses->is_wide, addresses->slot->rows, 0)) == SPACE_LOCAL;
    return generic_space(access_address(exec, insn, lanes_first(exec->cursor.active))) == SPACE_LOCAL;
}

/* One address for every lane, and a result that may be overwritten whole. */
ALWAYS_INLINE bool load_uniform(Exec *exec, const Insn *insn, const Addresses *addresses, const Data *data,
                                Element element) {
    uint64_t address = address_in_row(addresses, addresses->is_wide, addresses->slot->rows, 0);
    Region region = likely_region(exec, insn, address, false);
    if (UNLIKELY(!region_holds(&region, address, element_bytes(element)) || address % element_bytes(element)))
        return false;
    DataRows common = data_rows(data, element, 0);
    spread_run(&common, element, 0, WARP_SIZE, region.host + (address - region.base));
    for (unsigned i = 0; i < element.count; i++)
        data->slots[i]->shape = SHAPE_UNIFORM;
    return true;
}

ALWAYS_INLINE const Insn *transfer(Cursor *cursor, const Insn *insn, const Mover *mover) {
    const Element element = mover->element;
    Exec *exec = cursor_exec(cursor);
    Addresses addresses = addresses_of(exec, insn);
    if (UNLIKELY(is_local(exec, insn, &addresses)))
        return (element.is_store ? LEVELED(op_store_local) : LEVELED(op_load_local))(cursor, insn);
    Data data = data_of(cursor, insn, element);
    uint32_t shape = addresses.slot->shape, rows = cursor->rows, whole = rows;
    bool is_exact = element.is_store || (cursor->keep & insn->writes);
    if (!is_exact && !(shape & SHAPE_ANY) && load_uniform(exec, insn, &addresses, &data, element))
        return insn + 1;
    if (is_exact)
        whole = lanes_empty_warps(~cursor->active) << 1;
    for (unsigned i = 0; i < element.count; i++) {
        if (element.is_store)
            slot_settle(data.slots[i], type_class(element.type), cursor->all_rows);
        else if (is_exact)
            slot_open(data.slots[i], type_class(element.type), cursor->all_rows & ~whole);
        else
            data.slots[i]->shape = SHAPE_ANY;
    }
    if (shape_is_regular(shape) && whole) {
        Sweep sweep = sweep_of(&addresses);
        if (sweep_check(&sweep, exec, insn, &addresses, element, __builtin_ctz(whole) - 1, 30 - __builtin_clz(whole))) {
            bool is_common = !is_exact && !(shape & SHAPE_SPREAD);
            for (unsigned i = 0; is_common && i < element.count; i++)
                data.slots[i]->shape = SHAPE_MIXED;
            if (element.count == 1 && element.type == TYPE_U32)
                sweep_move(&sweep, &addresses, &data, element, is_common ? 1 : whole);
            else
                mover->sweep(&sweep, &addresses, &data, is_common ? 1 : whole);
            if (!(rows &= ~whole))
                return insn + 1;
        }
    }
    Addresses copy = addresses;
    return LEVELED(transfer_warps)(exec, insn, &copy, mover, rows, whole);
}

#define TRANSFER_HANDLER(name, type, count, is_store)                                                             \
    static __attribute__((noinline)) void name##_sweep(const Sweep *sweep, const Addresses *addresses,            \
                                                       const Data *data, uint32_t rows) {                         \
        sweep_move(sweep, addresses, data, (Element){type, count, is_store}, rows);                               \
    }                                                                                                             \
    static uint32_t name##_lanes(const Addresses *addresses, const Bounds *bounds, const Data *data, size_t warp, \
                                 uint32_t mask) {                                                                 \
        return move_lanes(*addresses, *bounds, data, (Element){type, count, is_store}, warp, mask);               \
    }                                                                                                             \
    static const Mover name##_mover = {{type, count, is_store}, name##_sweep, name##_lanes};                      \
    static const Insn *name(Cursor *cursor, const Insn *insn) {                                                   \
        return transfer(cursor, insn, &name##_mover);                                                             \
    }
