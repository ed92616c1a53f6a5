/* async.h: the instructions that work in the background on a GPU: copies, reductions and the mbarriers that track them.
 * - Each is done by the time that its instruction ends, so groups are always complete and nothing is ever in flight.
 * - All of them have their sources in the places below, some left out. An address is whole, with no offset to add. */
#pragma once

#include "vm/exec/issue.h"

typedef enum AsyncSource {
    ASYNC_TO,
    ASYNC_FROM,
    ASYNC_AMOUNT, /* a size, a count, a parity or a state, or the new value of a tensor map's field */
    ASYNC_BARRIER,
    ASYNC_MASK,
    ASYNC_VALUES, /* the elements to store; the bytes to ignore at each end; or coordinates and im2col offsets */
} AsyncSource;

/* What an instruction's spelling settles beyond its Mods, in which the space is that of ASYNC_TO and ASYNC_BARRIER. */
typedef struct AsyncOp {
    Action action;
    Space from;
    uint8_t size;                 /* of a `cp.async` */
    uint8_t rank, field, ordinal; /* of a tensor; the MapField to replace, and in which dimension */
    bool is_im2col;
    bool expects, drops, must_not_complete, takes_parity, is_second_layout;
    bool sleeps;                        /* the instruction is the whole of a loop that waits for it to succeed */
    AnyLaneFn *float_lanes[TYPE_COUNT]; /* what combines two floats of up to 32 bits in a reduction */
} AsyncOp;

static inline const AsyncOp *async_op(const Insn *insn) {
    return insn->detail->meaning.specialised.data;
}

/* delivery.c. Those that give a bool or a pointer give false or NULL after a fault. */

/* Shared memory that the thread may write, of any block that the space reaches. */
char *issue_shared(Issue issue, Space space, uint64_t address, uint32_t size, uint32_t align);
/* The same, but observers are not told of an access. */
char *issue_shared_untold(Issue issue, Space space, uint64_t address, uint32_t size, uint32_t align);
/* The block's own shared memory, to copy from. */
const char *issue_shared_source(Issue issue, uint64_t address, uint32_t size, uint32_t align);
/* Copies bytes, or combines them element by element if the Mods are those of a reduction. */
void issue_apply(Issue issue, Mods mods, char *to, const char *from, uint32_t size);

/* What an instruction writes at ASYNC_TO: `bytes` bytes, spread over `span`. */
typedef struct Delivery {
    uint32_t bytes, span, align;
    bool (*write)(Issue issue, char *to, const void *context);
    const void *context;
} Delivery;

/* Writes to one block, or to each of a multicast's, and completes the bytes on its mbarrier. */
bool issue_deliver(Issue issue, Delivery delivery);

/* copy.c */
Handler op_copy, op_bulk_copy, op_store_async;

/* tensor_copy.c */
Handler op_tensor_load, op_tensor_store, op_map_replace, op_map_copy;
