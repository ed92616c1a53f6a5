/* gpu.h: runs trials on the machine's real CUDA driver.
 * The driver is loaded only in a child process. After a crash, a fault or a hang the child is killed, and the next call
 * starts another, so each costs no more than its own answer. */
#pragma once

#include <sys/types.h>

#include "tools/fuzz/generator.h"

typedef struct Gpu {
    struct Order *order; /* memory that is shared with the child */
    pid_t child;         /* 0 if there is none */
    int socket;
    bool is_unoptimised; /* has the driver compile at level 0 */
    const char *version; /* the device's name, and the driver's version */
} Gpu;

/* Fails if there is no driver or no device. Call gpu_close either way. */
bool gpu_open(Task *task, Gpu *gpu);
void gpu_close(Gpu *gpu);

/* Compiles the module and runs each trial that has a kernel, setting `actual` of its buffers; or says in `verdict` why
 * not all of them ran. False only if the driver cannot be started again. */
bool gpu_run(Task *task, Gpu *gpu, const char *ptx, Trial *trials, size_t count, Verdict *verdict);
