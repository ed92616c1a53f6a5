#include "vm/link/link.h"

#include <stdlib.h>
#include <string.h>

static bool is_defined_in(const Variable *variable, Space space) {
    return variable->space == space && variable->linkage != LINKAGE_EXTERN;
}

static bool place_global(Program *program, uint32_t index) {
    const Variable *variable = &program->module->variables.items[index];
    Allocation allocation = {.region.size = variable->size,
                             .origin = ORIGIN_MODULE,
                             .residence = variable->is_managed ? RESIDENCE_MANAGED : RESIDENCE_DEVICE};
    allocation_name(&allocation, variable->name);
    bool is_placed = memory_place(&program->machine->memory, &allocation, variable->align) == PLACED;
    program->addresses[index] = allocation.region.base;
    return is_placed;
}

static bool place_variables(Program *program) {
    const Module *module = program->module;
    uint64_t top = CONST_BASE;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *variable = &module->variables.items[i];
        if (is_defined_in(variable, SPACE_GLOBAL) && !place_global(program, i))
            return false;
        if (is_defined_in(variable, SPACE_CONST)) {
            program->addresses[i] = (top + variable->align - 1) / variable->align * variable->align;
            top = program->addresses[i] + variable->size;
        }
    }
    if (top > CONST_BASE)
        program->constants =
            memory_alloc(&program->machine->memory, top - CONST_BASE, ORIGIN_MODULE, "constant memory");
    return top == CONST_BASE || program->constants.base;
}

uint64_t program_variable_address(const Program *program, uint32_t variable) {
    uint64_t address = program->addresses[variable];
    bool is_constant = address && program->module->variables.items[variable].space == SPACE_CONST;
    return is_constant ? program->constants.base + address - CONST_BASE : address;
}

static uint64_t relocated(const Program *program, const Relocation *relocation) {
    uint64_t address = relocation->is_function ? function_address(program, relocation->target)
                                               : program->addresses[relocation->target];
    if (relocation->is_generic && !relocation->is_function)
        address += space_tag(program->module->variables.items[relocation->target].space);
    return (address + relocation->addend) >> relocation->shift;
}

static void initialise_variables(Program *program) {
    Memory *memory = &program->machine->memory;
    for (uint32_t i = 0; i < program->module->variables.count; i++) {
        const Variable *variable = &program->module->variables.items[i];
        uint64_t address = program_variable_address(program, i);
        if (address && variable->byte_count)
            memory_write(memory, address, variable->bytes, variable->byte_count);
        VEC_EACH (relocation, variable->relocations) {
            uint64_t value = relocated(program, relocation);
            memory_write(memory, address + relocation->offset, &value, relocation->size);
        }
    }
}

Program *program_load(Machine *machine, const Module *module) {
    Program *program = malloc(sizeof *program);
    if (!program)
        return NULL;
    *program = (Program){machine, module, atomic_fetch_add(&machine->program_count, 1),
                         .addresses = calloc(module->variables.count + 1, sizeof *program->addresses),
                         .kernels = calloc(module->functions.count + 1, sizeof *program->kernels)};
    pthread_mutex_init(&program->lock, NULL);
    if (!program->addresses || !program->kernels || !place_variables(program)) {
        program_unload(program);
        return NULL;
    }
    initialise_variables(program);
    return program;
}

void program_unload(Program *program) {
    Memory *memory = &program->machine->memory;
    for (uint32_t i = 0; program->addresses && i < program->module->variables.count; i++)
        if (program->addresses[i] && program->module->variables.items[i].space == SPACE_GLOBAL)
            memory_free(memory, program->addresses[i], ORIGIN_MODULE);
    if (program->constants.base)
        memory_free(memory, program->constants.base, ORIGIN_MODULE);
    arena_release(&program->arena);
    pthread_mutex_destroy(&program->lock);
    free(program->addresses);
    free(program->kernels);
    free(program);
}
