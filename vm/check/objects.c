/* Names the variable or the allocation at an address. */
#include "vm/check/finding.h"
#include "vm/observe/footprint.h"

#include <inttypes.h>

/* A buffer with no name is best known by the parameter that points to it. */
static void add_parameter(const Grid *grid, Object *object) {
    const Kernel *kernel = grid->kernel;
    const Parameters *parameters = &kernel->function->parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        uint64_t value = 0;
        if (kernel->program->module->variables.items[parameters->items[i].index].size == sizeof value)
            memcpy(&value, grid->parameters + kernel->parameter_offsets[i], sizeof value);
        if (region_holds(&object->region, value, 1)) {
            size_t length = strlen(object->title);
            snprintf(object->title + length, sizeof object->title - length, " (parameter %u)", i);
            return;
        }
    }
}

static void name_variable(const char *symbol, Object *object) {
    snprintf(object->name, sizeof object->name, "%s", symbol_identifier(symbol).text);
    snprintf(object->title, sizeof object->title, "`%.200s`", object->name);
}

static void find_allocation(const Inspector *inspector, uint64_t address, Object *object) {
    Allocation allocation;
    if (!memory_nearest(&inspector->machine->memory, address, &allocation))
        return;
    object->region = allocation.region;
    allocation_title(&allocation, object->title);
    if (allocation.origin == ORIGIN_MODULE && allocation.name[0])
        name_variable(allocation.name, object);
    else if (allocation.name[0])
        snprintf(object->name, sizeof object->name, "%s", allocation.name);
    else if (inspector->exec)
        add_parameter(inspector->exec->grid, object);
}

static const Frame *frame_holding(const Frame *frame, uint64_t address) {
    while (frame->depth && address < LOCAL_BASE + (uint64_t)frame->local_base)
        frame = frame->bottom->parent->frame;
    return frame;
}

static void find_variable(const Inspector *inspector, Space space, uint64_t address, Object *object) {
    const Grid *grid = inspector->exec->grid;
    const Module *module = grid->kernel->program->module;
    const Frame *frame = frame_holding(inspector->frame, address);
    const Function *function = frame->code->function;
    uint32_t end = space == SPACE_LOCAL ? function->end_variable : module->variables.count;
    for (uint32_t i = space == SPACE_LOCAL ? function->first_variable : 0; i < end; i++) {
        const Variable *variable = &module->variables.items[i];
        Region region = {variable->space == space ? variable_place(grid, frame, i) : 0,
                         variable->size || space != SPACE_SHARED ? variable->size : grid->dynamic_shared_size};
        if (!region.base || (region.base != address && !region_holds(&region, address, 1)))
            continue;
        object->region = region;
        if (strstr(variable->name, "__local_depot"))
            snprintf(object->title, sizeof object->title, "a local variable of %s", symbol_title(function->name).text);
        else
            name_variable(variable->name, object);
        return;
    }
}

void object_at(const Inspector *inspector, Space space, uint64_t address, Object *object) {
    *object = (Object){.region.base = space == SPACE_SHARED ? SHARED_BASE : address};
    snprintf(object->title, sizeof object->title, "%s memory", space_name(space));
    if (space == SPACE_GLOBAL)
        find_allocation(inspector, address, object);
    else
        find_variable(inspector, space, address, object);
}

void finding_locate(Inspector *inspector, Finding *finding, Space space, uint64_t address, const Object *object) {
    finding->space = space_name(space);
    finding->address = address;
    finding->variable = object->name[0] ? arena_format(&inspector->arena, "%s", object->name) : NULL;
}
