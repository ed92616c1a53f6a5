#include "vm/check/state.h"
#include "vm/exec/title.h"
#include "vm/observe/footprint.h"

typedef VEC(uint32_t) RegisterList;

static bool is_result(const Op *op, unsigned operand) {
    const Form *form = op->mnemonic->form;
    return form->action == ACTION_CALL ? operand == 0 : (form_operands(form)[operand].flags & TAKES_WRITTEN) != 0;
}

static void mark_read(bool *is_read, const Operand *operand) {
    for (uint32_t i = 0; operand->kind == OPERAND_VECTOR && i < operand->count; i++)
        mark_read(is_read, &operand->items[i]);
    if (operand->kind == OPERAND_REGISTER)
        is_read[operand->index] = true;
}

/* A Code's address may be used again once its module is unloaded. */
Planner *planner_for(Inspector *inspector, const Grid *grid, const Code *code) {
    const Program *program = grid->kernel->program;
    uint64_t program_id = (uint64_t)grid->machine->memory.device << 32 | program->serial;
    Planner *planner = table_get(&inspector->planners, (uintptr_t)code);
    if (planner && planner->program_id == program_id)
        return planner;
    Arena *arena = &inspector->arena;
    const Function *function = code->function;
    planner = arena_alloc(arena, 1, sizeof *planner + (function->ops.count + 1) * sizeof(Plan));
    *planner = (Planner){code,
                         program,
                         program_id,
                         arena_format(arena, "%s", symbol_title(function->name).text),
                         arena_format(arena, "%s", program->module->source.name),
                         ARENA_NEW(arena, bool, function->registers.count)};
    VEC_EACH (op, function->ops)
        for (unsigned i = 0; i < op->operand_count; i++)
            if (!is_result(op, i))
                mark_read(planner->is_read, &op->operands[i]);
    VEC_EACH (result, function->results)
        mark_read(planner->is_read, result);
    table_put(inspector, &inspector->planners, (uintptr_t)code, planner);
    return planner;
}

static void list_registers(Arena *arena, const Operand *operand, RegisterList *values, RegisterList *bases) {
    for (uint32_t i = 0; operand->kind == OPERAND_VECTOR && i < operand->count; i++)
        list_registers(arena, &operand->items[i], values, bases);
    if (operand->kind == OPERAND_REGISTER)
        VEC_PUSH(arena, *(operand->is_address ? bases : values), operand->index);
}

static void plan_registers(Arena *arena, Plan *plan) {
    RegisterList sources = {0}, dests = {0}, bases = {0};
    for (unsigned i = 0; i < plan->op->operand_count; i++)
        list_registers(arena, &plan->op->operands[i], is_result(plan->op, i) ? &dests : &sources, &bases);
    plan->sources = (Registers){sources.items, sources.count};
    plan->dests = (Registers){dests.items, dests.count};
    plan->bases = (Registers){bases.items, bases.count};
}

static bool is_integer(Type type) {
    return !type_is_float(type) && !type_is_packed(type);
}

static Rule rule_of_computation(const Op *op) {
    Mods mods = op->mnemonic->mods;
    bool is_plain = is_integer(mods.types[0]) && is_integer(mods.types[1]) && !mods.flags;
    switch (op->mnemonic->form->opcode) {
    case OPCODE_AND:
    case OPCODE_OR:
    case OPCODE_XOR:
    case OPCODE_NOT:
    case OPCODE_SHL:
    case OPCODE_SHR:
    case OPCODE_SHF:
    case OPCODE_BFE:
    case OPCODE_BFI:
    case OPCODE_PRMT:
    case OPCODE_SELP: return RULE_BITWISE;
    case OPCODE_LOP3: return mods.combine ? RULE_COMPUTE : RULE_BITWISE;
    case OPCODE_CVT: return is_plain ? RULE_BITWISE : RULE_COMPUTE;
    case OPCODE_ADD:
    case OPCODE_SUB: return is_plain ? RULE_SUM : RULE_COMPUTE;
    case OPCODE_MUL:
    case OPCODE_MAD: return is_plain && mods.mode != MODE_HI ? RULE_SUM : RULE_COMPUTE;
    case OPCODE_SETP:
        return is_plain && !mods.combine && (mods.compare == COMPARE_EQ || mods.compare == COMPARE_NE) ? RULE_EQUALITY
                                                                                                       : RULE_COMPUTE;
    default: return RULE_COMPUTE;
    }
}

static Rule plan_groups(Plan *plan) {
    const Mnemonic *mnemonic = plan->op->mnemonic;
    if (mnemonic->form->opcode != OPCODE_CP || mnemonic_has(mnemonic, "prefetch"))
        return RULE_COMPUTE;
    plan->queues = !mnemonic_has(mnemonic, "bulk")  ? 1 << QUEUE_PLAIN
                   : mnemonic_has(mnemonic, "read") ? 1 << QUEUE_BULK_READS
                                                    : 1 << QUEUE_BULK_READS | 1 << QUEUE_BULK_WRITES;
    return mnemonic_has(mnemonic, "commit_group") ? RULE_COMMIT : RULE_WAIT;
}

static Rule choose_rule(Plan *plan, const Function *function) {
    const Op *op = plan->op;
    switch (op->mnemonic->form->action) {
    case ACTION_LANE: return rule_of_computation(op);
    case ACTION_MOVE: return RULE_MOVE;
    case ACTION_CVTA:
    case ACTION_ISSPACEP:
    case ACTION_MAPA:
    case ACTION_GETCTARANK: return RULE_COMPUTE;
    case ACTION_LOAD:
    case ACTION_STORE:
    case ACTION_ATOM:
    case ACTION_RED: return RULE_TRANSFER;
    case ACTION_SHUFFLE:
    case ACTION_VOTE:
    case ACTION_MATCH:
    case ACTION_REDUX:
    case ACTION_ELECT:
    case ACTION_WARP_BARRIER: return RULE_COLLECTIVE;
    case ACTION_MMA:
    case ACTION_WMMA:
    case ACTION_WGMMA:
    case ACTION_WMMA_LOAD:
    case ACTION_WMMA_STORE:
    case ACTION_LDMATRIX:
    case ACTION_STMATRIX:
    case ACTION_MOVMATRIX: return RULE_MATRIX;
    case ACTION_CALL: return RULE_CALL;
    case ACTION_RETURN: return function->is_kernel ? RULE_EXIT : RULE_RETURN;
    case ACTION_EXIT: return RULE_EXIT;
    case ACTION_NOTHING: return plan_groups(plan);
    case ACTION_CLUSTER_BARRIER: return op->mnemonic->mods.mode == MODE_ARRIVE ? RULE_CLUSTER_ARRIVE : RULE_USE;
    default: return mnemonic_has(op->mnemonic, "cp_fenceproxy") ? RULE_MATRIX : RULE_USE; /* a whole warp's, too */
    }
}

static Derivation derivation_of(const Op *op) {
    Mods mods = op->mnemonic->mods;
    if (!is_integer(mods.types[0]) || type_bits(mods.types[0]) < 32 || op->operands[0].kind != OPERAND_REGISTER)
        return DERIVE_NOTHING;
    switch (op->mnemonic->form->opcode) {
    case OPCODE_MOV:
    case OPCODE_CVTA:
    case OPCODE_MAPA: return DERIVE_COPY;
    case OPCODE_CVT:
        return !is_integer(mods.types[1])       ? DERIVE_NOTHING
               : type_bits(mods.types[0]) == 64 ? DERIVE_COPY
                                                : DERIVE_NARROW;
    case OPCODE_AND: /* a mask that aligns, and not one that takes the remainder */
        return op->operands[2].kind == OPERAND_IMMEDIATE && op->operands[2].value >> 31 & 1 ? DERIVE_COPY
                                                                                            : DERIVE_NOTHING;
    case OPCODE_ADD:
    case OPCODE_OR:
    case OPCODE_XOR: return DERIVE_SUM;
    case OPCODE_SUB: return DERIVE_DIFFERENCE;
    case OPCODE_MAD: return DERIVE_PRODUCT_SUM;
    case OPCODE_NEG:
    case OPCODE_NOT: return DERIVE_NEGATION;
    case OPCODE_SELP: return DERIVE_CHOICE;
    default: return DERIVE_NOTHING;
    }
}

/* `part` is all of the variable, or one of a depot's. */
static void plan_anchor(const Grid *grid, const Planner *planner, Plan *plan, uint32_t index, Region part) {
    const Variable *variable = &planner->program->module->variables.items[index];
    uint64_t place = variable_place(grid, &(Frame){.code = planner->code}, index);
    bool is_bounded = variable->space == SPACE_SHARED || (variable->space != SPACE_PARAM && part.size);
    if (!place || !is_bounded)
        return;
    plan->anchor =
        variable->space == SPACE_GLOBAL ? place : variable_anchor(variable->space, place + part.base, part.size);
    plan->anchor_is_local = variable->space == SPACE_LOCAL;
}

static void plan_pointers(const Grid *grid, const Planner *planner, Plan *plan) {
    const Module *module = planner->program->module;
    const Op *op = plan->op;
    uint32_t depot = 0;
    Region part;
    if (plan->rule < RULE_FIRST_SPECIAL && op->operand_count > 1)
        plan->derivation = derivation_of(op);
    if (find_depot_part(module, planner->code->function, op, &depot, &part))
        plan_anchor(grid, planner, plan, depot, part);
    for (const Operand *operand = op->operands; !plan->anchor && operand < op->operands + op->operand_count; operand++)
        if (operand->kind == OPERAND_VARIABLE && (plan->derivation || plan->rule == RULE_TRANSFER))
            plan_anchor(grid, planner, plan, operand->index, (Region){0, module->variables.items[operand->index].size});
    if (plan->anchor && plan->derivation)
        plan->derivation = DERIVE_NAMED;
}

static void plan_ordering(const Planner *planner, Plan *plan) {
    const Op *op = plan->op;
    const Form *form = op->mnemonic->form;
    Mods mods = op->mnemonic->mods;
    bool is_fence = form->action == ACTION_FENCE && !mnemonic_has(op->mnemonic, "proxy");
    bool is_whole = mods.order == ORDER_ACQ_REL || mods.order == ORDER_SC || (is_fence && !mods.order);
    plan->reach = mods.scope == SCOPE_CTA ? REACH_BLOCK : mods.scope == SCOPE_CLUSTER ? REACH_CLUSTER : REACH_DEVICE;
    plan->is_strong =
        mods.order > ORDER_WEAK || mods.combine ||
        (form->action == ACTION_LOAD && is_guess_for_swap(planner->code->function, planner->program->module, op));
    plan->acquires = (is_fence || form->action != ACTION_FENCE) && (is_whole || mods.order == ORDER_ACQUIRE);
    plan->releases = (is_fence || form->action != ACTION_FENCE) && (is_whole || mods.order == ORDER_RELEASE);
    plan->is_blind = true;
    for (uint32_t i = 0; i < plan->dests.count; i++)
        plan->is_blind &= !planner->is_read[plan->dests.items[i]];
    for (unsigned i = 0; form->action != ACTION_CALL && i < op->operand_count; i++)
        plan->names_mbarrier |=
            strcmp(form_operand_name(&form_operands(form)[i]), "barrier") == 0 && op->operands[i].is_address;
    if (form->opcode != OPCODE_CP || form->action == ACTION_NOTHING)
        return;
    if (!mnemonic_has(op->mnemonic, "bulk"))
        plan->queues = 1 << QUEUE_PLAIN;
    else if (!plan->names_mbarrier)
        plan->queues = 1 << QUEUE_BULK_READS | 1 << QUEUE_BULK_WRITES;
}

void plan_make(Inspector *inspector, const Grid *grid, Planner *planner, Plan *plan) {
    const Function *function = planner->code->function;
    size_t index = (size_t)(plan - planner->plans);
    if (index == function->ops.count) {
        *plan = (Plan){function->is_kernel ? RULE_EXIT : RULE_RETURN, .guard = NO_INDEX};
        return;
    }
    const Op *op = plan->op = &function->ops.items[index];
    plan->guard = op->guard;
    plan_registers(&inspector->arena, plan);
    plan->rule = op->mnemonic->form->is_implemented ? choose_rule(plan, function) : RULE_COMPUTE;
    if (plan->rule == RULE_BITWISE)
        plan->lane = lane_plan(op->mnemonic->form, op->mnemonic->mods, CPU_BASELINE).first.lane;
    plan->is_aggregate =
        op->mnemonic->form->action == ACTION_STORE && is_part_of_aggregate(function, planner->program->module, op);
    plan_pointers(grid, planner, plan);
    plan_ordering(planner, plan);
}
