/* trial.h: one launch with its inputs and its right answer, which is all that is needed to judge a build of a kernel.
 */
#pragma once

#include <json.h>

#include "tools/support/task.h"

typedef struct TrialArgument {
    const char *name;
    const char *type; /* of its elements: "u8" to "u64", "f16", "bf16", "f32" or "f64"; as floats, all NaNs are equal */
    size_t size;      /* in bytes */
    bool is_buffer;   /* passed as a pointer to global memory; otherwise by value */
    const void *initial;
    const void *expected; /* of a buffer after the launch; NULL if that does not matter */
    const void *actual;   /* set by trial_run */
} TrialArgument;

typedef struct Trial {
    const char *kernel;
    ptxvm_dim3 grid, block;
    uint32_t shared_size;
    TrialArgument *arguments;
    size_t argument_count;
} Trial;

/* Whether this is a kernel whose parameters are the trial's. It may be NULL. */
bool trial_fits(const ptxvm_function *kernel, const Trial *trial);
/* Runs the kernel on the VM and sets `actual` of each buffer. Otherwise returns the error, for the caller to free:
 * PTXVM_INVALID_ARGUMENT if the module has no kernel that fits. */
ptxvm_error *trial_run(Task *task, ptxvm_device *device, const ptxvm_module *module, Trial *trial);
/* A copy with its own list of arguments, so that two runs can be compared. */
Trial *trial_copy(Task *task, const Trial *trial);
/* Makes what the last run gave the right answer. */
void trial_adopt(Trial *trial);
/* NULL if every buffer is as expected; otherwise "out[3] is 0x1, and should be 0x0", with a count of the others. */
const char *trial_mismatch(Task *task, const Trial *trial);

/* The options and ARGs with which `ptxvm run` makes this launch. */
const char *trial_words(Task *task, const Trial *trial);
/* The first `limit` elements as hexadecimal numbers, with commas between. `bytes` is one of the argument's three. */
const char *trial_elements(Task *task, const TrialArgument *argument, const void *bytes, size_t limit);
json_object *trial_to_json(Task *task, const Trial *trial);
bool trial_from_json(Task *task, json_object *object, Trial *trial);
