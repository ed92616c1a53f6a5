/* Adds each event to the tally of the instruction that caused it. */
#include "vm/exec/digest.h"
#include "vm/exec/title.h"
#include "vm/observe/footprint.h"
#include "vm/profile/state.h"
#include "vm/profile/traffic.h"

#include <sys/param.h>

static void enter_function(Profiler *profiler, const Function *function) {
    uint64_t key = digest_word(digest_word(0, profiler->flight->account), (uintptr_t)function) >> 1;
    uint64_t *known = profiler_entry(profiler, &profiler->sheet_table, key);
    if (!*known) {
        Sheet *sheet = arena_alloc(&profiler->arena, 1, sizeof *sheet + function->ops.count * sizeof(Tally *));
        sheet->title = arena_format(&profiler->arena, "%s", symbol_title(function->name).text);
        *known = (uintptr_t)sheet;
    }
    profiler->sheet = (Sheet *)(uintptr_t)*known;
    profiler->function = function;
}

static bool is_by_lane(const Op *op) {
    switch (op->mnemonic->form->opcode) {
    case OPCODE_LD:
    case OPCODE_LDU:
    case OPCODE_ST:
    case OPCODE_ATOM:
    case OPCODE_RED:
    case OPCODE_LDMATRIX:
    case OPCODE_STMATRIX: return true;
    case OPCODE_CP: return !mnemonic_has(op->mnemonic, "bulk");
    default: return false;
    }
}

static Tally *tally_new(Profiler *profiler, const Op *op) {
    Arena *arena = &profiler->arena;
    Account *account = profiler->accounts.items[profiler->flight->account];
    const Module *module = profiler->flight->grid->kernel->program->module;
    Tally *tally = ARENA_NEW(arena, Tally, 1);
    *tally = (Tally){.site = site_describe(arena, module, op, profiler->sheet->title, account->ptx_file),
                     .opcode = opcode_name(op->mnemonic->form->opcode),
                     .class = mix_class_of(op),
                     .is_by_lane = is_by_lane(op)};
    VEC_PUSH(arena, account->tallies, tally);
    return tally;
}

/* The branch of the innermost split; or else, where lanes have left for good, whatever parted them last. */
static Tally *idleness_cause(const Profiler *profiler, const Exec *exec) {
    const Join *join = exec->path->join;
    const Op *origin = join->pc && join->origin ? join->origin->detail->op : NULL;
    Tally *tally = origin ? profiler->sheet->tallies[origin - profiler->function->ops.items] : NULL;
    return tally ? tally : profiler->pace->parter[exec->group->first_warp];
}

static bool branch_diverges(const Exec *exec, const Op *op, uint32_t passing) {
    Opcode opcode = op->mnemonic->form->opcode;
    bool jumps = opcode == OPCODE_BRA || opcode == OPCODE_BRX || opcode == OPCODE_CALL || opcode == OPCODE_RET ||
                 opcode == OPCODE_EXIT;
    if (!passing || !jumps)
        return false;
    if (passing != exec->cursor.active[0] || opcode != OPCODE_BRX)
        return passing != exec->cursor.active[0];
    const Operand *index = &op->operands[0], *list = &op->operands[1];
    uint64_t first = UINT64_MAX;
    EACH_BIT (lane, passing) {
        uint32_t choice = (uint32_t)operand_value(exec_frame(exec), index, lane);
        uint64_t target = choice < list->count ? list->items[choice].index : UINT32_MAX;
        if (first != UINT64_MAX && target != first)
            return true;
        first = target;
    }
    return false;
}

void count_instruction(Profiler *profiler, const Event *event) {
    const Exec *exec = event->exec;
    const Op *op = event->insn->detail->op;
    profiler->tally = NULL;
    if (!op)
        return;
    const Function *function = exec_frame(exec)->code->function;
    if (UNLIKELY(function != profiler->function))
        enter_function(profiler, function);
    Tally **place = &profiler->sheet->tallies[op - function->ops.items];
    Tally *tally = profiler->tally = *place = *place ? *place : tally_new(profiler, op);
    uint32_t active = exec->cursor.active[0];
    unsigned lanes = active == UINT32_MAX ? WARP_SIZE : (unsigned)__builtin_popcount(active);
    tally->counts.executions++;
    tally->counts.active_lanes += lanes;
    tally->counts.passing_lanes += event->lanes == active ? lanes : (unsigned)__builtin_popcount(event->lanes);
    uint32_t idle = exec->group->launched[0] & ~active;
    Tally *cause = idle ? idleness_cause(profiler, exec) : NULL;
    if (cause)
        cause->counts.idled_lanes += (unsigned)__builtin_popcount(idle);
    if (branch_diverges(exec, op, event->lanes)) {
        tally->counts.divergent_branches++;
        profiler->pace->parter[exec->group->first_warp] = tally;
    }
    profiler->flight->total.executions++;
    profiler->pace->clocks[exec->group->first_warp]++;
    profiler->pace->latest[exec->group->first_warp] = tally;
    profiler->spaces_asked = 0;
}

static void count_atomic(Profiler *profiler, const WarpAccess *access, Counts *counts) {
    uint64_t addresses[WARP_SIZE];
    unsigned count = traffic_addresses(access, addresses);
    counts->atomic_requests++;
    counts->atomic_conflicts += (unsigned)__builtin_popcount(access->lanes) - count;
    for (unsigned i = 0; access->space == SPACE_GLOBAL && i < count; i++) {
        uint64_t requests = ++*profiler_entry(profiler, &profiler->flight->atomic_requests, addresses[i] & INT64_MAX);
        counts->hottest_address = MAX(counts->hottest_address, requests);
    }
}

/* Parameters and the arguments of a call are in registers on a GPU. */
void count_access(Profiler *profiler, const Event *event) {
    const WarpAccess *access = event->access;
    const Mnemonic *mnemonic = profiler->tally ? event->insn->detail->op->mnemonic : NULL;
    if (!mnemonic || mnemonic->mods.space == SPACE_PARAM || mnemonic->form->opcode == OPCODE_CALL)
        return;
    Counts counts = {0};
    if (!(profiler->spaces_asked >> access->space & 1)) {
        counts.global_requests = access->space == SPACE_GLOBAL;
        counts.shared_requests = access->space == SPACE_SHARED;
        counts.local_requests = access->space == SPACE_LOCAL;
    }
    profiler->spaces_asked |= 1U << access->space;
    (profiler->tally->is_by_lane ? traffic_add_by_lane : traffic_add_in_bulk)(&counts, access);
    if (access->effects & EFFECT_ATOMIC && profiler->tally->is_by_lane)
        count_atomic(profiler, access, &counts);
    counts_add(&profiler->tally->counts, &counts);
    counts_add(&profiler->flight->total, &counts);
}

void count_waits(Profiler *profiler, const Barrier *barrier) {
    Pace *pace = profiler->pace;
    uint64_t last = 0;
    EACH_BIT (warp, barrier->arrived_warps)
        last = MAX(last, pace->clocks[warp]);
    EACH_BIT (warp, barrier->waiting_warps) {
        if (pace->latest[warp])
            pace->latest[warp]->counts.barrier_waits += last - pace->clocks[warp];
        profiler->flight->total.barrier_waits += last - pace->clocks[warp];
        pace->clocks[warp] = last;
    }
}
