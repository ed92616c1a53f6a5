/* Modules, and what they show of their functions and variables. */
#include "runtime/api/api.h"
#include "vm/exec/fault.h"
#include "vm/link/link.h"
#include "vm/lower/lower.h"
#include "vm/memory/backing.h"

#include <stdlib.h>

static ptxvm_parameter describe_parameter(Module *module, const Function *function, const Operand *operand) {
    if (operand->kind == OPERAND_VARIABLE) {
        const Variable *variable = &module->variables.items[operand->index];
        return (ptxvm_parameter){variable->name, type_name(variable->type), (uint32_t)variable->size, variable->align,
                                 .is_array = variable->is_array};
    }
    bool is_vector = operand->kind == OPERAND_VECTOR;
    const Register *reg = &function->registers.items[is_vector ? operand->items[0].index : operand->index];
    uint32_t size = type_size(reg->type) * reg->part_count;
    return (ptxvm_parameter){arena_string(&module->arena, module->source.text + reg->name.offset, reg->name.length),
                             type_name(reg->type),
                             size,
                             size,
                             .is_array = is_vector,
                             .is_register = true};
}

static const ptxvm_parameter *const *describe_parameters(Module *module, const Function *function,
                                                         const Parameters *list, const uint32_t *offsets) {
    const ptxvm_parameter **shown = ARENA_NEW(&module->arena, const ptxvm_parameter *, list->count + 1);
    for (uint32_t i = 0; i < list->count; i++) {
        ptxvm_parameter parameter = describe_parameter(module, function, &list->items[i]);
        parameter.offset = offsets ? offsets[i] : 0;
        shown[i] = arena_copy(&module->arena, &parameter, sizeof parameter);
    }
    return shown;
}

static const ptxvm_function *describe_function(ptxvm_module *module, uint32_t index, uint32_t constant_size) {
    Module *checked = module->checked;
    const Function *function = &checked->functions.items[index];
    uint32_t *offsets = ARENA_NEW(&checked->arena, uint32_t, function->parameters.count);
    uint32_t parameter_size = lay_out_parameters(checked, function, offsets);
    FunctionHandle handle = {{.name = function->name,
                              .is_kernel = function->is_kernel,
                              .line = source_line_of(&checked->source, function->span.offset),
                              .parameter_count = function->parameters.count,
                              .result_count = function->results.count,
                              .parameters = describe_parameters(checked, function, &function->parameters, offsets),
                              .results = describe_parameters(checked, function, &function->results, NULL),
                              .parameter_size = parameter_size,
                              .reqntid = {function->reqntid[0], function->reqntid[1], function->reqntid[2]},
                              .maxntid = {function->maxntid[0], function->maxntid[1], function->maxntid[2]},
                              .reqnctapercluster = {function->reqnctapercluster[0], function->reqnctapercluster[1],
                                                    function->reqnctapercluster[2]},
                              .maxnreg = function->maxnreg,
                              .maxclusterrank = function->maxclusterrank,
                              .explicitcluster = function->explicit_cluster,
                              .target = checked->target,
                              .constant_size = constant_size},
                             module,
                             index};
    return arena_copy(&checked->arena, &handle, sizeof handle);
}

static uint32_t constants_size(const Module *module) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *variable = &module->variables.items[i];
        if (variable->space == SPACE_CONST)
            size = round_up(size, variable->align) + variable->size;
    }
    return (uint32_t)size;
}

static void describe_contents(ptxvm_module *module) {
    Module *checked = module->checked;
    uint32_t constant_size = constants_size(checked);
    module->text = (ptxvm_text){checked->source.name, checked->source.text, checked->source.size};
    text_note_headers(&module->text);
    module->warnings = diagnostics_of(&checked->arena, checked);
    const ptxvm_function **function = module->functions =
        ARENA_NEW(&checked->arena, const ptxvm_function *, checked->functions.count + 1);
    for (uint32_t i = 0; i < checked->functions.count; i++)
        if (checked->functions.items[i].has_body)
            *function++ = describe_function(module, i, constant_size);
    const ptxvm_variable **next = module->variables =
        ARENA_NEW(&checked->arena, const ptxvm_variable *, checked->variables.count + 1);
    for (uint32_t i = 0; i < checked->variables.count; i++) {
        const Variable *variable = &checked->variables.items[i];
        ptxvm_variable shown = {variable->name, type_name(variable->type), program_variable_address(module->program, i),
                                variable->size};
        if (shown.address && variable->function == NO_INDEX)
            *next++ = arena_copy(&checked->arena, &shown, sizeof shown);
    }
}

static bool try_to_describe(ptxvm_module *module) {
    jmp_buf exhausted;
    if (setjmp(exhausted))
        return false;
    module->checked->arena.exhausted = &exhausted;
    describe_contents(module);
    module->checked->arena.exhausted = NULL;
    return true;
}

static ptxvm_error *fill_module(ptxvm_module *module, const char *name, const char *text, size_t size,
                                const Placement *placement) {
    module->checked = module_read(name, text, size);
    if (!module->checked)
        return error_out_of_host_memory();
    if (module->checked->diags.error_count)
        return error_of_module(module->checked);
    module->program = program_load(&module->device->machine, module->checked, placement);
    if (!module->program && placement && !placement->original)
        return error_new(PTXVM_INVALID_ARGUMENT, "the capture is damaged: its memory does not fit the variables of %s",
                         name);
    if (!module->program)
        return error_new(PTXVM_OUT_OF_MEMORY, "%s: there is no room for the module's variables", name);
    return try_to_describe(module) ? NULL : error_out_of_host_memory();
}

static void free_module(ptxvm_module *module) {
    if (module->program)
        program_unload(module->program);
    if (module->checked)
        module_free(module->checked);
    free(module);
}

ptxvm_error *ptxvm_module_load(ptxvm_device *device, const char *name, const char *text, size_t size,
                               ptxvm_module **module) {
    return module_load(device, name, text, size, NULL, module);
}

ptxvm_error *ptxvm_module_load_copy(ptxvm_device *device, const ptxvm_module *original, ptxvm_module **module) {
    const Source *source = &original->checked->source;
    return module_load(device, source->name, source->text, source->size, &(Placement){.original = original->program},
                       module);
}

ptxvm_error *module_load(ptxvm_device *device, const char *name, const char *text, size_t size,
                         const Placement *placement, ptxvm_module **module) {
    ptxvm_module *loaded = calloc(1, sizeof *loaded);
    *module = NULL;
    if (!loaded)
        return error_out_of_host_memory();
    loaded->device = device;
    ptxvm_error *error = fill_module(loaded, name, text, size, placement);
    if (error) {
        free_module(loaded);
        return error;
    }
    pthread_mutex_lock(&device->lock);
    loaded->next = device->modules;
    loaded->link = &device->modules;
    if (loaded->next)
        loaded->next->link = &loaded->next;
    *module = device->modules = loaded;
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

void ptxvm_module_unload(ptxvm_module *module) {
    if (!module)
        return;
    pthread_mutex_lock(&module->device->lock);
    *module->link = module->next;
    if (module->next)
        module->next->link = module->link;
    pthread_mutex_unlock(&module->device->lock);
    free_module(module);
}

const ptxvm_diagnostic *const *ptxvm_module_warnings(const ptxvm_module *module) {
    return module->warnings;
}

const ptxvm_function *const *ptxvm_module_functions(const ptxvm_module *module) {
    return module->functions;
}

const ptxvm_variable *const *ptxvm_module_variables(const ptxvm_module *module) {
    return module->variables;
}

const ptxvm_function *ptxvm_module_find_function(const ptxvm_module *module, const char *name) {
    const ptxvm_function *const *function = module->functions;
    while (*function && strcmp((*function)->name, name) != 0)
        function++;
    return *function;
}

const ptxvm_variable *ptxvm_module_find_variable(const ptxvm_module *module, const char *name) {
    const ptxvm_variable *const *variable = module->variables;
    while (*variable && strcmp((*variable)->name, name) != 0)
        variable++;
    return *variable;
}

const Function *function_definition(const ptxvm_function *function) {
    const FunctionHandle *handle = (const FunctionHandle *)function;
    return &handle->module->program->module->functions.items[handle->index];
}

Kernel *function_kernel(const ptxvm_function *function) {
    const FunctionHandle *handle = (const FunctionHandle *)function;
    return program_kernel(handle->module->program, handle->index);
}

ptxvm_error *ptxvm_function_shared_size(const ptxvm_function *kernel, uint32_t *size) {
    const Kernel *linked = function_kernel(kernel);
    if (!linked)
        return error_out_of_host_memory();
    *size = kernel_static_shared_size(linked) < UINT32_MAX ? (uint32_t)kernel_static_shared_size(linked) : UINT32_MAX;
    return NULL;
}

static const Code *function_code(const ptxvm_function *function) {
    Kernel *kernel = function_kernel(function);
    return kernel ? routine_code(kernel, kernel->root) : NULL;
}

ptxvm_error *ptxvm_function_local_size(const ptxvm_function *function, uint32_t *size) {
    const Code *code = function_code(function);
    if (!code)
        return error_out_of_host_memory();
    *size = code->local_size;
    return NULL;
}

ptxvm_error *ptxvm_function_disassemble(const ptxvm_function *function, char **text) {
    const Code *code = function_code(function);
    Text listing;
    if (!code || !text_open(&listing))
        return error_out_of_host_memory();
    code_print(listing.stream, ((const FunctionHandle *)function)->module->checked, code);
    fclose(listing.stream);
    *text = listing.bytes;
    return *text ? NULL : error_out_of_host_memory();
}
