/* Which lanes of a step write to some bytes. A compare-and-swap that fails writes nothing. */
#include "tools/debug/engine/state.h"
#include "tools/support/text.h"

static bool access_overlaps(const ptxvm_step *step, const ptxvm_access *access, const Extent *extent) {
    if (access->space != extent->space || access->address >= extent->address + extent->size ||
        extent->address >= access->address + access->size)
        return false;
    if (extent->space == PTXVM_LOCAL)
        return warp_equals(step->warp, extent->owner.warp) && access->lane == extent->owner.lane;
    return extent->space != PTXVM_SHARED || step->warp.block == extent->owner.warp.block;
}

static uint64_t operand_bits(const Engine *engine, const ptxvm_step *step, const ptxvm_operand *operand,
                             unsigned lane) {
    return operand->reg ? engine_read_register(engine, scope_of_step(step), operand->reg).bits[lane] : operand->value;
}

/* The operands that a `cas` of at most 64 bits compares and stores; NULL for any other instruction. */
static const ptxvm_operand *const *swap_operands(const ptxvm_instruction *instruction) {
    if (!(instruction->effects & PTXVM_ATOMIC) || !strstr(instruction->mnemonic, ".cas") ||
        strstr(instruction->mnemonic, ".b128"))
        return NULL;
    const ptxvm_operand *const *operand = instruction->operands;
    while (!(*operand)->is_address)
        operand++;
    return operand + 1;
}

/* Lanes take their turns in order, so each compares with what those before it left. */
static LaneMask swaps_that_succeed(const Engine *engine, const ptxvm_step *step, const ptxvm_access *accesses,
                                   size_t count) {
    const ptxvm_operand *const *operands = swap_operands(step->instruction);
    LaneMask succeeding = 0;
    for (const ptxvm_access *access = accesses; access < accesses + count; access++) {
        uint64_t held = 0;
        ptxvm_session_read_memory(engine->session, step->warp, access->lane, access->space, access->address, &held,
                                  access->size);
        for (const ptxvm_access *earlier = accesses; earlier < access; earlier++)
            if (succeeding & lane_bit(earlier->lane) && earlier->address == access->address)
                held = operand_bits(engine, step, operands[1], earlier->lane);
        if ((held ^ operand_bits(engine, step, operands[0], access->lane)) << (64 - 8 * access->size) == 0)
            succeeding |= lane_bit(access->lane);
    }
    return succeeding;
}

LaneMask step_stores_to(const Engine *engine, const ptxvm_step *step, const Extent *extent) {
    if (!(step->instruction->effects & PTXVM_STORES))
        return 0;
    ptxvm_access accesses[PTXVM_MOST_ACCESSES];
    size_t count = ptxvm_session_accesses(engine->session, accesses);
    LaneMask lanes = 0;
    for (const ptxvm_access *access = accesses; access < accesses + count; access++)
        if (access->effects & PTXVM_STORES && access_overlaps(step, access, extent))
            lanes |= lane_bit(access->lane);
    return lanes && swap_operands(step->instruction) ? lanes & swaps_that_succeed(engine, step, accesses, count)
                                                     : lanes;
}
