#include "vm/tensor/warp.h"

#include "vm/exec/collective.h"
#include "vm/exec/fault.h"

static bool run(WarpCall *call, Exec *exec, const Insn *insn, unsigned warp) {
    call->exec = exec;
    call->insn = insn;
    call->plan = insn->detail->meaning.specialised.data;
    call->warp = warp;
    return (*(WarpFunction *const *)call->plan)(call);
}

/* Every active warp is whole, so the function works in the slots themselves. */
static const Insn *run_in_place(Cursor *cursor, const Insn *insn) {
    const SlotRef *sources = insn->detail->sources + WARP_OPERANDS, *dests = insn->detail->dests;
    const uint32_t source_count = insn->detail->source_count - WARP_OPERANDS, dest_count = insn->detail->dest_count;
    for (uint32_t i = 0; i < source_count; i++)
        if (sources[i].class != CLASS_NONE)
            slot_settle(cursor_slot(cursor, sources[i].offset), sources[i].class, cursor->all_rows);
    for (uint32_t i = 0; i < dest_count; i++)
        slot_open(cursor_slot(cursor, dests[i].offset), dests[i].class, cursor->all_rows);
    WarpCall call;
    EACH_WARP (warp, cursor->rows) {
        for (uint32_t i = 0; i < source_count; i++)
            call.sources[i] = slot_warp_row(cursor_slot(cursor, sources[i].offset), sources[i].class, warp);
        for (uint32_t i = 0; i < dest_count; i++)
            call.dests[i] = slot_own_row(cursor_slot(cursor, dests[i].offset), dests[i].class, warp);
        if (!run(&call, cursor_exec(cursor), insn, warp))
            return cursor->stop;
    }
    return insn + 1;
}

/* The warp's lanes are in several paths, and perhaps several frames, so the function works on copies. */
static bool run_gathered(Exec *exec, const Insn *insn, unsigned warp, Path *const paths[WARP_SIZE]) {
    const Detail *detail = insn->detail;
    _Alignas(64) uint64_t inputs[MAX_WARP_SOURCES][WARP_SIZE], outputs[MAX_FRAGMENT][WARP_SIZE];
    WarpCall call;
    for (uint32_t i = 0; i < detail->source_count - WARP_OPERANDS; i++) {
        SlotRef source = detail->sources[WARP_OPERANDS + i];
        call.sources[i] = inputs[i];
        EACH_BIT (lane, source.class == CLASS_NONE ? 0 : ALL_LANES)
            row_set(inputs[i], source.class, lane,
                    register_get(paths[lane]->join->frame->registers, source, warp * WARP_SIZE + lane));
    }
    for (uint32_t i = 0; i < detail->dest_count; i++)
        call.dests[i] = memset(outputs[i], 0, sizeof outputs[i]);
    if (!run(&call, exec, insn, warp))
        return false;
    for (uint32_t i = 0; i < detail->dest_count; i++)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            register_set(paths[lane]->join->frame->registers, detail->dests[i], warp * WARP_SIZE + lane,
                         row_get(outputs[i], detail->dests[i].class, lane), exec->cursor.all_rows);
    return true;
}

static const Insn *refuse_short_warp(Exec *exec, const Insn *insn, unsigned warp) {
    unsigned absent = (unsigned)__builtin_ctz(~exec->group->live[warp]);
    unsigned lane = warp * WARP_SIZE + (unsigned)__builtin_ctz(exec->cursor.active[warp]);
    return exec_fault(exec, insn, lane, FAULT_BAD_OPERAND, "%s needs all 32 lanes of the warp, but lane %u %s",
                      opcode_name(insn->detail->op->mnemonic->form->opcode), absent,
                      exec->group->launched[warp] & LANE_BIT[absent] ? "has exited" : "is past the end of the block");
}

static __attribute__((cold, noinline)) const Insn *wait_for_warps(Exec *exec, const Insn *insn) {
    EACH_WARP (warp, exec->cursor.rows)
        if (exec->group->live[warp] != ALL_LANES)
            return refuse_short_warp(exec, insn, warp);
    exec->path->pc = insn;
    exec->path->state = PATH_AT_COLLECTIVE;
    Lanes done = {0};
    EACH_WARP (warp, exec->cursor.rows) {
        Path *paths[WARP_SIZE];
        if (collective_waiters(exec->group, warp, insn, paths) != ALL_LANES)
            continue;
        if (!run_gathered(exec, insn, warp, paths))
            return exec->cursor.stop;
        done[warp] = ALL_LANES;
    }
    collective_release(exec, &done);
    return exec_switch(exec);
}

const Insn *op_warp_wide(Cursor *cursor, const Insn *insn) {
    bool are_whole = lanes_empty_warps(~cursor->active) == cursor->rows >> 1;
    return are_whole ? run_in_place(cursor, insn) : wait_for_warps(cursor_exec(cursor), insn);
}
