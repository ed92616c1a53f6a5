/* Recognises what compilers meant, from the instructions around one. */
#include "vm/check/state.h"

enum { NEIGHBOURHOOD = 32, MOST_COPIES = 8 };

static Action action_of(const Op *op) {
    return op->mnemonic->form->action;
}

static uint64_t access_size(const Op *op) {
    return mods_access_size(op->mnemonic->mods);
}

static bool have_one_origin(const Module *module, const Op *a, const Op *b) {
    if (a->loc == NO_INDEX || b->loc == NO_INDEX)
        return a->loc == b->loc;
    const SourceLoc *first = &module->locs.items[a->loc], *second = &module->locs.items[b->loc];
    return first->file == second->file && first->line == second->line && first->column == second->column;
}

static const Op *neighbourhood_end(const Function *function, const Op *op) {
    const Op *end = function->ops.items + function->ops.count;
    return end - op > NEIGHBOURHOOD ? op + NEIGHBOURHOOD : end;
}

/* Unoptimised code adds a member's offset in an instruction of its own. */
static Operand address_of(const Op *first, const Op *store) {
    Operand address = *store->operands;
    for (const Op *op = store; address.kind == OPERAND_REGISTER && op-- > first;) {
        const Operand *terms = op->operands;
        if (op->mnemonic->form->opcode == OPCODE_ADD && terms[0].index == address.index &&
            terms[1].kind == OPERAND_REGISTER && terms[1].index != address.index &&
            terms[2].kind == OPERAND_IMMEDIATE) {
            address.index = terms[1].index;
            address.value += terms[2].value;
        }
    }
    return address;
}

bool is_part_of_aggregate(const Function *function, const Module *module, const Op *store) {
    const Op *first = store - function->ops.items > NEIGHBOURHOOD ? store - NEIGHBOURHOOD : function->ops.items;
    Operand own = address_of(first, store);
    for (const Op *op = first; op < neighbourhood_end(function, store); op++) {
        if (action_of(op) != ACTION_STORE)
            continue;
        Operand other = address_of(first, op);
        if (other.kind == own.kind && other.index == own.index &&
            (other.value + access_size(op) == own.value || own.value + access_size(store) == other.value) &&
            have_one_origin(module, op, store))
            return true;
    }
    return false;
}

static bool is_among(const uint32_t *registers, unsigned count, const Operand *operand) {
    while (count && registers[count - 1] != operand->index)
        count--;
    return count && operand->kind == OPERAND_REGISTER;
}

/* `nvcc -G` leaves atomicCAS() as a call. */
static bool calls_swap(const Module *module, const Op *call) {
    const Operand *callee = &call->operands[1];
    return callee->kind == OPERAND_FUNCTION && strstr(module->functions.items[callee->index].name, "atomicCAS");
}

bool is_guess_for_swap(const Function *function, const Module *module, const Op *load) {
    uint32_t copies[MOST_COPIES] = {load->operands->index};
    unsigned count = load->operands->kind == OPERAND_REGISTER;
    bool is_passed = false;
    for (const Op *op = load + 1; op < neighbourhood_end(function, load); op++) {
        if (action_of(op) == ACTION_STORE && op->mnemonic->mods.space == SPACE_PARAM)
            is_passed |= is_among(copies, count, &op->operands[1]);
        if (action_of(op) == ACTION_CALL && calls_swap(module, op))
            return is_passed;
        is_passed &= action_of(op) != ACTION_CALL;
        if (action_of(op) == ACTION_ATOM && op->mnemonic->mods.combine == COMBINE_CAS)
            return is_among(copies, count, &op->operands[2]);
        if (action_of(op) == ACTION_MOVE && count < MOST_COPIES && op->operands->kind == OPERAND_REGISTER &&
            is_among(copies, count, &op->operands[1]))
            copies[count++] = op->operands->index;
    }
    return false;
}

static bool is_named(const Module *module, const Function *function, const Operand *operand, const char *name) {
    if (operand->kind != OPERAND_REGISTER)
        return false;
    Span span = function->registers.items[operand->index].name;
    return span.length == strlen(name) && memcmp(module->source.text + span.offset, name, span.length) == 0;
}

/* LLVM spells the address of a frame's variable, and no other sum, as `add.u64 d, %SP, offset`. */
static bool takes_depot_part(const Module *module, const Function *function, const Op *op) {
    return op->mnemonic->form->opcode == OPCODE_ADD && op->mnemonic->mods.types[0] == TYPE_U64 &&
           op->operands[2].kind == OPERAND_IMMEDIATE &&
           (is_named(module, function, &op->operands[1], "%SP") ||
            is_named(module, function, &op->operands[1], "%SPL"));
}

bool find_depot_part(const Module *module, const Function *function, const Op *op, uint32_t *depot, Region *part) {
    if (!takes_depot_part(module, function, op))
        return false;
    *depot = function->first_variable;
    while (*depot < function->end_variable && !strstr(module->variables.items[*depot].name, "__local_depot"))
        ++*depot;
    if (*depot == function->end_variable)
        return false;
    uint64_t start = op->operands[2].value, end = module->variables.items[*depot].size;
    VEC_EACH (other, function->ops)
        if (takes_depot_part(module, function, other) && other->operands[2].value > start &&
            other->operands[2].value < end)
            end = other->operands[2].value;
    *part = (Region){start, end - start};
    return start < end;
}

typedef struct Walk {
    uint8_t *seen;
    uint32_t *pending, count, end;
} Walk;

static void walk_to(Walk *walk, uint32_t index) {
    if (index >= walk->end || walk->seen[index / 8] >> index % 8 & 1)
        return;
    walk->seen[index / 8] |= (uint8_t)(1 << index % 8);
    walk->pending[walk->count++] = index;
}

static void walk_from(Walk *walk, const Function *function, uint32_t index) {
    const Op *op = &function->ops.items[index];
    Action action = action_of(op);
    if (action == ACTION_BRANCH)
        walk_to(walk, op->operands[0].index);
    for (uint32_t i = 0; action == ACTION_BRANCH_INDEXED && i < op->operands[1].count; i++)
        walk_to(walk, op->operands[1].items[i].index);
    bool leaves = action == ACTION_BRANCH || action == ACTION_BRANCH_INDEXED || action == ACTION_RETURN ||
                  action == ACTION_EXIT || action == ACTION_TRAP;
    if (!leaves || op->guard != NO_INDEX)
        walk_to(walk, index + 1);
}

bool can_reach(Inspector *inspector, const Function *function, Plan *from, const Op *to) {
    if (!from->reachable) {
        Walk walk = {ARENA_NEW(&inspector->arena, uint8_t, function->ops.count / 8 + 1), .end = function->ops.count};
        walk.pending = inspector_alloc(inspector, function->ops.count * sizeof *walk.pending);
        walk_from(&walk, function, (uint32_t)(from->op - function->ops.items));
        while (walk.count)
            walk_from(&walk, function, walk.pending[--walk.count]);
        free(walk.pending);
        from->reachable = walk.seen;
    }
    size_t index = (size_t)(to - function->ops.items);
    return from->reachable[index / 8] >> index % 8 & 1;
}
