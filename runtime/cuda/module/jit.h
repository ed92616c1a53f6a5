/* jit.h: from a caller's bytes or file to loaded PTX, with the JIT options and their logs. Private to module/.
 * - A mistake in PTX goes to the caller's error log if there is one, and else to stderr. */
#pragma once

#include <time.h>

#include "ptxvm_image.h"
#include "runtime/cuda/abi/module.h"
#include "runtime/cuda/result.h"

/* A caller's buffer for messages. `used` is the value of the option that gave its capacity. */
typedef struct Log {
    char *text;
    size_t capacity;
    void **used;
} Log;

typedef struct Jit {
    Log info, errors;
    void **milliseconds;
    struct timespec start;
} Jit;

/* Empties the logs. */
CUresult jit_start(Jit *jit, unsigned option_count, const CUjit_option *options, void **values);
/* Gives the time since the start to a caller that asked for it. */
void jit_finish(const Jit *jit);
/* The code for an error in loading or checking `text`, which is reported and freed; CUDA_SUCCESS for NULL. */
CUresult jit_report(const Jit *jit, const ptxvm_text *text, ptxvm_error *error);

/* With no `bytes`, the file of that name. */
typedef struct Input {
    const char *name;
    const void *bytes;
    size_t size;
} Input;

/* An image whose texts are all PTX for this device or an older one. The caller destroys it, even after an error. */
CUresult jit_read(const Jit *jit, Input input, ptxvm_image **image);
CUresult jit_load(const Jit *jit, Input input, ptxvm_device *device, ptxvm_module **loaded);

/* dump.c: writes the text into the folder that PTXVM_DUMP_PTX names, if it names one. */
void dump_text(const ptxvm_text *text);

/* replace.c: swaps the module for one with the stand-ins that PTXVM_REPLACE has for its kernels, if it has any. After
 * an error there is no module. */
CUresult replace_kernels(ptxvm_device *device, ptxvm_module **loaded);
