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
        for (size_t first = 0; first < WARP_SIZE; first += RUN_LANES) {
            size_t offsets[RUN_LANES]; /* read early, as in movers.h */
            UNROLL
            for (size_t i = 0; i < RUN_LANES; i++)
                offsets[i] = ((const volatile uint32_t *)gather.offsets[warp])[first + i];
            UNROLL
            for (size_t i = 0; i < RUN_LANES; i++)
                *(uint32_t *)(host + offsets[i]) += amounts[first + i];
        }
    }
    return insn + 1;
}
