/* Integer additions to shared memory, as in a histogram: the commonest atomic, and one that needs nothing of the host's
 * own, since a block belongs to one thread. */
#include "vm/exec/hot/transfer.h"

/* It gives no result. Anything out of the ordinary goes to Detail.inner. */
const Insn *LEVELED(op_count_in_shared)(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Addresses addresses = addresses_of(exec, insn);
    Slot *addends = cursor_slot(cursor, insn->sources[ACCESS_VALUES]);
    addresses_settle(&addresses, cursor->all_rows);
    slot_settle(addends, CLASS_32, cursor->all_rows);
    Gather gather;
    gather.rows = cursor->rows;
    if (4 * lanes_count(cursor->active) < WARP_SIZE * (unsigned)__builtin_popcount(cursor->rows) ||
        !LEVELED(plan_gather)(&gather, exec, insn, &addresses, true))
        return insn->detail->inner(cursor, insn);
    char *host = gather.host;
    EACH_WARP (warp, cursor->rows) {
        _Alignas(64) uint32_t amounts[WARP_SIZE] = {0};
        row_blend(amounts, slot_warp_row(addends, CLASS_32, warp), CLASS_32, cursor->active[warp]);
        _Pragma("GCC unroll 8") for (size_t lane = 0; lane < WARP_SIZE; lane++) *
            (uint32_t *)(host + gather.offsets[warp][lane]) += amounts[lane];
    }
    return insn + 1;
}
