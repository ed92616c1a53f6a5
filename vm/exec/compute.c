/* Computational instructions that have no vectorised handler, or that round another way than the host does. */
#include "vm/exec/handlers.h"
#include "vm/exec/rows.h"

#include <fenv.h>

const Insn *op_compute_by_lane(Cursor *cursor, const Insn *insn) {
    const Detail *detail = insn->detail;
    const LaneCode *code = &detail->meaning.lane;
    bool is_uniform = !(cursor->keep & insn->writes) && detail->dests[0].class != CLASS_PRED;
    for (uint32_t i = 0; i < detail->source_count; i++)
        is_uniform &= detail->sources[i].class != CLASS_PRED && slot_is_uniform(cursor_slot(cursor, insn->sources[i]));
    EACH_WARP (warp, cursor->rows) {
        EACH_BIT (bit, cursor->active[warp]) {
            unsigned lane = warp * WARP_SIZE + bit;
            uint64_t sources[INSN_SOURCES] = {0};
            for (uint32_t i = 0; i < detail->source_count; i++)
                sources[i] =
                    type_extend(code->types.sources[i], register_get(cursor->registers, detail->sources[i], lane));
            uint64_t result = code->lane(detail->meaning.mods, sources);
            if (is_uniform) {
                slot_set_uniform(cursor_slot(cursor, insn->d), detail->dests[0].class, result);
                return insn + 1;
            }
            register_set(cursor->registers, detail->dests[0], lane, result, cursor->all_rows);
        }
    }
    return insn + 1;
}

void host_set_rounding(Round round) {
#ifdef __x86_64__ /* fesetround would set the x87 unit too, at several times the cost */
    unsigned mode = round == ROUND_RZ   ? _MM_ROUND_TOWARD_ZERO
                    : round == ROUND_RM ? _MM_ROUND_DOWN
                    : round == ROUND_RP ? _MM_ROUND_UP
                                        : _MM_ROUND_NEAREST;
    _mm_setcsr(_MM_MASK_MASK | _MM_EXCEPT_MASK | mode);
#else
    fesetround(round == ROUND_RZ   ? FE_TOWARDZERO
               : round == ROUND_RM ? FE_DOWNWARD
               : round == ROUND_RP ? FE_UPWARD
                                   : FE_TONEAREST);
#endif
}

const Insn *op_rounded(Cursor *cursor, const Insn *insn) {
    host_set_rounding(insn->detail->meaning.lane.host_rounding);
    const Insn *next = insn->detail->inner(cursor, insn);
    host_set_rounding(ROUND_RN);
    return next;
}
