#include "tools/launch/outcome.h"

#include <math.h>
#include <unistd.h>

#include "tools/support/text.h"
#include "tools/values/spelling.h"
#include "tools/values/store.h"

const OptionGroup outcome_options = {
    "Results (BUFFER is a parameter's name or position, or a variable)",
    (const Option[]){
        {"save", "BUFFER=FILE", "write a buffer as .npy, .csv, .tsv, .txt or raw bytes"},
        {"expect", "BUFFER=WANT", "compare a buffer with a file, or with one such as f32=1,2,3"},
        {"rtol", "R", "let --expect pass if |got - want| <= A + R * |want|"},
        {"atol", "A", "both are 0 by default"},
        {"json", NULL, "print one JSON object, with every buffer whole"},
        {0},
    },
};

static bool tolerance_read(Task *task, const CommandLine *line, const char *option, double *tolerance) {
    const char *text = command_line_get(line, option);
    if (!text)
        return true;
    const ValueType *f64 = value_type_named("f64");
    uint64_t bits = 0;
    if (!value_parse(task, f64, text, &bits))
        return task_blame(task, "--%s", option);
    *tolerance = (double)value_to_number(f64, bits);
    return (isfinite(*tolerance) && *tolerance >= 0) ||
           task_fail(task, STATUS_USAGE, "--%s must be finite and not negative, unlike %s", option, text);
}

bool outcome_read_tolerance(Task *task, const CommandLine *line, Tolerance *tolerance) {
    return tolerance_read(task, line, "rtol", &tolerance->relative) &&
           tolerance_read(task, line, "atol", &tolerance->absolute);
}

static bool save_plan(Task *task, const Launch *launch, const char *assignment, Save *save) {
    save->buffer = buffers_find_assigned(task, &launch->buffers, assignment, &save->path);
    return save->buffer && path_check_folder(task, save->path);
}

/* A type that was only guessed gives way to that of the expected values, or else waits for the kernel's. */
static bool expectation_plan(Task *task, const Launch *launch, const char *assignment, Expectation *expectation) {
    const char *want = NULL;
    Buffer *buffer = buffers_find_assigned(task, &launch->buffers, assignment, &want);
    if (!(expectation->buffer = buffer))
        return false;
    bool is_spelled = spelling_is_buffer(want) && access(want, F_OK) != 0;
    if (buffer->is_guessed && !is_spelled && !store_knows_type(want) && access(want, R_OK) == 0) {
        expectation->path = want;
        return true;
    }
    if (!(is_spelled ? spelling_read(task, (Spelling){want, buffer->position}, &expectation->want)
                     : store_load(task, want, store_knows_type(want) ? NULL : buffer->array.type, &expectation->want)))
        return false;
    if (buffer->is_guessed && array_size(&expectation->want) == array_size(&buffer->array))
        buffer->is_guessed = !buffer_retype(buffer, expectation->want.type);
    return true;
}

bool outcome_plan(Task *task, const Launch *launch, Outcome *outcome) {
    const CommandLine *line = &launch->line;
    *outcome = (Outcome){task_alloc(task, line->option_count, sizeof(Save)),
                         task_alloc(task, line->option_count, sizeof(Expectation))};
    for (size_t i = 0; i < line->option_count; i++) {
        const char *name = line->options[i].option->name, *value = line->options[i].text;
        bool is_valid = true;
        if (text_equals(name, "save"))
            is_valid = save_plan(task, launch, value, &outcome->saves[outcome->save_count++]);
        else if (text_equals(name, "expect"))
            is_valid = expectation_plan(task, launch, value, &outcome->expectations[outcome->expectation_count++]);
        if (!is_valid)
            return task_blame(task, "--%s %s", name, value);
    }
    return outcome_read_tolerance(task, line, &outcome->tolerance);
}

static const char *expectation_judge(Task *task, Expectation *expectation, Tolerance tolerance) {
    const char *name = expectation->buffer->name;
    const Array *got = &expectation->buffer->array, *want = &expectation->want;
    if (got->count != want->count)
        return task_format(task, "%s has %zu element%s, but the expectation has %zu", name, got->count,
                           plural(got->count), want->count);
    expectation->difference = array_compare(got, want, tolerance);
    size_t count = expectation->difference.count, worst = expectation->difference.worst;
    if (count == 0)
        return NULL;
    return task_format(task, "%s differs in %zu of %zu elements; the worst is %s[%zu] = %s, expected %s (off by %.3Lg)",
                       name, count, got->count, name, worst, array_format(got, worst).text,
                       array_format(want, worst).text, fabsl(array_number(got, worst) - array_number(want, worst)));
}

bool outcome_settle(Task *task, Outcome *outcome) {
    for (size_t i = 0; i < outcome->expectation_count; i++) {
        Expectation *expectation = &outcome->expectations[i];
        if (expectation->path &&
            !store_load(task, expectation->path, expectation->buffer->array.type, &expectation->want))
            return false;
        expectation->mismatch = expectation_judge(task, expectation, outcome->tolerance);
        outcome->mismatch_count += expectation->mismatch != NULL;
    }
    for (size_t i = 0; i < outcome->save_count; i++)
        if (!store_save(task, outcome->saves[i].path, &outcome->saves[i].buffer->array))
            return false;
    return true;
}
