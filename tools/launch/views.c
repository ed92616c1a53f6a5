#include "tools/launch/views.h"

#include "tools/launch/elements.h"

typedef struct Pointer {
    const ptxvm_region *region;
    Buffer model;
} Pointer;

typedef struct Pointers {
    Pointer *items;
    size_t count;
} Pointers;

static const ptxvm_region *region_holding(const ptxvm_capture *capture, ptxvm_address address) {
    const ptxvm_region *const *region = ptxvm_capture_describe(capture)->regions;
    while (*region && address - (*region)->address >= (*region)->size)
        region++;
    return *region;
}

static void pointers_find_in(Task *task, const Launch *launch, uint32_t index, Pointers *pointers) {
    const ptxvm_parameter *parameter = launch->function->parameters[index];
    const char *bytes = (const char *)launch->request.packed_arguments + parameter->offset;
    for (size_t at = 0, found = 0; at + sizeof(ptxvm_address) <= parameter->size; at += sizeof(ptxvm_address)) {
        Buffer model = {.index = index};
        memcpy(&model.address, bytes + at, sizeof model.address);
        const ptxvm_region *region = region_holding(launch->capture, model.address);
        if (!region)
            continue;
        const char *field = parameter->size > sizeof(ptxvm_address) ? task_format(task, ".%zu", found++) : "";
        model.name = task_format(task, "%s%s", parameter->name, field);
        model.position = task_format(task, "%u%s", index, field);
        model.array.type = element_of_parameter(task, launch->function->name, index);
        pointers->items[pointers->count++] = (Pointer){region, model};
    }
}

/* Where the buffer that starts at an address ends. */
static ptxvm_address view_end(Pointers pointers, const ptxvm_region *region, ptxvm_address start) {
    ptxvm_address end = region->address + region->size;
    for (const Pointer *other = pointers.items; other < pointers.items + pointers.count; other++)
        if (other->model.address > start && other->model.address < end)
            end = other->model.address;
    return end;
}

static bool pointers_have(Pointers pointers, ptxvm_address address) {
    bool has = false;
    for (size_t i = 0; i < pointers.count; i++)
        has |= pointers.items[i].model.address == address;
    return has;
}

static bool view_add(Task *task, Launch *launch, Buffer model, ptxvm_address end) {
    const ValueType *declared = model.array.type;
    if (!array_create(task, value_type_named("u8"), end - model.address, &model.array))
        return false;
    model.is_guessed = !declared || !buffer_retype(&model, declared);
    return buffer_fetch(task, &launch->buffers, &model) && buffers_add(task, &launch->buffers, model) != NULL;
}

static const char *region_noun(const ptxvm_region *region) {
    static const char *const nouns[] = {
        [PTXVM_MEMORY_DEVICE] = "device", [PTXVM_MEMORY_HOST] = "host", [PTXVM_MEMORY_MANAGED] = "managed"};
    return region->origin == PTXVM_ORIGIN_HEAP ? "heap" : nouns[region->kind];
}

bool views_add(Task *task, Launch *launch) {
    const ptxvm_function *kernel = launch->function;
    Pointers pointers = {task_alloc(task, kernel->parameter_size / sizeof(ptxvm_address) + 1, sizeof(Pointer))};
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        pointers_find_in(task, launch, i, &pointers);
    for (size_t i = 0; i < pointers.count; i++) {
        Buffer model = pointers.items[i].model;
        const ptxvm_region *region = pointers.items[i].region;
        model.is_alias =
            region->origin == PTXVM_ORIGIN_MODULE || pointers_have((Pointers){pointers.items, i}, model.address);
        if (!view_add(task, launch, model, view_end(pointers, region, model.address)))
            return false;
    }
    uint32_t index = kernel->parameter_count;
    for (const ptxvm_region *const *each = ptxvm_capture_describe(launch->capture)->regions; *each; each++) {
        const ptxvm_region *region = *each;
        if (region->origin == PTXVM_ORIGIN_MODULE || !region->size || pointers_have(pointers, region->address))
            continue;
        Buffer model = {.role = BUFFER_REACHED,
                        .name = task_format(task, "%s.%u", region_noun(region), index),
                        .position = task_format(task, "%u", index),
                        .index = index,
                        .address = region->address};
        index++;
        if (!view_add(task, launch, model, view_end(pointers, region, region->address)))
            return false;
    }
    return true;
}
