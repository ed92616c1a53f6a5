#include "tools/launch/bind.h"

#include "tools/launch/argument.h"
#include "tools/launch/names.h"
#include "tools/support/text.h"
#include "tools/values/spelling.h"

/* An array of zeros, of the type that best shows `size` bytes that PTX declares as `declared`. */
static bool buffer_shape_as_declared(Task *task, Buffer *buffer, const char *declared, size_t size) {
    const ValueType *type = value_type_named(declared);
    buffer->is_untyped = !type || type->kind == VALUE_UNTYPED;
    if (buffer->is_untyped)
        type = value_type_sized(VALUE_UNSIGNED, type ? type->size : 1);
    return array_create(task, type, size / type->size, &buffer->array);
}

static bool variables_list(Task *task, Launch *launch) {
    for (const ptxvm_variable *const *each = ptxvm_module_variables(launch->module); *each; each++) {
        const ptxvm_variable *variable = *each;
        Buffer model = {
            .role = BUFFER_VARIABLE, .name = variable->name, .position = variable->name, .address = variable->address};
        if (!buffer_shape_as_declared(task, &model, variable->type, variable->size) ||
            !buffer_fetch(task, &launch->buffers, &model) || !buffers_add(task, &launch->buffers, model))
            return task_blame(task, "variable %s", variable->name);
    }
    return true;
}

/* The elements go at the start of the variable, which takes on their type. */
static bool variable_fill(Task *task, Buffer *variable, Word word) {
    Array given;
    size_t size = array_size(&variable->array);
    if (!spelling_read(task, (Spelling){word.text, variable->name, word.file}, &given))
        return false;
    if (array_size(&given) > size)
        return task_fail(task, STATUS_USAGE, "this makes %zu bytes, and the variable has %zu", array_size(&given),
                         size);
    memcpy(variable->array.bytes, given.bytes, array_size(&given));
    buffer_retype(variable, given.type);
    return true;
}

static bool variable_assign(Task *task, Launch *launch, Word word) {
    Buffer *buffer = buffers_find_assigned(task, &launch->buffers, word.text, &word.text);
    if (!buffer)
        return false;
    if (buffer->role != BUFFER_VARIABLE)
        return task_fail(task, STATUS_USAGE, "%s is a parameter's buffer, not a module variable", buffer->name);
    const ptxvm_variable *variable = ptxvm_module_find_variable(launch->module, buffer->name);
    Target target = {buffer->name,   buffer->name,   NO_PARAMETER,
                     variable->type, variable->size, .bytes = buffer->array.bytes};
    bool is_set = argument_is_buffer(word.text) ? variable_fill(task, buffer, word)
                                                : argument_encode(task, &launch->buffers, word, &target);
    return is_set && buffer_send(task, &launch->buffers, buffer);
}

static bool type_assign(Task *task, const Launch *launch, const char *assignment) {
    const char *name = NULL;
    Buffer *buffer = buffers_find_assigned(task, &launch->buffers, assignment, &name);
    const ValueType *type = buffer ? value_type_parse(task, name) : NULL;
    if (!type)
        return false;
    buffer->is_guessed = false;
    return buffer_retype(buffer, type) ||
           task_fail(task, STATUS_USAGE, "its %zu bytes do not make %s values", array_size(&buffer->array), name);
}

static bool options_assign(Task *task, Launch *launch) {
    for (size_t i = 0; i < launch->line.option_count; i++) {
        Word word = launch->line.options[i];
        if ((text_equals(word.option->name, "var") && !variable_assign(task, launch, word)) ||
            (text_equals(word.option->name, "type") && !type_assign(task, launch, word.text)))
            return task_blame(task, "--%s %s", word.option->name, word.text);
    }
    return true;
}

bool launch_bind_variables(Task *task, Launch *launch) {
    return variables_list(task, launch) && options_assign(task, launch);
}

static const char *parameter_describe(Task *task, const ptxvm_parameter *parameter) {
    if (parameter->is_array)
        return task_format(task, "%s: %u bytes", parameter->name, parameter->size);
    return task_format(task, "%s: %s", parameter->name, parameter->type);
}

static bool arguments_check_count(Task *task, const Launch *launch) {
    const ptxvm_function *function = launch->function;
    const CommandLine *line = &launch->line;
    if (line->operand_count == function->parameter_count)
        return true;
    const char *list = "";
    for (uint32_t i = 0; i < function->parameter_count; i++)
        list = task_format(task, "%s\n  %u  %s", list, i, parameter_describe(task, function->parameters[i]));
    return task_fail(task, STATUS_USAGE, "%s takes %u argument%s, but %s %zu%s%s", name_plain(task, function->name),
                     function->parameter_count, plural(function->parameter_count),
                     line->operand_count > 0 && line->operands[0].file ? "the file's launch line gives" : "was given",
                     line->operand_count, list,
                     *list ? "\nAn argument is a number, or a buffer such as f32:1000, f32=1,2,3 or @a.npy." : "");
}

static bool arguments_encode(Task *task, Launch *launch, const void **arguments) {
    for (uint32_t i = 0; i < launch->function->parameter_count; i++) {
        const ptxvm_parameter *parameter = launch->function->parameters[i];
        Target target = {.name = parameter->name,
                         .position = task_format(task, "%u", i),
                         .index = i,
                         .type = parameter->type,
                         .size = parameter->size,
                         .align = parameter->align,
                         .is_array = parameter->is_array,
                         .bytes = task_alloc(task, parameter->size, 1)};
        if (!argument_encode(task, &launch->buffers, launch->line.operands[i], &target))
            return task_blame(task, "argument %u (%s)", i, parameter_describe(task, parameter));
        arguments[i] = target.bytes;
    }
    return true;
}

static bool result_shape(Task *task, const Launch *launch, const ptxvm_parameter *result, Buffer *buffer) {
    const char *type = command_line_get(&launch->line, "result");
    if (type && !value_type_parse(task, type))
        return task_blame(task, "--result");
    if (type && result->size % value_type_named(type)->size != 0)
        return task_fail(task, STATUS_USAGE, "--result: %s has %u bytes, which do not make %s values", result->name,
                         result->size, type);
    ptxvm_dim3 grid = launch->request.grid, block = launch->request.block;
    const uint32_t factors[] = {grid.x, grid.y, grid.z, block.x, block.y, block.z};
    size_t size = result->size;
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        if (__builtin_mul_overflow(size, factors[i], &size))
            return task_fail(task, STATUS_USAGE, "the launch has too many threads to keep a result for each");
    return buffer_shape_as_declared(task, buffer, type ? type : result->type, size);
}

static bool results_reserve(Task *task, Launch *launch, const void **arguments) {
    const ptxvm_function *function = launch->function;
    if (function->result_count == 0 && command_line_get(&launch->line, "result"))
        return task_fail(task, STATUS_USAGE, "--result: %s returns nothing", name_plain(task, function->name));
    for (uint32_t i = 0; i < function->result_count; i++) {
        uint32_t index = function->parameter_count + i;
        Buffer model = {.role = BUFFER_RESULT,
                        .name = function->results[i]->name,
                        .position = task_format(task, "%u", index),
                        .index = index};
        if (!result_shape(task, launch, function->results[i], &model))
            return false;
        Buffer *buffer = buffers_add(task, &launch->buffers, model);
        if (!buffer)
            return false;
        arguments[index] = &buffer->address;
    }
    return true;
}

bool launch_bind(Task *task, Launch *launch) {
    const void **arguments = task_alloc(task, launch->request.kernel->parameter_count, sizeof *arguments);
    launch->request.arguments = arguments;
    launch->buffers = (Buffers){launch->device};
    return arguments_check_count(task, launch) && variables_list(task, launch) &&
           arguments_encode(task, launch, arguments) && results_reserve(task, launch, arguments) &&
           options_assign(task, launch);
}
