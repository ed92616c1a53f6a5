/* Finds what a kernel can reach, and lays out its parameters and its shared memory. */
#include "vm/exec/handlers.h"
#include "vm/link/link.h"
#include "vm/lower/lower.h"

#include <stdlib.h>

enum { DYNAMIC_SHARED_ALIGNMENT = 16 };

typedef VEC(uint32_t) Indices;

typedef struct Reach {
    const Module *module;
    Arena *scratch;
    bool *has_function, *has_variable;
    Indices functions, shared;
    bool calls_indirectly, uses_ranks, uses_reserved;
} Reach;

static void reach_function(Reach *reach, uint32_t function) {
    if (!reach->has_function[function])
        VEC_PUSH(reach->scratch, reach->functions, function);
    reach->has_function[function] = true;
}

static bool is_callable(const Reach *reach, const Operand *operand) {
    return operand->kind == OPERAND_FUNCTION && !reach->module->functions.items[operand->index].is_kernel;
}

/* A pointer may have been made anywhere in the module, by another kernel too. */
static void reach_address_taken(Reach *reach) {
    reach->calls_indirectly = true;
    VEC_EACH (variable, reach->module->variables)
        VEC_EACH (relocation, variable->relocations)
            if (relocation->is_function && !reach->module->functions.items[relocation->target].is_kernel)
                reach_function(reach, relocation->target);
    VEC_EACH (function, reach->module->functions)
        VEC_EACH (op, function->ops)
            if (op->mnemonic->form->action == ACTION_MOVE && is_callable(reach, &op->operands[1]))
                reach_function(reach, op->operands[1].index);
}

static void scan_op(Reach *reach, const Op *op) {
    reach->uses_ranks |= op->mnemonic->form->action == ACTION_MAPA || op->mnemonic->form->action == ACTION_GETCTARANK;
    if (op->mnemonic->form->action == ACTION_CALL && is_callable(reach, &op->operands[1]))
        reach_function(reach, op->operands[1].index);
    else if (op->mnemonic->form->action == ACTION_CALL && !reach->calls_indirectly)
        reach_address_taken(reach);
    for (const Operand *operand = op->operands; operand < op->operands + op->operand_count; operand++) {
        reach->uses_reserved |= operand->kind == OPERAND_SPECIAL &&
                                operand->index >= SPECIAL_RESERVED_SMEM_OFFSET_BEGIN &&
                                operand->index <= SPECIAL_RESERVED_SMEM_OFFSET_1;
        if (operand->kind == OPERAND_VARIABLE && !reach->has_variable[operand->index] &&
            reach->module->variables.items[operand->index].space == SPACE_SHARED) {
            reach->has_variable[operand->index] = true;
            VEC_PUSH(reach->scratch, reach->shared, operand->index);
        }
    }
}

static int compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void sort(Indices *indices) {
    if (indices->count)
        qsort(indices->items, indices->count, sizeof *indices->items, compare_indices);
}

static uint64_t align_up(uint64_t address, uint64_t align) {
    return (address + align - 1) / align * align;
}

/* Every array of unknown size starts at the dynamic shared memory. */
static void lay_out_shared(Kernel *kernel, const Indices *shared) {
    const Variable *variables = kernel->program->module->variables.items;
    uint64_t top = SHARED_BASE, dynamic_align = 1;
    VEC_EACH (index, *shared) {
        const Variable *variable = &variables[*index];
        if (variable->size)
            top = align_up(top, variable->align);
        else if (variable->align > dynamic_align || dynamic_align < DYNAMIC_SHARED_ALIGNMENT)
            dynamic_align = variable->align > DYNAMIC_SHARED_ALIGNMENT ? variable->align : DYNAMIC_SHARED_ALIGNMENT;
        VEC_PUSH(&kernel->program->arena, kernel->shared, (SharedVariable){*index, (uint32_t)top});
        top += variable->size;
    }
    kernel->dynamic_shared_address = align_up(top, dynamic_align);
    VEC_EACH (variable, kernel->shared)
        if (!variables[variable->variable].size)
            variable->address = (uint32_t)kernel->dynamic_shared_address;
}

uint32_t lay_out_parameters(const Module *module, const Function *function, uint32_t *offsets) {
    uint64_t top = 0;
    for (uint32_t i = 0; function->is_kernel && i < function->parameters.count; i++) {
        const Variable *variable = &module->variables.items[function->parameters.items[i].index];
        offsets[i] = (uint32_t)align_up(top, variable->align);
        top = offsets[i] + variable->size;
    }
    return (uint32_t)top;
}

static const Code *lower_routine(Kernel *kernel, Routine *routine) {
    pthread_mutex_lock(&kernel->program->lock);
    const Code *code = atomic_load(&routine->code);
    if (!code) {
        code = lower_function(kernel, routine->function);
        atomic_store(&routine->code, code);
    }
    pthread_mutex_unlock(&kernel->program->lock);
    return code;
}

static Kernel *make_kernel(Program *program, uint32_t root, Arena *scratch) {
    if (setjmp(*scratch->exhausted))
        return NULL;
    const Module *module = program->module;
    Reach reach = {module, scratch, ARENA_NEW(scratch, bool, module->functions.count),
                   ARENA_NEW(scratch, bool, module->variables.count)};
    reach_function(&reach, root);
    for (uint32_t i = 0; i < reach.functions.count; i++) {
        const Function *function = &module->functions.items[reach.functions.items[i]];
        VEC_EACH (op, function->ops)
            scan_op(&reach, op);
    }
    sort(&reach.functions);
    sort(&reach.shared);

    Kernel *kernel = ARENA_NEW(&program->arena, Kernel, 1);
    *kernel = (Kernel){program,
                       &module->functions.items[root],
                       ARENA_NEW(&program->arena, Routine, reach.functions.count),
                       .routine_count = reach.functions.count,
                       .has_ranked_addresses = reach.uses_ranks,
                       .has_reserved_shared = reach.uses_reserved,
                       .lower = lower_routine};
    for (uint32_t i = 0; i < reach.functions.count; i++) {
        const Function *function = &module->functions.items[reach.functions.items[i]];
        kernel->routines[i].function = reach.functions.items[i];
        kernel->routines[i].service = function->has_body ? SERVICE_NONE : service_named(function->name);
    }
    kernel->root = kernel_routine(kernel, root);
    lay_out_shared(kernel, &reach.shared);
    kernel->parameter_offsets = ARENA_NEW(&program->arena, uint32_t, kernel->function->parameters.count);
    kernel->parameter_size = lay_out_parameters(module, kernel->function, kernel->parameter_offsets);
    return kernel;
}

Kernel *program_kernel(Program *program, uint32_t function) {
    Kernel *kernel = atomic_load_explicit(&program->kernels[function], memory_order_acquire);
    if (kernel)
        return kernel;
    jmp_buf exhausted;
    Arena scratch = {.exhausted = &exhausted};
    pthread_mutex_lock(&program->lock);
    program->arena.exhausted = &exhausted;
    kernel = atomic_load(&program->kernels[function]);
    kernel = kernel ? kernel : make_kernel(program, function, &scratch);
    atomic_store(&program->kernels[function], kernel);
    program->arena.exhausted = NULL;
    pthread_mutex_unlock(&program->lock);
    arena_release(&scratch);
    return kernel;
}
