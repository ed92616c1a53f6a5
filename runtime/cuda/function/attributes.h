/* attributes.h: what a program can ask and set of a kernel.
 * - What is set of a CUfunction comes before what is set of its library's CUkernel for the device, in whichever order.
 * - There is no machine code, so no count of registers: a kernel claims the most with which they never limit it. */
#pragma once

#include <stdatomic.h>

#include "ptxvm.h"
#include "runtime/cuda/abi/function.h"

/* A CUfunc_cache, kept as one more attribute. */
#define ATTRIBUTE_CACHE_PREFERENCE CU_FUNC_ATTRIBUTE_MAX

typedef struct Settings {
    _Atomic unsigned given; /* a bit for each attribute that has a value */
    _Atomic int values[ATTRIBUTE_CACHE_PREFERENCE + 1];
} Settings;

/* Of a function that function_resolve gave. It is 0 for CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, which takes work to know.
 */
int function_attribute(const struct Function *function, CUfunction_attribute attribute);
/* The shape that it requires, or zeros. */
ptxvm_dim3 function_cluster(const struct Function *function);
bool function_allows_shared(const struct Function *function, size_t dynamic_size);
