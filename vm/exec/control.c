/* The rarer instructions that steer or end a path, and the stack of `alloca`. */
#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"
#include "vm/exec/paths.h"

#include <inttypes.h>

const Insn *op_nothing(__attribute__((unused)) Cursor *cursor, const Insn *insn) {
    return insn + 1;
}

/* Under a step limit, the fast lowering begins each run of instructions with this. Its length is in Insn.immediate. */
const Insn *op_count(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    uint64_t steps = exec->steps + (uint64_t)insn->immediate * (unsigned)__builtin_popcount(cursor->rows);
    if (steps > exec->step_limit)
        return exec_leave(exec, insn, OUTCOME_OUT_OF_STEPS);
    exec->steps = steps;
    return insn + 1;
}

/* The path under the same join that is to run from `pc`, among those that follow `first`, or NULL. */
static Path *find_sibling(Path *first, const Path *end, const Insn *pc) {
    for (Path *path = first; path != end; path = path->next)
        if (path->pc == pc)
            return path;
    return NULL;
}

/* Where the first of some lanes goes, and which of them go with it for the same reason. NULL after a fault. */
static const Insn *next_target(Exec *exec, const Insn *insn, const Lanes *among, Lanes *alike) {
    const Detail *detail = insn->detail;
    *alike = detail->guard.class ? *among & ~guard_passes(&exec->cursor, detail) : (Lanes){0};
    if (lanes_any(*alike))
        return insn + 1;
    uint64_t index = 0;
    *alike = register_alike(exec->cursor.registers, detail->sources[0], *among, &index);
    if (index < detail->meaning.targets.count)
        return insn + detail->meaning.targets.distances[index];
    exec_fault(exec, insn, lanes_first(*among), FAULT_BAD_TARGET,
               "index %" PRIu64 " is past the last of the %u branch targets", index, detail->meaning.targets.count);
    return NULL;
}

/* `brx.idx`: a path for each target, in the order of their first lanes. */
const Insn *op_switch(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    bool diverges = false;
    const Insn *target = NULL;
    for (Lanes rest = cursor->active, alike; lanes_any(rest); rest &= ~alike) {
        const Insn *next = next_target(exec, insn, &rest, &alike);
        if (!next)
            return cursor->stop;
        diverges |= target && target != next;
        target = next;
    }
    exec->budget -= target <= insn ? insn + 1 - target : 1;
    if (!diverges)
        return exec->budget < 0 ? exec_leave(exec, target, OUTCOME_TURN_OVER) : target;

    if (insn->join)
        exec_push_join(exec, insn, insn + insn->join);
    Path *path = exec->path, *end = path->next, **link = &path->next;
    for (Lanes rest = cursor->active, alike; lanes_any(rest); rest &= ~alike) {
        target = next_target(exec, insn, &rest, &alike);
        Path *sibling = find_sibling(path->next, end, target);
        if (sibling)
            sibling->lanes |= alike;
        else
            link = &path_add(exec, link, alike, target, path->join)->next;
    }
    path_remove(exec, exec->group, path);
    return exec_switch(exec);
}

const Insn *op_trap(Cursor *cursor, const Insn *insn) {
    return exec_fault(cursor_exec(cursor), insn, lanes_first(cursor->active), FAULT_TRAP, "the thread executed `%s`",
                      insn->detail->op->mnemonic->text);
}

const Insn *op_unsupported(Cursor *cursor, const Insn *insn) {
    return exec_fault(cursor_exec(cursor), insn, lanes_first(cursor->active), FAULT_UNSUPPORTED, "%s",
                      insn->detail->meaning.lacking);
}

/* From the stack pointer and a size, gives the block and the new stack pointer. Insn.immediate is the alignment. */
const Insn *op_alloca(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    const Detail *detail = insn->detail;
    Frame *frame = exec_frame(exec);
    uint64_t align = (uint64_t)insn->immediate;
    EACH_WARP (warp, cursor->rows) {
        EACH_BIT (bit, cursor->active[warp]) {
            unsigned lane = warp * WARP_SIZE + bit;
            uint64_t top = register_get(cursor->registers, detail->sources[0], lane);
            uint64_t size = register_get(cursor->registers, detail->sources[1], lane);
            uint64_t start = (top + align - 1) / align * align;
            if (top - LOCAL_BASE > LOCAL_LIMIT || size > LOCAL_LIMIT || start + size - LOCAL_BASE > LOCAL_LIMIT)
                return exec_fault(exec, insn, lane, FAULT_STACK_OVERFLOW,
                                  "no room for %" PRIu64 " more bytes: a thread has %d KB of local memory", size,
                                  LOCAL_LIMIT >> 10);
            if (start + size - LOCAL_BASE > frame->local_end)
                frame->local_end = (uint32_t)(start + size - LOCAL_BASE);
            register_set(cursor->registers, detail->dests[0], lane, start, cursor->all_rows);
            register_set(cursor->registers, detail->dests[1], lane, start + size, cursor->all_rows);
        }
    }
    return insn + 1;
}
