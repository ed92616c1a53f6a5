/* Works out a signature. Compilers declare every parameter as bits, so the evidence is the type of the `ld.param` or
 * `st.param` that moves a value, or else of its register, or else of the other instructions that use that register. */
#include "vm/host/signature.h"

enum { MOST_REGISTER_BYTES = 32 }; /* every host passes a larger struct in memory, whatever its fields */

typedef struct Inference {
    Arena *arena;
    const Module *module;
    const Function *target;
    Type **seen;       /* for the result and then each parameter, by byte: the type of the field that starts there */
    uint32_t *slots;   /* by variable: which of those it passes, counting from 1 */
    Type *hints;       /* by register of the function being read */
    bool tells_floats; /* the module's author gives floats a float type, so mere bits are an integer */
} Inference;

static bool is_telling(Type type) {
    return type == TYPE_F32 || type == TYPE_F64 || type_kind(type) == KIND_SIGNED || type_kind(type) == KIND_UNSIGNED;
}

/* A register that is used both ways is left as bits. */
static void note_hint(Inference *inference, const Operand *operand) {
    for (uint32_t i = 0; operand->kind == OPERAND_VECTOR && i < operand->count; i++)
        note_hint(inference, &operand->items[i]);
    if (operand->kind != OPERAND_REGISTER || !is_telling(operand->type))
        return;
    Type *hint = &inference->hints[operand->index];
    *hint =
        !*hint || (is_telling(*hint) && type_is_float(*hint) == type_is_float(operand->type)) ? operand->type : TYPE_B8;
}

static Type type_of(const Inference *inference, const Function *function, const Operand *value) {
    if (is_telling(value->type) || value->kind != OPERAND_REGISTER)
        return value->type;
    Type declared = function->registers.items[value->index].type;
    Type hint = is_telling(declared) ? declared : inference->hints[value->index];
    return is_telling(hint) && type_size(hint) == type_size(value->type) ? hint : value->type;
}

static const Operand *formal_at(const Function *function, uint32_t slot) {
    return slot ? &function->parameters.items[slot - 1] : function->results.count ? function->results.items : NULL;
}

static void note_value(Inference *inference, const Function *function, uint32_t slot, uint64_t offset,
                       const Operand *value) {
    for (uint32_t i = 0; value->kind == OPERAND_VECTOR && i < value->count; i++)
        note_value(inference, function, slot, offset + i * type_size(value->items[i].type), &value->items[i]);
    if (value->kind == OPERAND_VECTOR || offset >= formal_size(inference->module, formal_at(inference->target, slot)))
        return;
    Type *seen = &inference->seen[slot][offset];
    *seen = is_telling(*seen) ? *seen : type_of(inference, function, value);
}

static void note_passing(Inference *inference, const Function *function, uint32_t slot, const Operand *value) {
    if (value->kind == OPERAND_VARIABLE && inference->module->variables.items[value->index].space == SPACE_PARAM)
        inference->slots[value->index] = slot + 1;
    else
        note_value(inference, function, slot, 0, value);
}

static bool calls_target(const Inference *inference, const Op *op) {
    return op->mnemonic->form->action == ACTION_CALL && op->operands[1].kind == OPERAND_FUNCTION &&
           &inference->module->functions.items[op->operands[1].index] == inference->target;
}

static void read_function(Inference *inference, const Function *function) {
    inference->hints = ARENA_NEW(inference->arena, Type, function->registers.count + 1);
    VEC_EACH (op, function->ops)
        for (unsigned i = 0; op->mnemonic->form->action != ACTION_CALL && i < op->operand_count; i++)
            note_hint(inference, &op->operands[i]);
    VEC_EACH (op, function->ops) {
        for (uint32_t i = 0; calls_target(inference, op) && i < op->operands[0].count; i++)
            note_passing(inference, function, 0, &op->operands[0].items[i]);
        for (uint32_t i = 0; calls_target(inference, op) && i < op->operands[2].count; i++)
            note_passing(inference, function, i + 1, &op->operands[2].items[i]);
    }
    VEC_EACH (op, function->ops) {
        Action action = op->mnemonic->form->action;
        if (action != ACTION_LOAD && action != ACTION_STORE)
            continue;
        const Operand *address = &op->operands[action == ACTION_LOAD], *value = &op->operands[action == ACTION_STORE];
        if (address->kind == OPERAND_VARIABLE && inference->slots[address->index])
            note_value(inference, function, inference->slots[address->index] - 1, address->value, value);
    }
}

/* Returns whether the function bears on the signature. */
static bool survey(Inference *inference, const Function *function) {
    bool is_relevant = function == inference->target;
    VEC_EACH (reg, function->registers)
        inference->tells_floats |= type_is_float(reg->type);
    VEC_EACH (op, function->ops) {
        Mods mods = op->mnemonic->mods;
        inference->tells_floats |= mods.space == SPACE_PARAM && op->mnemonic->form->action == ACTION_LOAD &&
                                   (mods.types[0] == TYPE_U32 || mods.types[0] == TYPE_U64);
        is_relevant |= calls_target(inference, op);
    }
    return is_relevant;
}

static bool add_field(Inference *inference, Passed *passed, uint32_t offset, Type type) {
    bool is_small = type_size(type) < 4;
    if (type_is_float(type) && !is_telling(type))
        type = is_small ? TYPE_B16 : TYPE_B32;
    VEC_PUSH(inference->arena, passed->fields,
             (Member){offset, type, type_size(type) == 8 && !type_is_float(type) ? POINTS_MAYBE : POINTS_NEVER});
    return is_telling(type) || is_small || inference->tells_floats;
}

static bool conclude_struct(Inference *inference, const Type *seen, Passed *passed) {
    bool is_sure = true;
    uint32_t end = 0;
    for (uint32_t offset = 0; offset < passed->size; offset++) {
        uint32_t size = type_size(seen[offset]);
        if (!size || size > sizeof(uint64_t) || offset < end || offset % size || offset + size > passed->size)
            continue;
        is_sure &= add_field(inference, passed, offset, seen[offset]) && offset - end < size;
        end = offset + size;
    }
    is_sure &= passed->size - end < passed->align && end;
    if (!end)
        add_field(inference, passed, 0, TYPE_U8);
    return is_sure || passed->size > MOST_REGISTER_BYTES;
}

/* False if a type is in doubt. That of a scalar result which nobody reads does not matter. */
static bool conclude(Inference *inference, uint32_t slot, Passed *passed) {
    const Operand *formal = formal_at(inference->target, slot);
    const Variable *variable =
        formal->kind == OPERAND_VARIABLE ? &inference->module->variables.items[formal->index] : NULL;
    Type declared = variable ? variable->type : formal->type, seen = inference->seen[slot][0];
    uint32_t size = formal_size(inference->module, formal);
    *passed = (Passed){size, variable ? variable->align : size,
                       .is_struct =
                           size != type_size(declared) || size > sizeof(uint64_t) || (variable && variable->is_array)};
    if (passed->is_struct)
        return passed->align <= MOST_PASSED_BYTES && conclude_struct(inference, inference->seen[slot], passed);
    bool is_narrowed = seen && type_size(seen) != size;
    Type type = is_telling(declared) || !seen || is_narrowed ? declared : seen;
    return add_field(inference, passed, 0, type) || is_narrowed || (!slot && !seen);
}

const char *signature_infer(Arena *arena, const Module *module, const Function *function, HostSignature *signature) {
    uint32_t slot_count = function->parameters.count + 1;
    Inference inference = {arena, module, function, ARENA_NEW(arena, Type *, slot_count),
                           ARENA_NEW(arena, uint32_t, module->variables.count + 1)};
    for (uint32_t slot = !function->results.count; slot < slot_count; slot++)
        inference.seen[slot] = ARENA_NEW(arena, Type, formal_size(module, formal_at(function, slot)));
    for (uint32_t i = 0; function->is_kernel && i < function->parameters.count; i++)
        inference.slots[function->parameters.items[i].index] = i + 2;
    VEC_EACH (user, module->functions)
        if (survey(&inference, user))
            read_function(&inference, user);
    if (function->results.count && !conclude(&inference, 0, &signature->result))
        return "the PTX does not show the C type of its result, so it needs a signature";
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        VEC_PUSH(arena, signature->parameters, (Passed){0});
        if (!conclude(&inference, i + 1, &signature->parameters.items[i]))
            return arena_format(arena, "the PTX does not show the C type of parameter %u, so it needs a signature", i);
    }
    return NULL;
}
