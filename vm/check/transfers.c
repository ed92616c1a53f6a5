/* Lays the operands of loads and stores over the bytes that they move. */
#include "vm/check/state.h"
#include "vm/observe/footprint.h"

void load_begin(Inspector *inspector, uint32_t lanes) {
    const Plan *plan = inspector->plan;
    Type type = plan->op->mnemonic->mods.types[0];
    taints_clear(inspector->taints, plan->dests, lanes);
    for (uint32_t i = 0; inspector->checks_bounds && type_bits(type) >= 64 && type != TYPE_F64 && i < plan->dests.count;
         i++)
        anchors_put(inspector, &inspector->taints[plan->dests.items[i]].anchors, lanes, ANCHOR_ITSELF);
}

void load_unset(Inspector *inspector, unsigned lane, uint32_t size, uint32_t bytes, Unset blank) {
    const Op *op = inspector->plan->op;
    uint32_t count = inspector->plan->dests.count ? element_count(op->operands) : 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        EACH_BIT (byte, bytes >> i * (size / count) & low_bits(size / count))
            bits |= UINT64_C(0xff) << 8 * byte;
        operand_put(inspector, element_at(op->operands, i), lane, type_extend(op->mnemonic->mods.types[0], bits),
                    blank);
    }
}

static const Operand *stored_operand(const Op *op) {
    return &op->operands[op->mnemonic->form->action == ACTION_ATOM ? 2 : 1];
}

/* A byte with any set bit counts as set, so that a bit field does not spoil its neighbours. */
uint32_t store_unset(const Inspector *inspector, unsigned lane, uint32_t size) {
    const Operand *value = stored_operand(inspector->plan->op);
    uint32_t count = element_count(value), bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Operand *element = element_at(value, i);
        uint64_t bits = element->kind == OPERAND_REGISTER ? taint_bits(&inspector->taints[element->index], lane) : 0;
        for (uint32_t byte = 0; bits && byte < size / count; byte++, bits >>= 8)
            bytes |= (uint32_t)((uint8_t)bits == UINT8_MAX) << (i * (size / count) + byte);
    }
    return bytes;
}

void store_bytes(const Inspector *inspector, unsigned lane, uint32_t size, char *bytes) {
    const Operand *value = stored_operand(inspector->plan->op);
    uint32_t count = element_count(value), part = size / count;
    for (size_t i = 0; i < count; i++) {
        uint64_t words[2] = {operand_value(inspector->frame, element_at(value, (uint32_t)i), lane)};
        memcpy(bytes + i * part, words, part);
    }
}
