/* evaluate.h: runs a kernel's tree by the rules of C++ and CUDA, which gives its right answer or shows that it has
 * none. All threads go through each statement together. That order is as good as any other, as no statement races. */
#pragma once

#include "tools/fuzz/cuda/kernel.h"

#define CULPRITS_MAX 16

typedef struct Evaluation {
    const Node *watched; /* an expression, or NULL; the only field that the caller sets */
    /* The last value of the watched node in each thread, and of its children before they were converted. */
    Datum values[THREADS_MAX], operands[OPERANDS_MAX][THREADS_MAX];
    Threads witnesses; /* that reached it */

    Threads offenders; /* that did something undefined */
    const Node *culprits[CULPRITS_MAX];
    unsigned culprit_count;

    Datum buffers[VARIABLES_MAX][THREADS_MAX];
} Evaluation;

/* Whether the kernel is well defined on its inputs. */
bool kernel_evaluate(const Kernel *kernel, Evaluation *evaluation);
/* Changes the inputs of offending threads until the kernel is well defined: to new ones if there is an `rng`, and then
 * to those of other threads. If that fails, the evaluation has the culprits. */
bool kernel_mend_inputs(Task *task, Kernel *kernel, Rng *rng, Evaluation *evaluation);
