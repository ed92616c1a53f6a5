/* Each pass tries runs of its edits, from the end of the text, where fewer statements depend on them; a run that fails
 * is halved. The passes go round until none makes progress. */
#include "tools/reduce/reducer.h"

#include <string.h>

#include "tools/reduce/passes.h"

typedef struct Reducer {
    ptxvm_device *device;
    CandidateTest *test;
    void *context;
    Task memory; /* of the two below */
    const char *text;
    Edits edits;
    bool has_changed, has_stopped;
} Reducer;

static bool text_is_valid(ptxvm_device *device, const char *text) {
    ptxvm_module *module = NULL;
    ptxvm_error *error = ptxvm_module_load(device, "candidate.ptx", text, strlen(text), &module);
    if (error)
        ptxvm_error_free(error);
    else
        ptxvm_module_unload(module);
    return !error;
}

static void run_try(Reducer *reducer, size_t pass, size_t first, size_t end) {
    Task task = task_open();
    const char *candidate = edits_apply(&task, reducer->text, (Edits){reducer->edits.items + first, end - first});
    Answer answer =
        text_is_valid(reducer->device, candidate) ? reducer->test(&task, reducer->context, candidate) : ANSWER_DISCARD;
    reducer->has_stopped = answer == ANSWER_STOP;
    if (answer != ANSWER_KEEP) {
        task_close(&task);
        return;
    }
    task_close(&reducer->memory);
    reducer->memory = task;
    reducer->text = candidate;
    reducer->has_changed = true;
    pass_list(&reducer->memory, pass, candidate, &reducer->edits);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static void pass_run(Reducer *reducer, size_t pass) {
    for (size_t length = reducer->edits.count; length > 0; length = least(length / 2, reducer->edits.count)) {
        for (size_t end = reducer->edits.count; end > 0 && !reducer->has_stopped;) {
            size_t first = end - least(length, end);
            run_try(reducer, pass, first, end);
            end = least(first, reducer->edits.count);
        }
    }
}

const char *ptx_reduce(Task *task, ptxvm_device *device, const char *text, CandidateTest *test, void *context) {
    Reducer reducer = {device, test, context, task_open(), text};
    do {
        reducer.has_changed = false;
        for (size_t pass = 0; !reducer.has_stopped && pass_list(&reducer.memory, pass, reducer.text, &reducer.edits);
             pass++)
            pass_run(&reducer, pass);
    } while (reducer.has_changed && !reducer.has_stopped);
    const char *result = task_copy(task, reducer.text, strlen(reducer.text));
    task_close(&reducer.memory);
    return result;
}
