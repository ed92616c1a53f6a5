/* observers.h: the checkers and the profiler of a family of devices, which last until the last of those is gone. */
#pragma once

#include "runtime/api/api.h"
#include "vm/check/inspector.h"

typedef struct Observers {
    _Atomic uint32_t references;
    _Atomic size_t finding_count;
    ptxvm_options options; /* the first device's */
    int report;            /* a file descriptor, or -1 */
    Chronicle chronicle;
    Inspector *inspector;      /* or NULL */
    struct Profiler *profiler; /* or NULL */
} Observers;

/* For a device that has no pool yet. Call observers_leave whether or not this succeeds. */
ptxvm_error *observers_join(ptxvm_device *device, ptxvm_device *sibling);
void observers_leave(ptxvm_device *device);

/* findings.c: the inspector's FindingFn, whose context is the Observers. */
void findings_announce(void *context, const Finding *finding);
