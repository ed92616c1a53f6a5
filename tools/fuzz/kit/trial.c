#include "tools/fuzz/kit/trial.h"

#include <inttypes.h>
#include <math.h>

#include "tools/fuzz/kit/words.h"
#include "tools/support/draft.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"
#include "tools/values/array.h"

static Array argument_view(const TrialArgument *argument, const void *bytes) {
    const ValueType *type = value_type_named(argument->type);
    return (Array){type, argument->size / type->size, (unsigned char *)bytes};
}

bool trial_fits(const ptxvm_function *kernel, const Trial *trial) {
    if (!kernel || !kernel->is_kernel || kernel->parameter_count != trial->argument_count)
        return false;
    for (size_t i = 0; i < trial->argument_count; i++) {
        const TrialArgument *argument = &trial->arguments[i];
        if (kernel->parameters[i]->size != (argument->is_buffer ? sizeof(ptxvm_address) : argument->size))
            return false;
    }
    return true;
}

static ptxvm_error *buffers_send(ptxvm_device *device, const Trial *trial, ptxvm_address *addresses) {
    ptxvm_error *error = NULL;
    for (size_t i = 0; !error && i < trial->argument_count; i++) {
        const TrialArgument *argument = &trial->arguments[i];
        if (argument->is_buffer && !(error = ptxvm_memory_alloc(device, argument->size, argument->name, &addresses[i])))
            error = ptxvm_memory_write(device, addresses[i], argument->initial, argument->size);
    }
    return error;
}

static ptxvm_error *buffers_collect(Task *task, ptxvm_device *device, Trial *trial, const ptxvm_address *addresses) {
    ptxvm_error *error = NULL;
    for (size_t i = 0; !error && i < trial->argument_count; i++) {
        TrialArgument *argument = &trial->arguments[i];
        if (!argument->is_buffer)
            continue;
        void *actual = task_alloc(task, argument->size, 1);
        argument->actual = actual;
        error = ptxvm_memory_read(device, actual, addresses[i], argument->size);
    }
    return error;
}

ptxvm_error *trial_run(Task *task, ptxvm_device *device, const ptxvm_module *module, Trial *trial) {
    const ptxvm_function *kernel = ptxvm_module_find_function(module, trial->kernel);
    ptxvm_address *addresses = task_alloc(task, trial->argument_count, sizeof *addresses);
    const void **values = task_alloc(task, trial->argument_count, sizeof *values);
    for (size_t i = 0; i < trial->argument_count; i++) {
        values[i] = trial->arguments[i].is_buffer ? &addresses[i] : trial->arguments[i].initial;
        trial->arguments[i].actual = NULL;
    }
    ptxvm_launch launch = {sizeof launch,      trial_fits(kernel, trial) ? kernel : NULL,
                           trial->grid,        trial->block,
                           trial->shared_size, .arguments = values};
    ptxvm_error *error = buffers_send(device, trial, addresses);
    if (!error)
        error = ptxvm_run(&launch);
    if (!error)
        error = buffers_collect(task, device, trial, addresses);
    for (size_t i = 0; i < trial->argument_count; i++)
        if (addresses[i])
            ptxvm_error_free(ptxvm_memory_free(device, addresses[i]));
    return error;
}

Trial *trial_copy(Task *task, const Trial *trial) {
    Trial *copy = task_alloc(task, 1, sizeof *copy);
    *copy = *trial;
    copy->arguments = task_alloc(task, trial->argument_count, sizeof *copy->arguments);
    for (size_t i = 0; i < trial->argument_count; i++)
        copy->arguments[i] = trial->arguments[i];
    return copy;
}

void trial_adopt(Trial *trial) {
    for (size_t i = 0; i < trial->argument_count; i++)
        trial->arguments[i].expected = trial->arguments[i].actual;
}

static const char *element_describe(Task *task, const Array *array, size_t index) {
    const char *bits = task_format(task, "0x%" PRIx64, array_get(array, index));
    return array->type->kind == VALUE_FLOAT ? task_format(task, "%s (%s)", array_format(array, index).text, bits)
                                            : bits;
}

const char *trial_mismatch(Task *task, const Trial *trial) {
    const char *first = NULL;
    size_t others = 0;
    for (const TrialArgument *argument = trial->arguments; argument < trial->arguments + trial->argument_count;
         argument++) {
        if (!argument->expected || !argument->actual || !memcmp(argument->expected, argument->actual, argument->size))
            continue;
        Array actual = argument_view(argument, argument->actual),
              expected = argument_view(argument, argument->expected);
        for (size_t i = 0; i < actual.count; i++) {
            if (array_elements_are_same(&actual, &expected, i))
                continue;
            if (first)
                others++;
            else
                first = task_format(task, "%s[%zu] is %s, and should be %s", argument->name, i,
                                    element_describe(task, &actual, i), element_describe(task, &expected, i));
        }
    }
    return others ? task_format(task, "%s (%zu more element%s wrong)", first, others, others == 1 ? " is" : "s are")
                  : first;
}

static void elements_print(FILE *out, const Array *array, size_t limit) {
    for (size_t i = 0; i < array->count && i < limit; i++)
        fprintf(out, "%s0x%" PRIx64, i ? "," : "", array_get(array, i));
    if (array->count > limit)
        fputs(",...", out);
}

const char *trial_elements(Task *task, const TrialArgument *argument, const void *bytes, size_t limit) {
    Draft draft;
    Array array = argument_view(argument, bytes);
    elements_print(draft_open(&draft), &array, limit);
    return draft_close(task, &draft);
}

/* Floats are spelled by their bits, as unsigned integers. */
static void argument_print(FILE *out, const TrialArgument *argument) {
    Array array = argument_view(argument, argument->initial);
    unsigned bits = 8 * array.type->size;
    bool is_uniform = array.count && !memcmp(array.bytes, array.bytes + array.type->size, argument->size - bits / 8);
    if (!argument->is_buffer)
        fprintf(out, " 'inline u%u=", bits);
    else if (is_uniform)
        fprintf(out, " u%u:%zu=", bits, array.count);
    else
        fprintf(out, " u%u=", bits);
    if (argument->is_buffer && is_uniform)
        array.count = 1;
    elements_print(out, &array, SIZE_MAX);
    if (!argument->is_buffer)
        fputc('\'', out);
}

static const char *dimensions_spell(Task *task, ptxvm_dim3 size) {
    return size.y == 1 && size.z == 1 ? task_format(task, "%u", size.x)
                                      : task_format(task, "%u,%u,%u", size.x, size.y, size.z);
}

const char *trial_words(Task *task, const Trial *trial) {
    Draft draft;
    FILE *out = draft_open(&draft);
    fprintf(out, "-k %s --grid %s --block %s", trial->kernel, dimensions_spell(task, trial->grid),
            dimensions_spell(task, trial->block));
    if (trial->shared_size)
        fprintf(out, " --shared %u", trial->shared_size);
    for (size_t i = 0; i < trial->argument_count; i++)
        argument_print(out, &trial->arguments[i]);
    return draft_close(task, &draft);
}

static json_object *argument_to_json(Task *task, const TrialArgument *argument) {
    json_object *object = json_object_new_object();
    json_object_object_add(object, "name", json_object_new_string(argument->name));
    json_object_object_add(object, "type", json_object_new_string(argument->type));
    json_object_object_add(object, "buffer", json_object_new_boolean(argument->is_buffer));
    const char *const keys[] = {"initial", "expected", "actual"};
    const void *const contents[] = {argument->initial, argument->expected, argument->actual};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (contents[i])
            json_object_object_add(object, keys[i],
                                   json_object_new_string(trial_elements(task, argument, contents[i], SIZE_MAX)));
    return object;
}

json_object *trial_to_json(Task *task, const Trial *trial) {
    json_object *object = json_object_new_object(), *arguments = json_object_new_array();
    json_object_object_add(object, "kernel", json_object_new_string(trial->kernel));
    json_object_object_add(object, "grid", json_object_new_string(dimensions_spell(task, trial->grid)));
    json_object_object_add(object, "block", json_object_new_string(dimensions_spell(task, trial->block)));
    json_object_object_add(object, "shared", json_object_new_int64(trial->shared_size));
    for (size_t i = 0; i < trial->argument_count; i++)
        json_object_array_add(arguments, argument_to_json(task, &trial->arguments[i]));
    json_object_object_add(object, "arguments", arguments);
    return object;
}

static bool elements_from_json(Task *task, json_object *object, const char *key, const ValueType *type, Array *array) {
    const char *text = json_member_text(task, object, key);
    char **words = words_list(task, text, ",");
    if (!array_create(task, type, *text ? text_count(text, ',') + 1 : 0, array))
        return false;
    for (size_t i = 0; i < array->count; i++) {
        uint64_t bits = 0;
        if (!count_parse(task, words[i] ? words[i] : "", UINT64_MAX >> (64 - 8 * type->size), &bits))
            return task_blame(task, "%s", key);
        array_set(array, i, bits);
    }
    return true;
}

static bool argument_from_json(Task *task, json_object *object, TrialArgument *argument) {
    *argument = (TrialArgument){json_member_text(task, object, "name"), json_member_text(task, object, "type")};
    argument->is_buffer = json_object_get_boolean(json_object_object_get(object, "buffer"));
    const ValueType *type = value_type_parse(task, argument->type);
    Array initial, expected;
    if (!type || !elements_from_json(task, object, "initial", type, &initial) ||
        !elements_from_json(task, object, "expected", type, &expected))
        return false;
    argument->size = array_size(&initial);
    argument->initial = initial.bytes;
    argument->expected = expected.count ? expected.bytes : NULL;
    return !expected.count || expected.count == initial.count ||
           task_fail(task, STATUS_REJECTED, "\"initial\" and \"expected\" differ in length");
}

static bool dimensions_from_json(Task *task, json_object *object, const char *key, ptxvm_dim3 *dimensions) {
    Array sizes;
    if (!elements_from_json(task, object, key, value_type_named("u32"), &sizes))
        return false;
    if (sizes.count != 1 && sizes.count != 3)
        return task_fail(task, STATUS_REJECTED, "\"%s\" is not X or X,Y,Z", key);
    *dimensions = (ptxvm_dim3){1, 1, 1};
    memcpy(dimensions, sizes.bytes, array_size(&sizes));
    return true;
}

bool trial_from_json(Task *task, json_object *object, Trial *trial) {
    json_object *arguments = json_object_object_get(object, "arguments");
    if (!json_object_is_type(arguments, json_type_array))
        return task_fail(task, STATUS_REJECTED, "the launch has no list of arguments");
    *trial = (Trial){json_member_text(task, object, "kernel"), .argument_count = json_object_array_length(arguments)};
    trial->shared_size = json_object_get_int(json_object_object_get(object, "shared"));
    trial->arguments = task_alloc(task, trial->argument_count, sizeof *trial->arguments);
    for (size_t i = 0; i < trial->argument_count; i++)
        if (!argument_from_json(task, json_object_array_get_idx(arguments, i), &trial->arguments[i]))
            return task_blame(task, "argument %zu", i);
    return dimensions_from_json(task, object, "grid", &trial->grid) &&
           dimensions_from_json(task, object, "block", &trial->block);
}
