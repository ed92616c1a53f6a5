#include "runtime/api/observers.h"

#include "vm/profile/profiler.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static ptxvm_error *observers_open(Observers *observers, const Settings *settings) {
    const char *report = observers->options.report;
    if (*report && (observers->report = open(report, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
        return error_new(PTXVM_INVALID_ARGUMENT, "cannot write the report %s: %m", report);
    observers->chronicle.keeps_spells = settings->is_profiled;
    if (settings->checks && !(observers->inspector = inspector_create(settings->checks, &observers->chronicle.forest,
                                                                      findings_announce, observers)))
        return error_out_of_host_memory();
    return settings->is_profiled && !(observers->profiler = profiler_create()) ? error_out_of_host_memory() : NULL;
}

ptxvm_error *observers_join(ptxvm_device *device, ptxvm_device *sibling) {
    Machine *machine = &device->machine;
    const Settings *own = &machine->settings, *first = sibling ? &sibling->machine.settings : own;
    if (own->checks != first->checks || own->is_profiled != first->is_profiled)
        return error_new(PTXVM_INVALID_ARGUMENT, "a device must be checked and profiled as the one beside it is");
    if (!own->checks && !own->is_profiled)
        return NULL;
    Observers *observers = device->observers = sibling ? sibling->observers : malloc(sizeof *observers);
    if (!observers)
        return error_out_of_host_memory();
    if (!sibling)
        *observers = (Observers){.options = device->options, .report = -1};
    observers->references++;
    ptxvm_error *error = sibling ? NULL : observers_open(observers, own);
    if (error)
        return error;
    machine->chronicle = &observers->chronicle;
    bool is_attached = (!observers->inspector || inspector_attach(observers->inspector, machine)) &&
                       (!observers->profiler || profiler_attach(observers->profiler, machine));
    return is_attached ? NULL : error_out_of_host_memory();
}

void observers_leave(ptxvm_device *device) {
    Observers *observers = device->observers;
    if (!observers || --observers->references)
        return;
    profiler_destroy(observers->profiler);
    inspector_destroy(observers->inspector);
    chronicle_release(&observers->chronicle);
    if (observers->report >= 0)
        close(observers->report);
    free(observers);
}
