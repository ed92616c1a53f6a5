/* The dispatch loop of a proof that a block spins: it watches each instruction, and ends a turn as a loop goes round,
 * so that few turns make a cycle. */
#include "vm/exec/access.h"
#include "vm/exec/digest.h"
#include "vm/exec/paths.h"
#include "vm/exec/peek.h"
#include "vm/exec/step.h"
#include "vm/sched/launch.h"

static bool is_clock(Special special) {
    return (special >= SPECIAL_CLOCK && special <= SPECIAL_CLOCK64) ||
           (special >= SPECIAL_GLOBALTIMER && special <= SPECIAL_GLOBALTIMER_HI);
}

/* Whether it may depend on, or change, something other than its block's state and the memory at its address. */
static bool is_opaque(const Exec *exec, const Meaning *meaning) {
    switch (meaning->kind) {
    case IR_SPECIAL: return is_clock(meaning->special.which);
    case IR_CALL:
        return meaning->call->function == NO_INDEX ||
               !exec->grid->kernel->program->module->functions.items[meaning->call->function].has_body;
    case IR_SPECIALISED:
    case IR_SPECIALISED_WAIT: return true;
    default: return false;
    }
}

static void note_read(SpinProof *proof, SpinRead read) {
    for (uint32_t i = 0; i < proof->read_count; i++)
        if (proof->reads[i].insn == read.insn)
            return;
    if (proof->read_count < MOST_SPIN_READS)
        proof->reads[proof->read_count++] = read;
}

/* Notes what some lanes of a memory instruction address, and digests what they could change. */
static uint64_t watch_access(Worker *worker, const Insn *insn, const Lanes *lanes) {
    const Exec *exec = &worker->exec;
    SpinProof *proof = &worker->proof;
    const Meaning *meaning = &insn->detail->meaning;
    size_t size = meaning->kind != IR_ATOMIC
                      ? insn->size
                      : (size_t)type_size(meaning->mods.types[0]) * (meaning->mods.vector ? meaning->mods.vector : 1);
    uint64_t digest = 0, previous = 0;
    bool is_first = true;
    EACH_BIT (warp, lanes_warps(*lanes)) {
        EACH_BIT (bit, (*lanes)[warp]) {
            unsigned lane = warp * WARP_SIZE + bit;
            uint64_t given = access_address(exec, insn, lane), address = given, words[MAX_ACCESS_BYTES / 8] = {0};
            if (!is_first && given == previous)
                continue;
            previous = given;
            Space space = insn->space;
            address_resolve(&space, &address);
            proof->search.cost++;
            proof->is_spoilt |= space == SPACE_GLOBAL && memory_is_hosts_too(&exec->grid->machine->memory, address);
            if (space == SPACE_LOCAL || space == SPACE_CONST || space == SPACE_PARAM)
                continue;
            if (is_first || meaning->kind != IR_LOAD)
                proof->is_spoilt |= !peek_memory(exec, exec->group, lane, space, address, words, size);
            if (is_first && insn->detail->dest_count)
                note_read(proof, (SpinRead){exec_frame(exec)->code, insn, space, address, words[0]});
            digest = meaning->kind == IR_LOAD ? 0 : digest_bytes(digest, words, size);
            is_first = false;
        }
    }
    return digest;
}

static const Insn *execute(Exec *exec, const Insn *insn) {
    return exec->grid->machine->settings.is_plain ? exec_step(exec, insn) : insn->run(&exec->cursor, insn);
}

/* A pause leaves no trace, so that an observed launch keeps its course. */
static const Insn *execute_watched(Worker *worker, const Insn *insn) {
    Exec *exec = &worker->exec;
    SpinProof *proof = &worker->proof;
    const Detail *detail = insn->detail;
    IrKind kind = detail->meaning.kind;
    bool is_access = kind == IR_LOAD || kind == IR_STORE || kind == IR_ATOMIC;
    Lanes lanes = detail->guard.class ? guard_passes(&exec->cursor, detail) : exec->cursor.active;
    uint64_t cost = proof->search.cost;
    bool was_spoilt = proof->is_spoilt;
    EACH_WARP (warp, exec->cursor.rows)
        proof->search.ran[exec->group->first_warp + warp] |= exec->cursor.active[warp];
    uint64_t before = is_access ? watch_access(worker, insn, &lanes) : 0;
    exec->budget = SPIN_TURN;
    const Insn *next = execute(exec, insn);
    if (worker_is_paused(worker)) {
        proof->search.cost = cost;
        proof->is_spoilt = was_spoilt;
        return next;
    }
    exec->budget = SPIN_TURN;
    proof->search.cost++;
    if (is_access && kind != IR_LOAD && !exec->outcome && watch_access(worker, insn, &lanes) != before)
        proof->is_spoilt = true;
    proof->is_spoilt |= lanes_any(lanes) && is_opaque(exec, &detail->meaning);
    return next;
}

/* The running path has reached its join. */
static void arrive(Exec *exec) {
    Join *join = exec->path->join;
    Lanes lanes = exec->path->lanes;
    path_remove(exec, exec->group, exec->path);
    join_arrive(exec, exec->group, join, &lanes);
    exec->outcome = OUTCOME_SWITCH;
}

void spin_run(Exec *exec) {
    Worker *worker = (Worker *)exec;
    const SpinProof *proof = &worker->proof;
    const Insn *insn = exec->path->pc;
    bool ends_turn = false, is_plain = exec->grid->machine->settings.is_plain;
    while (insn != exec->cursor.stop && !(ends_turn && (insn->detail->starts_op || !is_plain))) {
        const Insn *next = execute_watched(worker, insn);
        ends_turn = !exec->outcome && next <= insn;
        if (proof->is_spoilt || proof->search.cost >= SPIN_ALLOWANCE)
            ends_turn = true;
        insn = next;
    }
    if (!exec->outcome && insn == exec->cursor.stop)
        arrive(exec);
    else if (!exec->outcome)
        exec_leave(exec, insn, OUTCOME_TURN_OVER);
    if ((ends_turn || exec->outcome == OUTCOME_TURN_OVER) && !worker_is_paused(worker))
        exec->budget = 0;
}
