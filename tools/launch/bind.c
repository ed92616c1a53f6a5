#include "tools/launch/bind.h"

#include "tools/launch/argument.h"
#include "tools/launch/names.h"
#include "tools/support/text.h"
#include "tools/values/spelling.h"

/* An array of zeros, of the type that best shows `size` bytes that PTX declares as `declared`. */
static bool buffer_shape_as_declared(Scope *scope, Buffer *buffer, const char *declared, size_t size) {
    const ValueType *type = value_type_named(declared);
    buffer->is_untyped = !type || type->kind == VALUE_UNTYPED;
    if (buffer->is_untyped)
        type = value_type_sized(VALUE_UNSIGNED, type ? type->size : 1);
    return array_create(scope, type, size / type->size, &buffer->array);
}

static bool variables_list(Scope *scope, Launch *launch) {
    for (const ptxvm_variable *const *each = ptxvm_module_variables(launch->module); *each; each++) {
        const ptxvm_variable *variable = *each;
        Buffer model = {
            .role = BUFFER_VARIABLE, .name = variable->name, .position = variable->name, .address = variable->address};
        if (!buffer_shape_as_declared(scope, &model, variable->type, variable->size) ||
            !buffer_fetch(scope, &launch->buffers, &model) || !buffers_add(scope, &launch->buffers, model))
            return scope_blame(scope, "variable %s", variable->name);
    }
    return true;
}

/* The elements go at the start of the variable, which takes on their type. */
static bool variable_fill(Scope *scope, Buffer *variable, Word word) {
    Array given;
    size_t size = array_size(&variable->array);
    if (!spelling_read(scope, (Spelling){word.text, variable->name, word.file}, &given))
        return false;
    if (array_size(&given) > size)
        return scope_fail(scope, STATUS_USAGE, "this makes %zu bytes, and the variable has %zu", array_size(&given),
                          size);
    memcpy(variable->array.bytes, given.bytes, array_size(&given));
    if (size % given.type->size == 0) {
        size_t count = size / given.type->size;
        variable->array = (Array){given.type, count, variable->array.bytes, {1, {count}}};
        variable->is_untyped = false;
    }
    return true;
}

static bool variable_assign(Scope *scope, Launch *launch, Word word) {
    Buffer *buffer = buffers_find_assigned(scope, &launch->buffers, word.text, &word.text);
    if (!buffer)
        return false;
    if (buffer->role != BUFFER_VARIABLE)
        return scope_fail(scope, STATUS_USAGE, "%s is a parameter's buffer, not a module variable", buffer->name);
    const ptxvm_variable *variable = ptxvm_module_find_variable(launch->module, buffer->name);
    Target target = {buffer->name,   buffer->name,   NO_PARAMETER,
                     variable->type, variable->size, .bytes = buffer->array.bytes};
    bool is_set = argument_is_buffer(word.text) ? variable_fill(scope, buffer, word)
                                                : argument_encode(scope, &launch->buffers, word, &target);
    return is_set && buffer_send(scope, &launch->buffers, buffer);
}

static bool variables_assign(Scope *scope, Launch *launch) {
    for (size_t i = 0; i < launch->line.option_count; i++) {
        Word word = launch->line.options[i];
        if (text_equals(word.option->name, "var") && !variable_assign(scope, launch, word))
            return scope_blame(scope, "--var %s", word.text);
    }
    return true;
}

static const char *parameter_describe(Scope *scope, const ptxvm_parameter *parameter) {
    if (parameter->is_array)
        return scope_format(scope, "%s: %u bytes", parameter->name, parameter->size);
    return scope_format(scope, "%s: %s", parameter->name, parameter->type);
}

static bool arguments_check_count(Scope *scope, const Launch *launch) {
    const ptxvm_function *function = launch->function;
    const CommandLine *line = &launch->line;
    if (line->operand_count == function->parameter_count)
        return true;
    const char *list = "";
    for (uint32_t i = 0; i < function->parameter_count; i++)
        list = scope_format(scope, "%s\n  %u  %s", list, i, parameter_describe(scope, function->parameters[i]));
    return scope_fail(scope, STATUS_USAGE, "%s takes %u argument%s, but %s %zu%s%s", name_plain(scope, function->name),
                      function->parameter_count, plural(function->parameter_count),
                      line->operand_count > 0 && line->operands[0].file ? "the file's launch line gives" : "was given",
                      line->operand_count, list,
                      *list ? "\nAn argument is a number, or a buffer such as f32:1000, f32=1,2,3 or @a.npy." : "");
}

static bool arguments_encode(Scope *scope, Launch *launch, const void **arguments) {
    for (uint32_t i = 0; i < launch->function->parameter_count; i++) {
        const ptxvm_parameter *parameter = launch->function->parameters[i];
        Target target = {.name = parameter->name,
                         .position = scope_format(scope, "%u", i),
                         .index = i,
                         .type = parameter->type,
                         .size = parameter->size,
                         .align = parameter->align,
                         .is_array = parameter->is_array,
                         .bytes = scope_alloc(scope, parameter->size, 1)};
        if (!argument_encode(scope, &launch->buffers, launch->line.operands[i], &target))
            return scope_blame(scope, "argument %u (%s)", i, parameter_describe(scope, parameter));
        arguments[i] = target.bytes;
    }
    return true;
}

static bool result_shape(Scope *scope, const Launch *launch, const ptxvm_parameter *result, Buffer *buffer) {
    const char *type = command_line_get(&launch->line, "result");
    if (type && !value_type_parse(scope, type))
        return scope_blame(scope, "--result");
    if (type && result->size % value_type_named(type)->size != 0)
        return scope_fail(scope, STATUS_USAGE, "--result: %s has %u bytes, which do not make %s values", result->name,
                          result->size, type);
    ptxvm_dim3 grid = launch->request.grid, block = launch->request.block;
    const uint32_t factors[] = {grid.x, grid.y, grid.z, block.x, block.y, block.z};
    size_t size = result->size;
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        if (__builtin_mul_overflow(size, factors[i], &size))
            return scope_fail(scope, STATUS_USAGE, "the launch has too many threads to keep a result for each");
    return buffer_shape_as_declared(scope, buffer, type ? type : result->type, size);
}

static bool results_reserve(Scope *scope, Launch *launch, const void **arguments) {
    const ptxvm_function *function = launch->function;
    if (function->result_count == 0 && command_line_get(&launch->line, "result"))
        return scope_fail(scope, STATUS_USAGE, "--result: %s returns nothing", name_plain(scope, function->name));
    for (uint32_t i = 0; i < function->result_count; i++) {
        uint32_t index = function->parameter_count + i;
        Buffer model = {.role = BUFFER_RESULT,
                        .name = function->results[i]->name,
                        .position = scope_format(scope, "%u", index),
                        .index = index};
        if (!result_shape(scope, launch, function->results[i], &model))
            return false;
        Buffer *buffer = buffers_add(scope, &launch->buffers, model);
        if (!buffer)
            return false;
        arguments[index] = &buffer->address;
    }
    return true;
}

bool launch_bind(Scope *scope, Launch *launch) {
    const void **arguments = scope_alloc(scope, launch->request.kernel->parameter_count, sizeof *arguments);
    launch->request.arguments = arguments;
    launch->buffers = (Buffers){launch->device};
    return arguments_check_count(scope, launch) && variables_list(scope, launch) &&
           arguments_encode(scope, launch, arguments) && results_reserve(scope, launch, arguments) &&
           variables_assign(scope, launch);
}
