#include "runtime/api/transfer.h"

/* From the first byte to the end of the last row; UINT64_MAX if that overflows. */
static uint64_t span_of(const ptxvm_rows *rows, ptxvm_extent extent) {
    uint64_t down = 0, deep = 0, span = 0;
    bool overflows = __builtin_mul_overflow(extent.height - 1, rows->row_pitch, &down) ||
                     __builtin_mul_overflow(extent.depth - 1, rows->slice_pitch, &deep) ||
                     __builtin_add_overflow(down, deep, &span) || __builtin_add_overflow(span, extent.width, &span);
    return overflows ? UINT64_MAX : span;
}

static ptxvm_error *locate(Memory *memory, ptxvm_rows *rows, ptxvm_extent extent, bool writes) {
    uint64_t span = span_of(rows, extent);
    if (span > PTRDIFF_MAX)
        return error_new(PTXVM_INVALID_ARGUMENT, "the rows span more bytes than any memory has");
    if (rows->host)
        return NULL;
    Region region = memory_span(memory, rows->address, span, writes);
    if (!region.size)
        return error_of_range(memory, rows->address, span);
    rows->host = region.host + (rows->address - region.base);
    return NULL;
}

/* Gives each side its place in the host's memory. */
static ptxvm_error *resolve(Memory *memory, Transfer *transfer) {
    ptxvm_error *error = locate(memory, &transfer->to, transfer->extent, true);
    return error || transfer->value_size ? error : locate(memory, &transfer->from, transfer->extent, false);
}

static bool is_empty(ptxvm_extent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

ptxvm_error *transfer_check(Memory *memory, const Transfer *transfer) {
    Transfer resolved = *transfer;
    return is_empty(transfer->extent) ? NULL : resolve(memory, &resolved);
}

static char *row_at(const ptxvm_rows *rows, uint64_t y, uint64_t z) {
    return (char *)rows->host + y * rows->row_pitch + z * rows->slice_pitch;
}

static void fill_row(char *row, uint64_t width, uint64_t value, uint32_t value_size) {
    uint64_t word = 0, at = 0;
    for (uint32_t i = 0; i < sizeof word; i += value_size)
        memcpy((char *)&word + i, &value, value_size);
    if (word == (word & 0xff) * (UINT64_MAX / 0xff)) {
        memset(row, (int)(word & 0xff), width);
        return;
    }
    for (; width - at >= sizeof word; at += sizeof word)
        memcpy(row + at, &word, sizeof word);
    memcpy(row + at, &word, width - at);
}

static void move_rows(const Transfer *transfer) {
    ptxvm_extent extent = transfer->extent;
    for (uint64_t z = 0; z < extent.depth; z++) {
        for (uint64_t y = 0; y < extent.height; y++) {
            if (transfer->value_size)
                fill_row(row_at(&transfer->to, y, z), extent.width, transfer->value, transfer->value_size);
            else
                memmove(row_at(&transfer->to, y, z), row_at(&transfer->from, y, z), extent.width);
        }
    }
}

ptxvm_error *transfer_run(Memory *memory, const Transfer *transfer) {
    if (is_empty(transfer->extent))
        return NULL;
    Transfer resolved = *transfer;
    MemoryReader reader = {0};
    memory_add_reader(memory, &reader);
    memory_catch_up(memory, &reader);
    ptxvm_error *error = resolve(memory, &resolved);
    if (!error)
        move_rows(&resolved);
    memory_remove_reader(memory, &reader);
    return error;
}
