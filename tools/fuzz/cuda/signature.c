#include "tools/fuzz/cuda/signature.h"

#include <string.h>

#include "tools/fuzz/cuda/evaluate.h"

VariableSet signature_buffers(const Kernel *kernel) {
    VariableSet named = node_variables(kernel->body), buffers = 0;
    EACH_MEMBER (variable, named)
        buffers |= (VariableSet)variable_is_buffer(&kernel->variables[variable]) << variable;
    return buffers;
}

VariableSet signature_scalars(const Kernel *kernel) {
    return kernel_select(kernel, node_variables(kernel->body), STORAGE_PARAMETER);
}

const char *variable_name(Task *task, const Kernel *kernel, VariableSet named, unsigned variable) {
    static const char *const stems[] = {
        [STORAGE_LOCAL] = "v",     [STORAGE_COUNTER] = "i", [STORAGE_FIELD] = "m",    [STORAGE_TABLE] = "table",
        [STORAGE_PARAMETER] = "p", [STORAGE_INPUT] = "in",  [STORAGE_OUTPUT] = "out", [STORAGE_CELLS] = "cells"};
    Storage storage = kernel->variables[variable].storage;
    VariableSet earlier = (storage == STORAGE_LOCAL ? ~(VariableSet)0 : named) & (((VariableSet)1 << variable) - 1);
    return task_format(task, "%s%d", stems[storage], __builtin_popcountll(kernel_select(kernel, earlier, storage)));
}

/* The host is little-endian, as the device is. */
static void datum_store(char *to, Datum datum) {
    Wide bits = datum_encode(datum);
    memcpy(to, &bits, scalar_size(datum.type));
}

static const void *data_store(Task *task, const Datum *data, unsigned count) {
    size_t size = scalar_size(data->type);
    char *bytes = task_alloc(task, count, size);
    for (unsigned i = 0; i < count; i++)
        datum_store(bytes + i * size, data[i]);
    return bytes;
}

static TrialArgument argument_make(Task *task, const Kernel *kernel, VariableSet named, unsigned number) {
    const Variable *variable = &kernel->variables[number];
    bool is_buffer = variable_is_buffer(variable);
    unsigned count = is_buffer ? kernel_thread_count(kernel) : 1;
    return (TrialArgument){variable_name(task, kernel, named, number), scalars[variable->type].element,
                           count * scalar_size(variable->type), is_buffer, data_store(task, variable->initial, count)};
}

static size_t align_up(size_t offset, size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

static TrialArgument pack_make(Task *task, const Kernel *kernel, VariableSet members) {
    char *bytes = task_alloc(task, VARIABLES_MAX, sizeof(Wide));
    size_t end = 0, alignment = 1;
    EACH_MEMBER (member, members) {
        size_t size = scalar_size(kernel->variables[member].type), offset = align_up(end, size);
        datum_store(bytes + offset, kernel->variables[member].initial[0]);
        end = offset + size;
        alignment = size > alignment ? size : alignment;
    }
    return (TrialArgument){"pack", "u8", align_up(end, alignment), false, bytes};
}

Trial kernel_trial(Task *task, const Kernel *kernel, const char *name) {
    Evaluation evaluation;
    evaluation.watched = NULL;
    Trial trial = {kernel_evaluate(kernel, &evaluation) ? name : NULL,
                   {kernel->blocks, 1, 1},
                   {kernel->columns, kernel->rows, 1},
                   .arguments = task_alloc(task, VARIABLES_MAX, sizeof *trial.arguments)};
    VariableSet buffers = signature_buffers(kernel), values = signature_scalars(kernel);
    EACH_MEMBER (buffer, buffers) {
        TrialArgument *argument = &trial.arguments[trial.argument_count++];
        *argument = argument_make(task, kernel, buffers, buffer);
        argument->expected = data_store(task, evaluation.buffers[buffer], kernel_thread_count(kernel));
    }
    if (values && kernel->packs_parameters)
        trial.arguments[trial.argument_count++] = pack_make(task, kernel, values);
    else
        EACH_MEMBER (value, values)
            trial.arguments[trial.argument_count++] = argument_make(task, kernel, values, value);
    return trial;
}
