#include "vm/observe/footprint.h"

#include "vm/exec/access.h"

enum { MBARRIER_BYTES = 8, MATRIX_ROWS = 8, MATRIX_ROW_BYTES = 16 };

static bool spelling_has(const Op *op, const char *word) {
    return strstr(op->mnemonic->text, word) != NULL;
}

/* `cp.async`, its bulk form and their reductions; but not those whose extent is in a tensor map. */
static unsigned copy_touches(const Op *op, Touch touches[MOST_TOUCHES]) {
    const Operand *operands = op->operands;
    if (op->operand_count < 3 || !operands[0].is_address || !operands[1].is_address)
        return 0;
    bool is_to_global = op->mnemonic->mods.space == SPACE_GLOBAL;
    bool is_from_global = !is_to_global && spelling_has(op, ".global");
    unsigned effects = op->mnemonic->mods.combine ? EFFECT_LOAD | EFFECT_STORE | EFFECT_ATOMIC : EFFECT_STORE;
    touches[0] = (Touch){&operands[0], &operands[2], 0, ALL_LANES, op->mnemonic->mods.space, effects};
    touches[1] =
        (Touch){&operands[1], &operands[2], 0, ALL_LANES, is_from_global ? SPACE_GLOBAL : SPACE_SHARED, EFFECT_LOAD};
    return 2;
}

static unsigned effects_of(const Op *op) {
    switch (op->mnemonic->form->opcode) {
    case OPCODE_LD:
    case OPCODE_LDU:
    case OPCODE_LDMATRIX: return EFFECT_LOAD;
    case OPCODE_ST:
    case OPCODE_STMATRIX: return EFFECT_STORE;
    case OPCODE_ATOM:
    case OPCODE_RED: return EFFECT_LOAD | EFFECT_STORE | EFFECT_ATOMIC;
    case OPCODE_MBARRIER: return EFFECT_LOAD | EFFECT_ATOMIC | (spelling_has(op, "_wait") ? 0 : EFFECT_STORE);
    default: return 0;
    }
}

unsigned op_touches(const Op *op, Touch touches[MOST_TOUCHES]) {
    Opcode opcode = op->mnemonic->form->opcode;
    Mods mods = op->mnemonic->mods;
    if (opcode == OPCODE_CP)
        return copy_touches(op, touches);
    const Operand *address = op->operands, *end = op->operands + op->operand_count;
    while (address < end && !address->is_address)
        address++;
    uint32_t size = opcode == OPCODE_MBARRIER ? MBARRIER_BYTES : mods_access_size(mods);
    touches[0] = (Touch){address, NULL, size, ALL_LANES, mods.space, effects_of(op)};
    if (opcode == OPCODE_LDMATRIX || opcode == OPCODE_STMATRIX) {
        unsigned matrices = spelling_has(op, ".x4") ? 4 : spelling_has(op, ".x2") ? 2 : 1;
        touches[0].size = MATRIX_ROW_BYTES;
        touches[0].lanes = ALL_LANES >> (WARP_SIZE - matrices * MATRIX_ROWS);
    }
    return address < end && touches[0].effects && touches[0].size;
}

uint64_t variable_place(const Grid *grid, const Frame *frame, uint32_t variable) {
    const Kernel *kernel = grid->kernel;
    const Variable *declared = &kernel->program->module->variables.items[variable];
    if (declared->space == SPACE_SHARED) {
        VEC_EACH (shared, kernel->shared)
            if (shared->variable == variable)
                return shared->address;
        return 0;
    }
    if (declared->space != SPACE_LOCAL && declared->space != SPACE_PARAM)
        return kernel->program->addresses[variable];
    if (!frame || declared->function == NO_INDEX)
        return 0;
    const Code *code = frame->code;
    return (uint64_t)LOCAL_BASE + frame->local_base + code->variable_offsets[variable - code->function->first_variable];
}

uint64_t operand_value(const Frame *frame, const Operand *operand, unsigned lane) {
    if (operand->kind != OPERAND_REGISTER)
        return operand->value;
    SlotRef slot = frame->code->registers[operand->index];
    uint64_t value = register_get(frame->registers, slot, lane);
    value = (type_bits(operand->type) == 16 ? (uint16_t)value : value) + operand->value;
    return slot.class == CLASS_32 ? (uint32_t)value : value;
}

static uint64_t element_offset(const Frame *frame, const Variable *array, const Operand *operand, unsigned lane) {
    unsigned bits = type_bits(frame->code->function->registers.items[operand->element.reg].type);
    uint64_t index = register_get(frame->registers, frame->code->registers[operand->element.reg], lane);
    index = type_extend(bits == 64 ? TYPE_S64 : bits == 32 ? TYPE_S32 : TYPE_S16, index);
    return (index + (uint64_t)operand->element.offset) * variable_element_size(array);
}

Extent touch_extent(const Grid *grid, const Frame *frame, const Touch *touch, unsigned lane) {
    const Operand *address = touch->address;
    Extent extent = {touch->space, operand_value(frame, address, lane),
                     touch->count ? operand_value(frame, touch->count, lane) : touch->size};
    if (address->kind == OPERAND_VARIABLE) {
        const Variable *variable = &grid->kernel->program->module->variables.items[address->index];
        extent.space = variable->space;
        if (address->is_indexed)
            extent.address = element_offset(frame, variable, address, lane);
        extent.address += variable_place(grid, frame, address->index);
    }
    address_resolve(&extent.space, &extent.address);
    return extent;
}
