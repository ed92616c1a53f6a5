#include "vm/host/binding.h"
#include "vm/link/link.h"
#include "vm/memory/backing.h"

#include <stdlib.h>
#include <string.h>

static bool is_defined_in(const Variable *variable, Space space) {
    return variable->space == space && variable->linkage != LINKAGE_EXTERN;
}

/* The next of a placement's allocations, if it is fit to hold a variable of that size; or an empty region. */
static Region adopt(const Program *program, Placement *placement, uint64_t size) {
    Allocation found;
    if (!placement->count--)
        return (Region){0};
    uint64_t address = *placement->addresses++;
    bool fits = memory_next(&program->machine->memory, address, &found) && found.region.base == address &&
                found.region.size == size && found.origin == ORIGIN_MODULE && address % HOST_ALIGNMENT == 0;
    return fits ? found.region : (Region){0};
}

static bool is_shared_with_original(const Program *program, uint32_t index) {
    return program->original && program->module->variables.items[index].is_managed;
}

static uint64_t place_global(Program *program, uint32_t index) {
    if (is_shared_with_original(program, index))
        return program->original->addresses[index];
    const Variable *variable = &program->module->variables.items[index];
    Allocation allocation = {.region.size = variable->size,
                             .origin = ORIGIN_MODULE,
                             .residence = variable->is_managed ? RESIDENCE_MANAGED : RESIDENCE_DEVICE};
    allocation_name(&allocation, variable->name);
    memory_place(&program->machine->memory, &allocation, variable->align);
    return allocation.region.base;
}

static bool place_variables(Program *program, Placement *placement) {
    const Module *module = program->module;
    uint64_t top = CONST_BASE;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *variable = &module->variables.items[i];
        if (is_defined_in(variable, SPACE_GLOBAL)) {
            program->addresses[i] =
                placement ? adopt(program, placement, variable->size).base : place_global(program, i);
            if (!program->addresses[i])
                return false;
        }
        if (is_defined_in(variable, SPACE_CONST)) {
            program->addresses[i] = (top + variable->align - 1) / variable->align * variable->align;
            top = program->addresses[i] + variable->size;
        }
    }
    if (top > CONST_BASE)
        program->constants =
            placement ? adopt(program, placement, top - CONST_BASE)
                      : memory_alloc(&program->machine->memory, top - CONST_BASE, ORIGIN_MODULE, "constant memory");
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
        if (is_shared_with_original(program, i))
            continue;
        if (address && variable->byte_count)
            memory_write(memory, address, variable->bytes, variable->byte_count);
        VEC_EACH (relocation, variable->relocations) {
            uint64_t value = relocated(program, relocation);
            memory_write(memory, address + relocation->offset, &value, relocation->size);
        }
    }
}

Program *program_load(Machine *machine, const Module *module, const Placement *placement) {
    Program *program = malloc(sizeof *program);
    if (!program)
        return NULL;
    const Program *original = placement ? placement->original : NULL;
    placement = original ? NULL : placement;
    *program = (Program){machine,
                         module,
                         placement ? placement->serial : atomic_fetch_add(&machine->program_count, 1),
                         .addresses = calloc(module->variables.count + 1, sizeof *program->addresses),
                         .original = original,
                         .kernels = calloc(module->functions.count + 1, sizeof *program->kernels)};
    pthread_mutex_init(&program->lock, NULL);
    Placement rest = placement ? *placement : (Placement){0};
    if (!program->addresses || !program->kernels || !place_variables(program, placement ? &rest : NULL)) {
        program_unload(program);
        return NULL;
    }
    if (!placement)
        initialise_variables(program);
    return program;
}

Placement program_placement(const Program *program) {
    Placement placement = {program->serial, calloc(program->module->variables.count + 1, sizeof(uint64_t))};
    if (!placement.addresses)
        return placement;
    for (uint32_t i = 0; i < program->module->variables.count; i++)
        if (is_defined_in(&program->module->variables.items[i], SPACE_GLOBAL))
            placement.addresses[placement.count++] = program->addresses[i];
    if (program->constants.base)
        placement.addresses[placement.count++] = program->constants.base;
    return placement;
}

void program_unload(Program *program) {
    Memory *memory = &program->machine->memory;
    for (uint32_t i = 0; program->addresses && i < program->module->variables.count; i++)
        if (program->addresses[i] && program->module->variables.items[i].space == SPACE_GLOBAL &&
            !is_shared_with_original(program, i))
            memory_free(memory, program->addresses[i], ORIGIN_MODULE);
    if (program->constants.base)
        memory_free(memory, program->constants.base, ORIGIN_MODULE);
    bindings_free(program->bindings);
    arena_release(&program->arena);
    pthread_mutex_destroy(&program->lock);
    free(program->addresses);
    free(program->kernels);
    free(program);
}
