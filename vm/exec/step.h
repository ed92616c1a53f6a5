/* step.h: executes one instruction of the plain lowering, where each PTX instruction is counted and may be observed. */
#pragma once

#include "vm/observe/events.h"

ALWAYS_INLINE const Insn *exec_step(Exec *exec, const Insn *insn) {
    if (insn->detail->starts_op) {
        if (UNLIKELY(exec->budget <= 0))
            return exec_leave(exec, insn, OUTCOME_TURN_OVER);
        if (UNLIKELY(exec->steps >= exec->step_limit))
            return exec_leave(exec, insn, OUTCOME_OUT_OF_STEPS);
        if (UNLIKELY(exec->observer) && exec->observer->pauses(exec->observer, exec, insn))
            return exec_leave(exec, insn, OUTCOME_PAUSED);
        exec->budget--;
        exec->steps++;
    }
    return UNLIKELY(exec->events) ? events_step(exec, insn) : insn->run(&exec->cursor, insn);
}
