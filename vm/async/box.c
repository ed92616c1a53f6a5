#include "vm/async/box.h"

#include "vm/exec/fault.h"

#include <inttypes.h>

#define MAP_FAULT(issue, ...) ISSUE_FAULT(issue, FAULT_BAD_OPERAND, "the tensor map " __VA_ARGS__)

static uint32_t setting(const Box *box, MapField field) {
    return (uint32_t)tensor_map_get(&box->map, field, 0);
}

static const char *mode_name(bool is_im2col) {
    return is_im2col ? "im2col" : "tiled";
}

static bool check_map(const Box *box, Issue issue) {
    const AsyncOp *op = async_op(issue.insn);
    uint32_t interleave = setting(box, MAP_INTERLEAVE);
    if (box->rank != op->rank)
        return MAP_FAULT(issue, "has rank %u, but the copy is .%ud", box->rank, op->rank);
    if (setting(box, MAP_IS_IM2COL) != op->is_im2col)
        return MAP_FAULT(issue, "is %s, but the copy is %s", mode_name(!op->is_im2col), mode_name(op->is_im2col));
    if (setting(box, MAP_ELEMTYPE) >= ELEMENT_TF32)
        return MAP_FAULT(issue, "has the element type %u, which an H100 lacks", setting(box, MAP_ELEMTYPE));
    if (interleave > 2 || (interleave && box->rank < 3))
        return MAP_FAULT(issue, "has the interleave %u, which a tensor of rank %u cannot have", interleave, box->rank);
    if (box->row_bytes % TENSOR_GRAIN)
        return MAP_FAULT(issue, "has a box %u bytes wide, which is not a multiple of %d", box->row_bytes, TENSOR_GRAIN);
    if (box->row_bytes > box->row_pitch)
        return MAP_FAULT(issue, "has a box %u bytes wide, but a swizzle of only %u", box->row_bytes, box->row_pitch);
    return true;
}

/* Without an interleave, a row runs along dimension 0. With one, it is a single slice of channels, and dimension 0
 * counts slices. */
static void measure_rows(Box *box) {
    uint32_t interleave = setting(box, MAP_INTERLEAVE), swizzle = setting(box, MAP_SWIZZLE);
    box->row_bytes = interleave ? interleave * TENSOR_GRAIN : setting(box, MAP_BOX_DIM) * type_size(box->type);
    box->row_pitch = swizzle && !interleave ? (uint32_t)TENSOR_GRAIN << swizzle : box->row_bytes;
    box->swizzle_mask = (TENSOR_GRAIN << swizzle) - TENSOR_GRAIN;
}

/* Each axis starts out fixed at its coordinate. */
static void start_axes(Box *box, Issue issue) {
    uint64_t first_stride = setting(box, MAP_INTERLEAVE) ? box->row_bytes : type_size(box->type);
    for (uint32_t i = 0; i < box->rank; i++) {
        int64_t at = (int32_t)issue_read(issue, ASYNC_VALUES + i);
        box->axes[i] = (Axis){.position = at,
                              .start = at,
                              .end = at + 1,
                              .step = (int64_t)tensor_map_get(&box->map, MAP_ELEMENT_STRIDE, i),
                              .size = tensor_map_get(&box->map, MAP_GLOBAL_DIM, i),
                              .stride = i ? tensor_map_get(&box->map, MAP_GLOBAL_STRIDE, i - 1) : first_stride};
    }
}

/* The dimension of the channels, which stays fixed from row to row. */
static uint32_t channel_axis(const Box *box) {
    return setting(box, MAP_INTERLEAVE) ? box->rank - 2 : 0;
}

/* These two return the number of rows. */
static uint64_t shape_tiled(Box *box) {
    uint64_t rows = 1;
    for (uint32_t i = 0; i < box->rank; i++) {
        Axis *axis = &box->axes[i];
        if (i != channel_axis(box))
            axis->end = axis->start + (int64_t)tensor_map_get(&box->map, MAP_BOX_DIM, i);
        rows *= (uint64_t)((axis->end - axis->start + axis->step - 1) / axis->step);
    }
    return rows;
}

static uint64_t shape_im2col(Box *box, Issue issue) {
    Axis *spatial = &box->axes[channel_axis(box) ? 0 : 1];
    uint32_t offsets = ASYNC_VALUES + box->rank;
    for (uint32_t i = 0; i < box->rank - 2; i++) {
        spatial[i].start = (int64_t)tensor_map_get(&box->map, MAP_LOWER_CORNER, i);
        spatial[i].end = (int64_t)(spatial[i].size + tensor_map_get(&box->map, MAP_UPPER_CORNER, i));
        if (offsets < issue.insn->detail->source_count)
            spatial[i].offset = (int64_t)(issue_read(issue, offsets + i) % (1U << im2col_bits(box->rank)));
    }
    box->axes[box->rank - 1].end = INT64_MAX;
    return setting(box, MAP_PIXELS);
}

static bool check_start(const Box *box, Issue issue, bool is_store) {
    int64_t first_byte = box->axes[0].position * (int64_t)box->axes[0].stride;
    if (first_byte % TENSOR_GRAIN)
        return ISSUE_FAULT(issue, FAULT_BAD_OPERAND,
                           "the box starts %" PRId64 " bytes into dimension 0, which is not a multiple of %d",
                           first_byte, TENSOR_GRAIN);
    for (uint32_t i = 0; i < box->rank; i++) {
        const Axis *axis = &box->axes[i];
        if (axis->position < axis->start || axis->position >= axis->end)
            return ISSUE_FAULT(issue, FAULT_BAD_OPERAND,
                               "coordinate %u is %" PRId64 ", outside the map's corners at %" PRId64 " and %" PRId64, i,
                               axis->position, axis->start, axis->end - 1);
        if (is_store && axis->start < 0)
            return ISSUE_FAULT(issue, FAULT_BAD_OPERAND,
                               "the box starts at %" PRId64 " in dimension %u, and only a load may start below 0",
                               axis->start, i);
    }
    return true;
}

bool box_open(Box *box, Issue issue, AsyncSource map) {
    if (!access_read_run(issue.exec, issue.insn, issue.lane, SPACE_GENERIC, issue_read(issue, map), &box->map,
                         TENSOR_MAP_BYTES, TENSOR_MAP_ALIGN))
        return false;
    box->rank = setting(box, MAP_RANK) + 1;
    box->type = element_type_of(setting(box, MAP_ELEMTYPE));
    measure_rows(box);
    if (!check_map(box, issue))
        return false;
    start_axes(box, issue);
    uint64_t rows = async_op(issue.insn)->is_im2col ? shape_im2col(box, issue) : shape_tiled(box);
    if (rows * box->row_pitch > MAX_SHARED_BYTES)
        return MAP_FAULT(issue, "has a box of %" PRIu64 " bytes, more than a block's shared memory can hold",
                         rows * box->row_pitch);
    box->row_count = (uint32_t)rows;
    return check_start(box, issue, map == ASYNC_TO);
}

static uint32_t clamp_to_row(const Box *box, int64_t bytes) {
    return bytes < 0 ? 0 : bytes > box->row_bytes ? box->row_bytes : (uint32_t)bytes;
}

static Row current_row(const Box *box) {
    const Axis *inner = &box->axes[0];
    int64_t stride = (int64_t)inner->stride, first_byte = (inner->position + inner->offset) * stride;
    Row row = {.first = clamp_to_row(box, -first_byte),
               .end = clamp_to_row(box, (int64_t)inner->size * stride - first_byte)};
    row.address = tensor_map_get(&box->map, MAP_GLOBAL_ADDRESS, 0) + (uint64_t)first_byte + row.first;
    for (const Axis *axis = inner + 1; axis < box->axes + box->rank; axis++) {
        uint64_t index = (uint64_t)(axis->position + axis->offset);
        if (index >= axis->size)
            return (Row){0};
        row.address += index * axis->stride;
    }
    return row;
}

Row box_next_row(Box *box) {
    Row row = current_row(box);
    for (Axis *axis = box->axes; axis < box->axes + box->rank && (axis->position += axis->step) >= axis->end; axis++)
        axis->position = axis->start;
    return row;
}
