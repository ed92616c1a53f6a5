/* error_name.h: the name of a runtime error's code, for the host's runtime and the device's. */
#pragma once

#include "runtime/cudart/abi/result.h"

static inline const char *runtime_error_name(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return "cudaSuccess";
#define X(name, code) \
    case code: return "cudaError" #name;
        CUDART_ERRORS(X)
#undef X
    default: return "unrecognized error code";
    }
}
