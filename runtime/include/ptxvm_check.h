/* ptxvm_check.h: what the checkers find.
 *
 * The option "check" turns them on: "all", or some of out-of-bounds, misaligned, use-after-free, uninitialized, race,
 * barrier and leak, with commas between. The option "report" names a file to which each finding adds a line of JSON.
 * - Checking implies a seed, 0 by default.
 * - There is one finding for each cause, however many threads and launches meet it.
 * - Devices that were made beside one another have one list of findings, and the first one's options.
 */
#ifndef PTXVM_CHECK_H
#define PTXVM_CHECK_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Any string may be NULL, and all are for a copy, a fill or a leak. */
typedef struct ptxvm_place {
    const char *kernel, *function;
    const char *ptx_file, *source_file;
    uint32_t line, source_line, source_column; /* `line` is the PTX's */
    ptxvm_dim3 block, thread;
    uint64_t launch; /* how many the host had queued before */
} ptxvm_place;

#define PTXVM_NO_POSITION UINT64_MAX

/* It lasts only for the call that it is given to, but its strings last as long as the device. */
typedef struct ptxvm_finding {
    const char *kind;
    const char *message;              /* the whole explanation, with no newline at the end */
    const ptxvm_place *place, *other; /* only a race has the second */
    const char *space, *variable;     /* or NULL */
    uint64_t address;
    bool is_fault;     /* the launch ends with a fault that says the same */
    bool is_in_launch; /* running that one launch again shows it */
    uint64_t position; /* the step of the latest session that raised it, or PTXVM_NO_POSITION */
} ptxvm_finding;

/* Called on any of the device's threads, one call at a time. It must not call the device. */
typedef void ptxvm_finding_fn(void *context, const ptxvm_finding *finding);

/* Without this, the message of each finding that is no fault goes to PTXVM_NOTICE. */
PTXVM_API void ptxvm_options_on_finding(ptxvm_options *options, ptxvm_finding_fn *take, void *context);

PTXVM_API size_t ptxvm_device_finding_count(ptxvm_device *device);
/* Calls `take` with each finding so far, in order. */
PTXVM_API void ptxvm_device_visit_findings(ptxvm_device *device, ptxvm_finding_fn *take, void *context);
/* Its line of a report, with no newline. The caller frees it with free(). NULL if the host has no memory. */
PTXVM_API char *ptxvm_finding_json(const ptxvm_finding *finding);

/* Whether the host should have freed an allocation, given its `user` from ptxvm_memory_create. */
typedef bool ptxvm_owed_fn(void *context, void *user);
/* Makes findings of what kernels have from malloc(), and of the host's allocations that `is_owed`, if not NULL. */
PTXVM_API void ptxvm_device_find_leaks(ptxvm_device *device, ptxvm_owed_fn *is_owed, void *context);

#ifdef __cplusplus
}
#endif
#endif
