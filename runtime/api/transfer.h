/* transfer.h: a copy or a fill of rows of bytes.
 * - Device addresses are checked when it is queued, and again when it runs, as a free may have come between. */
#pragma once

#include "runtime/api/api.h"
#include "runtime/include/ptxvm_stream.h"

typedef struct Transfer {
    ptxvm_rows to, from;
    ptxvm_extent extent;
    uint64_t value;
    uint32_t value_size; /* 0 for a copy */
} Transfer;

ptxvm_error *transfer_check(Memory *memory, const Transfer *transfer);
ptxvm_error *transfer_run(Memory *memory, const Transfer *transfer);
