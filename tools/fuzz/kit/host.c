#include "tools/fuzz/kit/host.h"

#include <dlfcn.h>
#include <ffi.h>
#include <string.h>
#include <sys/mman.h>

#include "tools/support/process.h"
#include "tools/values/value.h"

enum { SLOT_ALIGN = 256 };

/* The head of a shared mapping; a slot for each argument of each trial follows. */
typedef struct Progress {
    size_t done; /* the index of the first trial that has not returned */
    bool is_loaded;
} Progress;

typedef struct Errand {
    const char *library;
    const Trial *trials;
    size_t count;
    void ***slots; /* by trial and argument */
    Progress *progress;
} Errand;

static size_t slot_size(size_t size) {
    return (size / SLOT_ALIGN + 1) * SLOT_ALIGN;
}

static ffi_type *element_type(const ValueType *type) {
    static ffi_type *const integers[][sizeof(uint64_t) + 1] = {
        {[1] = &ffi_type_uint8, [2] = &ffi_type_uint16, [4] = &ffi_type_uint32, [8] = &ffi_type_uint64},
        {[1] = &ffi_type_sint8, [2] = &ffi_type_sint16, [4] = &ffi_type_sint32, [8] = &ffi_type_sint64}};
    if (type->kind == VALUE_FLOAT && type->size >= sizeof(float))
        return type->size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
    return integers[type->kind == VALUE_SIGNED][type->size];
}

static ffi_type *argument_type(Task *task, const TrialArgument *argument) {
    if (argument->is_buffer)
        return &ffi_type_pointer;
    ffi_type *element = element_type(value_type_named(argument->type));
    size_t count = argument->size / element->size;
    if (count == 1)
        return element;
    ffi_type *record = task_alloc(task, 1, sizeof *record);
    *record = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = task_alloc(task, count + 1, sizeof(ffi_type *))};
    for (size_t i = 0; i < count; i++)
        record->elements[i] = element;
    return record;
}

static bool trial_call(Task *task, void *library, const Trial *trial, void **slots) {
    ffi_type **types = task_alloc(task, trial->argument_count, sizeof *types);
    void **values = task_alloc(task, trial->argument_count, sizeof *values);
    for (size_t i = 0; i < trial->argument_count; i++) {
        const TrialArgument *argument = &trial->arguments[i];
        memcpy(slots[i], argument->initial, argument->size);
        types[i] = argument_type(task, argument);
        values[i] = argument->is_buffer ? (void *)&slots[i] : slots[i];
    }
    ffi_cif interface;
    void *function = dlsym(library, trial->kernel);
    if (!function || ffi_prep_cif(&interface, FFI_DEFAULT_ABI, trial->argument_count, &ffi_type_void, types) != FFI_OK)
        return false;
    ffi_call(&interface, FFI_FN(function), NULL, values);
    return true;
}

static void errand_run(void *data) {
    const Errand *errand = data;
    void *library = dlopen(errand->library, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return;
    errand->progress->is_loaded = true;
    Task task = task_open();
    for (size_t *at = &errand->progress->done; *at < errand->count; ++*at)
        if (errand->trials[*at].kernel && !trial_call(&task, library, &errand->trials[*at], errand->slots[*at]))
            break;
    task_close(&task);
}

/* Each child carries on from the trial after the one that stopped the child before it. */
static bool errand_finish(Task *task, Errand *errand, Trial *trials, double seconds) {
    Progress *progress = errand->progress;
    while (progress->done < errand->count) {
        size_t first = progress->done;
        Process process;
        if (!process_call(task, errand_run, errand, 0, seconds, &process))
            return false;
        if (process.ending == ENDING_TIMED_OUT && progress->done > first)
            continue; /* the earlier trials may have used the time */
        for (bool is_lost = true; is_lost && progress->done < errand->count; is_lost = !progress->is_loaded)
            trials[progress->done++].kernel = NULL;
    }
    return true;
}

bool host_expect(Task *task, const char *library, Trial *trials, size_t count, double seconds) {
    size_t size = SLOT_ALIGN;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < trials[i].argument_count; j++)
            size += slot_size(trials[i].arguments[j].size);
    Errand errand = {library, trials, count, task_alloc(task, count, sizeof *errand.slots), shared_alloc(task, size)};
    if (!errand.progress)
        return false;
    char *slot = (char *)errand.progress + SLOT_ALIGN;
    for (size_t i = 0; i < count; i++) {
        errand.slots[i] = task_alloc(task, trials[i].argument_count, sizeof(void *));
        for (size_t j = 0; j < trials[i].argument_count; slot += slot_size(trials[i].arguments[j++].size))
            errand.slots[i][j] = slot;
    }
    bool is_done = errand_finish(task, &errand, trials, seconds);
    for (size_t i = 0; is_done && i < count; i++) {
        for (size_t j = 0; trials[i].kernel && j < trials[i].argument_count; j++) {
            TrialArgument *argument = &trials[i].arguments[j];
            if (argument->is_buffer)
                argument->expected = task_copy(task, errand.slots[i][j], argument->size);
        }
    }
    munmap(errand.progress, size);
    return is_done;
}
