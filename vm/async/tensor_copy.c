/* Copies between a box of a tensor and shared memory, and the instructions that edit tensor maps. */
#include "vm/async/box.h"
#include "vm/exec/fault.h"

enum { SHARED_ALIGN = 128, SWIZZLE_DISTANCE = 3 };
enum { NAN_FILL = 0x7ff7 }; /* repeated, it is a NaN in every float format */
enum { TF32_DROPPED_BITS = 13, TF32_NAN = 0x7fffe000, F32_INFINITY = 0x7f800000 };

/* Where 16 bytes of a row lie, from the start of the box in shared memory. The swizzle works on whole addresses. */
static uint32_t shared_offset(const Box *box, uint64_t box_address, uint32_t row, uint32_t byte) {
    uint32_t offset = row * box->row_pitch + byte;
    return offset ^ ((uint32_t)(box_address + offset) >> SWIZZLE_DISTANCE & box->swizzle_mask);
}

static uint32_t tf32_round(uint32_t bits) {
    const uint32_t dropped = (1U << TF32_DROPPED_BITS) - 1;
    if ((bits & INT32_MAX) > F32_INFINITY)
        return TF32_NAN;
    return (bits + dropped / 2 + (bits >> TF32_DROPPED_BITS & 1)) & ~dropped;
}

static bool load_row(Issue issue, const Box *box, Row row, uint32_t *words) {
    uint32_t fill = tensor_map_get(&box->map, MAP_FILLS_NAN, 0) ? NAN_FILL << 16 | NAN_FILL : 0;
    for (uint32_t i = 0; row.end - row.first != box->row_bytes && i < box->row_bytes / 4; i++)
        words[i] = fill;
    if (row.first >= row.end)
        return true;
    if (!access_read_run(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, row.address, (char *)words + row.first,
                         row.end - row.first, TENSOR_GRAIN))
        return false;
    if (box->type == TYPE_F32 && tensor_map_get(&box->map, MAP_ROUNDS_TO_TF32, 0))
        for (uint32_t i = row.first / 4; i < row.end / 4; i++)
            words[i] = tf32_round(words[i]);
    return true;
}

static bool write_box(Issue issue, char *to, const void *context) {
    Box box = *(const Box *)context;
    uint64_t address = issue_read(issue, ASYNC_TO);
    uint32_t words[MAX_ROW_BYTES / 4];
    for (uint32_t row = 0; row < box.row_count; row++) {
        if (!load_row(issue, &box, box_next_row(&box), words))
            return false;
        for (uint32_t byte = 0; byte < box.row_bytes; byte += TENSOR_GRAIN)
            memcpy(to + shared_offset(&box, address, row, byte), (char *)words + byte, TENSOR_GRAIN);
    }
    return true;
}

static bool load_box(Issue issue) {
    Box box;
    return box_open(&box, issue, ASYNC_FROM) &&
           issue_deliver(issue,
                         (Delivery){box.row_count * box.row_bytes, box_span(&box), SHARED_ALIGN, write_box, &box});
}

const Insn *op_tensor_load(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, load_box);
}

static bool can_combine(Combine combine, Type type) {
    bool is_word = type == TYPE_U32 || type == TYPE_S32 || type == TYPE_U64;
    switch (combine) {
    case COMBINE_NONE: return true;
    case COMBINE_ADD: return is_word || type_is_float(type);
    case COMBINE_MIN:
    case COMBINE_MAX: return is_word || type == TYPE_S64 || type == TYPE_F16 || type == TYPE_BF16;
    case COMBINE_INC:
    case COMBINE_DEC: return type == TYPE_U32;
    default: return is_word;
    }
}

/* An H100 stores whole pieces of 16 bytes, even where the tensor ends within one. What that would write beyond the
 * allocation is dropped, as the program did not ask for it. */
static uint32_t padded_end(Issue issue, Row row) {
    uint32_t padding = -row.end % TENSOR_GRAIN;
    if (!padding)
        return row.end;
    Region region = memory_find(&issue.exec->grid->machine->memory, row.address);
    return region_holds(&region, row.address, row.end + padding - row.first) ? row.end + padding : row.end;
}

static bool store_row(Issue issue, const Box *box, Row row, const char *bytes) {
    if (row.first >= row.end)
        return true;
    row.end = padded_end(issue, row);
    Target target = access_resolve_run(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, row.address,
                                       row.end - row.first, TENSOR_GRAIN, ACCESS_STORE);
    Mods mods = issue_mods(issue);
    mods.types[0] = box->type;
    mods.flags = tensor_map_get(&box->map, MAP_ELEMTYPE, 0) == ELEMENT_F32_FTZ ? FLAG_FTZ : 0;
    if (!target.faulted)
        issue_apply(issue, mods, target.host, bytes + row.first, row.end - row.first);
    return !target.faulted;
}

static bool store_box(Issue issue) {
    Box box;
    if (!box_open(&box, issue, ASYNC_TO))
        return false;
    if (!can_combine(issue_mods(issue).combine, box.type))
        return ISSUE_FAULT(issue, FAULT_BAD_OPERAND,
                           "the tensor map has .%s elements, which this reduction cannot take", type_name(box.type));
    uint64_t address = issue_read(issue, ASYNC_FROM);
    const char *from = issue_shared_source(issue, address, box_span(&box), SHARED_ALIGN);
    char bytes[MAX_ROW_BYTES];
    for (uint32_t row = 0; from && row < box.row_count; row++) {
        for (uint32_t byte = 0; byte < box.row_bytes; byte += TENSOR_GRAIN)
            memcpy(bytes + byte, from + shared_offset(&box, address, row, byte), TENSOR_GRAIN);
        if (!store_row(issue, &box, box_next_row(&box), bytes))
            return false;
    }
    return from != NULL;
}

const Insn *op_tensor_store(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, store_box);
}

/* The map at ASYNC_TO, or NULL after a fault. */
static char *writable_map(Issue issue) {
    Target target = access_resolve_run(issue.exec, issue.insn, issue.lane, issue_mods(issue).space,
                                       issue_read(issue, ASYNC_TO), TENSOR_MAP_BYTES, TENSOR_MAP_ALIGN, ACCESS_STORE);
    if (target.space != SPACE_LOCAL)
        return target.host;
    exec_fault(issue.exec, issue.insn, issue.lane, FAULT_BAD_OPERAND, "a tensor map in local memory cannot be edited");
    return NULL;
}

static bool replace_field(Issue issue) {
    const AsyncOp *op = async_op(issue.insn);
    char *place = writable_map(issue);
    if (!place)
        return false;
    TensorMap map;
    memcpy(&map, place, sizeof map);
    if (op->field != MAP_GLOBAL_STRIDE || op->ordinal < MAX_TENSOR_RANK - 1) /* no fifth stride is ever used */
        tensor_map_set(&map, (MapField)op->field, op->ordinal, issue_read(issue, ASYNC_AMOUNT));
    memcpy(place, &map, sizeof map);
    return true;
}

const Insn *op_map_replace(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, replace_field);
}

static bool copy_map(Issue issue) {
    char *to = writable_map(issue);
    return to && access_read_run(issue.exec, issue.insn, issue.lane, SPACE_SHARED, issue_read(issue, ASYNC_FROM), to,
                                 TENSOR_MAP_BYTES, TENSOR_MAP_ALIGN);
}

const Insn *op_map_copy(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, copy_map);
}
