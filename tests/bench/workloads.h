/* workloads.h: the kernels of kernels.cu, each with its launch shape and the same computation in plain C.
 * Each reads `in` and writes `out`, a word for each thread; `in` has WORKLOAD_SLACK more words. */
#pragma once

#include <ptxvm.h>

enum { WORKLOAD_SLACK = 4096 };

typedef struct Workload {
    const char *name;
    bool is_square;       /* n by n threads, in blocks of 16 by 16; else n threads, in blocks of 256 */
    int small_n, large_n; /* for tests, and for timing */
    void (*native)(const uint32_t *in, uint32_t *out, int n);
} Workload;

extern const Workload WORKLOADS[];
extern const size_t WORKLOAD_COUNT;

/* A workload at one size, ready to launch. Any error ends the program. */
typedef struct Rig {
    ptxvm_device *device;
    ptxvm_launch launch;
    ptxvm_address addresses[2];
    const void *arguments[3];
    uint32_t *in, *out;
    size_t words;
    int n;
} Rig;

void must(ptxvm_error *error);
/* `options` is "name=value name=value". */
ptxvm_device *device_with(const char *options);
ptxvm_device *device_with_output(const char *options, ptxvm_output_fn *output, void *context);
/* All of a file, from malloc. */
char *file_text(const char *path, size_t *size);

void rig_open(Rig *rig, const Workload *workload, int n, const char *options);
/* Whether the device's output is what `out` holds. */
bool rig_agrees(const Rig *rig);
void rig_close(Rig *rig);
