/* A session's registers and memory. */
#include "runtime/api/session.h"
#include "vm/exec/access.h"
#include "vm/exec/handlers.h"
#include "vm/exec/peek.h"
#include "vm/module/special.h"
#include "vm/observe/footprint.h"
#include "vm/sched/block.h"
#include "vm/sched/clusters.h"

#include <stdio.h>

enum { SPECIAL_NAME_SIZE = 40 };

const char *ptxvm_space_name(ptxvm_space space) {
    return (unsigned)space <= PTXVM_PARAM ? space_name((Space)space) : "unknown";
}

/* A block that has ended keeps its state until it is reused. */
static const Group *find_state(const ptxvm_session *session, ptxvm_warp warp) {
    for (const Block *block = session->timeline.worker.spare; block; block = block->next)
        if (block->index == warp.block && warp.index < block->group_count)
            return &block->groups[warp.index];
    return session_group(session, warp);
}

static const Function *function_of(const ptxvm_listing *listing) {
    return ((const Listing *)listing)->code->function;
}

static uint64_t low_bits(uint64_t value, uint32_t bits) {
    return value & UINT64_MAX >> (64 - bits);
}

uint32_t ptxvm_session_read_register(const ptxvm_session *session, ptxvm_warp warp, uint32_t depth,
                                     const ptxvm_register *reg, uint64_t values[PTXVM_WARP_SIZE]) {
    const Group *group = find_state(session, warp);
    uint32_t found = 0;
    memset(values, 0, PTXVM_WARP_SIZE * sizeof *values);
    EACH_BIT (lane, group ? group->launched[0] : 0) {
        const Frame *frame = lane_call(group, lane, function_of(reg->listing), depth);
        if (frame) {
            values[lane] =
                low_bits(register_get(frame->registers, frame->code->registers[reg->index], lane), reg->bits);
            found |= LANE_BIT[lane];
        }
    }
    return found;
}

uint32_t ptxvm_session_write_register(ptxvm_session *session, ptxvm_warp warp, uint32_t depth,
                                      const ptxvm_register *reg, uint32_t lanes,
                                      const uint64_t values[PTXVM_WARP_SIZE]) {
    const Group *group = session_group(session, warp);
    Input input = {INPUT_REGISTER, warp.block, warp.index, function_of(reg->listing), depth, reg->index};
    EACH_BIT (lane, group && session->is_at_step ? lanes & group->live[0] : 0) {
        input.lanes |= lane_call(group, lane, input.function, depth) ? LANE_BIT[lane] : 0;
        input.values[lane] = reg->bits == 1 ? values[lane] != 0 : values[lane];
    }
    return input.lanes && session_give(session, &input) ? input.lanes : 0;
}

/* `.special` is SPECIAL_COUNT if there is no such register. `.number` is the element. */
static SpecialName parse_special(const char *name) {
    char base[SPECIAL_NAME_SIZE];
    const char *suffix = strchrnul(name, '.');
    snprintf(base, sizeof base, "%.*s", (int)(suffix - name), name);
    SpecialName found = special_find(base);
    static const char ELEMENTS[] = "xyzw";
    const char *element = suffix[0] && suffix[1] && !suffix[2] ? strchr(ELEMENTS, suffix[1]) : NULL;
    if (found.is_vector && element)
        found.number = (uint8_t)(element - ELEMENTS);
    else if (found.is_vector || suffix[0])
        found.special = SPECIAL_COUNT;
    return found;
}

const char *ptxvm_session_read_special(const ptxvm_session *session, ptxvm_warp warp, const char *name,
                                       uint64_t values[PTXVM_WARP_SIZE]) {
    SpecialName found = parse_special(name);
    if (found.special == SPECIAL_COUNT)
        return NULL;
    /* These stand in for the real ones, which may not be resident. */
    Exec exec;
    exec.grid = session->timeline.worker.exec.grid;
    exec.steps = ptxvm_session_position(session);
    exec.block = &(Block){.index = warp.block,
                          .id = block_id(exec.grid, warp.block),
                          .rank = (uint32_t)(ordinal_of_block(exec.grid, warp.block) % blocks_per_cluster(exec.grid))};
    exec.group = &(Group){.block = exec.block, .first_warp = warp.index, .warp_count = 1};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        values[lane] = low_bits(special_value(&exec, found.special, found.number, lane), type_bits(found.type));
    return type_name(found.type);
}

bool ptxvm_session_symbol_address(const ptxvm_session *session, ptxvm_warp warp, uint32_t lane,
                                  const ptxvm_symbol *symbol, uint64_t *address) {
    const Group *group = find_state(session, warp);
    const Frame *frame = NULL, kernel_frame = {.code = session->root->code};
    if (symbol->listing == &session->root->shown)
        frame = &kernel_frame;
    else if (symbol->listing && group && lane < WARP_SIZE)
        frame = lane_call(group, lane, function_of(symbol->listing), INNERMOST_CALL);
    *address = variable_place(session_grid(session), frame, ((const SymbolHandle *)symbol)->variable);
    return *address != 0;
}

void ptxvm_address_resolve(ptxvm_space *space, uint64_t *address) {
    Space resolved = (Space)*space;
    address_resolve(&resolved, address);
    *space = (ptxvm_space)resolved;
}

bool ptxvm_session_read_memory(const ptxvm_session *session, ptxvm_warp warp, uint32_t lane, ptxvm_space space,
                               uint64_t address, void *to, size_t size) {
    return (unsigned)space <= PTXVM_PARAM && lane < WARP_SIZE &&
           peek_memory(&session->timeline.worker.exec, find_state(session, warp), lane, (Space)space, address, to,
                       size);
}

size_t ptxvm_session_accesses(const ptxvm_session *session, ptxvm_access accesses[PTXVM_MOST_ACCESSES]) {
    if (!session->is_at_step || !session->next.instruction->effects)
        return 0;
    const Exec *exec = &session->timeline.worker.exec;
    Touch touches[MOST_TOUCHES];
    unsigned touch_count = op_touches(exec->path->pc->detail->op, touches);
    size_t count = 0;
    for (const Touch *touch = touches; touch < touches + touch_count; touch++) {
        EACH_BIT (lane, session->next.passing & touch->lanes) {
            Extent extent = touch_extent(exec->grid, exec_frame(exec), touch, lane);
            accesses[count++] = (ptxvm_access){(uint32_t)lane, touch->effects, (ptxvm_space)extent.space,
                                               (uint32_t)extent.size, extent.address};
        }
    }
    return count;
}
