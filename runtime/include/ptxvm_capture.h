/* ptxvm_capture.h: one launch and all that it can reach, to be run again in another process.
 *
 * Take a capture just before a launch runs, conclude it just after, and save it. Later, read it and restore it.
 * - What a launch can reach is found by following whatever looks like a pointer, from its arguments, its module's
 *   variables and the device's heap. It is all restored at the same addresses.
 * - Reading checks everything, so the bytes may come from anywhere. Every later release reads what this one writes.
 * - A capture belongs to one thread at a time, and owns all that it hands out.
 */
#ifndef PTXVM_CAPTURE_H
#define PTXVM_CAPTURE_H

#include "ptxvm_memory.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PTXVM_CAPTURE_MAGIC "\x89PTXCAP\n" /* how a file begins */

typedef struct ptxvm_capture ptxvm_capture;

/* Copies the launch's state as it is now. In a stream, call it from a ptxvm_stream_call just before the launch.
 * `origin`, which may be NULL, tells a later reader where the launch came from. */
PTXVM_API ptxvm_error *ptxvm_capture_take(const ptxvm_launch *launch, const char *origin, ptxvm_capture **capture);
/* Adds how the launch has just ended: with `fault`, or else with a digest of the memory that it left. */
PTXVM_API ptxvm_error *ptxvm_capture_conclude(ptxvm_capture *capture, ptxvm_device *device, const ptxvm_error *fault);
/* Marks it as one that may not replay. `reason` goes on from "this launch may not replay, as". */
PTXVM_API ptxvm_error *ptxvm_capture_mark(ptxvm_capture *capture, const char *reason);
/* The file is replaced whole or not at all. */
PTXVM_API ptxvm_error *ptxvm_capture_save(const ptxvm_capture *capture, const char *path);

/* From a file's bytes, which are not kept. PTXVM_UNSUPPORTED means that a later release wrote it. */
PTXVM_API ptxvm_error *ptxvm_capture_read(const void *bytes, size_t size, ptxvm_capture **capture);
PTXVM_API void ptxvm_capture_destroy(ptxvm_capture *capture);

/* One allocation. */
typedef struct ptxvm_region {
    ptxvm_address address;
    uint64_t size;
    ptxvm_memory_kind kind;
    ptxvm_memory_origin origin;
    const char *name; /* may be empty */
} ptxvm_region;

/* For ptxvm_options_set. */
typedef struct ptxvm_setting {
    const char *name, *value;
} ptxvm_setting;

typedef struct ptxvm_capture_info {
    const char *kernel, *origin;
    const char *name, *text; /* of the module, as ptxvm_module_load takes them */
    size_t text_size;
    const ptxvm_setting *const *settings; /* those of the device that can change a result; ends with NULL */
    const ptxvm_region *const *regions;   /* by address; ends with NULL */
    const char *caveat;                   /* why it may not replay, or NULL */
    bool has_ended;                       /* false if it was saved while the launch ran */
    const char *fault_kind, *fault;       /* ptxvm_fault_kind_name and the message, or NULL */
} ptxvm_capture_info;

/* Valid until the capture is concluded, marked or destroyed. */
PTXVM_API const ptxvm_capture_info *ptxvm_capture_describe(const ptxvm_capture *capture);

/* Loads the module and the memory into a device that nothing has been allocated on, and fills in a launch whose `size`
 * is set. Its arguments are the capture's. Managed and mapped memory keep their addresses, but not for the host. After
 * an error, the device is fit only to be destroyed. */
PTXVM_API ptxvm_error *ptxvm_capture_restore(const ptxvm_capture *capture, ptxvm_device *device, ptxvm_module **module,
                                             ptxvm_launch *launch);
/* Whether one of the capture's regions now holds what the launch left in it, or is gone if the launch freed it. False
 * unless the launch had ended, with no fault. */
PTXVM_API bool ptxvm_capture_agrees(const ptxvm_capture *capture, ptxvm_device *device, const ptxvm_region *region);

#ifdef __cplusplus
}
#endif
#endif
